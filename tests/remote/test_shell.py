""":ssh, against a real OpenSSH server."""

import re
import subprocess

import pytest

from tests.support.home import require
from tests.support.provider import Reply, command, finish


def connect(home, name="web1"):
    terminal = home.start()
    terminal.send(f":ssh {name}\r")
    terminal.wait_for_last_line("101$")
    return terminal


@pytest.mark.parametrize("dialect", ["bash", "zsh"])
def test_a_remote_shell_works_and_leaves_nothing_behind(home, start_sshd, dialect):
    server = start_sshd(shell=dialect)
    server.admit(home, "web1")
    (server.home / "only-there").write_text("remote text\n")
    terminal = connect(home)
    assert terminal.run(f"echo $remote ${{{dialect.upper()}_VERSION:+{dialect}}}") == [f"yes {dialect}"]
    terminal.wait_until(lambda: not any((server.folder / "tmp").iterdir()), "the hook files to go")
    terminal.send("cat only-t\t")
    terminal.wait_for_last_line("102$ cat only-there")
    terminal.send("\r")
    terminal.wait_for("remote text")
    terminal.run("sh -c 'exit 7'")
    assert terminal.run(":blocks")[-1].split()[:3] == ["3", "exit", "7"]
    terminal.resize(30, 70)
    assert terminal.run("stty size") == ["30 70"]
    terminal.send("exit\r")
    terminal.wait_for_last_line("1$")
    assert terminal.run("echo ${remote-local}; stty size") == ["local", "30 70"]
    history = (server.home / f".{dialect}_history").read_text().splitlines()
    assert [line.split()[0] for line in history] == ["echo", "cat", "sh", "stty", "exit"]
    assert not re.search("nyashell", " ".join(str(path.name) for path in server.home.rglob("*")))


def test_the_guard_names_the_host(home, web1):
    (web1.home / "keep").mkdir()
    terminal = connect(home)
    terminal.send("rm -rf keep\r")
    terminal.answer("n", "on web1? [y/N")
    assert (web1.home / "keep").exists()


def test_a_question_is_about_the_host_which_has_no_say_in_keys(home, web1, provider):
    (web1.home / "notes").write_text("kept remotely\n")
    provider.script("Because.")
    terminal = connect(home)
    terminal.run("export LAB_API_KEY=the-hosts-own DB_PASSWORD=remote-secret-7")
    terminal.run("echo $DB_PASSWORD; (exit 5)")
    assert terminal.run("? why, see @./notes")[0] == "Because."
    request = provider.requests[0]
    assert request.headers["authorization"] == "Bearer lab-key-123456"
    assert all(part in request.text for part in ("Exit status: 5", "over SSH", "kept remotely"))
    assert "remote-secret-7" not in request.text


def test_the_agent_acts_on_the_host(home, web1, provider):
    (web1.home / "notes").write_text("kept remotely\n")
    provider.script(command("echo $remote"), Reply(calls=[("read_text", {"path": "notes"})]), finish())
    terminal = connect(home)
    terminal.send("!agent look\r")
    terminal.answer("y", "on web1? [y/N")
    terminal.wait_for_prompt()
    assert "│ yes" in terminal.text
    assert "kept remotely" in provider.requests[2].text


def test_an_unknown_key_is_asked_about_and_ctrl_c_gives_up(home, start_sshd):
    server = start_sshd()
    server.admit(home, "web1", known=False)
    terminal = home.start()
    terminal.send(":ssh web1\ryes\r")
    terminal.answer("\x03", "type yes")
    terminal.wait_for_last_line("1$")
    assert "SHA256:" in terminal.text
    assert server.logins == 0
    terminal.send(":ssh web1\r")
    terminal.answer("yes\r", "type yes")
    terminal.wait_for_last_line("101$")


def test_another_shell_gets_a_plain_relay_and_one_notice(home, start_sshd):
    server = start_sshd(shell="sh")
    server.admit(home, "web1")
    terminal = home.start()
    terminal.send(":ssh web1\recho $((6*7))x\r")
    terminal.wait_for("42x")
    terminal.send("exit\r")
    terminal.wait_for_last_line("1$")
    assert terminal.text.count("runs plainly") == 1


def test_a_server_killed_mid_command_leaves_the_local_shell(home, web1):
    terminal = connect(home)
    terminal.send("echo st''arted; sleep 60\r")
    terminal.wait_for("started")
    web1.kill()
    terminal.wait_for("web1: the connection was lost")
    assert terminal.run("echo ${remote-local}") == ["local"]


def test_typing_is_local_and_ctrl_c_leaves_a_stalled_link(home, slow):
    terminal = connect(home)
    slow.link.stalled = True
    terminal.send("echo typed")
    terminal.wait_for_last_line("101$ echo typed")
    terminal.send("\r\x03touch meant-for-the-host\r")
    terminal.wait_for("no answer for")
    assert terminal.run("ls") == []


def test_ctrl_c_stops_connecting(home, slow):
    slow.link.stalled = True
    terminal = home.start()
    terminal.send(":ssh web1\r")
    terminal.wait_for("… web1")
    terminal.send("\x03")
    assert terminal.run("echo here") == ["here"]
    assert "no answer" not in terminal.text


def test_the_agent_is_forwarded_only_where_the_config_says(home, start_sshd):
    server, socket = start_sshd(), home.path / "agent"
    server.admit(home, "near", "ForwardAgent yes")
    server.admit(home, "far")
    with subprocess.Popen([require("ssh-agent"), "-D", "-a", socket], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            home.env["SSH_AUTH_SOCK"] = str(socket)
            subprocess.run(["ssh-add", "-q", home.path / ".ssh/key-near"], env=home.env, check=True)
            for name, expected in (("near", "ED25519"), ("far", "Could not open")):
                terminal = home.start()
                terminal.send(f":ssh {name}\r")
                terminal.wait_for_last_line("101$")
                assert expected in "".join(terminal.run("ssh-add -l"))
        finally:
            agent.kill()
