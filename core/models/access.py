from django.db import models
from django.utils.translation import gettext_lazy as _

from core.models.base import Record


class Scope(models.TextChoices):
    READ = "read", _("Read")
    SUBMIT = "submit", _("Submit")
    DELIVER = "deliver", _("Deliver")
    OWNER = "owner", _("Owner")


class Token(Record):
    name = models.CharField(max_length=80)
    scopes = models.JSONField()
    secret_hash = models.CharField(max_length=64, unique=True)
    last_used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def actor(self) -> str:
        return f"token:{self.name}"

    def allows(self, scope: str) -> bool:
        """Every scope can read, and `owner` can do everything."""
        return scope == Scope.READ or scope in self.scopes or Scope.OWNER in self.scopes


class LoginLink(Record):
    secret_hash = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.id
