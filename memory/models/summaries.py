from django.db import models
from django.utils.translation import gettext_lazy as _

from conversations.models import Topic
from core.models import Record


class Summary(Record):
    """A model's notes on a topic so far. It is not a fact, and each version stays as written."""

    class Section(models.TextChoices):
        DECISIONS = "decisions", _("Decisions")
        CONSTRAINTS = "constraints", _("Constraints")
        DONE = "done", _("Done")
        OPEN_QUESTIONS = "open_questions", _("Open questions")
        ACTIVE_TASKS = "active_tasks", _("Active tasks")
        REFERENCES = "references", _("References")

    topic = models.ForeignKey(Topic, models.PROTECT, related_name="summaries", db_index=False)
    version = models.PositiveIntegerField()
    # [{"id", "section", "text", "sources": [message ids], "data_class"}], oldest first.
    items = models.JSONField()
    first_message_id = models.CharField(max_length=32)
    last_message_id = models.CharField(max_length=32)
    # It covers this many messages: those whose position in the topic is lower.
    messages = models.PositiveIntegerField()

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["topic", "version"], name="summary_version")]

    def __str__(self) -> str:
        return f"{self.topic_id} v{self.version}"

    @property
    def sections(self) -> dict[str, list[str]]:
        return {
            section: [item["text"] for item in self.items if item["section"] == section]
            for section in self.Section.values
        }
