"""Install, log in through a real sshd, and uninstall, as a throwaway user."""

import subprocess

import pytest

from tests.support.accounts import USER, Throwaway
from tests.support.home import BASHRC, NYASHELL, require
from tests.support.sshd import Sshd


@pytest.fixture
def account(tmp_path):
    require("sudo")
    user = Throwaway(tmp_path)
    (user.root / "etc/sudoers.d/throwaway").write_text(f"Defaults !fqdn\n{USER} ALL=(ALL) NOPASSWD: ALL\n")
    (user.home / ".bashrc").write_text(BASHRC)
    yield user
    user.close()


def login(account, *arguments, answer):
    command = [*account.enter, require("runuser"), "-u", USER, "--", NYASHELL, "login", *arguments]
    return subprocess.run(
        command, env={"PATH": "/usr/bin:/bin"}, input=answer, capture_output=True, text=True
    )


def test_the_whole_life_of_a_login_shell(home, account, tmp_path_factory, request):
    shells = (account.root / "etc/shells").read_text()
    assert login(account, "install", answer="n\n").returncode == 1
    assert account.login_shell == "/bin/bash"

    for _ in range(2):
        installed = login(account, "install", answer="y\n")
        assert installed.returncode == 0, installed.stderr
    assert account.login_shell.endswith(f"/nyashell/{USER}/bash")
    assert (account.root / "etc/shells").read_text() == f"{shells}{account.login_shell}\n"

    server = Sshd(
        tmp_path_factory.mktemp("sshd"),
        settings="AuthorizedKeysFile keys",
        prefix=account.enter,
        own_home=False,
    )
    request.addfinalizer(server.kill)
    server.admit(home, "box", f"User {USER}")
    (account.home / "keys").write_text(server.authorized.read_text())
    config = ["-F", str(home.path / ".ssh/config")]

    home.write("sent", "payload")
    for protocol in ([], ["-O"]):  # SFTP, and the old protocol that runs the login shell
        subprocess.run(
            ["scp", "-q", *protocol, *config, home.path / "sent", f"box:/home/{USER}/got"], check=True
        )
        assert (account.home / "got").read_text() == "payload"
        (account.home / "got").unlink()

    terminal = home.spawn(require("ssh"), *config, "box")
    assert terminal.run("shopt -q login_shell && echo login as $USER") == [f"login as {USER}"]
    terminal.send("rm -rf ./nothing-here\r")
    terminal.answer("n")
    terminal.send("exit 4\r")
    assert terminal.wait_for_exit() == 4

    assert login(account, "uninstall", "--yes", answer="").returncode == 0
    assert (account.login_shell, (account.root / "etc/shells").read_text()) == ("/bin/bash", shells)
