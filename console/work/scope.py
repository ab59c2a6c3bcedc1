"""Every action names its topic and the version that the owner saw, or it changes nothing."""

from typing import TypeVar

from django.http import HttpRequest

from core.models import Stateful
from core.phrases import phrase
from core.problems import Conflict
from core.transitions import require_version

Subject = TypeVar("Subject", bound=Stateful)


def in_topic(model: type[Subject], record_id: str, topic_id: str) -> Subject:
    record = model.find(record_id)
    if record.audit_scope()["topic"] != topic_id:
        raise Conflict("other_topic", phrase("That belongs to another topic. Open it there."))
    return record


def as_seen(request: HttpRequest, record: Subject) -> Subject:
    """Pass its `version` on to the service, which checks again inside its transaction."""
    seen = request.POST.get("version") or request.GET.get("version", "")
    require_version(record, int(seen) if seen.isdecimal() and len(seen) < 10 else -1)
    return record
