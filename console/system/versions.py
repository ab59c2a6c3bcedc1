"""For a setting with no version of its own, the id of its last logged change is one."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Max
from django.http import HttpRequest

from core.models import Event
from core.phrases import phrase
from core.problems import Conflict

_CHANGES = ("channel.updated", "preference.set", "destination.changed")


def versions_of(subjects: Iterable[str]) -> defaultdict[str, int]:
    changes = Event.objects.filter(subject__in=list(subjects), kind__in=_CHANGES)
    return defaultdict(int, changes.values_list("subject").annotate(Max("id")))


def version_of(*subjects: str) -> int:
    return max(versions_of(subjects).values(), default=0)


def require_seen(request: HttpRequest, *subjects: str) -> None:
    """Inside write(): refuse an action that was chosen before the last change to any of them."""
    if request.POST.get("version") != str(version_of(*subjects)):
        raise Conflict("stale", phrase("This changed in the meantime. Reload, and try again."))
