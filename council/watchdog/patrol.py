"""The watchdog's loop. It reads the database and the bridge's health, and asks no model."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import F
from django.utils import timezone

from core import holders, live
from core.db import release_connection
from core.locks import lock
from core.models import Job
from core.phrases import Phrase, phrase
from council.models import Council
from council.watchdog.browsers import watch_browsers
from council.watchdog.examination import examine
from council.watchdog.launcher import LOCK
from council.watchdog.stopping import stop
from gateway.budgets import read_budgets
from plans.models import Task
from plans.moves import TASK_JOB

logger = logging.getLogger(__name__)
_TICK_SECONDS = 0.5
_IDLE_TICK_SECONDS = 2
_BROWSER_SECONDS = 30


def watch(until: Callable[[float], bool], *, wait_for_turn: bool = True) -> None:
    """`until` is given the seconds for which no council has sat. One runs in a data folder."""
    news, watchdog, busy_at = threading.Event(), Watchdog(), time.monotonic()
    with lock(LOCK, wait=wait_for_turn), live.listening(_wakes(news)):
        while not until(time.monotonic() - busy_at):
            news.clear()
            if busy := watchdog.patrol():
                busy_at = time.monotonic()
            release_connection()
            news.wait(_TICK_SECONDS if busy else _IDLE_TICK_SECONDS)


class Watchdog:
    def __init__(self) -> None:
        # For each council: the last sign of life seen, and when by this process's own clock. So
        # neither a restart nor a machine's sleep is taken for a hang.
        self.signs: dict[str, tuple[Any, float]] = {}
        self.browsers_due = time.monotonic() + _BROWSER_SECONDS
        self.browser_check = threading.Thread()

    def patrol(self) -> bool:
        """Look once at every sitting council, and say whether there was any."""
        sitting = Council.objects.filter(
            status=Council.Status.SITTING,
            task__status=Task.Status.RUNNING,
            task__attempt=F("attempt"),
        ).select_related("task")
        try:
            councils = list(sitting)
        except Exception:
            logger.exception("The watchdog cannot read the database.")
            connection.close()
            return True
        self.signs = {each.id: self.signs[each.id] for each in councils if each.id in self.signs}
        for council in councils:
            try:
                self._look_at(council)
            except Exception:
                logger.exception("The watchdog could not look at the council %s.", council.id)
        self._check_browsers(councils)
        return bool(councils)

    def _look_at(self, council: Council) -> None:
        # Read before the fuse, so that no round is passed without its spending being seen.
        unexamined = list(council.rounds.filter(drift_level="").exclude(closed_at=None))
        if reason := _blown_fuse(council):
            return stop(council, "fuse", reason)
        if reason := self._hang(council):
            return stop(council, "heartbeat", reason)
        for held in unexamined:
            examine(council, held.number)
        return None

    def _hang(self, council: Council) -> Phrase | None:
        job = Job.objects.filter(id=f"{TASK_JOB}:{council.task_id}").first()
        sign = (job.lease, council.heartbeat_at) if job and _is_held(job) else None
        seen, since = self.signs.get(council.id, (None, 0.0))
        if sign is None or sign != seen:
            self.signs[council.id] = sign, time.monotonic()
            return None
        limit = council.thresholds.silence_seconds
        if time.monotonic() - since < limit:
            return None
        return phrase("Its worker gave no sign of life for %(seconds)g seconds.", seconds=limit)

    def _check_browsers(self, councils: list[Council]) -> None:
        """On a thread of its own, since the bridge may be the thing that is stuck."""
        if councils and time.monotonic() > self.browsers_due and not self.browser_check.is_alive():
            self.browsers_due = time.monotonic() + _BROWSER_SECONDS
            self.browser_check = threading.Thread(
                target=watch_browsers, args=[councils], daemon=True
            )
            self.browser_check.start()


def _blown_fuse(council: Council) -> Phrase | None:
    for budget in read_budgets([council.budget]):
        if budget.closed or budget.spent > council.max_tokens:
            return phrase(
                "The token fuse blew: %(spent)s tokens are spent, and the cap of %(cap)s has no "
                "room for another call.",
                spent=budget.spent,
                cap=council.max_tokens,
            )
    if council.rounds.filter(number__gt=council.max_rounds).exists():
        return phrase("The council ran past its cap of %(cap)s rounds.", cap=council.max_rounds)
    return None


def _is_held(job: Job) -> bool:
    """By a worker that lives. A crashed worker's job is taken up again, which is no hang."""
    if not job.lease_until or holders.is_dead(job.holder):
        return False
    # Scaled out, a lapsed lease passes to another worker. Alone, there is no other.
    return job.lease_until > timezone.now() or not settings.BOSS_REDIS_URL


def _wakes(news: threading.Event) -> Callable[[live.Message], None]:
    return lambda hint: news.set() if hint["type"] == "events" else None
