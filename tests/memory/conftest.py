import pytest

from conversations.topics import open_topic


@pytest.fixture
def topic(transactional_db):
    return open_topic("Home server", actor="owner")


@pytest.fixture
def channel(model):
    model.script = lambda request: "Hello."
    return model.default
