"""`council/v1`: the whole council runs inside its task's job, and the report is the deliverable."""

import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath

from conversations.models import Source
from core import blobs, jobs
from core.db import write
from core.jobs import LeaseLost
from core.phrases import Phrase, phrase
from core.problems import Refused
from core.transitions import update
from council.convening import accept_question, convene, seating
from council.models import Council
from council.report.bundle import BUNDLE_NAME, write_bundle
from council.report.formats import Report
from council.sitting import sit
from council.web_seats import is_web, release
from deliverables.delivery import Parcel, text_parcel
from deliverables.inputs import Material, upstream_material
from deliverables.models import Evidence
from orchestrator.capabilities.snapshots import whole_sources
from orchestrator.capabilities.work import Work, Worker
from plans.capability import Capability
from plans.contract import TaskSpec
from plans.moves import TASK_JOB

_FORMATS = {".md": Report.markdown, ".html": Report.html, ".json": Report.json}


def perform(work: Work) -> list[Parcel]:
    council = convene(work.task)
    council.task = work.task
    if council.status == Council.Status.SITTING:
        _reach_the_browsers(work, council)
        sit(council, work.lease, work.send, _materials(work))
    else:
        # The runner that the watchdog stopped may be too stuck to have done it.
        release(council.channels())
    report = Report.of(council)
    bundle = _stored_bundle(council, report)
    return [
        text_parcel(
            each["name"],
            _FORMATS[PurePath(each["name"]).suffix.lower()](report),
            summary=report.data["conclusion"] if council.status == Council.Status.CONSENSUS else "",
            author="council",
            limits=[phrase("Models agreeing does not make a thing true.")],
            hold=_hold(council),
            evidence=[
                Evidence(
                    kind=Evidence.Kind.LOG,
                    source=BUNDLE_NAME,
                    mime="application/zip",
                    sha256=bundle,
                )
            ],
        )
        for each in work.task.expected
    ]


def _reach_the_browsers(work: Work, council: Council) -> None:
    """Scaled out, only a worker on the `browser` queue can reach the bridge."""
    task = work.task
    if task.queue != "browser" and any(map(is_web, council.channels())):
        with write():
            work.lease.check()
            update(task, queue="browser")
            jobs.schedule(TASK_JOB, task.id, task.queue)
        raise LeaseLost


def _materials(work: Work) -> list[Material]:
    materials = [*whole_sources(work), *upstream_material(work.task)]
    if unread := [each.label for each in materials if each.text is None]:
        reason = phrase("A council reads only text, and %(names)s has none.", names=unread)
        raise Refused("no_text", reason)
    return materials


def _stored_bundle(council: Council, report: Report) -> str:
    with tempfile.NamedTemporaryFile() as file:
        write_bundle(council, report, file)
        file.flush()
        return blobs.put_file(Path(file.name), "long-term").sha256


def _hold(council: Council) -> Phrase | None:
    if council.status == Council.Status.ABORTED:
        return phrase("The watchdog stopped the council. %(why)s", why=council.reason)
    if council.status == Council.Status.DISSENT:
        return dict(council.reason)
    if council.sharing:
        return phrase("The council's seats were not independent. %(why)s", why=council.sharing)
    return None


def _errors(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    for each in task.deliverables:
        if PurePath(each.name).suffix.lower() not in _FORMATS:
            yield phrase(
                "a council's report is a .md, .html or .json file, not %(name)s.", name=each.name
            )
    try:
        accept_question(task.goal)
        seating(task.options).require_independent()
    except Refused as refused:
        yield refused.reason


WORKER = Worker(
    Capability(
        "council/v1",
        does=phrase("Has five models debate one hard question for five to ten rounds."),
        takes=phrase(
            "The goal is the question. It reads attached sources and accepted earlier results, "
            "and uses the owner's default seats."
        ),
        gives=phrase("A report (.md) with the conclusion, or with the disagreement."),
        deliverable_types=("document", "knowledge.answer", "model.output", "file"),
        verifiers=("integrity", "text", "json"),
        rule=_errors,
    ),
    perform,
)
