"""One thread keeps alive the leases of every job that this process is running."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from core import holders
from core.db import unsynced, write
from core.jobs import Lease
from core.models import Job

logger = logging.getLogger(__name__)
_guard = threading.Lock()
_running: dict[str, str] = {}
_thread: threading.Thread | None = None


@contextmanager
def kept_alive(lease: Lease) -> Iterator[None]:
    global _thread
    with _guard:
        _running[lease.token] = lease.job_id
        if _thread is None:
            _thread = threading.Thread(target=_beat, name="heartbeat", daemon=True)
            _thread.start()
    try:
        yield
    finally:
        with _guard:
            del _running[lease.token]


def _beat() -> None:
    global _thread
    while True:
        time.sleep(settings.BOSS_LEASE_SECONDS / 4)
        with _guard:
            running = dict(_running)
            if not running:
                _thread = None
                return
        try:
            with unsynced(), write():
                held = Job.objects.filter(id__in=running.values(), lease__in=running)
                held.update(lease_until=holders.lease_end())
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Leases could not be renewed: %s", error)
        finally:
            connection.close()
