"""The user's own SSH set-up, against a real OpenSSH server."""

import socket
import subprocess
import sys

import pytest

from nyashell.remote.connection import Connection
from nyashell.remote.errors import RemoteError
from nyashell.remote.files import RemoteFiles
from nyashell.remote.hosts import configured_names
from tests.support.accounts import PASSWORD, USER, Throwaway
from tests.support.home import require
from tests.support.sshd import free_port, make_key


@pytest.fixture
def connect(home, monkeypatch):
    """Connects, answering from a list, and returns the questions that were asked."""
    monkeypatch.setenv("HOME", str(home.path))

    def connect(name="web1", answers=()):
        asked, answers = [], iter(answers)
        connection = Connection(name)
        connection.open(
            "~/.ssh/config", home.env, lambda text, echo: asked.append((text, echo)) or next(answers, None)
        )
        try:
            assert RemoteFiles(connection).resolve("/") == "/"
        finally:
            connection.close()
        return asked

    return connect


def keygen(*arguments):
    subprocess.run([require("ssh-keygen"), "-q", *arguments], check=True, capture_output=True)


def test_include_and_match_are_resolved_as_openssh_does(home, web1, connect):
    config = home.path / ".ssh/config"
    home.write(
        ".ssh/conf.d/web", config.read_text().replace("Host web1", "Match originalhost web1 exec true")
    )
    config.write_text(f"Match exec false\nPort 1\nHost *\nInclude {home.path}/.ssh/conf.d/*\n")
    assert connect() == []


