"""A document lists what may leave the server, so a new column is never published by accident."""

from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict

from core.phrases import render

# A stored phrase, in the language of the request.
Sentence = Annotated[
    str, BeforeValidator(lambda value: value if isinstance(value, str) else render(value))
]


class Document(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @classmethod
    def of(cls, record: object, /, **given: Any) -> Self:
        """Each field that is not given is the record's attribute of the same name."""
        read = {name: getattr(record, name) for name in cls.model_fields if name not in given}
        return cls(**read, **given)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class RecordDocument(Document):
    id: str
    status: str
    created_at: datetime


class StatefulDocument(RecordDocument):
    version: int
    reason: Sentence
    updated_at: datetime
