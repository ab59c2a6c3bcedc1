"""What the bridge does for its callers. Each name in OPERATIONS is a request."""

import asyncio
import json
import os
import shutil
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import Error

from browser_bridge.browsers import Browsers, browser_memory
from browser_bridge.chat import Chat, PageLost, first_line
from browser_bridge.job import CANCELLED, Job
from browser_bridge.learning import learn_profile
from browser_bridge.messages import Answer, BridgeError, Health, SeatSpec, Turn
from browser_bridge.profiles import Profile
from browser_bridge.seat import Seat
from browser_bridge.storage_state import secret_hashes
from browser_bridge.store import Store, write_private
from browser_bridge.wording import phrase

OPERATIONS = (
    "ask",
    "read_back",
    "finish",
    "cancel",
    "learn",
    "probe",
    "import_state",
    "release",
    "reset",
    "health",
)


class Service:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.browsers = Browsers()
        self.seats: dict[str, Seat] = {}
        self.jobs: dict[str, Job] = {}
        # A cancellation can overtake the turn it is for.
        self._cancelled: deque[str] = deque(maxlen=1000)

    def seat(self, seat_id: str) -> Seat:
        if seat_id not in self.seats:
            self.seats[seat_id] = Seat(seat_id, self.store, self.browsers)
        return self.seats[seat_id]

    async def ask(self, turn: Turn) -> Answer:
        if turn.call_id in self._cancelled and not self.store.record(turn.call_id):
            raise BridgeError("not_sent", CANCELLED)
        known = self.jobs.get(turn.call_id)
        if not (known and not known.outcome.done()) and not self.store.record(turn.call_id):
            self._start(Job(self.seat(turn.seat.id), turn, None))
        return await self.read_back(turn.call_id, turn.timeout)

    async def read_back(self, call_id: str, seconds: float) -> Answer:
        job = self.jobs.get(call_id)
        if not job or job.outcome.done():
            if not (record := self.store.record(call_id)):
                raise BridgeError("not_sent", phrase("No prompt was sent for this call."))
            if record.answer:
                return record.answer
            if record.problem:
                raise BridgeError.of(record.problem)
            assert record.turn
            turn = record.turn.model_copy(update={"timeout": seconds})
            job = self._start(Job(self.seat(turn.seat.id), turn, record.receipt))
        outcome = await asyncio.shield(job.outcome)
        if isinstance(outcome, BridgeError):
            raise outcome
        return outcome

    async def finish(self, call_id: str) -> None:
        if job := self.jobs.get(call_id):
            await asyncio.wait([job.task])

    async def cancel(self, call_id: str) -> None:
        self._cancelled.append(call_id)
        if (job := self.jobs.get(call_id)) and not job.outcome.done():
            job.task.cancel()
            await asyncio.wait([job.task])

    async def learn(self, seat: SeatSpec, seconds: float) -> Profile:
        self.seat(seat.id).refuse_if_resting()
        async with self._visit(seat, seconds) as chat:
            return await learn_profile(self.seat(seat.id), chat.page, seat.profile)

    async def probe(self, seat: SeatSpec, seconds: float) -> None:
        if self.seat(seat.id).users:  # The turn under way will say more than a probe.
            return
        before = self.store.status(seat.id)
        with suppress(BridgeError):
            async with self._visit(seat, seconds) as chat:
                await chat.open_fresh("ready" if seat.profile.composer else "anyComposer")
            # A composer on the page does not show that a usage limit has lifted.
            limited = before.problem and before.problem.kind == "rate_limited"
            if limited and before.resting_until > time.time():
                self.store.update_status(
                    seat.id, problem=before.problem, resting_until=before.resting_until
                )

    async def import_state(self, seat_id: str, state: dict[str, Any]) -> None:
        seat = self.seat(seat_id)
        async with seat.held():
            await seat.close()
            write_private(self.store.sign_in(seat_id), json.dumps(state).encode())
            self.store.update_status(
                seat_id, problem=None, resting_until=0, secret_hashes=secret_hashes(state)
            )

    async def release(self, seat_id: str) -> None:
        seat = self.seat(seat_id)
        for job in list(self.jobs.values()):
            if job.seat is seat and job.outcome.done():
                await asyncio.wait([job.task])
        await seat.close_if_unused()

    async def reset(self, seat_id: str, sign_out: bool) -> None:
        seat = self.seat(seat_id)
        for user in seat.users:
            user.cancel()
        async with seat.held():
            await seat.close()
            if sign_out:
                shutil.rmtree(self.store.seat_folder(seat_id), ignore_errors=True)

    async def health(self) -> Health:
        processes, size = await asyncio.to_thread(browser_memory)
        return Health(
            running=True,
            pid=os.getpid(),
            browser_processes=processes,
            browser_bytes=size,
            open_seats=[seat.id for seat in self.seats.values() if seat.page],
            turns=[call_id for call_id, job in self.jobs.items() if not job.outcome.done()],
        )

    async def tidy(self, idle_seconds: float, memory_limit: int) -> None:
        """Close pages that are idle, or all not in use if the browsers have grown too large."""
        bloated = (await asyncio.to_thread(browser_memory))[1] > memory_limit

        def dispensable(seat: Seat) -> bool:
            return not seat.users and (bloated or time.monotonic() - seat.last_used > idle_seconds)

        for seat in list(self.seats.values()):
            if bloated:
                seat.wear_out()
            if dispensable(seat):
                await seat.close_if_unused()
        if all(dispensable(seat) and not seat.page for seat in self.seats.values()):
            await self.browsers.close()

    async def shut_down(self) -> None:
        """Turns under way keep their receipts, so the next bridge reads them back."""
        jobs = list(self.jobs.values())
        for job in jobs:
            job.suspended = True
            if not job.outcome.done():
                job.task.cancel()
        if jobs:
            await asyncio.wait([job.task for job in jobs], timeout=8)
        # A tab in the owner's own browser would otherwise stay open.
        await asyncio.gather(*(seat.close() for seat in self.seats.values()))
        await self.browsers.close()

    def _start(self, job: Job) -> Job:
        call_id = job.turn.call_id

        def forget(_: object) -> None:
            if self.jobs.get(call_id) is job:
                del self.jobs[call_id]

        self.jobs[call_id] = job
        job.task.add_done_callback(forget)
        return job

    @asynccontextmanager
    async def _visit(self, spec: SeatSpec, seconds: float) -> AsyncIterator[Chat]:
        """The seat's page for something other than a turn, with the outcome noted as its health."""
        seat = self.seat(spec.id)
        async with seat.held():
            error = None
            try:
                async with asyncio.timeout(seconds):
                    yield await seat.open(spec)
            except BridgeError as raised:
                error = raised
            except TimeoutError:
                error = BridgeError(
                    "not_sent",
                    phrase("The site took more than %(seconds)s s.", seconds=round(seconds)),
                )
            except (Error, PageLost) as cause:
                error = BridgeError(
                    "not_sent", phrase("The page failed: %(why)s", why=first_line(cause))
                )
            seat.note_outcome(error)
            await seat.save_sign_in()
            await seat.save_screenshot()
            if error:
                await seat.close()
                raise error