def test_hosts_are_listed_through_includes(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    home.write(".ssh/config", "\ufeffHOST a b* !c # d\r\n\r\ninclude conf.d/* config\r\nHost=e\r\n")
    home.write(".ssh/conf.d/more", '  Host "db.prod"\n  HostName x')
    assert configured_names("~/.ssh/config") == ["a", "db.prod", "e"]


def test_a_chain_of_jump_hosts(home, start_sshd, connect):
    servers = [start_sshd() for _ in range(3)]
    for server, name in zip(servers, ["outer", "inner", "web1"], strict=True):
        server.admit(home, name, "ProxyJump outer,inner" * (name == "web1"))
    connect()
    assert [server.logins for server in servers] == [1, 1, 1]


def test_a_proxy_command_runs_in_a_shell(home, start_sshd, connect):
    jump, server = start_sshd(), start_sshd()
    jump.admit(home, "jump")
    server.admit(home, "web1", "ProxyCommand true && ssh -F $HOME/.ssh/config -W %h:%p jump")
    connect()
    assert jump.logins == 1


def test_a_key_with_a_passphrase_is_asked_for_unless_the_agent_has_it(home, web1, connect):
    key = home.path / ".ssh/key-web1"
    with subprocess.Popen(
        [require("ssh-agent"), "-D", "-a", home.path / "agent"], stdout=subprocess.PIPE
    ) as agent:
        agent.stdout.readline()
        with_agent = home.env | {"SSH_AUTH_SOCK": str(home.path / "agent")}
        subprocess.run(["ssh-add", "-q", key], env=with_agent, check=True)
        keygen("-p", "-P", "", "-N", "open sesame", "-f", key)
        try:
            assert connect(answers=["wrong", "open sesame"]) == [(f"Passphrase for {key}: ", False)] * 2
            with pytest.raises(RemoteError, match=r"permission denied .* nobody to ask"):
                connect()
            home.env = with_agent
            assert connect() == []
        finally:
            agent.kill()


def test_a_user_certificate(home, start_sshd, connect):
    make_key(home.path / "ca")
    server = start_sshd(settings=f"TrustedUserCAKeys {home.path}/ca.pub")
    server.admit(home, "web1", f"CertificateFile {home.path}/elsewhere.pub")
    server.authorized.write_text("")
    user = subprocess.check_output(["id", "-un"], text=True).strip()
    keygen("-s", home.path / "ca", "-I", "test", "-n", user, home.path / ".ssh/key-web1.pub")
    (home.path / ".ssh/key-web1-cert.pub").rename(home.path / "elsewhere.pub")
    assert connect() == []


@pytest.mark.parametrize(
    "settings",
    [
        "PasswordAuthentication yes",
        "KbdInteractiveAuthentication yes\nUsePAM yes\nAuthenticationMethods publickey,keyboard-interactive",
    ],
)
def test_passwords_and_second_factors(home, start_sshd, connect, tmp_path, request, settings):
    account = Throwaway(tmp_path)
    request.addfinalizer(account.close)
    server = start_sshd(settings=f"{settings}\nAuthorizedKeysFile keys", prefix=account.enter, own_home=False)
    server.admit(home, "web1", f"User {USER}", key="publickey" in settings)
    (account.home / "keys").write_text(server.authorized.read_text())
    ((question, echo),) = connect(answers=[PASSWORD])
    assert ("Password" in question, echo) == (True, False)


def test_an_unknown_key_is_put_to_the_user_once(home, start_sshd, connect):
    server = start_sshd()
    server.admit(home, "web1", "HashKnownHosts yes", known=False)
    fingerprint = subprocess.check_output(
        ["ssh-keygen", "-lf", server.folder / "host_key"], text=True
    ).split()[1]
    with pytest.raises(RemoteError, match="nobody to ask"):
        connect()
    with pytest.raises(RemoteError, match="not trusted"):
        connect(answers=["y"])
    assert server.logins == 0
    assert fingerprint in connect(answers=["yes"])[0][0]
    assert connect() == []
    assert (home.path / ".ssh/known_hosts").read_text().startswith("|1|")
    subprocess.run(
        ["ssh", "-F", home.path / ".ssh/config", "-o", "BatchMode=yes", "web1", "true"], check=True
    )


@pytest.mark.parametrize("problem", ["changed", "revoked"])
def test_a_changed_or_revoked_key_is_refused_without_a_question(home, web1, connect, problem):
    if problem == "changed":
        home.write(".ssh/known_hosts", f"[127.0.0.1]:{web1.port} {make_key(home.path / 'other')}")
    else:
        home.write(".ssh/known_hosts", f"@revoked * {web1.host_key}", "a")
    with pytest.raises(RemoteError, match=problem):
        connect(answers=["yes"])
    assert web1.logins == 0


def test_the_known_kind_of_key_is_asked_for(home, start_sshd, connect):
    rsa = make_key(home.path / "rsa", kind="rsa")
    server = start_sshd(settings=f"HostKey {home.path}/rsa")
    server.admit(home, "web1", known=False)
    home.write(".ssh/known_hosts", f"[127.0.0.1]:{server.port} {rsa}")
    assert connect() == []


@pytest.mark.parametrize(
    ("signing", "trusted"),
    [
        (["-h", "-n", "127.0.0.1"], True),
        (["-h", "-n", "another.example"], False),
        (["-h", "-n", "127.0.0.1", "-V", "-2w:-1w"], False),
    ],
)
def test_a_host_certificate(home, start_sshd, connect, tmp_path, signing, trusted):
    authority = make_key(home.path / "ca")
    make_key(tmp_path / "host_key")
    keygen("-s", home.path / "ca", "-I", "test", *signing, tmp_path / "host_key.pub")
    server = start_sshd(tmp_path, settings=f"HostCertificate {tmp_path}/host_key-cert.pub")
    server.admit(home, "web1", known=False)
    home.write(".ssh/known_hosts", f"@cert-authority * {authority}")
    assert (connect(answers=["yes"]) == []) == trusted
    home.write(".ssh/known_hosts", f"@revoked * {authority}", "a")
    with pytest.raises(RemoteError, match="revoked"):
        connect()


def test_a_refused_or_silent_server_is_named(home, web1, connect):
    web1.admit(home, "closed", port=free_port())
    with pytest.raises(
        RemoteError, match=r"closed: cannot connect to 127\.0\.0\.1 port \d+: Connection refused"
    ):
        connect("closed")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        web1.admit(home, "silent", "ConnectTimeout 1", port=silent.getsockname()[1])
        with pytest.raises(RemoteError, match="no answer in time"):
            connect("silent")


@pytest.mark.parametrize("name", [f"-oProxyCommand={sys.executable}", "a b", "$(x)", ""])
def test_a_name_stays_a_name(connect, name):
    with pytest.raises(RemoteError, match="is not a host name"):
        connect(name)
