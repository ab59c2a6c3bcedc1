"""JSON and JSON Lines."""

from dataclasses import replace
from typing import Any

from verifiers.jsonschemas import check_json_schema
from verifiers.jsontext import load_json
from verifiers.reading import Reading, Submitted
from verifiers.report import Refused


def read(file: Submitted) -> Reading:
    decoded = file.decoded()
    load = _load_lines if file.mime == "application/jsonl" else load_json
    value = load(decoded.text)
    reading = Reading(
        text=lambda: decoded.text,
        checks={"json_schema": lambda schema: check_json_schema(value, schema)},
    )
    if isinstance(value, list):
        reading.facts["items"] = len(value)
        reading.measures["rows"] = lambda: len(value)
    reading.note_encoding(decoded.encoding, decoded.guessed)
    return reading


def _load_lines(text: str) -> list[Any]:
    """JSON Lines are judged as the array of their values."""
    values = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            values += [load_json(line)] if line.strip() else []
        except Refused as refused:
            params = refused.finding.params | {"line": number}
            raise Refused(replace(refused.finding, params=params)) from None
    return values or load_json("")
