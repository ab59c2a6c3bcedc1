from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from django.db import models
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from core.ids import new_id
from core.phrases import Phrase, phrase, render
from core.problems import NotFound

# Record.find() says these names, which Django derives from the classes. They are listed here only
# so that scripts/translate finds them.
_KINDS = (
    _("action run"), _("call"), _("channel"), _("council"), _("decision"), _("deliverable"),
    _("destination"), _("draft"), _("evidence"), _("manifest"), _("memory"), _("message"),
    _("plan"), _("source"), _("statement"), _("task"), _("token"), _("topic"),
)  # fmt: skip


class DataClass(models.TextChoices):
    PUBLIC = "public", _("Public")
    INTERNAL = "internal", _("Internal")
    PRIVATE = "private", _("Private")

    @classmethod
    def highest(cls, classes: Iterable[str]) -> "DataClass":
        return cls(max(classes, key=cls.values.index, default=cls.INTERNAL))


class Record(models.Model):
    id = models.CharField(primary_key=True, max_length=32, default=new_id, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True

    @classmethod
    def find(cls, record_id: str, **filters: Any) -> Self:
        """The record that a user asked for, or a Problem that says there is none."""
        # PostgreSQL refuses a NUL in a query, and no id holds one.
        wanted = record_id.replace("\0", "?")
        found = cls._default_manager.filter(pk=wanted, **filters).first()
        if found is None:
            kind = phrase(str(cls._meta.verbose_name_raw))
            raise NotFound(
                "not_found",
                phrase("There is no %(kind)s with the id %(id)s.", kind=kind, id=wanted[:64]),
            )
        return found


class Stateful(Record):
    """A record whose `status` changes only through core.transitions.move()."""

    # Each status, and what it can become. A subclass also defines the `status` field.
    MOVES: ClassVar[Mapping[str, Iterable[str]]]

    version = models.PositiveIntegerField(default=1)
    reason = models.JSONField(default=dict, blank=True)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @property
    def reason_text(self) -> str:
        return render(self.reason)

    def status_phrase(self, status: str | None = None) -> Phrase:
        """The label of its status, or of the one given, for use inside a sentence."""
        field: Any = self._meta.get_field("status")
        status = status or field.value_from_object(self)
        with translation.override(None):
            return phrase(str(dict(field.flatchoices).get(status, status)))

    def audit_scope(self) -> dict[str, str]:
        """The `topic` and `plan` ids under which this record's events are filed."""
        return {}
