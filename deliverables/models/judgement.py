from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import Record
from gateway.models import Channel
from plans.models import Task


class Review(Record):
    class Status(models.TextChoices):
        VALID = "valid", _("Valid")
        VOID = "void", _("Void")
        FAILED = "failed", _("Failed")

    task = models.ForeignKey(Task, models.PROTECT, related_name="reviews", db_index=False)
    attempt = models.PositiveIntegerField()
    channel = models.ForeignKey(Channel, models.PROTECT, related_name="+")
    call_id = models.CharField(max_length=32, blank=True)
    model = models.CharField(max_length=200, blank=True)
    status = models.CharField(max_length=10, choices=Status)
    # Why it is void or failed, as a phrase.
    reason = models.JSONField(default=dict, blank=True)
    verdicts = models.JSONField(default=list, blank=True)
    trusted = models.BooleanField()
    self_reviewed = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "attempt"], name="review_a_round")]

    def __str__(self) -> str:
        return f"{self.task_id} #{self.attempt}"


class Decision(Record):
    class Kind(models.TextChoices):
        ACCEPT = "accept", _("Accepted")
        REWORK = "rework", _("Sent back")
        REJECT = "reject", _("Rejected")
        REOPEN = "reopen", _("Reopened")
        ROLLBACK = "rollback", _("Rolled back")

    task = models.ForeignKey(Task, models.PROTECT, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    actor = models.CharField(max_length=120)
    automatic = models.BooleanField(default=False)
    revision = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    grounds = models.JSONField(default=list, blank=True)
    # The hash of each piece of evidence that was read again for an acceptance, by its id.
    evidence = models.JSONField(default=dict, blank=True)
    # For a reopening: the tasks that it affects, and the boss's note on them.
    impact = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} by {self.actor}"
