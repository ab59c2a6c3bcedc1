import secrets
from concurrent.futures import ThreadPoolExecutor

import pytest

from browser_bridge.client import Bridge
from browser_bridge.messages import BridgeError
from tests.support.chat_sites.fault_site import FaultSite


class Caller(Bridge):
    """The real client, with a new call id for each question unless one is given."""

    def say(self, seat, prompt="A question.", call_id=None, timeout=240, **options):
        return self.ask(seat, prompt, call_id or secrets.token_hex(8), timeout, **options)

    def failure(self, *args, **options):
        with pytest.raises(BridgeError) as caught:
            self.say(*args, **options)
        return caught.value


@pytest.fixture(scope="session")
def shared_bridge(tmp_path_factory):
    caller = Caller(tmp_path_factory.mktemp("bridge"))
    yield caller
    caller.stop()


@pytest.fixture
def bridge(shared_bridge):
    yield shared_bridge
    for seat in shared_bridge.health().open_seats:
        shared_bridge.release(seat)


@pytest.fixture
def own_bridge(tmp_path):
    """For a test that kills it, or starts it with settings of its own."""
    caller = Caller(tmp_path / "bridge")
    yield caller
    caller.stop()


@pytest.fixture
def site():
    with FaultSite() as running:
        yield running


@pytest.fixture
def pool():
    threads = ThreadPoolExecutor(8)
    yield threads
    threads.shutdown(wait=False)
