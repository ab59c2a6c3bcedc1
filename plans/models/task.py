from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Topic
from core import rows
from core.models import DataClass, Record, Stateful
from gateway.models import Channel
from plans.models.plan import Plan
from plans.risk import Risk
from verifiers.expectation import Expectation

_JUDGED = {"completed", "rejected", "queued", "verifying", "boss_review"}
_FORWARD = {
    "blocked_dependency": {"queued"},
    "queued": {"running", "waiting_tool", "blocked_dependency"},
    "running": {"verifying", "failed", "interrupted"},
    "waiting_tool": {"verifying", "failed", "interrupted"},
    "verifying": {"boss_review", "rework_clarification", "owner_decision"},
    "boss_review": {"completed", "rework_clarification", "owner_decision"},
    "owner_decision": _JUDGED,
    "rework_clarification": _JUDGED,
    "interrupted": {"queued"},
    "failed": {"queued"},
    "precondition_changed": {"queued", "verifying"},
}
_NOT_STARTED = {"blocked_dependency", "queued"}


class Task(Stateful):
    class Status(models.TextChoices):
        BLOCKED_DEPENDENCY = "blocked_dependency", _("Waiting for another task")
        QUEUED = "queued", _("Queued")
        RUNNING = "running", _("Working")
        WAITING_TOOL = "waiting_tool", _("Waiting for delivery")
        VERIFYING = "verifying", _("Being checked")
        BOSS_REVIEW = "boss_review", _("In review")
        OWNER_DECISION = "owner_decision", _("Needs your decision")
        REWORK_CLARIFICATION = "rework_clarification", _("Needs a correction")
        INTERRUPTED = "interrupted", _("Interrupted")
        FAILED = "failed", _("Failed")
        COMPLETED = "completed", _("Done")
        PRECONDITION_CHANGED = "precondition_changed", _("Its input changed")
        PAUSED = "paused", _("Paused")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")

    class Next(models.TextChoices):
        """Whose move it is. The inbox and the plan's status are read from this."""

        WORKER = "worker"
        CHECKER = "checker"
        DELIVERER = "deliverer"
        OWNER_RUN = "owner_run"
        OWNER = "owner"
        OWNER_RETRY = "owner_retry"
        PARENT = "parent"
        NOBODY = "nobody"

    NEEDS_OWNER = (Next.OWNER_RUN, Next.OWNER, Next.OWNER_RETRY)
    NOT_STARTED = frozenset(_NOT_STARTED)
    FINISHED = frozenset({"completed", "rejected", "cancelled"})
    JUDGED_BY_OWNER = frozenset({"owner_decision", "rework_clarification"})
    MOVES = {
        **{
            status: onward
            | {"paused", "cancelled"}
            | (set() if status in _NOT_STARTED else {"precondition_changed"})
            for status, onward in _FORWARD.items()
        },
        "paused": {*_FORWARD, "cancelled"},
        "completed": {"rework_clarification", "precondition_changed"},
    }

    plan = models.ForeignKey(Plan, models.PROTECT, related_name="tasks", db_index=False)
    topic = models.ForeignKey(Topic, models.PROTECT, related_name="tasks", db_index=False)
    key = models.CharField(max_length=64)
    title = models.CharField(max_length=200)
    goal = models.TextField()
    capability = models.CharField(max_length=80)
    options = models.JSONField(default=dict, blank=True)
    # [{"name", "type"}], as the plan promised them.
    expected = models.JSONField()
    # Each source id of the plan that this task reads, and its record.
    sources = models.JSONField(default=dict, blank=True)
    has_parents = models.BooleanField()
    has_children = models.BooleanField()
    outside = models.BooleanField()
    risk = models.CharField(max_length=10, choices=Risk)
    risk_tags = models.JSONField(default=list, blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass)
    channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="+")
    queue = models.CharField(max_length=20)
    timeout_seconds = models.PositiveIntegerField()
    budget_tokens = models.PositiveBigIntegerField(null=True, blank=True)
    max_output_tokens = models.PositiveBigIntegerField(null=True, blank=True)

    status = models.CharField(max_length=24, choices=Status)
    paused_from = models.CharField(max_length=24, choices=Status, blank=True)
    next_move = models.CharField(max_length=12, choices=Next)
    may_run = models.BooleanField()
    # The version of the work. A correction or a reopening starts the next one.
    revision = models.PositiveIntegerField(default=1)
    reworks = models.PositiveIntegerField(default=0)
    correction = models.TextField(blank=True)
    # Each new go that the owner or a correction asks for has its own call keys and budget.
    attempt = models.PositiveIntegerField(default=1)
    carried_from = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="+"
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["plan", "key"], name="task_key_in_plan")]
        indexes = [
            models.Index(fields=["plan", "next_move"]),
            models.Index(fields=["next_move", "topic"]),
            models.Index(fields=["topic", "id"]),
        ]

    def __str__(self) -> str:
        return self.title

    def audit_scope(self) -> dict[str, str]:
        return {"topic": self.topic_id, "plan": self.plan_id}

    def current_criteria(self) -> list["Criterion"]:
        return rows.select(
            Criterion, "task_id = %s AND NOT superseded ORDER BY position", [self.id]
        )


class Dependency(models.Model):
    parent = models.ForeignKey(Task, models.PROTECT, related_name="child_links")
    child = models.ForeignKey(Task, models.PROTECT, related_name="parent_links")

    class Meta:
        verbose_name_plural = "dependencies"

    def __str__(self) -> str:
        return f"{self.parent_id} → {self.child_id}"


# For a plain query on tasks: it waits for its parents, and all of them are completed.
RELEASABLE = """
    next_move = 'parent' AND NOT EXISTS (
        SELECT 1 FROM plans_dependency link JOIN plans_task parent ON parent.id = link.parent_id
        WHERE link.child_id = plans_task.id AND parent.status <> 'completed')
"""


class Criterion(Record):
    class Method(models.TextChoices):
        CHECK = "check", _("Checked by code")
        REVIEW = "review", _("Reviewed")
        OWNER = "owner", _("Judged by you")
        MIXED = "mixed", _("Checked and reviewed")

    task = models.ForeignKey(Task, models.PROTECT, related_name="criteria")
    key = models.CharField(max_length=280)
    position = models.PositiveIntegerField()
    deliverable = models.CharField(max_length=200)
    text = models.TextField()
    method = models.CharField(max_length=10, choices=Method)
    required = models.BooleanField(default=True)
    expect = models.JSONField(default=dict, blank=True)
    # Added by code to every deliverable: it does what the task's goal asks.
    built_in = models.BooleanField(default=False)
    version = models.PositiveIntegerField(default=1)
    superseded = models.BooleanField(default=False)
    amendment_note = models.TextField(blank=True)

    class Meta:
        verbose_name_plural = "criteria"

    def __str__(self) -> str:
        return self.text[:60]

    @property
    def is_reviewed(self) -> bool:
        return self.method in (self.Method.REVIEW, self.Method.MIXED)

    @property
    def expectation(self) -> Expectation | None:
        return Expectation.model_validate(self.expect) if self.expect else None


class Run(Record):
    """One execution of a task. A retry or a correction is another run."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="runs", db_index=False)
    attempt = models.PositiveIntegerField()
    revision = models.PositiveIntegerField()
    channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="+")
    correction = models.TextField(blank=True)
    worker = models.CharField(max_length=120)
    outcome = models.CharField(max_length=24, blank=True)
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "attempt"], name="run_per_attempt")]

    def __str__(self) -> str:
        return f"{self.task_id} #{self.attempt}"
