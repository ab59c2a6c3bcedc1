"""Which JSON Schemas a server's strict mode takes."""

from typing import Any

# The keywords that both OpenAI's and Anthropic's strict modes know.
_KEYWORDS = {
    *("type", "properties", "required", "additionalProperties", "items", "enum", "const"),
    *("anyOf", "$ref", "$defs", "title", "description"),
}


def is_strict(schema: Any) -> bool:
    """Every object is closed, every property is required, and no keyword is exotic."""
    if not isinstance(schema, dict) or not schema.keys() <= _KEYWORDS:
        return False
    if "$ref" in schema:
        return schema.keys() <= {"$ref", "$defs"} and all(map(is_strict, _parts(schema)))
    if schema.get("type") == "object" and (
        schema.get("additionalProperties") is not False
        or set(schema.get("required", ())) != set(schema.get("properties", ()))
    ):
        return False
    return bool(schema.keys() & {"type", "anyOf"}) and all(map(is_strict, _parts(schema)))


def _parts(schema: dict[str, Any]) -> list[Any]:
    return [
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", ()),
        *([schema["items"]] if "items" in schema else []),
    ]
