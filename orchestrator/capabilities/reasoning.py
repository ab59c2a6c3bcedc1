from core.phrases import phrase
from orchestrator.capabilities.snapshots import whole_sources
from orchestrator.capabilities.work import Worker
from orchestrator.capabilities.writing import writable, write_deliverables
from plans.capability import Capability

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
    lambda work: write_deliverables(work, "work/reasoning", whole_sources(work)),
)
