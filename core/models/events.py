from typing import Any, NoReturn

from django.db import models


def _refuse_change() -> NoReturn:
    raise TypeError("The audit log is append-only.")


class AppendOnly(models.QuerySet["Event"]):
    def update(self, **kwargs: Any) -> NoReturn:
        _refuse_change()

    def delete(self) -> NoReturn:
        _refuse_change()


class Event(models.Model):
    """One row of the audit log, which is also the feed that live views follow by id."""

    id = models.BigIntegerField(primary_key=True)
    at = models.DateTimeField()
    kind = models.CharField(max_length=60)
    actor = models.CharField(max_length=120)
    # Plain ids, not foreign keys: the log outlives what it describes, and sits above every app.
    subject = models.CharField(max_length=120, db_index=True)
    topic = models.CharField(max_length=32, blank=True)
    plan = models.CharField(max_length=32, blank=True)
    data = models.JSONField(default=dict)
    hash = models.CharField(max_length=64)

    objects = AppendOnly.as_manager()

    class Meta:
        indexes = [models.Index(fields=["topic", "id"])]

    def __str__(self) -> str:
        return f"{self.id} {self.kind}"

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_change()

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_change()
