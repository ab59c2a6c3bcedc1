"""The seats of a council, in the order in which the owner names them."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    BUILDER = "R1", _("Builder")
    ENGINEER = "R2", _("Engineer")
    AUDITOR = "R3", _("Auditor")
    COST_ASSESSOR = "R4", _("Cost assessor")
    OPPONENT = "R5", _("Opponent")
    VALUES = "R6", _("Values")


# The seats whose job is to attack. Only their objections can put a conclusion to the test.
CHALLENGERS = frozenset({Role.AUDITOR.value, Role.OPPONENT.value})
