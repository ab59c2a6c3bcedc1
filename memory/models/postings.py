from django.db import models


class Postings(models.Model):
    """One row of the search index, which memory.retrieval.index writes and reads."""

    shelf = models.CharField(max_length=32)
    key = models.CharField(max_length=48)
    block = models.PositiveIntegerField()
    data = models.BinaryField()

    class Meta:
        verbose_name_plural = "postings"
        constraints = [
            models.UniqueConstraint(fields=["shelf", "key", "block"], name="postings_key")
        ]

    def __str__(self) -> str:
        return f"{self.shelf} {self.block}"
