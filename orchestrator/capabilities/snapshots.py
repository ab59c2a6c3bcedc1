"""Reads a task's sources once an attempt, and keeps what was read as evidence."""

from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

from conversations.models import Source
from conversations.sources import load_sources
from core import blobs
from core.db import release_connection
from core.phrases import Phrase, phrase
from core.problems import Refused
from deliverables.evidence import gather, text_of
from deliverables.inputs import Material
from deliverables.models import Evidence
from orchestrator.capabilities.work import Work

if TYPE_CHECKING:
    from verifiers.web.reading import SourceReading

_AT_ONCE = 4


def snapshots(work: Work) -> list[Evidence]:
    """One for each source, under the source's id. One that could not be read is inaccessible."""
    task = work.task
    if not task.sources:
        return []
    kept = task.evidence.filter(attempt=task.attempt, kind=Evidence.Kind.SNAPSHOT)
    if taken := list(kept.order_by("id")):
        return taken
    listed = load_sources(task.sources).items()
    sources = {key: each for key, each in listed if each.kind != Source.Kind.REPOSITORY}
    release_connection()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        taken = list(pool.map(_take, sources, sources.values()))
    work.keep(*taken)
    return sorted(taken, key=lambda each: each.id)


def whole_sources(work: Work) -> list[Material]:
    """Every source's text, or a refusal: a writer is never left to guess at a missing input."""
    taken = snapshots(work)
    if unread := [why_unread(each) for each in taken if not each.accessible]:
        raise Refused("source_unread", phrase("%(reasons)s", reasons=unread))
    return [material(each) for each in taken]


def material(snapshot: Evidence) -> Material:
    return Material(snapshot.details["label"], text_of(snapshot), snapshot.source)


def why_unread(snapshot: Evidence) -> Phrase:
    label, why = snapshot.details["label"], snapshot.details["why"]
    return phrase("The source %(label)s could not be read. %(why)s", label=label, why=why)


def caveats(taken: list[Evidence]) -> list[Phrase]:
    """Why a source's text may be incomplete or wrong."""
    return [
        phrase("%(label)s: %(caveat)s", label=each.details["label"], caveat=caveat)
        for each in taken
        for caveat in each.details.get("caveats", [])
    ]


def _take(key: str, source: Source) -> Evidence:
    from verifiers.web.reading import NotRead  # The HTTP client is slow to import.

    fields: dict[str, Any] = {"data_class": source.data_class}
    try:
        reading = _read(source)
    except NotRead as error:
        details = {"label": source.label, "why": error.finding.as_json(), "kind": error.kind}
        return gather(Evidence.Kind.SNAPSHOT, key, accessible=False, details=details, **fields)
    return gather(
        Evidence.Kind.SNAPSHOT,
        key,
        data=None if source.sha256 else reading.raw,
        text=reading.text,
        sha256=source.sha256,
        mime=reading.mime,
        details={"label": source.label, "caveats": [each.as_json() for each in reading.caveats]},
        **fields,
    )


def _read(source: Source) -> "SourceReading":
    from verifiers.web.reading import read_file, read_url

    if source.kind == Source.Kind.URL:
        return read_url(source.location)
    with blobs.read_back(source.sha256) as path:
        return read_file(path, source.label)
