"""What every piece of typed text goes through before it is stored."""

import re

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
