"""Confirming: a valid plan becomes an immutable plan with tasks, in one transaction."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from django.utils import translation

from conversations.sources import Sources, save_sources
from core import audit, rows, switches
from core.db import write
from core.phrases import phrase, render
from core.prompts import LOCALES, language_of
from gateway.budgets import PROFILES, open_budgets
from plans.capability import Catalogue
from plans.contract import CriterionSpec, PlanSpec, TaskSpec
from plans.models import Criterion, Dependency, Draft, Plan, PlanContract, Task
from plans.moves import make_due, next_move_of, plan_budget, task_budget, why_it_waits_to_run
from plans.plan_files import InvalidPlan
from plans.progress import refresh_plan_status
from plans.risk import Risk, risk_of
from plans.setup import Setup
from plans.validation import data_classes, plan_errors

# The owner's Run, given ahead: to no task, to low-risk tasks that read sources, or to every task.
RunGrant = Literal["none", "sources", "all"]
# No id that a plan may choose holds a colon.
GOAL_CRITERION = "task:goal"
GOAL_TEXT = phrase("It does what the task's goal asks")


@dataclass(frozen=True)
class Terms:
    """What the owner agrees to when confirming."""

    run: RunGrant = "none"
    self_correct: bool = False


@dataclass(frozen=True)
class Proposal:
    topic_id: str
    spec: PlanSpec
    sources: Sources
    draft: Draft | None = None
    predecessor: Plan | None = None


@write()
def freeze(
    proposal: Proposal,
    terms: Terms,
    catalogue: Catalogue,
    setup: Setup,
    carried: Mapping[str, Task],
    *,
    actor: str,
) -> Plan:
    """`carried` holds the predecessor's completed tasks whose results carry over, by key."""
    spec = proposal.spec
    if errors := plan_errors(spec, proposal.sources, catalogue, setup):
        raise InvalidPlan(errors)
    plan = _create_plan(proposal, terms, catalogue, setup, actor)
    tasks = _create_tasks(plan, proposal, terms, catalogue, carried)
    Dependency.objects.bulk_create(
        Dependency(parent=tasks[parent], child=tasks[task.id])
        for task in spec.tasks
        for parent in set(task.depends_on)
    )
    with translation.override(LOCALES[plan.language]):
        goal_text = render(GOAL_TEXT)
    rows.insert(*(c for task in spec.tasks for c in _criteria(tasks[task.id], task, goal_text)))
    caps = {task_budget(task, 1): task.budget_tokens for task in tasks.values()}
    caps[plan_budget(plan.id)] = plan.budget_tokens
    open_budgets({name: cap for name, cap in caps.items() if cap})
    for task in tasks.values():
        make_due(task)
    refresh_plan_status(plan.id)
    return plan


def criterion_fields(spec: CriterionSpec) -> dict[str, object]:
    expect = spec.expect.asked() if spec.expect else {}
    # An expectation is always checked: a reviewed criterion that has one is both.
    method = "mixed" if expect and spec.method == "review" else spec.method
    return {"text": spec.text, "method": method, "required": spec.required, "expect": expect}


def _create_plan(
    proposal: Proposal, terms: Terms, catalogue: Catalogue, setup: Setup, actor: str
) -> Plan:
    spec = proposal.spec
    used = sorted({task.capability for task in spec.tasks})
    plan = Plan.objects.create(
        topic_id=proposal.topic_id,
        draft=proposal.draft,
        predecessor=proposal.predecessor,
        goal=spec.goal,
        language=proposal.draft.language if proposal.draft else language_of(spec.goal),
        sources=save_sources(proposal.topic_id, proposal.sources, actor=actor),
        boss_channel=setup.boss,
        worker_channel=setup.worker,
        reviewer_channel=setup.reviewer,
        profile=setup.profile,
        effort=setup.effort,
        budget_tokens=spec.budget_tokens,
        capabilities={name: catalogue[name].declaration() for name in used},
        self_correct=terms.self_correct,
        auto_accept=switches.AUTO_ACCEPT.get(),
    )
    content = spec.as_json()
    sha256 = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    PlanContract.objects.create(plan=plan, content=content, sha256=sha256)
    audit.record(
        "plan.confirmed", plan.id, actor=actor, sha256=sha256, **vars(terms), **plan.audit_scope()
    )
    return plan


def _create_tasks(
    plan: Plan, proposal: Proposal, terms: Terms, catalogue: Catalogue, carried: Mapping[str, Task]
) -> dict[str, Task]:
    classes = data_classes(proposal.spec, proposal.sources)
    parents = {parent for spec in proposal.spec.tasks for parent in spec.depends_on}
    auto_run = switches.AUTO_RUN.get()
    tasks = {}
    for spec in proposal.spec.tasks:
        task = tasks[spec.id] = _task(plan, spec, catalogue)
        task.data_class, task.has_children = classes[spec.id], spec.id in parents
        task.may_run = terms.run == "all" or (
            auto_run and task.risk == Risk.LOW and (not spec.sources or terms.run == "sources")
        )
        if earlier := carried.get(spec.id):
            task.status, task.carried_from = Task.Status.COMPLETED, earlier
            task.revision, task.attempt = earlier.revision, earlier.attempt
            task.reason = phrase("Its accepted result was carried over from the earlier plan.")
        elif set(spec.depends_on) - carried.keys():
            task.status = Task.Status.BLOCKED_DEPENDENCY
            task.reason = phrase("It starts when the tasks that it depends on are done.")
        else:
            task.status = Task.Status.QUEUED
            task.reason = {} if task.may_run else why_it_waits_to_run(task)
        task.next_move = next_move_of(task, task.status, may_run=task.may_run)
    rows.insert(*tasks.values())
    return tasks


def _task(plan: Plan, spec: TaskSpec, catalogue: Catalogue) -> Task:
    capability = catalogue[spec.capability]
    worker = None if capability.outside else plan.worker_channel
    return Task(
        plan=plan,
        topic_id=plan.topic_id,
        key=spec.id,
        title=spec.title,
        goal=spec.goal,
        capability=capability.id,
        options=spec.options,
        expected=[deliverable.model_dump() for deliverable in spec.deliverables],
        sources={key: plan.sources[key] for key in spec.sources},
        has_parents=bool(spec.depends_on),
        outside=capability.outside,
        risk=risk_of(spec, capability),
        risk_tags=spec.risk_tags,
        channel=worker,
        queue=worker.queue if worker and capability.queue == "models" else capability.queue,
        timeout_seconds=spec.timeout_seconds or capability.max_seconds,
        budget_tokens=spec.budget_tokens or PROFILES[plan.profile].per_task,
        max_output_tokens=spec.max_output_tokens,
    )


def _criteria(task: Task, spec: TaskSpec, goal_text: str) -> list[Criterion]:
    """The plan's criteria, then one for each deliverable that no hash alone can satisfy."""
    criteria = [
        Criterion(key=each.id, deliverable=spec.deliverable_of(each), **criterion_fields(each))
        for each in spec.criteria
    ]
    several = len(spec.deliverables) > 1
    criteria += [
        Criterion(
            key=f"{GOAL_CRITERION}:{each.name}" if several else GOAL_CRITERION,
            deliverable=each.name,
            text=goal_text,
            method=Criterion.Method.REVIEW,
            built_in=True,
        )
        for each in spec.deliverables
    ]
    for position, criterion in enumerate(criteria):
        criterion.task, criterion.position = task, position
    return criteria
