"""A reference to something that we cannot read: its form and its papers are all there is."""

from collections.abc import Mapping

from deliverables.casefile import CaseFile
from deliverables.models import Deliverable
from deliverables.readers import Reading
from verifiers.expectation import Expectation
from verifiers.references import verify_reference


def read(
    deliverable: Deliverable, expectations: Mapping[str, Expectation], case: CaseFile
) -> Reading:
    attached = {each.kind for each in case.evidence if each.deliverable_id == deliverable.id}
    if deliverable.rollback_reference:
        attached.add("rollback")
    where = deliverable.location, deliverable.reference
    return Reading(verify_reference(deliverable.type, *where, attached, expectations))
