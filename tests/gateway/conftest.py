import pytest

from tests.support.model_server import ModelServer


@pytest.fixture
def server(transactional_db):
    with ModelServer() as server:
        yield server
