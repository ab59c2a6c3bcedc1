"""A document lists what may leave the server, so a new column is never published by accident."""

from datetime import datetime
from pathlib import PurePath
from typing import Annotated, Any, Self

from django.conf import settings
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from core.phrases import Phrase, render
from core.texts import storable
from gateway.redaction import hide_secrets


def _sentence(value: str | Phrase | None) -> str:
    text = value if isinstance(value, str) else render(value)
    # A failure of the disk or the database may quote where its files are.
    return storable(text).replace(str(settings.BOSS_HOME), "$BOSS_HOME")


def without_secrets(place: str) -> str:
    """An address without the token in its query, or a path on this host without its folders."""
    return PurePath(place).name if place.startswith(("/", "~")) else hide_secrets(place)


Place = Annotated[str, AfterValidator(without_secrets)]
# A stored phrase, in the language of the request.
Sentence = Annotated[str, BeforeValidator(_sentence)]


class Document(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @classmethod
    def of(cls, record: object, /, **given: Any) -> Self:
        """Each field that is not given is the record's attribute of the same name."""
        read = {name: getattr(record, name) for name in cls.model_fields if name not in given}
        return cls(**read, **given)

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", serialize_as_any=True)


class RecordDocument(Document):
    id: str
    status: str
    created_at: datetime


class StatefulDocument(RecordDocument):
    version: int
    reason: Sentence
    updated_at: datetime
