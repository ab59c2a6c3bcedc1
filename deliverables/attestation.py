"""A test log stays claimed until someone else, such as the owner's CI, gives it."""

from core import audit
from core.db import write
from core.phrases import phrase
from core.problems import Conflict, Forbidden
from deliverables.casefile import current_deliverables
from deliverables.models import Deliverable, Evidence
from deliverables.rejudging import check_again
from plans.control import task_for
from plans.models import Task
from verifiers.git import COMMIT_ID

_OPEN = Task.JUDGED_BY_OWNER | {Task.Status.WAITING_TOOL}


@write()
def attest(deliverable_id: str, log: Evidence, commit: str, *, actor: str) -> Evidence:
    """`log` is already stored. Work that waited for the owner is then judged again."""
    deliverable = Deliverable.find(deliverable_id, current=True)
    task = task_for(phrase("attest"), deliverable.task_id, _OPEN, None)
    delivered = current_deliverables(task)
    if any(each.author == actor for each in delivered):
        raise Forbidden("own_work", phrase("Whoever delivered the work cannot attest its tests."))
    commits = [
        each.reference.rpartition("@")[2].rpartition("..")[2].lower()
        for each in delivered
        if each.location == Deliverable.Location.GIT
    ]
    given = commit.lower()
    same = any(given.startswith(each) or each.startswith(given) for each in commits)
    if not (COMMIT_ID.fullmatch(given) and same):
        raise Conflict("other_commit", phrase("That is not the commit that was delivered."))
    log.task, log.attempt, log.deliverable = task, task.attempt, deliverable
    log.kind, log.data_class, log.supplied_by = Evidence.Kind.LOG, task.data_class, actor
    log.claimed, log.details = False, {"commit": given}
    log.save(force_insert=True)
    audit.record("evidence.attested", log.id, actor=actor, commit=given, **task.audit_scope())
    if task.status in Task.JUDGED_BY_OWNER:
        check_again(task.id, actor=actor)
    return log
