from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Message, Topic
from core.models import DataClass, Stateful


class Memory(Stateful):
    """One statement. Its text never changes: new wording is a new revision, which supersedes it."""

    class Kind(models.TextChoices):
        PREFERENCE = "preference", _("Preference")
        DECISION = "decision", _("Decision")
        FACT = "fact", _("Project fact")
        GOAL = "goal", _("Goal")

    class Status(models.TextChoices):
        CANDIDATE = "candidate", _("Candidate")
        CONFIRMED = "confirmed", _("Confirmed")
        SUPERSEDED = "superseded", _("Superseded")
        DELETED = "deleted", _("Deleted")

    LIVE = ("candidate", "confirmed")
    MOVES = {
        "candidate": {"confirmed", "superseded", "deleted"},
        "confirmed": {"superseded", "deleted"},
        "superseded": {"deleted"},
    }

    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, db_index=True)
    text = models.TextField()
    data_class = models.CharField(max_length=10, choices=DataClass)
    topic = models.ForeignKey(Topic, models.PROTECT, null=True, blank=True, related_name="memories")
    # Emptied when the topic is cleared.
    message = models.ForeignKey(Message, models.DO_NOTHING, null=True, blank=True, related_name="+")
    # Ids by kind: task, deliverable.
    links = models.JSONField(default=dict, blank=True)
    proposed_by = models.CharField(max_length=120)
    confirmed_by = models.CharField(max_length=120, blank=True)
    revision = models.PositiveIntegerField(default=1)
    # On a candidate, what it will supersede if it is confirmed.
    supersedes = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="successors"
    )
    uses = models.PositiveIntegerField(default=0)
    used_at = models.DateTimeField(null=True, blank=True)
    position = models.PositiveIntegerField(unique=True)
    # Once a confirmed memory is retired: the terms by which a restatement of it is known.
    wording = models.JSONField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return self.text[:60]

    def audit_scope(self) -> dict[str, str]:
        return {"topic": self.topic_id or ""}


class Use(models.Model):
    """An answer was written with this memory in its prompt, and so may repeat it."""

    memory = models.ForeignKey(Memory, models.PROTECT, related_name="+")
    message_id = models.CharField(max_length=32, db_index=True)

    def __str__(self) -> str:
        return f"{self.memory_id} in {self.message_id}"
