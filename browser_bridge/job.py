"""A turn from its place in the queue to its evidence, with the receipt that makes it happen once.

The receipt is on disk before the prompt leaves. Whatever dies after that, a job for the same call
id finds the receipt, and then only reads.
"""

import asyncio
import logging
import time
from contextlib import suppress

from playwright.async_api import Error

from browser_bridge.chat import Chat, PageLost, first_line
from browser_bridge.evidence import SCREENSHOT, gather_evidence
from browser_bridge.messages import Answer, BridgeError, Receipt, Turn, prompt_hash
from browser_bridge.seat import Seat
from browser_bridge.store import TurnRecord, write_private
from browser_bridge.turn import TurnOnPage
from browser_bridge.wording import Phrase, phrase

log = logging.getLogger(__name__)

CANCELLED = phrase("The turn was cancelled.")


class Job:
    """Runs on whether or not its caller stays connected."""

    def __init__(self, seat: Seat, turn: Turn, receipt: Receipt | None) -> None:
        self.seat = seat
        self.turn = turn
        self.record = TurnRecord(turn=turn, receipt=receipt)
        self.outcome: asyncio.Future[Answer | BridgeError] = asyncio.Future()
        self.suspended = False
        self._chat: Chat | None = None
        self.task = asyncio.create_task(self._run())
        # A task cancelled before its first step runs none of its own handlers.
        self.task.add_done_callback(lambda _: self._fail(self._stopped(CANCELLED)))

    async def _run(self) -> None:
        deadline = asyncio.get_running_loop().time() + self.turn.timeout
        try:
            async with asyncio.timeout_at(deadline) as waiting, self.seat.held():
                waiting.reschedule(None)
                if not self.record.receipt:
                    self.seat.refuse_if_resting()
                await self._use_seat(deadline)
        except TimeoutError:
            self._fail(self._stopped(phrase("The seat was in use until the time-out.")))
        except BridgeError as error:
            self._fail(error)

    async def _use_seat(self, deadline: float) -> None:
        try:
            async with asyncio.timeout_at(deadline):
                answer = await self._get_answer()
        except asyncio.CancelledError:
            self._fail(self._stopped(CANCELLED))
            await self._stop_writing()
            await self.seat.close()
            raise
        except Exception as cause:
            error = self._explain(cause)
            self.seat.note_outcome(error)
            await self.seat.save_screenshot()
            await self.seat.save_sign_in()
            # With the page gone, a prompt reported as not sent cannot leave late.
            await self.seat.close()
            self._fail(error)
        else:
            self.record.answer = answer
            self._save()
            self.outcome.set_result(answer)
            await asyncio.sleep(0.01)  # The reply goes out before the snapshot takes the CPU.
            self.seat.note_outcome(None)
            await self._keep_evidence(answer)

    async def _get_answer(self) -> Answer:
        if not self.record.receipt:
            try:
                return await self._send()
            except (Error, PageLost) as error:
                if not self.record.receipt:
                    raise
                log.warning("Seat %s lost its page: %s", self.seat.id, first_line(error))
                await self.seat.close()
        receipt = self.record.receipt
        if not receipt.conversation_url:
            raise BridgeError(
                "outcome_unknown",
                phrase(
                    "The browser or its connection stopped in mid-answer, and the site gave no "
                    "conversation to reopen. The prompt was not sent again."
                ),
            )
        try:
            return await (await self._open()).read_back(receipt)
        except BridgeError as error:
            # Whatever stops the reading, the prompt has gone, and nobody may send it again.
            raise BridgeError("outcome_unknown", error.reason) from error

    async def _open(self) -> TurnOnPage:
        self._chat = await self.seat.open(self.turn.seat)
        return TurnOnPage(self._chat, self.seat.traffic, self.turn.prompt)

    async def _send(self) -> Answer:
        on_page = await self._open()
        await on_page.chat.open_fresh()
        await self.seat.keep_pace(self.turn.seat.profile.pace_seconds)
        receipt = Receipt(
            call_id=self.turn.call_id,
            seat=self.seat.id,
            prompt_sha256=prompt_hash(self.turn.prompt),
            sent_at=0,
        )

        def commit() -> None:
            receipt.sent_at = time.time()
            self.record.receipt = receipt
            self._save()
            self.seat.note_send()

        def locate(url: str) -> None:
            receipt.conversation_url = url
            if self.record.receipt:
                self._save()

        stop_following = on_page.follow_address(locate)
        try:
            await on_page.send(commit)
            return await on_page.answer(receipt)
        except BridgeError as error:
            if error.kind == "not_sent":
                self.record.receipt = None
            raise
        finally:
            stop_following()

    def _explain(self, cause: Exception) -> BridgeError:
        if isinstance(cause, TimeoutError):
            return self._stopped(
                phrase("The turn ran past %(limit)s seconds.", limit=round(self.turn.timeout))
            )
        if not isinstance(cause, BridgeError):
            if not isinstance(cause, Error | PageLost):
                log.exception("A turn on seat %s failed", self.seat.id)
            return self._stopped(phrase("The page failed: %(why)s.", why=first_line(cause)))
        return cause

    def _stopped(self, why: Phrase) -> BridgeError:
        if self.record.receipt:
            return BridgeError(
                "outcome_unknown", phrase("%(why)s The prompt had been sent.", why=why)
            )
        return BridgeError("not_sent", phrase("%(why)s The prompt was not sent.", why=why))

    def _fail(self, error: BridgeError) -> None:
        if self.outcome.done():
            return
        self.outcome.set_result(error)
        if self.suspended:
            return
        if self.record.receipt:
            self.record.turn, self.record.problem = None, error.problem
            self._save()
        else:
            self.seat.store.forget_turn(self.turn.call_id)

    def _save(self) -> None:
        self.seat.store.save_record(self.turn.call_id, self.record)

    async def _stop_writing(self) -> None:
        """Press the site's stop button, so that a cancelled answer uses no more of the quota."""
        if self._chat and self.record.receipt and not self.suspended:
            with suppress(Exception):
                await asyncio.wait_for(self._chat.click(self._chat.profile.busy, 0), 3)

    async def _keep_evidence(self, answer: Answer) -> None:
        assert self._chat
        store = self.seat.store
        folder = store.turn_folder(self.turn.call_id)
        await self.seat.save_sign_in()
        evidence = await gather_evidence(self._chat, answer.text, folder, self.turn.share)
        # The prompt was kept only to recognise the conversation after a crash.
        self.record.turn, self.record.evidence = None, evidence
        self._save()
        if SCREENSHOT in evidence.files:
            write_private(store.screenshot(self.seat.id), (folder / SCREENSHOT).read_bytes())
