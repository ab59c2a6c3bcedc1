from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from core.models import DataClass, Record, Stateful
from core.phrases import render


class Topic(Record):
    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        ARCHIVED = "archived", _("Archived")

    title = models.CharField(max_length=200)
    status = models.CharField(max_length=20, choices=Status, default=Status.ACTIVE)
    active_at = models.DateTimeField(default=timezone.now, db_index=True)
    use_vectors = models.BooleanField(default=True)

    def __str__(self) -> str:
        return self.title


class Message(Stateful):
    class Role(models.TextChoices):
        OWNER = "owner", _("Owner")
        BOSS = "boss", _("Boss")
        # Written by code from the real state, such as the summary of a plan that ended.
        SYSTEM = "system", _("System")
        IMPORTED = "imported", _("Imported")

    class Status(models.TextChoices):
        PENDING = "pending", _("Answering")
        DONE = "done", _("Done")
        STOPPED = "stopped", _("Stopped")
        INTERRUPTED = "interrupted", _("Interrupted")
        FAILED = "failed", _("Failed")

    MOVES = {
        "pending": {"done", "stopped", "interrupted", "failed"},
        "stopped": {"pending"},
        "interrupted": {"pending"},
        "failed": {"pending"},
    }

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="messages", db_index=False)
    role = models.CharField(max_length=20, choices=Role)
    status = models.CharField(max_length=20, choices=Status, default=Status.DONE)
    text = models.TextField(blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass, default=DataClass.INTERNAL)
    # What the message presents, by kind: draft, plan, council, memory, system_action.
    links = models.JSONField(default=dict, blank=True)
    # The ids of its sources.
    attachments = models.JSONField(default=list, blank=True)
    # Phrases that code adds to an answer, such as why an image was not sent.
    notices = models.JSONField(default=list, blank=True)

    # Messages are only ever deleted a whole topic at a time, which this keeps to one statement.
    reply_to = models.ForeignKey("self", models.DO_NOTHING, null=True, blank=True, related_name="+")
    # How an answer was asked for: channel, effort, profile.
    options = models.JSONField(default=dict, blank=True)
    attempt = models.PositiveIntegerField(default=1)

    speaker = models.CharField(max_length=200, blank=True)
    imported_id = models.JSONField(null=True, blank=True)
    # Its place in the topic's search index, once it is there.
    position = models.PositiveIntegerField(null=True, blank=True)
    # It states a memory that was superseded or deleted, so no model sees it again.
    withheld = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["topic", "id"]), models.Index(fields=["topic", "position"])]
        constraints = [
            models.UniqueConstraint(
                fields=["topic", "imported_id"],
                condition=models.Q(imported_id__isnull=False),
                name="message_imported_once",
            )
        ]

    def __str__(self) -> str:
        return self.text[:60]

    @property
    def notice_texts(self) -> list[str]:
        return [render(notice) for notice in self.notices]

    def audit_scope(self) -> dict[str, str]:
        return {"topic": self.topic_id}


class Source(Record):
    """Something that the owner gave. Models see its id and label, never its location."""

    class Kind(models.TextChoices):
        URL = "url", _("Web address")
        FILE = "file", _("File")
        REPOSITORY = "repository", _("Repository")

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="sources")
    kind = models.CharField(max_length=20, choices=Kind)
    label = models.CharField(max_length=255)
    location = models.TextField(blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    size = models.PositiveBigIntegerField(null=True, blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass, default=DataClass.INTERNAL)

    def __str__(self) -> str:
        return self.label
