"""From the owner's confirmation of an action to its report."""

from functools import partial

from core import audit, jobs, outages
from core.db import after_commit, write
from core.phrases import Phrase, phrase
from core.problems import Conflict, NotFound, Problem, Refused
from core.texts import accept_choice
from core.transitions import move
from ops.actions.catalogue import ACTIONS
from ops.actions.effects import EFFECTS, Result
from ops.models import ActionRun
from ops.status import known_workers, snapshot

ACTION_JOB = "system-action"
# An action that runs at once still gets a job, in case its caller dies.
_FALLBACK_SECONDS = 60
Status = ActionRun.Status


def start_action(action_id: str, *, actor: str, target: str = "") -> ActionRun:
    """Call it once the owner has confirmed. A second click finds the first run."""
    action = ACTIONS[accept_choice(action_id, list(ACTIONS))]
    target = choose_target(action_id, target)
    with write():
        same = ActionRun.objects.filter(action=action_id, target=target, key=None)
        if under_way := same.filter(status__in=ActionRun.UNDER_WAY).first():
            return under_way
        run = record_confirmation(action_id, target, actor=actor)
        delay = _FALLBACK_SECONDS if action.needs_worker else 0
        jobs.schedule(ACTION_JOB, run.id, action.queue, delay=delay)
        if action.needs_worker:
            after_commit(partial(perform, run))
    return run


def choose_target(action_id: str, asked: str) -> str:
    """The worker to act on. It need not be named when only one is running."""
    if not ACTIONS[action_id].needs_worker:
        if asked:
            raise Refused("no_target", phrase("This action takes no worker. Leave it out."))
        return ""
    running = [worker.id for worker in known_workers()]
    if not running:
        raise Conflict("no_worker", phrase("No worker is running. Start one first."))
    if asked in running or (not asked and len(running) == 1):
        return asked or running[0]
    reason = phrase("Name one of the running workers: %(ids)s.", ids=running)
    raise (NotFound if asked else Refused)("which_worker", reason)


def record_confirmation(
    action_id: str, target: str, *, actor: str, key: str | None = None
) -> ActionRun:
    """Inside write()."""
    run = ActionRun.objects.create(action=action_id, target=target, actor=actor, key=key)
    audit.record("actionrun.confirmed", run.id, actor=actor, action=action_id, target=target)
    return run


def perform(run: ActionRun) -> None:
    """Slow work, outside write(). A failure is a report too."""
    if run.status not in ActionRun.UNDER_WAY:
        return
    if run.status == Status.QUEUED:
        before = snapshot()
        with write():
            move(run, Status.RUNNING, before=before)
    try:
        result = EFFECTS[run.action](run)
        status = Status.ATTENTION if result.found_problem else Status.DONE
    except Exception as error:
        if not (problem := error if isinstance(error, Problem) else outages.explain(error)):
            raise
        status, result = Status.FAILED, _failure(problem.reason)
    after = snapshot()
    with write():
        _end(run, status, result, after)


def give_up(run_id: str, why: Phrase) -> None:
    run = ActionRun.objects.get(id=run_id)
    if run.status in ActionRun.UNDER_WAY:
        _end(run, Status.FAILED, _failure(why), {})


def _failure(why: Phrase) -> Result:
    return Result(why, phrase("Put that right, and run the action again."))


def _end(run: ActionRun, status: str, result: Result, after: dict[str, object]) -> None:
    report = {"next_step": result.next_step, "details": list(result.details), "after": after}
    move(run, status, actor=audit.BOSS, reason=result.summary, **report)
    jobs.revoke(ACTION_JOB, run.id)


STEP = jobs.Step(lambda lease: perform(ActionRun.objects.get(id=lease.subject)), give_up=give_up)
