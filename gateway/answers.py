"""Reading a model's JSON answer. Nothing is repaired or guessed: it is right, or it is an error."""

import json
import re
from typing import Any, NoReturn, TypeVar

from pydantic import BaseModel, ValidationError

from core.phrases import phrase
from core.problems import Problem
from gateway.reasoning import drop_reasoning

T = TypeVar("T", bound=BaseModel)
_FENCE = re.compile(r"(`{3,})(?:json)?", re.I)
_MOST_ERRORS = 20


class MalformedAnswer(Problem):
    """`errors` are specific, and in English: they are quoted to the model in a repair call."""

    http_status = 502

    def __init__(self, errors: list[str]) -> None:
        reason = phrase(
            "The model's answer is not in the form that was asked for (%(errors)s). Retry, or "
            "use another channel.",
            errors="; ".join(errors),
        )
        super().__init__("malformed_answer", reason, errors=errors)
        self.errors = errors


def parse_json_answer(text: str, model: type[T]) -> T:
    source = _unfenced(drop_reasoning(text).strip())
    _require_one_object(source)
    try:
        return model.model_validate_json(source)
    except ValidationError as error:
        errors = [
            f"{'.'.join(map(str, each['loc'])) or 'the object'}: {each['msg']}"[:400]
            for each in error.errors()[:_MOST_ERRORS]
        ]
        raise MalformedAnswer(errors) from None


def _unfenced(text: str) -> str:
    opening = _FENCE.match(text)
    if opening and text.endswith(opening[1]):
        return text[opening.end() : -len(opening[1])].strip()
    return text


def _require_one_object(source: str) -> None:
    if not source.startswith("{"):
        _fail("the answer must be one JSON object, with no text before or after it")
    decoder = json.JSONDecoder(object_pairs_hook=_without_duplicates, parse_constant=_not_json)
    try:
        _, end = decoder.raw_decode(source)
    except ValueError as error:
        _fail(f"the JSON is invalid: {error}")
    except RecursionError:
        _fail("the JSON is nested too deeply")
    if end < len(source):
        _fail("there is text after the JSON object")


def _without_duplicates(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            _fail(f"the key {key[:80]!r} appears twice in one object")
        seen.add(key)


def _not_json(constant: str) -> NoReturn:
    _fail(f"{constant} is not a JSON value")


def _fail(error: str) -> NoReturn:
    raise MalformedAnswer([error]) from None
