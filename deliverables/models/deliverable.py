from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models import DataClass, Record
from plans.models import Task


class Deliverable(Record):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        READY = "ready", _("Not accepted yet")
        VERIFYING = "verifying", _("Being checked")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Rejected")
        SUPERSEDED = "superseded", _("Superseded")
        ROLLED_BACK = "rolled_back", _("Rolled back")

    class Origin(models.TextChoices):
        PRODUCT = "product", _("Made here")
        OUTSIDE = "outside", _("Delivered from outside")

    class Location(models.TextChoices):
        # Text that we encoded ourselves. It is kept in the blob store like any file.
        INLINE = "inline", _("Text")
        BLOB = "blob", _("File")
        URL = "url", _("Web address")
        GIT = "git", _("Commit")
        IMAGE_DIGEST = "image_digest", _("Image digest")
        DATABASE = "database", _("Database reference")
        OPERATION = "operation", _("Operation reference")
        RECEIPT = "receipt", _("Receipt reference")

    task = models.ForeignKey(Task, models.PROTECT, related_name="deliverables")
    name = models.CharField(max_length=200)
    type = models.CharField(max_length=40)
    summary = models.TextField(blank=True)
    status = models.CharField(max_length=20, choices=Status)
    version = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    # The latest version under its name.
    current = models.BooleanField(default=True)
    supersedes = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")
    origin = models.CharField(max_length=10, choices=Origin)
    # The actor who delivered it, or the model that wrote it.
    author = models.CharField(max_length=200)
    data_class = models.CharField(max_length=10, choices=DataClass)
    location = models.CharField(max_length=20, choices=Location)
    reference = models.TextField(blank=True)
    mime = models.CharField(max_length=120, blank=True)
    size = models.PositiveBigIntegerField(null=True, blank=True)
    sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    # Phrases: what it does not cover, and why only the owner may accept it.
    limits = models.JSONField(default=list, blank=True)
    hold = models.JSONField(default=dict, blank=True)
    rollback_reference = models.TextField(blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", "id"]), models.Index(fields=["type", "id"])]

    def __str__(self) -> str:
        return f"{self.name} v{self.version}"


class VerificationRun(Record):
    deliverable = models.ForeignKey(Deliverable, models.PROTECT, related_name="verifications")
    reader = models.CharField(max_length=160)
    verifier = models.CharField(max_length=60)
    verifier_version = models.CharField(max_length=20)
    input_sha256 = models.CharField(max_length=64, blank=True)
    milliseconds = models.PositiveIntegerField()
    status = models.CharField(max_length=20)
    facts = models.JSONField(default=dict)
    # {"status", "findings"} under each criterion's key, and under those of code's own checks.
    checks = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"{self.verifier}: {self.status}"


class Evidence(Record):
    """Something that was really read, kept by its hash. A name or a model's word is not."""

    class Kind(models.TextChoices):
        CONTENT = "content", _("The deliverable, read back")
        HTTP = "http", _("HTTP response")
        SCREENSHOT = "screenshot", _("Screenshot")
        LOG = "log", _("Log")
        RECEIPT = "receipt", _("Receipt")
        # The papers that a reference needs: see verifiers.references.
        BUILD_ORIGIN = "build_origin", _("Build origin")
        MIGRATION = "migration", _("Migration")
        BACKUP = "backup", _("Backup")
        ROLLBACK = "rollback", _("Rollback")
        STATE_BEFORE = "state_before", _("State before")
        STATE_AFTER = "state_after", _("State after")
        OBSERVATION_WINDOW = "observation_window", _("Observation window")
        LAST_RUN = "last_run", _("Last run")
        NOTE = "note", _("Your note")
        SNAPSHOT = "snapshot", _("Source snapshot")
        # Derived from the sources for the writer: computed figures, or notes on a long source.
        WORKING = "working", _("Working material")

    # What a deliverer may attach. The other kinds are made only by the product.
    ATTACHABLE = tuple(
        kind
        for kind in Kind.values
        if kind not in ("content", "http", "note", "snapshot", "working")
    )

    task = models.ForeignKey(Task, models.PROTECT, related_name="evidence")
    attempt = models.PositiveIntegerField()
    # Empty for what went into the work, such as a snapshot.
    deliverable = models.ForeignKey(
        Deliverable, models.PROTECT, null=True, blank=True, related_name="evidence"
    )
    verification = models.ForeignKey(
        VerificationRun, models.PROTECT, null=True, blank=True, related_name="evidence"
    )
    kind = models.CharField(max_length=20, choices=Kind)
    source = models.CharField(max_length=255)
    criterion = models.CharField(max_length=280, blank=True)
    mime = models.CharField(max_length=120, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    # The blob of its text in UTF-8, where it has text. Often the same blob.
    text_sha256 = models.CharField(max_length=64, blank=True)
    data_class = models.CharField(max_length=10, choices=DataClass)
    accessible = models.BooleanField(default=True)
    # Supplied by whoever did the work, so it cannot lead to automatic acceptance.
    claimed = models.BooleanField(default=False)
    supplied_by = models.CharField(max_length=200, blank=True)
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return f"{self.kind}: {self.source}"
