import pytest

from tests.panes.user import User, end_panes
from tests.support.home import NYASHELL, require


@pytest.fixture
def pane_home(home):
    """A scratch home whose panes end with the test."""
    require("tmux")
    (home.path / "bin").mkdir(exist_ok=True)
    (home.path / "bin/nyashell").symlink_to(NYASHELL)
    yield home
    end_panes(home)


@pytest.fixture
def user(pane_home):
    """A session in the project ~/app."""
    return User(pane_home, "app")
