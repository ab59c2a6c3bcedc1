"""The owner delivers a task's work: as a file, as text, or as a reference."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from console.responses import done, typed
from console.work.scope import as_seen, in_topic
from core.audit import OWNER
from core.phrases import phrase
from core.problems import Refused
from deliverables.delivery import (
    Parcel,
    deliver,
    file_parcel,
    open_for_delivery,
    text_parcel,
)
from deliverables.references import REFERENCES, reference_parcel
from plans.models import Task


def take_delivery(request: HttpRequest, topic_id: str, task_id: str) -> HttpResponse:
    task = as_seen(request, in_topic(Task, task_id, topic_id))
    open_for_delivery(task.id, by_owner=True)
    if request.method != "POST":
        return render(
            request, "console/work/deliver.html", {"task": task, "references": REFERENCES}
        )
    given = (_parcel(request, index, each["name"]) for index, each in enumerate(task.expected))
    if not (parcels := [each for each in given if each]):
        raise Refused("empty", phrase("Choose a file, write the text, or give a reference."))
    deliver(task.id, parcels, actor=OWNER, by_owner=True, version=task.version)
    return done(request, _("Delivered."))


def _parcel(request: HttpRequest, index: int, name: str) -> Parcel | None:
    """Only the way that is chosen counts: the other fields are out of the owner's sight."""
    way, upload = typed(request, f"way{index}"), request.FILES.get(f"file{index}")
    text, reference = typed(request, f"text{index}"), typed(request, f"reference{index}").strip()
    if way == "file" and upload is not None:
        return file_parcel(name, upload.chunks())
    if way == "text" and text.strip():
        return text_parcel(name, text)
    if way == "reference" and reference:
        return reference_parcel(name, typed(request, f"location{index}"), reference)
    return None
