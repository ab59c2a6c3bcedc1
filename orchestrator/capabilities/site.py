from collections.abc import Iterator, Mapping

from conversations.models import Source
from conversations.sources import load_sources
from core import switches
from core.phrases import Phrase, phrase
from deliverables.delivery import Parcel
from deliverables.models import Deliverable
from orchestrator.capabilities.work import Work, Worker
from plans.capability import Capability
from plans.contract import TaskSpec


def _point_at_the_site(work: Work) -> list[Parcel]:
    """The site is the deliverable. Visiting it is the check, as for a site delivered by anyone."""
    [source] = load_sources(work.task.sources).values()
    return [
        Parcel(work.task.expected[0]["name"], Deliverable.Location.URL, reference=source.location)
    ]


def _needs_one_site(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    if [each.kind for each in sources.values()] != [Source.Kind.URL] or len(task.deliverables) > 1:
        yield phrase("it checks one web address from the owner's sources, as one deliverable.")


def _why_unavailable() -> Phrase | None:
    on = switches.WEB_VERIFIER.get() and switches.VERIFIERS.get()
    return None if on else phrase("The web verifier is switched off.")


WORKER = Worker(
    Capability(
        "web-verifier/v1",
        does=phrase("Checks a live site or API in a browser, against each criterion's expect."),
        takes=phrase("It needs one web address from the owner's sources."),
        gives=phrase("The site itself, with its text, response and screenshots as evidence."),
        deliverable_types=("web.deployment", "api.deployment", "document"),
        verifiers=("site",),
        queue="verify",
        rule=_needs_one_site,
        unavailable_reason=_why_unavailable,
    ),
    _point_at_the_site,
)
