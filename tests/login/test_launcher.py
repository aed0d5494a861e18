"""The login launcher, run as sshd, scp and a terminal would run it."""

import random
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import nyashell
from tests.support.home import require


@pytest.fixture
def launcher(home):
    home.write(".profile", "export MARK=1; PATH=$PATH:~/tools; . ~/.bashrc")
    path = home.write("launch/bash", home.cli("login", "launcher").stdout)
    path.chmod(0o755)
    home.env["SHELL"] = str(path)
    return path


def use_python(launcher, python):
    launcher.write_text(re.sub(r"(?m)^python=.*", f"python={python}", launcher.read_text()))


def run(home, *argv, input=b""):
    return subprocess.run(argv, env=home.env, cwd=home.path, input=input, capture_output=True, timeout=30)


def test_a_command_needs_no_python_and_its_bytes_are_untouched(home, launcher):
    use_python(launcher, "/gone")
    data = random.Random(1).randbytes(1 << 20)
    result = run(home, launcher, "-c", 'exec sh -c "umask 077; tee k; exit 9"', input=data)
    assert (result.returncode, result.stderr) == (9, b"")
    assert result.stdout == (home.path / "k").read_bytes() == data


@pytest.mark.parametrize("flags", ["-ilc", "-lic", "-l -i -c", "-lc"])
@pytest.mark.parametrize("through_launcher", [True, False])
def test_bundled_flags_reach_the_shell(home, launcher, flags, through_launcher):
    program = launcher if through_launcher else Path(sys.executable).with_name("nyashell")
    result = run(home, program, *flags.split(), "env")
    assert (result.returncode, b"MARK=1" in result.stdout) == (0, True)


def test_a_script_on_an_open_pipe_runs_before_the_end(home, launcher):
    with subprocess.Popen([launcher], env=home.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        shell.stdin.write(b"echo ready $MARK\n")
        shell.stdin.flush()
        assert shell.stdout.readline() == b"ready 1\n"


def test_rsync_does_not_notice(home, launcher):
    home.stub("rsh", f'shift; exec {launcher} -c "$*"')
    home.write("source", "x" * 100_000)
    assert run(home, require("rsync"), "-e", "rsh", "source", "anywhere:copy").returncode == 0
    assert (home.path / "copy").read_text() == "x" * 100_000


@pytest.mark.parametrize(("inherited", "mark"), [({}, "1"), ({"SHLVL": "1"}, "none")])
def test_the_profile_is_read_unless_it_already_was(home, launcher, inherited, mark):
    home.env |= inherited
    terminal = home.spawn(str(launcher))
    assert terminal.run("echo ${MARK-none} ${SHELL##*/}") == [f"{mark} bash"]
    assert any(":resume" in line for line in terminal.run(":help"))


def broken_python(home, without):
    """An interpreter that has everything installed here but one package."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home.path / "venv"], check=True)
    packages = next((home.path / "venv").glob("lib/*/site-packages"))
    for entry in [*Path(sysconfig.get_path("purelib")).iterdir(), Path(nyashell.__file__).parent]:
        if entry.name != without and entry.suffix != ".pth" and not (packages / entry.name).exists():
            (packages / entry.name).symlink_to(entry)
    return home.path / "venv/bin/python"


@pytest.mark.parametrize("missing", ["python", "nyashell", "pexpect", "prompt_toolkit"])
def test_a_broken_install_gives_the_real_shell_and_one_warning(home, launcher, missing):
    use_python(launcher, home.path / "gone/python" if missing == "python" else broken_python(home, missing))
    terminal = home.spawn(str(launcher), columns=200)
    assert terminal.run("echo $MARK; trap -p PIPE") == ["1"]
    assert missing in terminal.lines[0]
    assert terminal.lines[1].startswith("1$")


def test_files_in_the_current_directory_are_never_imported(home, launcher):
    home.write("pexpect.py", "open('imported', 'w')")
    home.spawn(str(launcher)).wait_for_prompt()
    assert not (home.path / "imported").exists()
