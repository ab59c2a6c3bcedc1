from api.documents.base import Document, Sentence
from api.operation import reads
from api.paging import Page, Paged, page_in_memory
from orchestrator.capabilities import CATALOGUE
from plans.capability import Capability


class CapabilityDocument(Document):
    id: str
    status: str
    available: bool
    reason: Sentence
    version: str
    does: Sentence
    takes: Sentence
    gives: Sentence
    deliverable_types: list[str]
    verifiers: list[str]
    data_classes: list[str]
    queue: str
    max_seconds: int
    outside: bool
    high_risk: bool


def describe_capability(capability: Capability) -> CapabilityDocument:
    why = capability.unavailable_reason()
    return CapabilityDocument.of(
        capability,
        status="unavailable" if why else "available",
        available=not why,
        reason=why,
        **capability.declaration(),
    )


@reads
def list_capabilities(query: Paged) -> Page[CapabilityDocument]:
    """List what a plan's tasks can do, and why anything is unavailable."""
    return page_in_memory(map(describe_capability, CATALOGUE.values()), query)
