"""All that the owner should read before confirming a draft."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from console.graph import Graph, Node, draw
from conversations.models import Source
from conversations.sources import load_sources
from core import switches
from core.problems import Problem
from gateway.models import MICRO
from orchestrator.capabilities import CATALOGUE
from plans.contract import PlanSpec, TaskSpec
from plans.drafts import OPEN
from plans.estimates import likely_tokens
from plans.models import Criterion, Draft
from plans.risk import Risk, risk_of
from plans.setup import Setup, current_setup

TASKS_A_PAGE = 20


@dataclass(frozen=True)
class Proposed:
    spec: TaskSpec
    risk: Risk

    @property
    def criteria(self) -> list[Criterion]:
        return [
            Criterion(
                text=c.text,
                method=c.method,
                required=c.required,
                expect=c.expect and c.expect.asked(),
            )
            for c in self.spec.criteria
        ]

    @property
    def site_steps(self) -> list[Any]:
        sites = [c.expect.site for c in self.spec.criteria if c.expect and c.expect.site]
        return [step for site in sites for step in site.steps]


class DraftView:
    def __init__(self, draft: Draft, page: int = 0) -> None:
        self.draft, self.is_open = draft, draft.status in OPEN
        self.spec = PlanSpec.model_validate(draft.content) if draft.content else None
        self.sources: dict[str, Source] = load_sources(draft.sources)
        self.tasks = [
            Proposed(each, _risk(each)) for each in (self.spec.tasks if self.spec else [])
        ]
        self.listed = self.tasks[page * TASKS_A_PAGE : (page + 1) * TASKS_A_PAGE]
        self.page = page
        self.has_more = len(self.tasks) > (page + 1) * TASKS_A_PAGE
        # These are never paged: they are what "Run ahead" would allow.
        self.risky = [each for each in self.tasks if each.risk != Risk.LOW]
        self.acting = [each for each in self.tasks if each.site_steps]
        self.waits = bool(self.risky) or not switches.AUTO_RUN.get()
        self.reads_sources = any(each.spec.sources for each in self.tasks)
        self.setup: Setup | None = None
        # Confirming says what is wrong with the channels.
        with suppress(Problem):
            self.setup = current_setup(
                profile=draft.profile, effort=draft.effort, boss=draft.channel
            )

    @property
    def graph(self) -> Graph:
        return draw(
            [Node(each.spec.id, each.spec.title, each.spec.depends_on) for each in self.tasks]
        )

    @property
    def estimate(self) -> dict[str, Any]:
        read, written = likely_tokens(self.spec) if self.spec else (0, 0)
        worker = self.setup and self.setup.worker
        micros = worker.micros_for(read, written) if worker else None
        return {"tokens": round(read + written, -2), "cost": micros and micros / MICRO}


def _risk(task: TaskSpec) -> Risk:
    capability = CATALOGUE.get(task.capability)
    return risk_of(task, capability) if capability else Risk.UNKNOWN
