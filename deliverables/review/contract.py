"""The `review` contract."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from gateway.requests import Contract
from gateway.schemas import schema_of


class Verdict(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # In this order a model finds the words and gives its reason before it commits itself.
    criterion_id: str
    evidence_id: str = ""
    quote: str = ""
    reason: str = ""
    verdict: Literal["accept", "rework", "insufficient_evidence"]
    rework_instructions: str = ""
    limits: str = ""


class ReviewAnswer(BaseModel):
    model_config = ConfigDict(extra="forbid")

    verdicts: list[Verdict]


def review_contract(
    criteria: Sequence[str], evidence: Sequence[str], *, small: bool, passages: Sequence[str] = ()
) -> Contract:
    schema = schema_of(ReviewAnswer)
    verdicts = schema["properties"]["verdicts"]
    fields: dict[str, Any] = verdicts["items"]["properties"]
    fields["criterion_id"]["enum"] = list(criteria)
    fields["evidence_id"]["enum"] = list(evidence)
    if small:
        del fields["rework_instructions"], fields["limits"]
        fields["quote"]["maxLength"], fields["reason"]["maxLength"] = 100, 80
    if passages:
        fields["quote"] = {"type": "string", "enum": [*passages, ""]}
    verdicts["items"]["required"] = list(fields)
    if small:
        # Left to itself, a small model judges the first criterion over and over.
        item = verdicts.pop("items")
        verdicts["prefixItems"] = [
            item | {"properties": fields | {"criterion_id": {"type": "string", "enum": [key]}}}
            for key in criteria
        ]
        verdicts["minItems"] = verdicts["maxItems"] = len(criteria)
    return Contract("review", schema)
