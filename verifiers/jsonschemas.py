"""JSON Schema. A `$ref` to anything outside the schema is refused, never fetched."""

import json
import re
from itertools import islice
from typing import Any, NoReturn

from verifiers import limits
from verifiers.capped import call_capped
from verifiers.report import Finding, excerpt, finding

Schema = dict[str, Any] | bool
# Only patterns and references can make validation outgrow the size of its input.
_UNBOUNDED = re.compile(r'"(?:pattern|patternProperties|\$ref|\$dynamicRef|\$recursiveRef)":')


def compile_schema(schema: Schema) -> Any:
    """Raises ValueError when the schema itself is wrong."""
    import jsonschema_rs

    try:
        return jsonschema_rs.validator_for(schema, retriever=_never_fetch)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        reason = excerpt(getattr(error, "message", error), 300)
        raise ValueError(f"not a usable JSON Schema: {reason}") from None


def _never_fetch(address: str) -> NoReturn:
    raise LookupError("a remote $ref is never fetched; copy that schema into $defs")


def check_json_schema(value: Any, schema: Schema) -> list[Finding]:
    if not _UNBOUNDED.search(json.dumps(schema)):
        found = violations(value, schema)
    else:
        found = call_capped(
            f"{__name__}:violations",
            # Large data gets the time that passing it over takes, on top of the pattern's.
            seconds=limits.PATTERN_SECONDS + len(json.dumps(value)) // 2_000_000,
            memory_mb=2048,
            value=value,
            schema=schema,
        )
    return [Finding.from_json(item) for item in found]


def violations(value: Any, schema: Schema) -> list[dict[str, Any]]:
    validator = compile_schema(schema)
    try:
        errors = list(islice(validator.iter_errors(value), limits.LISTED + 1))
    except ValueError as error:  # Half of a surrogate pair, which is not Unicode text.
        unreadable = finding(
            "The JSON cannot be validated: %(reason)s", code="json-schema", reason=excerpt(error)
        )
        return [unreadable.as_json()]
    findings = [
        finding(
            "At %(place)s: %(reason)s",
            code="json-schema",
            place="$" + "".join(_step(step) for step in error.instance_path),
            reason=_shorten(error.message),
        )
        for error in errors[: limits.LISTED]
    ]
    if len(errors) > limits.LISTED:
        findings.append(finding("More values break the schema.", code="json-schema"))
    return [item.as_json() for item in findings]


def _step(step: str | int) -> str:
    return f"[{step}]" if isinstance(step, int) else f".{step}"


def _shorten(message: str) -> str:
    """A message begins with the whole offending value and ends with the rule. Keep both ends."""
    return message if len(message) <= 240 else f"{message[:80]}…{message[-160:]}"
