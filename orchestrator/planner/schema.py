"""The `plan` contract as the planner is sent it, with the ids that it may use as enums."""

from collections.abc import Collection
from typing import Any

from gateway.requests import Contract
from gateway.schemas import schema_of
from plans.contract import DEFAULT_CAPABILITY, PlanSpec
from plans.risk import RISK_TAGS

Schema = dict[str, Any]
_LENGTHS = (10, 20, 50, 100)


def plan_contract(capabilities: Collection[str], sources: Collection[str]) -> Contract:
    schema = _without_bounds(schema_of(PlanSpec))
    schema["required"] = ["intent", "goal", "summary", "tasks"]
    task = schema["properties"]["tasks"]["items"]
    task["required"].append("capability")
    task["properties"]["capability"]["enum"] = list(capabilities)
    task["properties"]["risk_tags"]["items"]["enum"] = list(RISK_TAGS)
    task["properties"]["criteria"]["items"]["required"].append("method")
    if sources:
        task["properties"]["sources"]["items"]["enum"] = list(sources)
    else:
        del task["properties"]["sources"]
    return Contract("plan", schema)


def small_plan_contract(language: str, sources: Collection[str]) -> Contract:
    """One written task. A trial-size model stays valid only when every choice is bounded."""
    wording = "至少 {} 字" if language == "zh" else "At least {} words"
    reviewed = [
        _object(id=_one_of(key), text=_text(120), method=_one_of("review")) for key in ("c1", "c2")
    ]
    lengths = [
        _object(
            id=_one_of("length"),
            method=_one_of("check"),
            expect=_object(min_words={"type": "integer", "enum": [words]}),
            text=_one_of(wording.format(words)),
        )
        for words in _LENGTHS
    ]
    name = {"type": "string", "pattern": r"^[a-z][a-z0-9-]{0,39}\.md$"}
    task = _object(
        id=_one_of("main"),
        title=_text(80),
        goal=_text(400),
        capability=_one_of(DEFAULT_CAPABILITY),
        **({"sources": _list(*map(_one_of, sources))} if sources else {}),
        deliverables=_list(_object(name=name, type=_one_of("document"))),
        criteria=_list(*reviewed, {"anyOf": lengths}),
    )
    return Contract("plan", _object(goal=_text(160), tasks=_list(task)))


def _without_bounds(node: Any) -> Any:
    """Our limits are far above real use. To a model they are noise, and they slow its grammar."""
    if isinstance(node, list):
        return [_without_bounds(each) for each in node]
    if not isinstance(node, dict):
        return node
    bounds = ("maxLength", "minLength", "maxItems", "maximum", "minimum", "exclusiveMinimum")
    return {key: _without_bounds(value) for key, value in node.items() if key not in bounds}


def _object(**properties: Schema) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _list(*items: Schema) -> Schema:
    count = len(items)
    return {"type": "array", "prefixItems": list(items), "minItems": count, "maxItems": count}


def _text(most: int) -> Schema:
    return {"type": "string", "minLength": 5, "maxLength": most}


def _one_of(value: str) -> Schema:
    return {"type": "string", "enum": [value]}
