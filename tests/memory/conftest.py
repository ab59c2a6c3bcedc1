import pytest

from conversations.topics import open_topic
from tests.support.model_server import ModelServer


@pytest.fixture
def topic(transactional_db):
    return open_topic("Home server", actor="owner")


@pytest.fixture
def model(transactional_db):
    with ModelServer() as server:
        yield server


@pytest.fixture
def channel(model):
    return model.channel()
