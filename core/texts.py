"""What every piece of typed text goes through before it is stored."""

import re
from collections.abc import Sequence

from core.phrases import Phrase, phrase
from core.problems import Refused

# PostgreSQL cannot store a NUL, and half of a surrogate pair cannot be encoded at all.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    return UNSTORABLE.sub("\ufffd", text)


def accept_text(text: str, what: Phrase, *, limit: int, required: bool = True) -> str:
    text = text.strip()
    if required and not text:
        raise Refused(
            "empty", phrase("The %(what)s is empty. Write one, and try again.", what=what)
        )
    if len(text) > limit:
        raise Refused(
            "too_long",
            phrase(
                "The %(what)s has %(length)s characters, and the limit is %(limit)s. "
                "Shorten it, or attach it as a file.",
                what=what,
                length=len(text),
                limit=limit,
            ),
        )
    return storable(text)


def accept_choice(value: str, allowed: Sequence[str]) -> str:
    if value not in allowed:
        shown = storable(value[:40])
        reason = phrase("%(value)s is not one of: %(allowed)s.", value=shown, allowed=list(allowed))
        raise Refused("bad_choice", reason)
    return value
