"""What every interface calls to start a council. Pause, resume and cancel are its task's."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.utils import translation

from conversations.sources import Sources
from core.db import write
from core.phrases import phrase, render
from core.prompts import LOCALES, language_of
from council.convening import Seating, accept_question, convene, seating
from council.models import Council
from orchestrator.capabilities.council import WORKER
from orchestrator.planner.services import create_plan
from plans.contract import CriterionSpec, DeliverableSpec, PlanSpec, TaskSpec
from plans.freezing import RunGrant, Terms
from plans.setup import current_setup


@write()
def start_council(
    question: str,
    options: Mapping[str, Any],
    *,
    actor: str,
    sources: Sources | None = None,
    topic_id: str | None = None,
    run: RunGrant = "all",
) -> Council:
    """A one-task plan, and its council. `options` are those of council.convening.Options.

    With `run="none"`, a council that reads sources waits for the owner's Run.
    """
    question, sources = accept_question(question), sources or {}
    seated = seating(options).require_independent()
    spec = PlanSpec(goal=question, tasks=[_task(question, seated, list(sources))])
    setup = replace(current_setup(boss=seated.chair), worker=seated.chair)
    plan = create_plan(spec, sources, Terms(run=run), actor=actor, topic_id=topic_id, setup=setup)
    return convene(plan.tasks.get())


def _task(question: str, seated: Seating, sources: list[str]) -> TaskSpec:
    with translation.override(LOCALES[language_of(question)]):
        criterion = render(
            phrase("It states the council's outcome, with its conclusion or its disagreement.")
        )
    # By id, so that a correction seats the same channels even after one is renamed.
    chosen = {"seats": [channel.id for channel in seated.channels], "chair": seated.chair.id}
    return TaskSpec(
        id="council",
        title=textwrap.wrap(question, 120, max_lines=1, placeholder="…")[0],
        goal=question,
        capability=WORKER.capability.id,
        sources=sources,
        options=seated.options.model_dump() | chosen,
        deliverables=[DeliverableSpec(name="report.md")],
        criteria=[CriterionSpec(id="outcome", text=criterion)],
    )
