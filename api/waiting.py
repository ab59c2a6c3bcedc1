"""Long polling. A waiting request holds its own thread, and no worker or pooled connection."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext

from core import live
from core.db import release_connection

# A hint can be lost, so it looks this often anyway.
_LONGEST_PAUSE = 0.5
# A busy plan would otherwise be read again for each of its events.
_SHORTEST_PAUSE = 0.02


def wait_until(settled: Callable[[], bool], seconds: float, topic: str = "") -> None:
    """Returns either way: the caller shows the state as it then is."""
    deadline, news = time.monotonic() + seconds, threading.Event()

    def hear(hint: live.Message) -> None:
        if hint["type"] == "events" and (not topic or topic in hint["topics"]):
            news.set()

    with live.listening(hear) if seconds else nullcontext():
        while (left := deadline - time.monotonic()) > 0 and not settled():
            release_connection()
            time.sleep(_SHORTEST_PAUSE)
            news.wait(min(left, _LONGEST_PAUSE))
            news.clear()
