"""Running a council inside its task's lease.

Each pass reads where the council stands and does the next thing, so a first run and a run after a
crash or a pause are the same code.
"""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from django.utils import timezone

from core import live
from core.db import release_connection, unsynced, write
from core.faults import fault_point
from core.jobs import Lease
from core.phrases import phrase
from core.problems import Wait
from council import ledger, rounds, web_seats
from council.briefing import Prompt, chair_prompt, require_room, seat_prompt
from council.declarations import access_of
from council.hearing import CHAIR, Heard, Hearing, Send
from council.models import Council, Round, Seat
from council.records import Proceedings
from council.verdict import decide
from council.watchdog.launcher import ensure_watchdog
from deliverables.inputs import Material
from gateway.budgets import close_budget
from gateway.failures import BudgetSpent
from gateway.models import Channel

T = TypeVar("T")
_TICK_SECONDS = 0.5
_BEATS_A_SILENCE = 8
_WATCHDOG_SECONDS = 60


def sit(council: Council, lease: Lease, send: Send, materials: Sequence[Material]) -> None:
    """Returns when the council has an outcome. A watchdog's stop raises LeaseLost."""
    try:
        _Sitting(council, lease, send, materials).run()
    except BudgetSpent as spent:
        if spent.budget != council.budget:
            raise
        # The cap has no room for another call. The watchdog sees it closed, and blows the fuse.
        with write():
            lease.check()
            close_budget(council.budget)
        raise Wait("council_fuse", phrase("The council's token cap is spent."), 1) from None
    finally:
        web_seats.release(council.channels())


class _Sitting:
    def __init__(
        self, council: Council, lease: Lease, send: Send, materials: Sequence[Material]
    ) -> None:
        self.council, self.lease, self.send = council, lease, send
        self.past = Proceedings(council, [], [], [], materials)
        self.over = threading.Event()
        self.pool = ThreadPoolExecutor(8, "council")
        self.next_beat = 0.0

    def run(self) -> None:
        # Leaving waits for calls in flight: they are paid for, and the next run replays them.
        with self.pool:
            try:
                self._beat()
                if not (past := self._read()).rounds:
                    require_room(past)
                    self._open_next(past, None)
                while self.council.status == Council.Status.SITTING:
                    self._play(self._read())
            finally:
                self.over.set()

    def _read(self) -> Proceedings:
        self.past = self.past.updated()
        return self.past

    def _play(self, past: Proceedings) -> None:
        held = past.rounds[-1]
        spoken = {each.role for each in held.statements.all()}
        silent = [seat for seat in past.seats if seat.role not in spoken]
        self._wait_for([self._start(self._hear_seat, past, seat) for seat in silent])
        fault_point("council.heard")
        past = self._read()
        # The chair writes while snapshots are kept and the watchdog reads, so they cost no time.
        goes_on = decide(past.history(trusting=True)).outcome == "continue"
        minutes = self._start(self._hear_chair, past) if goes_on else None
        if not held.closed_at:
            self._close(past)
        self._await_examination(held)
        past = self._read()
        verdict = decide(past.history())
        if verdict.outcome == "continue":
            return self._open_next(past, minutes)
        with write():
            self.lease.check()
            return rounds.conclude(self.council, verdict)

    def _open_next(self, past: Proceedings, minutes: Future[Heard] | None) -> None:
        minutes = minutes or self._start(self._hear_chair, past)
        self._wait_for([minutes])
        with write():
            self.lease.check()
            rounds.open_round(past, minutes.result())

    def _close(self, past: Proceedings) -> None:
        held = past.rounds[-1]
        web = {seat.role for seat in past.seats if seat.declaration["web"]}
        statements = [each for each in held.statements.all() if each.role in web]
        self._wait_for([self._start(web_seats.keep_snapshots, each) for each in statements])
        with write():
            self.lease.check()
            for statement in statements:
                statement.save(update_fields=["replies"])
            rounds.close_round(self.council, held)

    def _hear_chair(self, past: Proceedings) -> Heard:
        number = len(past.rounds) + 1
        return self._hear(number, CHAIR, self.council.chair, chair_prompt(past, number))

    def _hear_seat(self, past: Proceedings, seat: Seat) -> None:
        held = past.rounds[-1]
        prompt = seat_prompt(past, held.number, seat)
        heard = self._hear(held.number, seat.role, seat.channel, prompt)
        with write():
            self.lease.check()
            ledger.enter(
                self.council,
                held,
                seat.role,
                heard.said,
                status=heard.status,
                reason=heard.reason,
                replies=heard.replies,
                access=access_of(seat.channel),
                prompt_size=len(prompt.text),
            )
        fault_point("council.statement")

    def _hear(self, number: int, speaker: str, channel: Channel, prompt: Prompt) -> Heard:
        sitting = self.council, self.lease, self.send, self.over
        return Hearing(*sitting, number, speaker, channel, prompt).hear()

    def _start(self, work: Callable[..., T], *arguments: Any) -> Future[T]:
        def run() -> T:
            try:
                return work(*arguments)
            finally:
                release_connection()

        return self.pool.submit(run)

    def _wait_for(self, futures: Collection[Future[Any]]) -> None:
        stuck_at = time.monotonic() + self.council.thresholds.turn_seconds
        release_connection()
        while wait(futures, _TICK_SECONDS).not_done:
            self._beat(alive=time.monotonic() < stuck_at)
        for future in futures:
            future.result()

    def _await_examination(self, held: Round) -> None:
        news = threading.Event()
        unexamined = Round.objects.filter(id=held.id, drift_level="")
        deadline = time.monotonic() + _WATCHDOG_SECONDS
        with live.listening(lambda hint: news.set()):
            while unexamined.exists():
                if time.monotonic() > deadline:
                    reason = phrase(
                        "Waiting for the watchdog to examine a round. If this lasts, see "
                        "run/watchdog.log in the data folder."
                    )
                    raise Wait("no_watchdog", reason, 5)
                self._beat()
                news.wait(_TICK_SECONDS)
                news.clear()

    def _beat(self, *, alive: bool = True) -> None:
        self.lease.check()
        ensure_watchdog()
        if alive and time.monotonic() >= self.next_beat:
            pause = self.council.thresholds.silence_seconds / _BEATS_A_SILENCE
            self.next_beat = time.monotonic() + pause
            with unsynced(), write():
                self.lease.check()
                Council.objects.filter(id=self.council.id).update(heartbeat_at=timezone.now())
        release_connection()
