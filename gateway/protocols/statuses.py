"""What an HTTP status says about whether work was done."""

import json
import re
from contextlib import suppress

from core.phrases import Phrase, phrase
from gateway.models import FailureKind
from gateway.protocols.base import Failure

# An empty account also comes as a 429, and waiting does not refill it.
_OUT_OF_CREDIT = re.compile(r"insufficient.(quota|balance)|exceeded_current_quota|余额不足", re.I)
_OVERLOADED = (503, 529)


def failure_for_status(status: int, body: str, retry_after: float | None = None) -> Failure:
    said = f"HTTP {status}: {_message(body)}".removesuffix(": ")
    limited = status == 429 and not _OUT_OF_CREDIT.search(body)
    if limited or (status in _OVERLOADED and retry_after is not None):
        reason = phrase("The server limits its rate (%(said)s). Retry later.", said=said)
        return Failure(FailureKind.RATE_LIMITED, reason, retry_after=retry_after)
    if status in _OVERLOADED:
        reason = phrase("The server is too busy to take the call (%(said)s). Retry.", said=said)
        return Failure(FailureKind.NOT_SENT, reason, transient=True)
    if status in (401, 403):
        reason = phrase(
            "The server did not accept the key (%(said)s). Give the channel a valid key, and "
            "test it.",
            said=said,
        )
        return Failure(FailureKind.SIGN_IN_NEEDED, reason)
    if status >= 500:
        return unknown_outcome(said, body if status in (500, 501) else "")
    reason = phrase(
        "The server refused the call (%(said)s). Check the channel's URL, model and account.",
        said=said,
    )
    return Failure(
        FailureKind.REFUSED, reason, detail=(body or said) if status in (400, 422) else ""
    )


def unknown_outcome(cause: str | Phrase, detail: str = "") -> Failure:
    reason = phrase(
        "The call was sent, but no whole answer came back (%(cause)s). It may have been billed, "
        "so it is sent again only if you retry.",
        cause=cause,
    )
    return Failure(FailureKind.OUTCOME_UNKNOWN, reason, detail=detail)


def declined(why: str) -> Failure:
    reason = phrase(
        "The model declined to answer (%(why)s). Reword the request, or use another channel.",
        why=why,
    )
    return Failure(FailureKind.REFUSED, reason)


def _message(body: str) -> str:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return str(json.loads(body)["error"]["message"])
    return body
