"""Getting one readable reply from one channel: waiting out limits, one rebuild, and one repair.

Every call has a key, so hearing the same speaker again after a crash replays the stored outcomes
in the same order, and sends nothing twice.
"""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.db import release_connection, write
from core.jobs import Lease, LeaseLost
from core.phrases import Phrase, phrase
from core.problems import Refused, Wait
from core.prompts import render_prompt
from council import contracts, web_seats
from council.briefing import Prompt, max_output
from council.models import Council, Statement
from council.records import announce
from gateway.answers import MalformedAnswer
from gateway.calls import ABANDONED
from gateway.failures import CallFailed
from gateway.models import Channel, FailureKind
from gateway.requests import Answer, Contract, Request, Turn
from plans.calls import call_fields, output_tokens

Send = Callable[[Request], Answer]
CHAIR = "chair"
# The prompt may have arrived, or the limit has been waited for already.
_NOT_ASKED_AGAIN = (FailureKind.OUTCOME_UNKNOWN, FailureKind.CANCELLED, FailureKind.RATE_LIMITED)


@dataclass
class Heard:
    status: str = Statement.Status.MISSING
    said: Any = None
    reason: Phrase = field(default_factory=dict)
    replies: list[dict[str, Any]] = field(default_factory=list)


@dataclass
class Hearing:
    council: Council
    lease: Lease
    send: Send
    # Set when the sitting is over, so that nobody goes on waiting for it.
    over: threading.Event
    number: int
    speaker: str
    channel: Channel
    prompt: Prompt
    heard: Heard = field(default_factory=Heard)

    def hear(self) -> Heard:
        heard, turns = self.heard, [Turn("user", self.prompt.text)]
        try:
            text = self._answer(turns)
            try:
                heard.said = self._read(text)
            except MalformedAnswer as error:
                note = render_prompt("council/repair", self.council.language, errors=error.errors)
                turns += [Turn("assistant", text), Turn("user", note)]
                heard.said = self._read(self._ask("repair", turns))
        except (CallFailed, Refused, MalformedAnswer) as error:
            heard.reason = heard.reason or error.reason
            if error.reason == ABANDONED:
                heard.status = Statement.Status.INTERRUPTED
                heard.reason = phrase("The program stopped during its call, which is not resent.")
        else:
            heard.status, heard.reason = Statement.Status.ANSWERED, {}
        return heard

    def _read(self, text: str) -> contracts.Statement | contracts.Minutes:
        try:
            return self.prompt.read(text)
        except MalformedAnswer as error:
            self.heard.status, self.heard.reason = Statement.Status.UNREADABLE, error.reason
            raise

    def _answer(self, turns: Sequence[Turn]) -> str:
        try:
            return self._ask("first", turns)
        except CallFailed as failure:
            if failure.kind in _NOT_ASKED_AGAIN or not failure.call_id:
                raise
        web_seats.release([self.channel])
        return self._ask("again", turns)

    def _ask(self, attempt: str, turns: Sequence[Turn]) -> str:
        try:
            answer = self._patiently(self._request(attempt, turns))
        except CallFailed as failure:
            if failure.text:
                self.heard.replies.append({"call": failure.call_id, "text": failure.text})
            raise
        reply = {"call": answer.call_id, "text": answer.text, "model": answer.model}
        if receipt := answer.extras.get("receipt"):
            reply["turn"] = receipt["call_id"]
        self.heard.replies.append(reply)
        return answer.text

    def _patiently(self, request: Request) -> Answer:
        deadline = time.monotonic() + self.council.thresholds.rate_limit_seconds
        told = None
        while True:
            try:
                return self.send(request)
            except Wait as wait:
                if wait.code == "rate_limited" and time.monotonic() + wait.seconds > deadline:
                    raise CallFailed(FailureKind.RATE_LIMITED, wait.reason) from None
                if wait.code != told:
                    told = wait.code
                    self._tell_of(wait)
                release_connection()
                if self.over.wait(wait.seconds):
                    raise LeaseLost from None

    def _tell_of(self, wait: Wait) -> None:
        with write():
            self.lease.check()
            announce(
                self.council, "waiting", round=self.number, role=self.speaker, reason=wait.reason
            )

    def _request(self, attempt: str, turns: Sequence[Turn]) -> Request:
        council, task, chairing = self.council, self.council.task, self.speaker == CHAIR
        contract = self.prompt.contract
        if self.channel.small:
            contract = Contract(contract.name, contracts.bounded(contract.schema))
        fields = call_fields(task, "council", f"{self.number}:{self.speaker}:{attempt}")
        fields["budgets"] = [council.budget, *fields["budgets"]]
        return Request(
            self.channel,
            list(turns),
            contract=contract,
            max_output=output_tokens(task, task.max_output_tokens or max_output(self.channel)),
            # The chair has to copy a wording exactly.
            temperature=0 if chairing else None,
            options={"share_link": council.share_links and not chairing},
            **fields,
        )
