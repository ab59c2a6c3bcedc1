import pytest

from tests.support.sites import Site


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def private():
    """A server that the guard was not told about."""
    with Site() as site:
        site.serve("/", "secret")
        yield site
