"""Code sets a task's risk. A model can only raise it, by adding a tag."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from plans.capability import Capability
from plans.contract import TaskSpec

RISK_TAGS = (
    "delete_data",
    "payment",
    "send_message",
    "external_submission",
    "publish",
    "credentials",
    "permissions",
    "network",
    "irreversible",
)
_HIGH_FROM_OUTSIDE = {"external.action", "database.change", "system.change"}


class Risk(models.TextChoices):
    LOW = "low", _("Low")
    UNKNOWN = "unknown", _("Unknown")
    HIGH = "high", _("High")


def risk_of(task: TaskSpec, capability: Capability) -> Risk:
    acts_outside = capability.outside and any(
        deliverable.type in _HIGH_FROM_OUTSIDE for deliverable in task.deliverables
    )
    if capability.high_risk or acts_outside or set(task.risk_tags) & set(RISK_TAGS):
        return Risk.HIGH
    return Risk.UNKNOWN if task.risk_tags else Risk.LOW
