"""A Pydantic model as the JSON Schema that a model is sent."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel

_NOISE = {"title", "default", "$defs"}


def schema_of(model: type[BaseModel]) -> dict[str, Any]:
    """A fresh copy, to which the caller may add enums. It has no $ref, which many servers lack."""
    schema: dict[str, Any] = json.loads(_schema_text(model))
    return schema


@cache
def _schema_text(model: type[BaseModel]) -> str:
    schema = model.model_json_schema()
    return json.dumps(_plain(schema, schema.get("$defs", {})))


def _plain(node: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_plain(each, definitions) for each in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        target = dict(definitions[node["$ref"].rpartition("/")[2]])
        # A class's docstring is written for us, not for the model.
        target.pop("description", None)
        return _plain(target, definitions)
    options = [each for each in node.get("anyOf", ()) if each != {"type": "null"}]
    if len(options) == 1:
        # Leaving an optional field out says the same as null, in fewer tokens.
        rest = {key: value for key, value in node.items() if key != "anyOf"}
        return _plain(rest, definitions) | _plain(options[0], definitions)
    return {
        key: {name: _plain(each, definitions) for name, each in value.items()}
        if key == "properties"
        else _plain(value, definitions)
        for key, value in node.items()
        if key not in _NOISE
    }
