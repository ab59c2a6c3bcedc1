"""Dropping the reasoning that some models write before their answer."""

import json
import re

_OPENING = re.compile(r"\s*<(think|thinking)>")
_CLOSING = "</think>"
_LONGEST_OPENING = "<thinking>"
# A quirk: the chat template opens the block, so the model sends only its closing tag.
UNOPENED = "unopened_reasoning"


def drop_reasoning(text: str) -> str:
    if opening := _OPENING.match(text):
        return text.partition(f"</{opening[1]}>")[2].lstrip()
    return text.partition(_CLOSING)[2].lstrip() if closes_unopened(text) else text


def closes_unopened(text: str) -> bool:
    """Whether a lone closing tag ends reasoning. An answer that speaks of the tag stays whole."""
    before, tag, after = text.partition(_CLOSING)
    if not tag or "<think>" in before or before.count("`") % 2 or _is_json(text):
        return False
    in_a_sentence = before[-1:] in (" ", '"', "'", "“") and after[:1] not in ("\n", "{")
    return not in_a_sentence


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


class ReasoningFilter:
    """The same for a stream: holds text back until it is known to be part of the answer."""

    def __init__(self, unopened: bool) -> None:
        self._held = ""
        self._closing = _CLOSING if unopened else ""
        self._reasoned = False
        self._answering = False

    def feed(self, piece: str) -> str:
        if self._answering:
            return piece
        text, self._held = self._held + piece, ""
        if not self._reasoned and (opening := _OPENING.match(text)):
            self._closing = f"</{opening[1]}>"
        if self._closing:
            _, closed, after = text.partition(self._closing)
            if not closed:
                self._held = text[-len(self._closing) :]
                return ""
            text, self._closing, self._reasoned = after, "", True
        start = text.lstrip()
        may_open = _LONGEST_OPENING.startswith(start) and not self._reasoned
        if may_open or not start:
            self._held = "" if self._reasoned else text
            return ""
        self._answering = True
        return start if self._reasoned else text
