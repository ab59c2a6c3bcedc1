"""The `statement` contract, from a seat, and the `minutes` contract, from the chair."""

from collections.abc import Collection, Sequence
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from core.texts import storable
from gateway.answers import MalformedAnswer, parse_json_answer
from gateway.schemas import schema_of

MAX_CONCLUSION = 2000
_SMALL_TEXT = 200

Text = Annotated[str, StringConstraints(strip_whitespace=True), AfterValidator(storable)]
Words = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1), AfterValidator(storable)
]


def _items(asked: int) -> Any:
    """The schema asks for a short list. A longer one is still kept: nothing is filtered out."""
    return Field(default_factory=list, max_length=100, json_schema_extra={"maxItems": asked})


class Contract(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Objection(Contract):
    severity: Literal["fatal", "major", "minor"]
    text: Words


class Answer(Contract):
    objection_id: str
    text: Words


class Ruling(Contract):
    objection_id: str
    resolved: bool
    reason: Text


class Statement(Contract):
    position: Words
    supports: bool
    objections: list[Objection] = _items(3)
    answers: list[Answer] = _items(8)
    rulings: list[Ruling] = _items(8)
    changed_because: Text = ""
    risks: list[Text] = _items(3)
    # The answer to the one question that every seat gets in the same words, for the probes.
    aside: Text = ""

    def cited(self) -> set[str]:
        answered = {each.objection_id for each in self.answers}
        return answered | {each.objection_id for each in self.rulings}


class Brief(Contract):
    seat: Literal["R1", "R2", "R3", "R4", "R5", "R6"]
    ask: Text


class Minutes(Contract):
    # It is shown whole to every seat in every round, so it must be short.
    conclusion: Annotated[
        str, StringConstraints(max_length=MAX_CONCLUSION), AfterValidator(storable)
    ]
    agreements: list[Text] = _items(5)
    conflicts: list[Text] = _items(5)
    missing: list[Text] = _items(5)
    difficulty: Literal["unknown", "low", "medium", "high"] = "unknown"
    briefs: list[Brief] = _items(6)


def statement_schema(to_answer: Sequence[str], to_rule_on: Sequence[str]) -> dict[str, Any]:
    """The schema that offers only the objection ids which this seat is asked about."""
    schema = schema_of(Statement)
    for name, offered in (("answers", to_answer), ("rulings", to_rule_on)):
        cited = schema["properties"][name]
        cited["maxItems"] = len(offered)
        if offered:
            cited["items"]["properties"]["objection_id"]["enum"] = list(offered)
    return schema


def read_statement(text: str, known: Collection[str]) -> Statement:
    """An invented id is an error. A real one that was not offered is left to the ledger: a seat
    must not lose its vote and its objections for speaking out of turn."""
    said = parse_json_answer(text, Statement)
    if invented := sorted(said.cited() - set(known)):
        raise MalformedAnswer([f"there is no objection {each[:40]!r}" for each in invented[:10]])
    return said


def read_minutes(text: str) -> Minutes:
    return parse_json_answer(text, Minutes)


def bounded(schema: dict[str, Any], longest: int = _SMALL_TEXT) -> dict[str, Any]:
    """The schema for a small model, which runs on until its output is cut off unless held back."""
    if "properties" in schema:
        parts = {
            name: bounded(part, 2 * longest if name in ("position", "conclusion") else longest)
            for name, part in schema["properties"].items()
        }
        return schema | {"properties": parts}
    if "items" in schema:
        return schema | {"items": bounded(schema["items"]), "maxItems": min(schema["maxItems"], 2)}
    if schema["type"] == "string" and "enum" not in schema:
        return schema | {"maxLength": longest}
    return schema
