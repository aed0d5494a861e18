import json
import random
import subprocess
import sys

import pytest

from tests.support.home import NYASHELL
from tests.support.provider import command, finish


def test_dash_c_is_the_real_shells_even_with_broken_settings(home):
    home.configure("not toml")
    data = random.Random(1).randbytes(1 << 20)
    result = home.cli("-c", "cat; exit 9", input=data)
    assert (result.stdout == data, result.stderr, result.returncode) == (True, b"", 9)


def test_scripts_and_pipes_are_the_real_shells(home):
    assert home.cli(str(home.write("script", "echo $1")), "argument").stdout == "argument\n"
    assert home.cli(input="yes | head -1").stdout == "y\n"


def test_it_never_wraps_itself(home):
    home.env["SHELL"] = NYASHELL
    home.write(".profile", "MARK=profile; . ~/.bashrc")
    assert home.start().run("echo ${BASH_VERSION:+bash} $MARK") == ["bash profile"]


def test_a_missing_shell_is_named(home):
    result = home.cli("--shell", "/no/such/shell")
    assert (result.returncode, "/no/such/shell" in result.stderr) == (2, True)


def test_another_shell_runs_plainly_with_one_notice(home):
    home.env["PS1"] = "1$ "
    terminal = home.start("--shell", "/bin/sh")
    assert "without the guard" in terminal.lines[0]


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("nyashell.launch.keeper", {"asyncio", "typing", "prompt_toolkit", "tree_sitter", "pydantic"}),
        (
            "nyashell.repl.session",
            {"pydantic", "pygments", "rich", "sqlite3", "openai", "anthropic", "paramiko"},
        ),
    ],
)
def test_hot_paths_import_nothing_heavy(module, heavy):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
    )
    assert heavy.isdisjoint(loaded.split())


def test_risk_batch_answers_each_line_in_order(home):
    result = home.cli(
        "risk", "--batch", input='\ufeff{"command": "ls"}\r\n\r\nnonsense\n{"command": "rm -r a"}'
    )
    first, bad, last = map(json.loads, result.stdout.splitlines())
    assert (first["level"], last["level"], last["destructive"], result.returncode) == ("low", "high", True, 2)
    assert "line 3" in bad["error"]


def test_ask_takes_piped_input_as_context(home, provider):
    provider.script("**Disk** full.")
    assert home.cli("ask", "why", input="No space left\n").stdout == "**Disk** full.\n"
    assert "No space left" in provider.requests[0].text


def test_ask_without_a_model_says_how_to_add_one(home):
    result = home.cli("ask", "hi")
    assert (result.returncode, "OPENAI_API_KEY" in result.stderr) == (2, True)


def test_run_with_nobody_to_ask_is_blocked(home, provider):
    provider.script(command("touch made"), finish())
    result = home.cli("run", "--json", "go")
    assert (result.returncode, json.loads(result.stdout.splitlines()[-1])["data"]["verification"]) == (
        3,
        "blocked",
    )
    assert not (home.path / "made").exists()


def test_run_asks_on_a_terminal(home, provider):
    provider.script(command("touch made"), finish())
    terminal = home.spawn(NYASHELL, "run", "go")
    terminal.answer("y")
    assert terminal.wait_for_exit() == 0
    assert (home.path / "made").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[agent]\n\nmax_step = 3", "line 3: agent.max_step: no such setting; did you mean max_steps?"),
        ('default_model = "coder"', "line 1: default_model: should be PROVIDER/MODEL"),
        ('default_model = "lab/a"', "no provider is called 'lab'"),
        ('default_model = "openai/a"', "OPENAI_API_KEY is not set"),
        ('[providers.lab]\nbase_url = "http://127.0.0.1:9"', 'set default_model = "lab/MODEL"'),
    ],
)
def test_wrong_settings_name_their_cause(home, text, message):
    home.configure(text)
    result = home.cli("ask", "hi")
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_settings_saved_on_windows_work(home, provider):
    text = (home.path / ".config/nyashell/config.toml").read_text()
    home.configure("\ufeff" + text.replace("\n", "\r\n\r\n"))
    provider.script("Hi.")
    assert home.cli("ask", "hi").stdout == "Hi.\n"
