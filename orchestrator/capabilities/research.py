from collections.abc import Iterator, Mapping

from conversations.models import Source
from core.phrases import Phrase, phrase
from core.problems import Refused
from deliverables.casefile import CaseFile
from deliverables.delivery import Parcel
from deliverables.models import Deliverable, Evidence
from orchestrator.capabilities.excerpts import fitted
from orchestrator.capabilities.snapshots import caveats, material, snapshots, why_unread
from orchestrator.capabilities.work import Work, Worker
from orchestrator.capabilities.writing import writable, write_deliverables
from plans.capability import Capability
from plans.contract import TaskSpec
from verifiers.citations import find_citations
from verifiers.report import Check, Severity, finding


def write_from_sources(work: Work, prompt: str) -> list[Parcel]:
    """It goes on without a source that could not be read, and the deliverable says so."""
    taken = snapshots(work)
    unread = [why_unread(each) for each in taken if not each.accessible]
    if taken and len(unread) == len(taken):
        raise Refused("source_unread", phrase("%(reasons)s", reasons=unread))
    sources, in_parts = fitted(work, [material(each) for each in taken if each.accessible])
    limits = [*unread, *caveats(taken), *in_parts]
    return write_deliverables(work, prompt, sources, limits, state_limits=True)


def _needs_sources(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    if not sources:
        yield phrase("it reads only the owner's sources, and was given none.")
    yield from writable(task, sources)


def _cites_something(deliverable: Deliverable, text: str, case: CaseFile) -> dict[str, Check]:
    ids = {each.source: None for each in case.evidence if each.kind == Evidence.Kind.SNAPSHOT}
    cited = any(each.quote for each in find_citations(text, ids))
    # Data may hold its quotes in fields of its own, which code cannot tell from other text.
    severity: Severity = "inconclusive" if deliverable.name.endswith((".json", ".csv")) else "error"
    none = finding(
        "It cites no source. Cite as “exact words” [source id].", "no-citation", severity
    )
    return {"cited": Check.of([] if cited else [none])}


WORKER = Worker(
    Capability(
        "source-research/v1",
        does=phrase("Reads web pages and files, and writes findings with quoted citations."),
        takes=phrase("It needs sources from the owner, and cannot search."),
        gives=phrase("A report that also lists what could not be read."),
        deliverable_types=("document", "knowledge.answer", "data.output"),
        verifiers=("integrity", "text", "citations"),
        rule=_needs_sources,
    ),
    lambda work: write_from_sources(work, "work/research"),
    _cites_something,
)
