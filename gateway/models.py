from django.db import models
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext_lazy as _

from core import vault
from core.models import Record
from core.phrases import render

MICRO = 1_000_000  # Money is kept in millionths of a dollar, so that sums stay exact.


class JsonMode(models.TextChoices):
    ENFORCED = "enforced", _("Enforces a schema")
    SCHEMA = "schema", _("Takes a schema, and may ignore it")
    OBJECT = "object", _("JSON, but no schema")
    NONE = "none", _("None")


class Effort(models.TextChoices):
    MINIMAL = "minimal", _("Minimal")
    LOW = "low", _("Low")
    MEDIUM = "medium", _("Medium")
    HIGH = "high", _("High")
    MAX = "max", _("Highest")


class FailureKind(models.TextChoices):
    NOT_SENT = "not_sent", _("Not sent")
    REFUSED = "refused", _("Refused")
    RATE_LIMITED = "rate_limited", _("Rate-limited")
    SIGN_IN_NEEDED = "sign_in_needed", _("Sign-in needed")
    CUT_OFF = "cut_off", _("Cut off")
    OUTCOME_UNKNOWN = "outcome_unknown", _("Outcome unknown")
    CANCELLED = "cancelled", _("Cancelled")


class CallStatus(models.TextChoices):
    SENDING = "sending", _("Sending")
    ANSWERED = "answered", _("Answered")
    FAILED = "failed", _("Failed")
    INTERRUPTED = "interrupted", _("Interrupted")
    CANCELLED = "cancelled", _("Cancelled")


class Channel(Record):
    """One model, reached one way."""

    name = models.CharField(max_length=80)
    protocol = models.CharField(max_length=40)
    base_url = models.CharField(max_length=2000, blank=True)
    model = models.CharField(max_length=400, blank=True)
    sealed_key = models.TextField(blank=True)
    vendor = models.CharField(max_length=80, blank=True)
    family = models.CharField(max_length=80, blank=True)
    account = models.CharField(max_length=120, blank=True)
    config = models.JSONField(default=dict, blank=True)
    enabled = models.BooleanField(default=True)
    tested_at = models.DateTimeField(null=True, blank=True)
    retired_at = models.DateTimeField(null=True, blank=True)

    window = models.PositiveIntegerField(default=128_000)
    # False while the window is only that default: nobody typed it, and no server stated it.
    window_known = models.BooleanField(default=False)
    output_cap = models.PositiveIntegerField(default=32_000)
    json_mode = models.CharField(max_length=10, choices=JsonMode, default=JsonMode.SCHEMA)
    images = models.BooleanField(default=False)
    effort = models.BooleanField(default=False)
    concurrency = models.PositiveIntegerField(default=64)
    timeout_seconds = models.PositiveIntegerField(default=1800)
    small = models.BooleanField(default=False)
    # How this server departs from its protocol, as the smoke test saw it.
    quirks = models.JSONField(default=list, blank=True)
    # Dollars for a million tokens.
    input_price = models.FloatField(null=True, blank=True)
    output_price = models.FloatField(null=True, blank=True)

    cleared_for_private = models.BooleanField(default=False)
    trust_reviews = models.BooleanField(default=False)
    exam = models.JSONField(default=dict, blank=True)
    exam_passed = models.BooleanField(default=False)

    limited_since = models.DateTimeField(null=True, blank=True)
    limited_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(retired_at=None), name="channel_name_in_use"
            )
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def api_key(self) -> str:
        return vault.unseal(self.sealed_key) if self.sealed_key else ""

    @property
    def key_fingerprint(self) -> str:
        """Equal for equal keys, and no help in guessing one. Empty without a key."""
        return salted_hmac("channel-key", self.api_key).hexdigest()[:16] if self.sealed_key else ""

    @property
    def reviews_trusted(self) -> bool:
        return self.trust_reviews or self.exam_passed

    @property
    def queue(self) -> str:
        return "browser" if self.protocol == "web-chat" else "models"

    @property
    def status(self) -> str:
        return "retired" if self.retired_at else "enabled" if self.enabled else "disabled"

    def micros_for(self, input_tokens: int, output_tokens: int) -> int | None:
        """The cost in millionths of a dollar, where prices are known."""
        if self.input_price is None or self.output_price is None:
            return None
        return round(input_tokens * self.input_price + output_tokens * self.output_price)


class Call(Record):
    """One request to a model. It is committed as `sending` before it leaves.

    While it is sending, its tokens and cost are the reservation; afterwards, the charge.
    """

    key = models.CharField(max_length=255, unique=True, null=True, blank=True)
    # Empty for the smoke test of a channel that was then not saved.
    channel = models.ForeignKey(Channel, models.PROTECT, null=True, related_name="calls")
    purpose = models.CharField(max_length=40)
    subject = models.CharField(max_length=120, blank=True, db_index=True)
    topic = models.CharField(max_length=32, blank=True, db_index=True)
    plan = models.CharField(max_length=32, blank=True, db_index=True)
    budgets = models.JSONField(default=list)

    status = models.CharField(max_length=12, choices=CallStatus, default=CallStatus.SENDING)
    holder = models.CharField(max_length=32)
    lease_until = models.DateTimeField()
    cancel_requested = models.BooleanField(default=False)
    # What a protocol needs to read the answer back after a crash.
    receipt = models.JSONField(default=dict, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    model = models.CharField(max_length=400, blank=True)
    text = models.TextField(blank=True)
    extras = models.JSONField(default=dict, blank=True)
    failure = models.CharField(max_length=20, choices=FailureKind, blank=True)
    reason = models.JSONField(default=dict, blank=True)
    input_tokens = models.BigIntegerField()
    output_tokens = models.BigIntegerField()
    estimated = models.BooleanField(default=True)
    cost_micros = models.BigIntegerField(null=True, blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", "channel"])]

    def __str__(self) -> str:
        return f"{self.purpose} {self.id}"

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    @property
    def cost(self) -> float | None:
        return None if self.cost_micros is None else self.cost_micros / MICRO

    @property
    def reason_text(self) -> str:
        return render(self.reason)


class Budget(models.Model):
    """A named running total, such as `plan:ID`. A day's caps are preferences, not stored here."""

    name = models.CharField(primary_key=True, max_length=160)
    cap = models.BigIntegerField(null=True, blank=True)
    closed = models.BooleanField(default=False)
    reserved = models.BigIntegerField(default=0)
    spent = models.BigIntegerField(default=0)
    reserved_micros = models.BigIntegerField(default=0)
    spent_micros = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return self.name


class SeatDraft(Record):
    """A web chat that is not yet a channel: it waits for a sign-in, or for its first test."""

    name = models.CharField(max_length=80, unique=True)
    url = models.CharField(max_length=2000)
    config = models.JSONField()
    # The channel's other fields, as the owner gave them.
    settings = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name
