"""What a capability is given to do one task with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from core.db import write
from core.jobs import Lease
from core.phrases import phrase
from core.problems import Refused
from deliverables.delivery import Parcel
from deliverables.models import Evidence
from deliverables.verification import OwnChecks
from gateway.models import Channel
from gateway.requests import Answer, Request, Turn
from memory.context import ask_in_context
from plans.calls import call_fields, output_tokens
from plans.capability import Capability
from plans.models import Task


@dataclass(frozen=True)
class Work:
    task: Task
    lease: Lease

    @property
    def channel(self) -> Channel:
        if self.task.channel is None:
            raise Refused("no_channel", phrase("The task has no channel. Add one, and replan."))
        return self.task.channel

    @property
    def max_output(self) -> int:
        return output_tokens(self.task, self.task.max_output_tokens)

    def ask(self, step: str, turns: Sequence[Turn], **fields: Any) -> Answer:
        """One call on the task's channel. The same `step` is never sent twice in an attempt."""
        fields = call_fields(self.task, "work", step) | {"max_output": self.max_output} | fields
        return self.send(Request(self.channel, turns, **fields))

    @write()
    def keep(self, *evidence: Evidence) -> None:
        """Record what went into the work. A step that runs again adds nothing twice."""
        self.lease.check()
        task = self.task
        kept = set(task.evidence.filter(attempt=task.attempt).values_list("kind", "source"))
        for each in evidence:
            each.task, each.attempt = task, task.attempt
            each.data_class = each.data_class or task.data_class
        Evidence.objects.bulk_create(e for e in evidence if (e.kind, e.source) not in kept)

    def send(self, request: Request) -> Answer:
        # The lease is checked as the call is reserved, so none starts after a pause or a cancel.
        guarded = replace(
            request,
            on_reserved=lambda call: self.lease.check(),
            timeout_seconds=self.task.timeout_seconds,
        )
        return ask_in_context(guarded, profile=self.task.plan.profile)


@dataclass(frozen=True)
class Worker:
    """`perform` returns a parcel for each deliverable that the task promises.

    It runs outside write(), and from its start again after a crash, a pause or a Wait. Any other
    Problem fails the task with that reason. Work that is done outside has no `perform`.
    """

    capability: Capability
    perform: Callable[[Work], Sequence[Parcel]] | None = None
    own_checks: OwnChecks | None = None
