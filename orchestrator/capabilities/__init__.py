"""The capability catalogue. What is not listed here does not exist."""

from orchestrator.capabilities import (
    comparison,
    council,
    external,
    reasoning,
    research,
    site,
    system,
    tables,
)
from orchestrator.capabilities.work import Worker
from plans.capability import Catalogue

WORKERS: dict[str, Worker] = {
    worker.capability.id: worker
    for worker in (
        reasoning.WORKER,
        research.WORKER,
        comparison.WORKER,
        tables.WORKER,
        site.WORKER,
        council.WORKER,
        external.WORKER,
        system.WORKER,
    )
}
CATALOGUE: Catalogue = {name: worker.capability for name, worker in WORKERS.items()}
