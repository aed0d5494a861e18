import pytest

from tests.support.provider import Provider


@pytest.fixture
def other():
    """A second server."""
    server = Provider()
    yield server
    server.close()
