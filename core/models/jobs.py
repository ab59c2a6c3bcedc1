from django.db import models


class Job(models.Model):
    """A step that is due. The row, not a broker message, is what says that work remains."""

    id = models.CharField(primary_key=True, max_length=160)
    queue = models.CharField(max_length=20)
    due_at = models.DateTimeField(db_index=True)
    offered_at = models.DateTimeField(null=True, blank=True)
    holder = models.CharField(max_length=32, blank=True)
    lease = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    failures = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return self.id
