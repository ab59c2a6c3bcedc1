"""Reading a conversation from JSON Lines of {"id", "speaker", "time", "text"}."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from dateutil import parser

from core.phrases import Phrase, phrase
from core.problems import Refused
from core.texts import storable

MAX_FILE_MB = 256
MAX_TEXT = 200_000
_MAX_NAME = 200
_CHINESE_DATE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]")
_YEAR_FIRST = re.compile(r"\d{4}")


@dataclass(frozen=True)
class Line:
    number: int
    id: str | int
    speaker: str
    time: datetime | None
    text: str


class _Unreadable(Exception):
    def __init__(self, why: Phrase) -> None:
        self.why = why


def read_transcript(path: Path) -> Iterator[Line]:
    if path.stat().st_size > MAX_FILE_MB * 2**20:
        reason = phrase(
            "A conversation file can be at most %(limit)s MB. Split it.", limit=MAX_FILE_MB
        )
        raise Refused("too_large", reason)
    data = path.read_bytes()
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        number = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise bad_line(number, phrase("It is not UTF-8. Save the file as UTF-8.")) from error
    # Not splitlines(): a JSON string may hold the other characters that end a line in Unicode.
    for number, line in enumerate(re.split(r"\r\n|\n|\r", text), 1):
        try:
            if line := line.lstrip("\ufeff").strip():
                yield _parse(number, line)
        except _Unreadable as error:
            raise bad_line(number, error.why) from error


def bad_line(number: int, why: Phrase) -> Refused:
    reason = phrase("Line %(line)s: %(why)s Nothing was imported.", line=number, why=why)
    return Refused("bad_line", reason, line=number)


def _parse(number: int, line: str) -> Line:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise _Unreadable(
            phrase("It is not one JSON object. Put each message on a line of its own.")
        )
    line_id = fields.get("id")
    if type(line_id) is not int or abs(line_id) >= 2**63:
        line_id = _text("id", line_id or None, _MAX_NAME)
    return Line(
        number,
        line_id,
        _text("speaker", fields.get("speaker"), _MAX_NAME).strip(),
        _time(fields.get("time")),
        _text("text", fields.get("text"), MAX_TEXT),
    )


def _text(name: str, value: object, limit: int) -> str:
    if not isinstance(value, str) or len(value) > limit:
        why = phrase(
            'It needs "%(name)s", as text of at most %(limit)s characters.', name=name, limit=limit
        )
        raise _Unreadable(why)
    return storable(value)


def _time(value: object) -> datetime | None:
    if value is None or value == "":
        return None
    try:
        if type(value) in (int, float) and isinstance(value, int | float) and value >= 1e8:
            # Seconds since 1970 stay below 1e11 until the year 5138: more is milliseconds.
            time = datetime.fromtimestamp(value if value < 1e11 else value / 1000, UTC)
        else:
            time = _written_time(str(value)[:100].strip())
        if 1000 <= time.year <= 4000:
            return time
    except (ValueError, OverflowError, OSError):
        pass
    raise _Unreadable(
        phrase(
            "The time %(time)s is not one certain date. Write it like 2024-03-31T14:05.",
            time=storable(str(value)[:60]),
        )
    )


@lru_cache(maxsize=256)
def _written_time(written: str) -> datetime:
    try:
        time = datetime.fromisoformat(written)
    except ValueError:
        written = _CHINESE_DATE.sub(r"\1-\2-\3 ", written)
        # Read two ways, with two defaults: a date that is partial or ambiguous comes out twice.
        time = parser.parse(written, default=datetime(2000, 1, 1, tzinfo=UTC))
        day_first = not _YEAR_FIRST.match(written)
        if time != parser.parse(
            written, default=datetime(2004, 3, 2, tzinfo=UTC), dayfirst=day_first
        ):
            raise
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
