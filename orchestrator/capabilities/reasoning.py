from core.phrases import phrase
from deliverables.delivery import Parcel
from orchestrator.capabilities.snapshots import caveats, snapshots, whole_sources
from orchestrator.capabilities.work import Work, Worker
from orchestrator.capabilities.writing import writable, write_deliverables
from plans.capability import Capability


def _write(work: Work) -> list[Parcel]:
    return write_deliverables(work, "work/reasoning", whole_sources(work), caveats(snapshots(work)))


WORKER = Worker(
    Capability(
        "boss.reasoning/v1",
        does=phrase("Writes text, Markdown, JSON or CSV."),
        takes=phrase("It reads the goal, attached sources and accepted earlier results."),
        gives=phrase("One text file for each deliverable."),
        deliverable_types=(
            "document",
            "knowledge.answer",
            "data.output",
            "model.output",
            "file",
            "other",
        ),
        verifiers=("integrity", "text", "json", "table"),
        rule=writable,
    ),
    _write,
)
