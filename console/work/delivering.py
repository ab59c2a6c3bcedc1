"""The owner delivers a task's work: as a file, as text, or as a reference, with its evidence."""

from dataclasses import dataclass, replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from console.responses import done, typed
from console.work.scope import as_seen, in_topic
from core.audit import OWNER
from core.phrases import phrase
from core.problems import Refused
from deliverables.claims import MAX_EVIDENCE_BYTES, claimed_evidence
from deliverables.delivery import Parcel, deliver, file_parcel, open_for_delivery, text_parcel
from deliverables.models import Evidence
from deliverables.references import REFERENCES, USUAL_REFERENCE, reference_parcel
from plans.models import Task
from verifiers.references import REQUIRED_EVIDENCE

Kind = Evidence.Kind


@dataclass(frozen=True)
class Slot:
    """One deliverable that the task expects. Its fields' names end with its number."""

    number: int
    name: str
    type: str

    @property
    def usual_reference(self) -> str | None:
        return USUAL_REFERENCE.get(self.type, "operation" if self.needed else None)

    @property
    def needed(self) -> list[Evidence.Kind]:
        """A reference of this type fails its check without these."""
        return [Kind(each) for each in REQUIRED_EVIDENCE.get(self.type, ())]

    @property
    def optional(self) -> list[Evidence.Kind]:
        return [
            each for each in (Kind.LOG, Kind.SCREENSHOT, Kind.RECEIPT) if each not in self.needed
        ]


def take_delivery(request: HttpRequest, topic_id: str, task_id: str) -> HttpResponse:
    task = as_seen(request, in_topic(Task, task_id, topic_id))
    open_for_delivery(task.id, by_owner=True)
    slots = [Slot(number, **each) for number, each in enumerate(task.expected)]
    if request.method != "POST":
        context = {"task": task, "slots": slots, "references": REFERENCES}
        return render(request, "console/work/deliver.html", context)
    parcels = [
        _with_evidence(request, slot, parcel)
        for slot in slots
        if (parcel := _parcel(request, slot))
    ]
    if not parcels:
        raise Refused("empty", phrase("Choose a file, write the text, or give a reference."))
    deliver(task.id, parcels, actor=OWNER, by_owner=True, version=task.version)
    return done(request, _("Delivered."))


def _parcel(request: HttpRequest, slot: Slot) -> Parcel | None:
    """Only the way that is chosen counts: the other fields are out of the owner's sight."""
    way, text, location, reference = (
        typed(request, f"{name}{slot.number}") for name in ("way", "text", "location", "reference")
    )
    if way == "file" and (upload := request.FILES.get(f"file{slot.number}")) is not None:
        return file_parcel(slot.name, upload.chunks())
    if way == "text" and text.strip():
        return text_parcel(slot.name, text)
    if way == "reference" and reference.strip():
        return reference_parcel(slot.name, location, reference)
    return None


def _with_evidence(request: HttpRequest, slot: Slot, parcel: Parcel) -> Parcel:
    evidence = [
        claimed_evidence(kind.value, upload.name, upload.read(MAX_EVIDENCE_BYTES + 1))
        for kind in (*slot.needed, *slot.optional)
        if (upload := request.FILES.get(f"{kind.value}{slot.number}")) is not None
    ]
    undo = typed(request, f"undo{slot.number}").strip()
    return replace(parcel, evidence=evidence, rollback_reference=undo)
