import pytest

from tests.console.office import Office
from tests.support.model_server import ModelServer
from tests.support.plans import Script


@pytest.fixture
def owner(admin_client):
    """The signed-in owner's client. It speaks as the page's script does."""
    admin_client.defaults["HTTP_HX_REQUEST"] = "true"
    return admin_client


@pytest.fixture
def office(boss, browser):
    """A running `boss up`, a scripted model, and a way to open pages on them."""
    with ModelServer(Script()) as model, Office(boss, model, browser) as opened:
        yield opened
