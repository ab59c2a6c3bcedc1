"""Long polling. A waiting request holds its own thread, and no worker or pooled connection."""

import time
from collections.abc import Callable
from contextlib import closing

from core import audit
from core.db import release_connection
from core.follow import follow

_LOOK_SECONDS = 0.25


def wait_until(settled: Callable[[], bool], seconds: float, topic: str = "") -> None:
    """Returns either way: the caller shows the state as it then is."""
    if not seconds:
        return
    deadline, seen = time.monotonic() + seconds, audit.last_event_id()
    with closing(follow(seen, topic=topic, idle=_LOOK_SECONDS)) as news:
        while not settled() and time.monotonic() < deadline:
            release_connection()
            next(news)
