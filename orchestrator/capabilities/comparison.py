from core.phrases import phrase
from deliverables.casefile import CaseFile
from deliverables.models import Deliverable
from orchestrator.capabilities.research import write_from_sources
from orchestrator.capabilities.work import Worker
from orchestrator.capabilities.writing import writable
from plans.capability import Capability
from verifiers.comparisons import check_comparison
from verifiers.report import Check


def _check(deliverable: Deliverable, text: str, case: CaseFile) -> dict[str, Check]:
    if deliverable.name.endswith((".json", ".csv")):
        return {}
    return {"comparison": check_comparison(text, case.task.sources)}


WORKER = Worker(
    Capability(
        "candidate-analysis/v1",
        does=phrase("Compares options against stated factors."),
        takes=phrase("The goal names the options and the factors. Sources are optional."),
        gives=phrase("A Markdown table and a recommendation."),
        deliverable_types=("document", "knowledge.answer"),
        verifiers=("integrity", "text", "citations", "comparison"),
        rule=writable,
    ),
    lambda work: write_from_sources(work, "work/comparison"),
    _check,
)
