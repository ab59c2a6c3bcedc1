from core.phrases import phrase
from orchestrator.capabilities.snapshots import whole_sources
from orchestrator.capabilities.work import Worker
from orchestrator.capabilities.writing import writable, write_deliverables
from plans.capability import Capability

WORKER = Worker(
    Capability(
        "candidate-analysis/v1",
        does=phrase("Compares options against stated factors."),
        takes=phrase("The goal names the options and the factors. Sources are optional."),
        gives=phrase("A Markdown table and a recommendation."),
        deliverable_types=("document", "knowledge.answer"),
        verifiers=("integrity", "text"),
        rule=writable,
    ),
    lambda work: write_deliverables(work, "work/comparison", whole_sources(work)),
)
