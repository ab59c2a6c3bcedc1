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
    """What one model call was given, and what it was not. It has that call's id.

    It holds ids and numbers, never a text, so it is safe to show and to keep.
    """

    purpose = models.CharField(max_length=40)
    subject = models.CharField(max_length=120, blank=True)
    channel = models.CharField(max_length=80)
    # A plain id: a manifest outlives what it describes.
    topic_id = models.CharField(max_length=32, blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass)
    tokens = models.PositiveIntegerField()
    # {"limits", "estimator", "budgets", "chosen", "left_out"}. See memory.context.packing.
    content = models.JSONField()

    objects = Immutable.as_manager()

    class Meta:
        indexes = [models.Index(fields=["topic_id", "id"])]

    def __str__(self) -> str:
        return f"{self.purpose} {self.id}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(*args, **kwargs)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        _refuse_change()
