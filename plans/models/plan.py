from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Topic
from core.models import DataClass, Stateful
from gateway.models import Channel


class Draft(Stateful):
    """A plan that the owner has not confirmed. It has no tasks, and nothing in it runs."""

    class Status(models.TextChoices):
        VALIDATING = "validating", _("Being drafted")
        DRAFT = "draft", _("Ready to confirm")
        CLARIFICATION = "clarification", _("Needs your answer")
        FAILED = "failed", _("Failed")
        CONFIRMED = "confirmed", _("Confirmed")
        SUPERSEDED = "superseded", _("Superseded")

    MOVES = {
        "validating": {"draft", "clarification", "failed", "superseded"},
        "draft": {"confirmed", "superseded"},
        "clarification": {"superseded"},
        "failed": {"superseded"},
    }

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="drafts")
    status = models.CharField(max_length=20, choices=Status, default=Status.VALIDATING)
    goal = models.TextField()
    # What the owner wants changed in the draft that this one replaces, or in its predecessor.
    note = models.TextField(blank=True)
    replaces = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    predecessor = models.ForeignKey("Plan", models.PROTECT, null=True, blank=True, related_name="+")
    sources = models.JSONField(default=dict, blank=True)
    # The planner. A plan file needs none.
    channel = models.ForeignKey(Channel, models.PROTECT, null=True, blank=True, related_name="+")
    data_class = models.CharField(max_length=10, choices=DataClass, default=DataClass.INTERNAL)
    profile = models.CharField(max_length=20)
    effort = models.CharField(max_length=20)
    language = models.CharField(max_length=2)
    # Planning calls so far, those of the drafts that it replaces included.
    calls = models.PositiveIntegerField(default=0)
    content = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return self.goal[:60]

    def audit_scope(self) -> dict[str, str]:
        return {"topic": self.topic_id}


class PlanContract(models.Model):
    """The plan as confirmed. It is large and seldom read, so it stays out of the plan's row."""

    plan = models.OneToOneField("Plan", models.PROTECT, primary_key=True, related_name="contract")
    content = models.JSONField()
    sha256 = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.sha256


class Plan(Stateful):
    """Confirmed work. Only its status changes, and that follows from its tasks."""

    class Status(models.TextChoices):
        READY = "ready", _("Ready to run")
        EXECUTING = "executing", _("Running")
        VERIFYING = "verifying", _("Being checked")
        OWNER_DECISION = "owner_decision", _("Needs you")
        COMPLETED = "completed", _("Done")
        PARTIAL = "partial", _("Partly done")
        FAILED = "failed", _("Failed")
        CANCELLED = "cancelled", _("Cancelled")
        SUPERSEDED = "superseded", _("Superseded")

    UNDER_WAY = frozenset({"ready", "executing", "verifying", "owner_decision"})
    # A retry or a reopening revives these.
    ENDED = frozenset({"completed", "partial", "failed"})
    CLOSED = frozenset({"cancelled", "superseded"})
    MOVES = {
        **dict.fromkeys(UNDER_WAY, UNDER_WAY | ENDED | {"cancelled"}),
        **dict.fromkeys(ENDED, UNDER_WAY | ENDED | CLOSED),
        "cancelled": {"superseded"},
    }

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="plans")
    status = models.CharField(max_length=20, choices=Status, default=Status.READY, db_index=True)
    draft = models.OneToOneField(Draft, models.PROTECT, null=True, blank=True, related_name="plan")
    predecessor = models.OneToOneField(
        "self", models.PROTECT, null=True, blank=True, related_name="successor"
    )
    goal = models.TextField()
    language = models.CharField(max_length=2)
    sources = models.JSONField(default=dict, blank=True)
    # Absent only when no channel was set up and every task is delivered from outside.
    boss_channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="+")
    worker_channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="+")
    reviewer_channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="+")
    profile = models.CharField(max_length=20)
    effort = models.CharField(max_length=20)
    budget_tokens = models.PositiveBigIntegerField(null=True, blank=True)
    capabilities = models.JSONField(default=dict)
    self_correct = models.BooleanField(default=False)
    auto_accept = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.goal[:60]

    def audit_scope(self) -> dict[str, str]:
        return {"topic": self.topic_id, "plan": self.id}
