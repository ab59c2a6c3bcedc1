from django.db import models
from django.utils import timezone


class Reply(models.Model):
    """The first answer to a write, kept under its idempotency key."""

    key = models.CharField(primary_key=True, max_length=64)
    request_hash = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    body = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        verbose_name_plural = "replies"

    def __str__(self) -> str:
        return self.key


class StoredPreference(models.Model):
    name = models.CharField(primary_key=True, max_length=80)
    value = models.JSONField(null=True)

    def __str__(self) -> str:
        return self.name
