from typing import Any, NoReturn

from django.db import models

from core.models import DataClass, Record


def _refuse_change() -> NoReturn:
    raise TypeError("A context manifest is immutable.")


class Immutable(models.QuerySet["Manifest"]):
    def update(self, **kwargs: Any) -> NoReturn:
        _refuse_change()

    def delete(self) -> NoReturn:
        _refuse_change()


class Manifest(Record):
    """What one model call was given, and what it was not. It holds ids and numbers, never text."""

    call_key = models.CharField(max_length=200, unique=True)
    purpose = models.CharField(max_length=20)
    channel = models.CharField(max_length=200)
    # A plain id: a manifest outlives what it describes.
    topic_id = models.CharField(max_length=32, blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass)
    tokens = models.PositiveIntegerField()
    # {"limits", "estimator", "budgets", "chosen", "left_out"}
    content = models.JSONField()

    objects = Immutable.as_manager()

    class Meta:
        indexes = [models.Index(fields=["topic_id", "id"])]

    def __str__(self) -> str:
        return self.call_key

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_change()
