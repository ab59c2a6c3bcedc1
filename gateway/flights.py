"""This process's calls in flight. One thread renews their leases and passes on their stops."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection

from core import holders
from core.db import release_connection, write
from gateway.models import Call, CallStatus
from gateway.protocols.base import Stop

_TICK_SECONDS = 0.25
_IDLE_TICKS = 40
_log = logging.getLogger(__name__)


@dataclass
class _Flight:
    stop: Stop
    deadline: float
    renewed: float


_lock = threading.Lock()
_flights: dict[str, _Flight] = {}
_keeper: threading.Thread | None = None


@contextmanager
def flying(call_id: str, stop: Stop, seconds: float) -> Iterator[None]:
    global _keeper
    now = time.monotonic()
    with _lock:
        _flights[call_id] = _Flight(stop, now + seconds, now)
        if _keeper is None or not _keeper.is_alive():
            _keeper = threading.Thread(target=_keep, name="call-keeper", daemon=True)
            _keeper.start()
    try:
        yield
    finally:
        with _lock:
            _flights.pop(call_id, None)


def stop_here(call_ids: list[str]) -> None:
    for call_id in call_ids:
        if flight := _flights.get(call_id):
            flight.stop.set()


def _keep() -> None:
    global _keeper
    idle = 0
    while True:
        time.sleep(_TICK_SECONDS)
        with _lock:
            flights = dict(_flights)
            idle = 0 if flights else idle + 1
            if idle > _IDLE_TICKS:
                _keeper = None
                break
        try:
            _tend(flights)
        except (DatabaseError, InterfaceError) as error:
            _log.warning("Calls in flight could not be renewed: %s", error)
            connection.close()
    connection.close()


def _tend(flights: dict[str, _Flight]) -> None:
    if not flights:
        return
    now = time.monotonic()
    for flight in flights.values():
        if now > flight.deadline:
            flight.stop.set(timed_out=True)
    sending = Call.objects.filter(status=CallStatus.SENDING, id__in=flights)
    stop_here(list(sending.filter(cancel_requested=True).values_list("id", flat=True)))
    if any(now - each.renewed > settings.BOSS_LEASE_SECONDS / 3 for each in flights.values()):
        with write():
            sending.update(lease_until=holders.lease_end())
        for flight in flights.values():
            flight.renewed = now
    release_connection()
