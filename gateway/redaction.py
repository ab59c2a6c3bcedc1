"""Placeholders for what must not reach a model or a log.

A placeholder is a keyed hash of its value: the same in every call and process of one data
folder, and no help in guessing the value. Addresses and paths are put back; credentials never.
"""

import hmac
import json
import logging
import re
from collections.abc import Iterator
from contextlib import suppress

from django.conf import settings

from core import rows, vault
from core.problems import Problem
from gateway.sensitive import Kind, find_sensitive

_PLACEHOLDER = re.compile(r"\[REDACTED_(?:SECRET|ADDRESS|PATH)_[0-9a-f]{8}\]")
_LONGEST_PLACEHOLDER = len("[REDACTED_ADDRESS_00000000]")
# A shorter key is a stand-in such as "ollama", and hiding that word would mangle prose.
_SHORTEST_KEY = 8
_JSON_START = re.compile(r'\s*(```(json)?\s*)?(\{\s*"|\[\s*["{\[](?!REDACTED))')
# Sealed key to key. It only grows, and readers take a copy, so it needs no lock.
_keys: dict[str, str] = {}


def redact(text: str) -> str:
    """The text as ask() would send it. Redacting it again changes nothing."""
    load_keys()
    return Redactor().hide(text)


def has_placeholder(text: str) -> bool:
    """Also true of one that a model has bent out of shape, since that cannot be restored."""
    return bool(re.search(r"REDACTED\\?_(SECRET|ADDRESS|PATH)\\?_[0-9a-fA-F]{4}", text))


def load_keys(needed: str = "") -> None:
    """Learn every channel's key. `needed` is a sealed key that is about to be used, so it must
    be readable, and may not be saved yet. Logs are redacted with the same set."""
    if needed and needed not in _keys:
        _keys[needed] = vault.unseal(needed)
    stored = rows.fetch("SELECT sealed_key FROM gateway_channel")
    sealed_keys = {sealed for (sealed,) in stored}
    for sealed in sealed_keys - {"", *_keys.copy()}:
        with suppress(Problem):
            _keys[sealed] = vault.unseal(sealed)


class Redactor:
    """Hides values in a call's prompt, and remembers those that its answer may get back."""

    def __init__(self) -> None:
        self._originals: dict[str, str] = {}

    def hide(self, text: str) -> str:
        # Credentials first, so that one inside a path is not restored along with it.
        finds = [*_find_keys(text), *find_sensitive(text)]
        if secrets := [find for find in finds if find[2] == "SECRET"]:
            text = self._replace(text, secrets)
            finds = [find for find in find_sensitive(text) if find[2] != "SECRET"]
        return self._replace(text, [*finds, *_find_all(str(settings.BOSS_HOME), text, "PATH")])

    def restore(self, text: str, *, in_json: bool = False) -> str:
        """`in_json` says that a contract was asked for; other JSON is known by how it starts."""
        looks_like_json = bool(_JSON_START.match(text))

        def original(match: re.Match[str]) -> str:
            value = self._originals.get(match[0], match[0])
            escape = in_json or (looks_like_json and "\\\\" not in value)
            return json.dumps(value, ensure_ascii=False)[1:-1] if escape else value

        return _PLACEHOLDER.sub(original, text) if self._originals else text

    def _replace(self, text: str, finds: list[tuple[int, int, Kind]]) -> str:
        parts, done = [], 0
        for start, end, kind in sorted(finds, key=lambda find: (find[0], -find[1])):
            if end > done:
                start = max(start, done)
                parts += [text[done:start], self._placeholder(kind, text[start:end])]
                done = end
        return "".join([*parts, text[done:]])

    def _placeholder(self, kind: Kind, value: str) -> str:
        if _PLACEHOLDER.search(value) and not _PLACEHOLDER.sub("", value).strip():
            return value
        digest = hmac.digest(settings.SECRET_KEY.encode(), value.encode(errors="replace"), "sha256")
        placeholder = f"[REDACTED_{kind}_{digest[:4].hex()}]"
        if kind != "SECRET":
            self._originals[placeholder] = value
        return placeholder


class RestoringStream:
    """Restores a stream, holding back only what may be the start of a placeholder."""

    def __init__(self, redactor: Redactor, in_json: bool) -> None:
        self._redactor, self._in_json, self._held = redactor, in_json, ""

    def feed(self, piece: str) -> str:
        text = self._held + piece
        start = text.rfind("[", -_LONGEST_PLACEHOLDER)
        tail = text[start:]
        unfinished = start >= 0 and "]" not in tail and "[REDACTED_".startswith(tail[:10])
        text, self._held = (text[:start], tail) if unfinished else (text, "")
        return self._redactor.restore(text, in_json=self._in_json)


def hide_secrets(text: str) -> str:
    """For errors and logs: the owner may see addresses and paths. Touches no database."""
    secrets = [find for find in find_sensitive(text) if find[2] == "SECRET"]
    return Redactor()._replace(text, [*_find_keys(text), *secrets])


class RedactingFilter(logging.Filter):
    """Attach it to each log handler: it hides credentials in messages and tracebacks."""

    def filter(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if (hidden := hide_secrets(message)) != message:
            record.msg, record.args = hidden, None
        if record.exc_info and not record.exc_text:
            record.exc_text = logging.Formatter().formatException(record.exc_info)
        if record.exc_text:
            record.exc_text = hide_secrets(record.exc_text)
        return True


def _find_keys(text: str) -> Iterator[tuple[int, int, Kind]]:
    for key in _keys.copy().values():
        if len(key) >= _SHORTEST_KEY:
            yield from _find_all(key, text, "SECRET")


def _find_all(value: str, text: str, kind: Kind) -> Iterator[tuple[int, int, Kind]]:
    start = text.find(value)
    while start >= 0:
        yield start, start + len(value), kind
        start = text.find(value, start + len(value))
