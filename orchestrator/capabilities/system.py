"""`system.action/v1`: the task's Run is the owner's confirmation, and the report is delivered."""

import json
from collections.abc import Iterator, Mapping
from pathlib import PurePath
from typing import Any

from django.utils import translation

from conversations.models import Source
from core import audit
from core.db import write
from core.models import Event
from core.phrases import Phrase, phrase, render
from core.problems import Problem
from core.prompts import LOCALES
from deliverables.delivery import Parcel, text_parcel
from deliverables.evidence import gather
from deliverables.models import Evidence
from ops.actions.catalogue import ACTIONS
from ops.actions.running import choose_target, perform, record_confirmation
from ops.health.checks import diagnose
from ops.models import ActionRun
from ops.status import known_workers, unserved_queues
from orchestrator.capabilities.work import Work, Worker
from plans.capability import Capability
from plans.contract import TaskSpec


def _act(work: Work) -> list[Parcel]:
    run = _confirmed_run(work)
    perform(run)
    if run.status == ActionRun.Status.FAILED:
        raise Problem("action_failed", run.reason)
    with translation.override(LOCALES[work.task.plan.language]):
        title = render(ACTIONS[run.action].title)
        details = "".join(f"- {line}\n" for line in run.detail_texts)
        report = f"# {title}\n\n{run.summary_text}\n\n{run.next_step_text}\n\n{details}"
        name = work.task.expected[0]["name"]
        return [text_parcel(name, report, summary=run.summary_text, evidence=_evidence(run))]


def _confirmed_run(work: Work) -> ActionRun:
    task = work.task
    key, action = f"{task.id}:{task.attempt}", task.options["action"]
    if run := ActionRun.objects.filter(key=key).first():
        return run
    target = choose_target(action, task.options.get("worker", ""))
    if action == "drain-worker" and unserved_queues([w for w in known_workers() if w.id != target]):
        reason = phrase("No worker would be left to check this task. Use the System page instead.")
        raise Problem("last_worker", reason)
    with write():
        work.lease.check()
        return record_confirmation(action, target, actor=audit.OWNER, key=key)


def _evidence(run: ActionRun) -> list[Evidence]:
    rows = Event.objects.filter(subject=run.id).order_by("id")
    return [
        _json(Evidence.Kind.LOG, "state-before.json", run.before),
        _json(Evidence.Kind.LOG, "state-after.json", run.after),
        _json(Evidence.Kind.LOG, "health.json", [each.as_json() for each in diagnose()]),
        _json(Evidence.Kind.RECEIPT, "audit.json", [*rows.values("id", "at", "kind", "hash")]),
    ]


def _json(kind: str, name: str, value: Any) -> Evidence:
    text = json.dumps(value, ensure_ascii=False, indent=1, default=str)
    return gather(kind, name, text=text, mime="application/json")


def _errors(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    options = task.options
    well_formed = options.keys() <= {"action", "worker"} and all(
        isinstance(value, str) for value in options.values()
    )
    if not well_formed or options.get("action") not in ACTIONS:
        yield phrase("its options must name one action from: %(known)s.", known=list(ACTIONS))
    if [PurePath(each.name).suffix.lower() for each in task.deliverables] not in (
        [".md"],
        [".txt"],
    ):
        yield phrase("a system action delivers one report, as a .md or .txt file.")


WORKER = Worker(
    Capability(
        "system.action/v1",
        does=phrase("Runs one fixed action on this installation itself."),
        takes=phrase(
            'Set the task\'s options to {"action": NAME}, with one of: %(known)s.',
            known=list(ACTIONS),
        ),
        gives=phrase("A report (.md), with the state before and after as evidence."),
        deliverable_types=("system.change", "document", "knowledge.answer"),
        verifiers=("integrity", "text"),
        queue="default",
        # So that it waits for the owner's Run, whoever named the action.
        high_risk=True,
        planner_options=("action",),
        rule=_errors,
    ),
    _act,
)
