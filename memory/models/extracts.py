from django.db import models

from conversations.models import Source


class Extract(models.Model):
    """What was read from an attachment, kept so that later turns need not parse it again."""

    source = models.OneToOneField(Source, models.PROTECT, primary_key=True, related_name="+")
    text = models.TextField(blank=True)
    # An image as it is sent: a scaled-down JPEG.
    picture = models.BinaryField(default=b"")
    # A phrase for the owner, when the file could not be read, or not all of it.
    shortfall = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return self.source_id
