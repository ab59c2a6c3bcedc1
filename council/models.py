from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import Record, Stateful
from core.phrases import render
from council.roles import Role
from council.thresholds import Thresholds
from gateway.models import Channel
from plans.models import Task


class Declaration(models.Model):
    """What the owner declares about a seat, beyond its channel's vendor, family and account."""

    channel = models.OneToOneField(Channel, models.CASCADE, primary_key=True, related_name="+")
    version = models.CharField(max_length=80, blank=True)
    reviewed_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.channel_id


class Council(Stateful):
    """One attempt at a `council/v1` task. Pausing and cancelling are the task's."""

    class Status(models.TextChoices):
        SITTING = "sitting", _("Sitting")
        CONSENSUS = "consensus", _("Consensus")
        DISSENT = "dissent", _("Dissent")
        ABORTED = "aborted", _("Aborted")

    MOVES = {"sitting": {"consensus", "dissent", "aborted"}}

    task = models.ForeignKey(Task, models.PROTECT, related_name="councils", db_index=False)
    attempt = models.PositiveIntegerField()
    question = models.TextField()
    language = models.CharField(max_length=2)
    chair = models.ForeignKey(Channel, models.PROTECT, related_name="+")
    max_rounds = models.PositiveSmallIntegerField()
    max_tokens = models.PositiveBigIntegerField()
    share_links = models.BooleanField(default=False)
    # Phrases: the breaches of independence that the owner allowed.
    sharing = models.JSONField(default=list, blank=True)
    frozen_thresholds = models.JSONField()
    status = models.CharField(max_length=12, choices=Status, default=Status.SITTING, db_index=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "attempt"], name="council_per_attempt")
        ]

    def __str__(self) -> str:
        return self.question[:60]

    def audit_scope(self) -> dict[str, str]:
        return self.task.audit_scope()

    def channels(self) -> list[Channel]:
        return [self.chair, *(seat.channel for seat in self.seats.select_related("channel"))]

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(**self.frozen_thresholds)

    @property
    def budget(self) -> str:
        """The gateway budget that its calls draw on."""
        return f"council:{self.id}"

    @property
    def state(self) -> str:
        """Its outcome; until it has one, `sitting`, or the task's reason for not sitting."""
        if self.status != self.Status.SITTING:
            return self.status
        if self.task.attempt != self.attempt:
            return "superseded"
        return self.status if self.task.status == Task.Status.RUNNING else self.task.status


class Seat(Record):
    council = models.ForeignKey(Council, models.PROTECT, related_name="seats")
    role = models.CharField(max_length=2, choices=Role)
    channel = models.ForeignKey(Channel, models.PROTECT, related_name="+")
    # A council.declarations.Declared, frozen when the council was convened.
    declaration = models.JSONField()
    # The names of the independence probes that it failed. One is enough to downgrade it.
    failed_probes = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["role"]

    def __str__(self) -> str:
        return f"{self.role} {self.declaration['name']}"


class Round(Record):
    class Drift(models.TextChoices):
        NONE = "none", _("On topic")
        MILD = "mild", _("Mild drift")
        SEVERE = "severe", _("Severe drift")

    council = models.ForeignKey(Council, models.PROTECT, related_name="rounds", db_index=False)
    number = models.PositiveSmallIntegerField()
    # The exact wording that this round votes on.
    conclusion = models.TextField(blank=True)
    minutes = models.JSONField(default=dict, blank=True)
    # Why the chair's call before this round was lost, if it was.
    chair_lost = models.JSONField(default=dict, blank=True)
    refutation_demanded = models.BooleanField(default=False)
    corrected = models.BooleanField(default=False)
    closed_at = models.DateTimeField(null=True, blank=True)
    # Only the watchdog writes these three.
    drift = models.FloatField(null=True, blank=True)
    drift_level = models.CharField(max_length=6, choices=Drift, blank=True)
    probes = models.JSONField(default=dict, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["council", "number"], name="round_number")]

    def __str__(self) -> str:
        return f"{self.council_id} #{self.number}"

    @property
    def examined(self) -> bool:
        return bool(self.drift_level)

    @property
    def drifted(self) -> bool:
        return self.drift_level in (self.Drift.MILD, self.Drift.SEVERE)

    @property
    def is_probed(self) -> bool:
        """The blind round too, since only there can no seat have read another."""
        return self.number == 1 or self.number % 3 == 0


class Statement(Record):
    """What one seat said in one round, or why it said nothing."""

    class Status(models.TextChoices):
        ANSWERED = "answered", _("Answered")
        UNREADABLE = "unreadable", _("Unreadable")
        MISSING = "missing", _("Missing")
        # Missing because this program stopped, which says nothing about the seat's health.
        INTERRUPTED = "interrupted", _("Missing: interrupted")

    round = models.ForeignKey(Round, models.PROTECT, related_name="statements", db_index=False)
    role = models.CharField(max_length=2, choices=Role)
    status = models.CharField(max_length=12, choices=Status)
    reason = models.JSONField(default=dict, blank=True)
    # The `statement` contract, when it could be read.
    content = models.JSONField(default=dict, blank=True)
    # Every raw answer, whole: [{"call", "text", "model", "files", "snapshot", "share_link"}].
    replies = models.JSONField(default=list, blank=True)
    # The endpoint and key that the seat's channel had when it answered.
    access = models.JSONField(default=list, blank=True)
    prompt_size = models.PositiveIntegerField(default=0)
    unexplained_change = models.BooleanField(default=False)
    # Objections that it tried to resolve, though they were not its own.
    ignored_rulings = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["role"]
        constraints = [models.UniqueConstraint(fields=["round", "role"], name="one_say_a_round")]

    def __str__(self) -> str:
        return f"{self.round_id} {self.role}"

    @property
    def position(self) -> str:
        return str(self.content.get("position", ""))

    @property
    def supports(self) -> bool:
        return bool(self.content.get("supports"))


class Objection(Record):
    class Severity(models.TextChoices):
        FATAL = "fatal", _("Fatal")
        MAJOR = "major", _("Major")
        MINOR = "minor", _("Minor")

    council = models.ForeignKey(Council, models.PROTECT, related_name="objections")
    number = models.PositiveIntegerField()
    role = models.CharField(max_length=2, choices=Role)
    severity = models.CharField(max_length=5, choices=Severity)
    text = models.TextField()
    raised_in = models.PositiveSmallIntegerField()
    resolved_in = models.PositiveSmallIntegerField(null=True, blank=True)
    # [{"round", "role", "text"}], and its author's [{"round", "resolved", "reason"}].
    answers = models.JSONField(default=list, blank=True)
    rulings = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["number"]

    def __str__(self) -> str:
        return self.label

    @property
    def label(self) -> str:
        """The id that seats cite. It does not give its author away."""
        return f"O{self.number}"

    def open_at(self, number: int) -> bool:
        """Whether it was open when that round began."""
        return self.raised_in < number and (self.resolved_in is None or self.resolved_in >= number)

    def answers_before(self, number: int) -> list[dict[str, Any]]:
        """From other seats: a seat cannot answer itself."""
        return [
            each for each in self.answers if each["round"] < number and each["role"] != self.role
        ]


class LogEntry(Record):
    """A line of the watchdog's log."""

    council = models.ForeignKey(Council, models.PROTECT, related_name="log")
    round = models.PositiveSmallIntegerField()
    kind = models.CharField(max_length=20)
    phrase = models.JSONField()

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "log entries"

    def __str__(self) -> str:
        return render(self.phrase)
