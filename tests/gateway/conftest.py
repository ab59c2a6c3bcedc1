import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def model():
    """A scripted server. A test sets `model.script`, or `model.replies(...)` in order."""
    with ModelServer() as server:
        yield server


@pytest.fixture
def channel(model, transactional_db):
    return model.channel()


@pytest.fixture
def brief_waits(monkeypatch):
    monkeypatch.setattr("gateway.ask.BRIEF_WAIT_SECONDS", 0.05)
