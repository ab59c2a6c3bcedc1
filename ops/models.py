from datetime import timedelta

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from core.models import Record, Stateful
from core.phrases import render

SLOW_AFTER = timedelta(seconds=60)


class ActionRun(Stateful):
    """One confirmed run of a system action. Its `reason` is the summary."""

    class Status(models.TextChoices):
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        ATTENTION = "attention", _("Found a problem")
        FAILED = "failed", _("Failed")

    UNDER_WAY = frozenset({"queued", "running"})
    MOVES = {"queued": {"running", "failed"}, "running": {"done", "attention", "failed"}}

    action = models.CharField(max_length=40)
    # The worker's id, for an action on a worker.
    target = models.CharField(max_length=32, blank=True)
    actor = models.CharField(max_length=120)
    # Set when a task asked for it, so that a repeated step finds the same run.
    key = models.CharField(max_length=80, unique=True, null=True, blank=True)
    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    next_step = models.JSONField(default=dict, blank=True)
    details = models.JSONField(default=list, blank=True)
    before = models.JSONField(default=dict, blank=True)
    after = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"{self.action}: {self.status}"

    @property
    def summary_text(self) -> str:
        return self.reason_text

    @property
    def next_step_text(self) -> str:
        return render(self.next_step)

    @property
    def detail_texts(self) -> list[str]:
        return [render(each) for each in self.details]

    @property
    def slow_text(self) -> str:
        if self.status not in self.UNDER_WAY or timezone.now() - self.created_at < SLOW_AFTER:
            return ""
        if self.status == self.Status.QUEUED:
            return gettext("No worker has taken it after a minute. Is one stopped or drained?")
        return gettext("It is still running after a minute. It goes on if you leave this page.")


class Occasion(models.TextChoices):
    DECISION = "decision", _("Something waits for you")
    PLAN = "plan", _("A plan ends")
    COUNCIL = "council", _("A council ends")
    SIGN_IN = "sign_in", _("A seat needs signing in")
    FUSE = "fuse", _("A fuse blows")
    UPKEEP = "upkeep", _("The installation needs attention")


class Destination(Record):
    """Where notifications go. Its address is a credential, so it is sealed."""

    class Kind(models.TextChoices):
        APPRISE = "apprise", _("Chat app or mail (Apprise)")
        WEBHOOK = "webhook", _("Signed webhook")

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=10, choices=Kind)
    sealed_url = models.TextField()
    sealed_secret = models.TextField(blank=True)
    shown_url = models.CharField(max_length=300)
    events = models.JSONField()
    language = models.CharField(max_length=10)
    enabled = models.BooleanField(default=True)

    # The last event of the log that it has been told of, or spared.
    cursor = models.BigIntegerField()
    failures = models.PositiveIntegerField(default=0)
    last_error = models.JSONField(default=dict, blank=True)
    last_sent_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def status(self) -> str:
        return "disabled" if not self.enabled else "failing" if self.last_error else "enabled"

    @property
    def last_error_text(self) -> str:
        return render(self.last_error)
