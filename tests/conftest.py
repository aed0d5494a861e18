import pytest
from hypothesis import HealthCheck, settings

from tests.support.home import Home
from tests.support.provider import Provider

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture
def home(tmp_path_factory):
    scratch = Home(tmp_path_factory.mktemp("home"))
    yield scratch
    for terminal in scratch.terminals:
        terminal.close()


@pytest.fixture(params=["bash", "zsh", "fish"])
def shell(request, home):
    """Runs the test once in each shell, and gives its name."""
    home.use_shell(request.param)
    return request.param


@pytest.fixture
def provider(home):
    """The scratch home's default model."""
    server = Provider()
    home.use(server)
    yield server
    server.close()


@pytest.fixture
def keep(home):
    """A scratch folder for commands to threaten."""
    return home.write("keep/file", "precious").parent
