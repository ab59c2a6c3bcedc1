"""What a capability declares. The catalogue itself is the orchestrator's."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from conversations.models import Source
from core.jobs import Queue
from core.models import DataClass
from core.phrases import Phrase
from plans.contract import TaskSpec

TaskRule = Callable[[TaskSpec, Mapping[str, Source]], Iterable[Phrase]]


@dataclass(frozen=True)
class Capability:
    id: str
    does: Phrase
    takes: Phrase
    gives: Phrase
    deliverable_types: tuple[str, ...]
    verifiers: tuple[str, ...]
    # "models" stands for the queue of the task's own channel.
    queue: Queue = "models"
    data_classes: tuple[str, ...] = tuple(DataClass.values)
    max_seconds: int = 3600
    # The work is done elsewhere, and the task waits for it to be delivered.
    outside: bool = False
    high_risk: bool = False
    # The keys of a task's `options` that the planner may set. The rest are the owner's alone.
    planner_options: tuple[str, ...] = ()
    # The capability's own errors for a task, given that task's sources.
    rule: TaskRule = lambda task, sources: ()
    unavailable_reason: Callable[[], Phrase | None] = lambda: None

    def declaration(self) -> dict[str, Any]:
        """The part that is frozen into a plan."""
        return {
            "version": self.id.rpartition("/")[2],
            "deliverable_types": list(self.deliverable_types),
            "verifiers": list(self.verifiers),
            "queue": self.queue,
            "data_classes": list(self.data_classes),
            "max_seconds": self.max_seconds,
        }


Catalogue = Mapping[str, Capability]
