"""What callers send. A mistake is answered with the fields that were expected."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, GetPydanticSchema, ValidationError
from pydantic_core import core_schema

from core.models import DataClass
from core.phrases import Phrase, phrase, render
from core.problems import Refused
from core.texts import UNSTORABLE, storable
from plans.plan_files import field_errors

MAX_WAIT = 120


def one_of(values: Iterable[str]) -> GetPydanticSchema:
    """For Annotated: the choices are declared elsewhere, so Literal cannot spell them."""
    return GetPydanticSchema(lambda *_: core_schema.literal_schema([str(each) for each in values]))


def named(*names: str, **options: Any) -> Any:
    """A field that also answers to the other names that people try."""
    return Field(validation_alias=AliasChoices(*names), **options)


Id = Annotated[str, Field(min_length=1, max_length=80)]
ConversationId = Annotated[Id | None, named("conversation_id", "topic_id", "conversation", "topic")]
Classified = Annotated[str, one_of(DataClass.values)]
Seconds = Annotated[
    float,
    Field(ge=0, le=MAX_WAIT, description="Seconds to wait for the work to settle, at most."),
]


class Input(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, allow_inf_nan=False)
    # The fields that carry files. A body that has some may be sent as a multipart form.
    UPLOADS: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def parse(cls, data: object, *, as_text: bool = False) -> Self:
        """A form or a query string gives every value `as_text`; JSON must have the right types."""
        if not isinstance(data, dict):
            raise cls._refusal([phrase("The request must be one JSON object.")])
        if place := _unstorable(data):
            cause = phrase(
                "%(field)s holds a NUL, a broken character or an endless number. Binary data "
                "goes in content_base64 or in an upload.",
                field=storable(place)[:200],
            )
            raise cls._refusal([cause])
        try:
            return cls.model_validate(data, strict=False if as_text else None)
        except ValidationError as error:
            raise cls._refusal(field_errors(error)) from None

    @classmethod
    def _refusal(cls, errors: list[Phrase]) -> Refused:
        fields = list(cls.model_fields)
        reason = phrase(
            "%(errors)s The fields are: %(fields)s.", errors=errors, fields=fields or "–"
        )
        return Refused("bad_request", reason, errors=[*map(render, errors)], fields=fields)


class Query(Input):
    pass


class Waiting(Query):
    wait: Seconds = 0


class Body(Input):
    model_config = ConfigDict(strict=True)

    client_request_id: str | None = Field(
        None,
        min_length=1,
        max_length=255,
        description="Sending the same request again under this key replays the first answer.",
    )


class Versioned(Body):
    version: int | None = Field(
        None, description="The version that you saw. If it has changed since, nothing is done."
    )


def _unstorable(data: dict[str, Any]) -> str | None:
    """The field that holds something which a database or a JSON reader would refuse."""
    for name, top in data.items():
        pending = [name, top]
        while pending:
            value = pending.pop()
            if isinstance(value, dict):
                pending += [*value, *value.values()]
            elif isinstance(value, list):
                pending += value
            elif (isinstance(value, str) and UNSTORABLE.search(value)) or (
                isinstance(value, float) and not math.isfinite(value)
            ):
                return name or "?"
    return None
