"""A task's job. It does whatever the task's status says is due, then hands on."""

from core import rows
from core.db import release_connection, write
from core.faults import fault_point
from core.jobs import Lease, Step
from core.phrases import Phrase
from core.problems import Conflict, Problem
from core.transitions import note_wait
from deliverables.casefile import current_deliverables, open_case
from deliverables.delivery import hand_in, mark
from deliverables.judging import carry_out, judge
from deliverables.models import Deliverable
from deliverables.review.reviewing import review, save_review
from deliverables.verification import save_verification, verify
from gateway.failures import BudgetSpent, CallFailed
from gateway.models import Channel, FailureKind
from orchestrator.capabilities import WORKERS
from orchestrator.capabilities.snapshots import snapshots
from orchestrator.capabilities.work import Work
from plans.calls import only_delays
from plans.control import pause
from plans.models import Plan, Task
from plans.moves import move_task
from plans.runs import begin_run, end_run

Status = Task.Status


def advance(lease: Lease) -> None:
    task = _load(lease.subject)
    work = Work(task, lease)
    try:
        if task.next_move == Task.Next.WORKER:
            _execute(work)
        elif task.status == Status.VERIFYING:
            _verify(work)
        elif task.status == Status.BOSS_REVIEW:
            _review(work)
    except BudgetSpent as spent:
        with write():
            pause(task, spent.reason, lease=lease)
    except Conflict as conflict:
        if conflict.code != "stale":
            raise
        # Someone moved the task meanwhile. If the job is still ours, it starts from the new state.
        with write():
            lease.again(task.queue)


def _load(task_id: str) -> Task:
    task = rows.get(Task, task_id)
    plan = task.plan = rows.get(Plan, task.plan_id)
    if task.next_move == Task.Next.WORKER and task.channel_id:
        task.channel = rows.get(Channel, task.channel_id)
    elif plan.reviewer_channel_id:
        plan.reviewer_channel = rows.get(Channel, plan.reviewer_channel_id)
    return task


def _execute(work: Work) -> None:
    task, perform = work.task, WORKERS[work.task.capability].perform
    assert perform, "Outside work waits for a delivery, and has no job."
    if task.status == Status.QUEUED:
        with write():
            move_task(task, Status.RUNNING, lease=work.lease)
            begin_run(task)
        fault_point("task.started")
    try:
        parcels = perform(work)
    except Problem as problem:
        if only_delays(problem, task):
            raise
        unknown = isinstance(problem, CallFailed) and problem.kind == FailureKind.OUTCOME_UNKNOWN
        with write():
            status = Status.INTERRUPTED if unknown else Status.FAILED
            move_task(task, status, reason=problem.reason, lease=work.lease)
            end_run(task, status)
        return
    fault_point("task.worked")
    with write():
        hand_in(task, parcels, work.lease)
        end_run(task, "delivered")
    fault_point("task.delivered")


def _verify(work: Work) -> None:
    task = work.task
    if task.outside and task.sources and any(each.sha256 for each in current_deliverables(task)):
        # No worker read the sources, and the file's citations and its review need them.
        snapshots(work)
    case = open_case(task, verified=False, reviewed=False)
    verify(case, WORKERS[work.task.capability].own_checks)
    ruling = judge(case)
    fault_point("task.checked")
    with write():
        save_verification(case)
        carry_out(case, ruling, work.lease)
    fault_point("task.verified")


def _review(work: Work) -> None:
    case = open_case(work.task, reviewed=False)
    channel = work.task.plan.reviewer_channel
    assert channel, "No review is due without a reviewer."
    release_connection()
    case.review = review(case, channel, work.send)
    fault_point("task.reviewed")
    ruling = judge(case)
    with write():
        save_review(case.review)
        carry_out(case, ruling, work.lease)
    fault_point("task.judged")


def _show_why_it_waits(task_id: str, why: Phrase) -> None:
    note_wait(Task.objects.get(id=task_id), why)


def _give_up(task_id: str, why: Phrase) -> None:
    task = Task.objects.get(id=task_id)
    if task.status == Status.QUEUED:
        pause(task, why)
    elif task.status == Status.RUNNING:
        move_task(task, Status.FAILED, reason=why)
        end_run(task, Status.FAILED)
    elif task.next_move == Task.Next.CHECKER:
        move_task(task, Status.OWNER_DECISION, reason=why)
        mark(task, Deliverable.Status.READY)


STEP = Step(advance, give_up=_give_up, on_wait=_show_why_it_waits)
