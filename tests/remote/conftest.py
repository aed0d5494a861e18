import pytest

from tests.support.sshd import DelayingProxy, Sshd


@pytest.fixture
def start_sshd(tmp_path_factory):
    servers = []

    def start(folder=None, **options):
        servers.append(Sshd(folder or tmp_path_factory.mktemp("sshd"), **options))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def web1(home, start_sshd):
    """A host that the scratch user can already reach."""
    server = start_sshd()
    server.admit(home, "web1")
    return server


@pytest.fixture
def slow(home, start_sshd):
    """The host web1, behind a proxy that can delay or stall."""
    server = start_sshd()
    server.link = DelayingProxy(server.port)
    server.admit(home, "web1", "ServerAliveInterval 2\nConnectTimeout 3", port=server.link.port)
    yield server
    server.link.close()
