"""Strict JSON with errors that a person can act on."""

import json
import math
import re
from collections import Counter
from itertools import accumulate
from typing import Any, NoReturn

from verifiers import limits
from verifiers.decoding import decode
from verifiers.report import Finding, Refused, excerpt, finding

# The closing quote is optional so that an unclosed string is passed over once, not once a quote.
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_NOT_BRACKET = re.compile(r"[^\[\]{}]+")


def load_json(data: bytes | str) -> Any:
    """Parse one JSON value, or raise Refused (a ValueError) that names the place and the cause."""
    text = decode(data).text if isinstance(data, bytes) else data.removeprefix("\ufeff")
    _limit_depth(text)
    try:
        return json.loads(
            text, object_pairs_hook=_object, parse_float=_finite, parse_constant=_not_a_number
        )
    except json.JSONDecodeError as error:
        raise Refused(_explain(error)) from None
    except Refused:
        raise
    except ValueError:
        raise Refused(
            finding("A number is past the limit of 4,300 digits.", code="limit")
        ) from None


def _limit_depth(text: str) -> None:
    if text.count("[") + text.count("{") <= limits.JSON_DEPTH.most:
        return
    brackets = _NOT_BRACKET.sub("", _STRING.sub("", text))
    depths = accumulate(map({"[": 1, "{": 1, "]": -1, "}": -1}.__getitem__, brackets))
    if any(map(limits.JSON_DEPTH.most.__lt__, depths)):
        raise limits.JSON_DEPTH.refusal(f"{limits.JSON_DEPTH.most + 1}+")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise Refused(
            finding(
                "The key “%(key)s” appears twice in one object, and readers disagree on which "
                "counts. Keep one.",
                code="json-duplicate-key",
                key=excerpt(key),
            )
        )
    return value


def _finite(digits: str) -> float:
    if math.isinf(number := float(digits)):
        raise Refused(finding("%(number)s is too large a number.", "limit", number=excerpt(digits)))
    return number


def _not_a_number(word: str) -> NoReturn:
    raise Refused(
        finding("JSON has no %(word)s. Write null or a number.", code="json-syntax", word=word)
    )


def _explain(error: json.JSONDecodeError) -> Finding:
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    place: dict[str, Any] = {"code": "json-syntax", "line": error.lineno, "column": error.colno}
    if not before and not rest:
        return finding("The file is empty: it holds no JSON value.", **place)
    if not rest or error.msg.startswith("Unterminated"):
        return finding("Line %(line)s, column %(column)s: the JSON is cut short.", **place)
    if rest.startswith("```"):
        return finding("Line %(line)s, column %(column)s: remove the code fence (```).", **place)
    if rest.startswith(("//", "/*", "#")):
        return finding("Line %(line)s, column %(column)s: JSON allows no comments.", **place)
    if "trailing comma" in error.msg or (before.endswith(",") and rest[0] in "]}"):
        return finding(
            "Line %(line)s, column %(column)s: remove the comma before the closing bracket.",
            **place,
        )
    if rest[0] in "'“”‘’":
        return finding(
            'Line %(line)s, column %(column)s: JSON needs straight double quotes (").', **place
        )
    if error.msg == "Extra data":
        return finding(
            "Line %(line)s, column %(column)s: more follows the JSON value. "
            "A file with one value a line is named .jsonl.",
            **place,
        )
    return finding(
        "Line %(line)s, column %(column)s is not valid JSON (%(reason)s) at “%(text)s”.",
        reason=error.msg.removesuffix(" at"),
        text=ascii(rest[0]) if not error.doc[error.pos].isprintable() else excerpt(rest, 30),
        **place,
    )
