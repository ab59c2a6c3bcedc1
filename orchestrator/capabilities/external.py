from core.phrases import phrase
from orchestrator.capabilities.work import Worker
from plans.capability import Capability
from plans.contract import DELIVERABLE_TYPES

WORKER = Worker(
    Capability(
        "external.delivery/v1",
        does=phrase("Waits for a person or an outside agent to deliver, then checks the work."),
        takes=phrase("Use it only for what no other capability can make."),
        gives=phrase("Any file or reference."),
        deliverable_types=DELIVERABLE_TYPES,
        verifiers=("all",),
        queue="default",
        outside=True,
    )
)
