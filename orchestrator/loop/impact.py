"""The boss's note on what a reopening affects. It informs the owner, and moves nothing."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from core import audit
from core.db import write
from core.jobs import Lease, Step
from core.problems import Problem, Unavailable
from core.prompts import render_prompt
from core.texts import storable
from deliverables.models import Decision
from gateway.answers import parse_json_answer
from gateway.models import Channel
from gateway.requests import Contract, Request, Turn
from gateway.schemas import schema_of
from memory.context import ask_in_context
from plans.calls import call_fields

_TASKS_DESCRIBED = 50


class Advice(BaseModel):
    model_config = ConfigDict(extra="forbid")

    task_id: str
    reason: str
    advice: Literal["redo", "keep", "check"]


class Impact(BaseModel):
    model_config = ConfigDict(extra="forbid")

    summary: str
    affected: list[Advice]


def _write_note(lease: Lease) -> None:
    decision = Decision.objects.select_related("task__plan__boss_channel").get(id=lease.subject)
    boss = decision.task.plan.boss_channel
    try:
        note = _ask(decision, boss) if boss else {}
    except Unavailable:
        raise
    except Problem as problem:
        # The list of affected tasks was made by code, and stands without the note.
        note = {"error": problem.reason}
    with write():
        lease.finish()
        Decision.objects.filter(id=decision.id).update(impact=decision.impact | note)
        audit.record("decision.impact_noted", decision.id, **decision.task.audit_scope())


def _ask(decision: Decision, boss: Channel) -> dict[str, Any]:
    task, affected = decision.task, decision.impact["tasks"][:_TASKS_DESCRIBED]
    keys = [each["key"] for each in affected]
    schema = schema_of(Impact)
    listed = schema["properties"]["affected"]
    listed["maxItems"] = len(keys)
    if keys:
        listed["items"]["properties"]["task_id"]["enum"] = keys
    prompt = render_prompt(
        "work/impact", task.plan.language, task=task, note=decision.note, affected=affected
    )
    fields = call_fields(task, "impact")
    fields.update(key=f"impact:{decision.id}", subject=decision.id, budgets=())
    request = Request(boss, [Turn("user", prompt)], contract=Contract("impact", schema), **fields)
    impact = parse_json_answer(ask_in_context(request).text, Impact)
    advice = {
        each.task_id: {"advice": each.advice, "reason": storable(each.reason)}
        for each in impact.affected
    }
    tasks = [each | advice.get(each["key"], {}) for each in decision.impact["tasks"]]
    return {"summary": storable(impact.summary), "tasks": tasks}


STEP = Step(_write_note)
