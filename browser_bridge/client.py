"""The bridge as its callers see it. Synchronous, thread-safe, and free of Playwright."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from pydantic import ValidationError
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from browser_bridge import launcher
from browser_bridge.messages import (
    MAX_PROMPT_CHARACTERS,
    Answer,
    BridgeError,
    Evidence,
    Health,
    Problem,
    SeatSpec,
    SeatStatus,
    Turn,
)
from browser_bridge.profiles import Profile
from browser_bridge.storage_state import parse_storage_state
from browser_bridge.store import Endpoint, Store
from browser_bridge.wording import phrase

# The bridge enforces a request's own time-out; this is for a bridge that has stopped answering.
GRACE_SECONDS = 60


class ReceiptMismatch(BridgeError):
    """The call id was used for another prompt or seat, so the answer under it is void."""


class Bridge:
    def __init__(self, folder: Path) -> None:
        self.store = Store(folder)

    def ask(
        self, seat: SeatSpec, prompt: str, call_id: str, timeout: float = 900, share: bool = False
    ) -> Answer:
        """One turn in a fresh chat. Asking again with the same `call_id` never sends again."""
        try:
            turn = Turn(call_id=call_id, seat=seat, prompt=prompt, timeout=timeout, share=share)
        except ValidationError as error:
            raise BridgeError(
                "refused",
                phrase(
                    "A prompt must hold 1 to %(limit)s characters of text, a call id 1 to 200, "
                    "and the time-out must be above zero.",
                    limit=MAX_PROMPT_CHARACTERS,
                ),
            ) from error
        answer = Answer.model_validate(
            self._call_turn("ask", call_id, timeout, turn=turn.model_dump())
        )
        if not answer.receipt.is_for(seat.id, prompt):
            raise ReceiptMismatch("not_sent", phrase("The receipt is for another prompt or seat."))
        return answer

    def read_back(self, call_id: str, timeout: float = 900) -> Answer:
        """The answer to an earlier turn: stored, still coming, or reopened. Never sends."""
        reply = self._call_turn("read_back", call_id, timeout, call_id=call_id, seconds=timeout)
        return Answer.model_validate(reply)

    def evidence(self, call_id: str) -> Evidence | None:
        """A turn's snapshot and share link, waited for if they are still being made."""
        self._call_if_running("finish", 120, call_id=call_id)
        record = self.store.record(call_id)
        return record.evidence if record else None

    def snapshot_file(self, call_id: str, name: str) -> Path:
        return self.store.turn_folder(call_id) / name

    def cancel(self, call_id: str) -> None:
        """Stop a turn that is queued or under way. Its caller gets an error."""
        self._call_if_running("cancel", 30, call_id=call_id)

    def learn(self, seat: SeatSpec, timeout: float = 300) -> Profile:
        """Send one calibration turn, and return the seat's profile with what it showed."""
        reply = self._call("learn", timeout, seat=seat.model_dump(), seconds=timeout)
        return Profile.model_validate(reply)

    def probe(self, seat: SeatSpec) -> SeatStatus:
        """Open the site and see whether it would take a prompt. Sends nothing."""
        self._call("probe", 200, seat=seat.model_dump(), seconds=200)
        return self.status(seat.id)

    def status(self, seat_id: str) -> SeatStatus:
        return self.store.status(seat_id)

    def screenshot(self, seat_id: str) -> bytes | None:
        """A JPEG of the page after the seat's last turn or probe."""
        path = self.store.screenshot(seat_id)
        return path.read_bytes() if path.exists() else None

    def import_state(self, seat_id: str, data: bytes) -> None:
        """Replace the seat's sign-in with a Playwright storage state."""
        self._call("import_state", 120, seat_id=seat_id, state=parse_storage_state(data))

    def release(self, seat_id: str) -> None:
        """Close the seat's page, unless it is in use. The sign-in is kept."""
        self._call_if_running("release", 60, seat_id=seat_id)

    def reset(self, seat_id: str, sign_out: bool = False) -> None:
        """Stop the seat's turns and discard its page; with `sign_out`, all it has stored too."""
        call = self._call if sign_out else self._call_if_running
        call("reset", 120, seat_id=seat_id, sign_out=sign_out)

    def health(self) -> Health:
        """Neither starts the bridge nor keeps it awake."""
        return Health.model_validate(self._call_if_running("health", 0) or {})

    def stop(self) -> None:
        """End the bridge and its browsers. The next request starts a new one."""
        if not (endpoint := launcher.find(self.store)):
            return
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(endpoint.pid)
            process.terminate()
            deadline = time.monotonic() + 20
            while launcher.is_alive(process) and time.monotonic() < deadline:
                time.sleep(0.05)
            process.kill()

    def _call_turn(self, operation: str, turn_id: str, wait: float, /, **arguments: Any) -> Any:
        try:
            return self._call(operation, wait, **arguments)
        except BridgeError as error:
            # A bridge that will not start again knows nothing of what the last one sent.
            if error.kind == "not_sent" and self.store.record(turn_id):
                raise BridgeError("outcome_unknown", error.reason) from error
            raise

    def _call(self, operation: str, wait: float, /, **arguments: Any) -> Any:
        # Safe to repeat: a turn that was sent has a receipt, and is then only read back.
        for _ in range(3):
            with suppress(ConnectionError):
                return _exchange(launcher.find_or_start(self.store), operation, wait, arguments)
            time.sleep(0.2)
        raise BridgeError(
            "outcome_unknown", phrase("The browser bridge keeps stopping. See its log.")
        )

    def _call_if_running(self, operation: str, wait: float, /, **arguments: Any) -> Any:
        with suppress(ConnectionError):
            if endpoint := launcher.find(self.store):
                return _exchange(endpoint, operation, wait, arguments)
        return None


def _exchange(endpoint: Endpoint, operation: str, wait: float, arguments: dict[str, Any]) -> Any:
    try:
        with connect(**launcher.connection_options(endpoint)) as socket:
            socket.send(json.dumps({"operation": operation, "arguments": arguments}))
            reply = json.loads(socket.recv(timeout=wait + GRACE_SECONDS))
    except TimeoutError as error:
        raise BridgeError(
            "outcome_unknown", phrase("The browser bridge does not answer. Restart it.")
        ) from error
    except (OSError, WebSocketException) as error:
        raise ConnectionError from error
    if "problem" in reply:
        raise BridgeError.of(Problem.model_validate(reply["problem"]))
    return reply["result"]
