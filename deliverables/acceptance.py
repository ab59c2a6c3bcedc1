"""The one way in which a task completes, for the policy and for the owner alike."""

from core import audit, blobs, rows
from core.jobs import Lease
from core.phrases import Phrase, phrase
from core.problems import Conflict
from deliverables.casefile import CaseFile, Line
from deliverables.delivery import mark
from deliverables.models import Decision, Deliverable
from plans.control import require_completed_parents
from plans.graph import release_children_safely
from plans.models import Task
from plans.moves import move_task

ROLLED_BACK = phrase("It was rolled back. Ask for a new version.")


def why_not_acceptable(case: CaseFile) -> Phrase | None:
    """What nobody can accept over."""
    if not case.is_whole or any(each.id not in case.verifications for each in case.deliverables):
        return phrase("It has not been read back and checked yet. Have it checked first.")
    if any(each.status == Deliverable.Status.ROLLED_BACK for each in case.deliverables):
        return ROLLED_BACK
    failed = [
        line.name for line in case.lines() if line.required and line.standing.check == "failed"
    ]
    if failed:
        return phrase(
            "Nobody can accept over a failed check (%(names)s). Ask for a correction or, if the "
            "check itself is wrong, amend it.",
            names=failed,
        )
    return None


def unsettled(case: CaseFile) -> list[Line]:
    """Required criteria that neither code nor a review settled. The owner's note must."""
    return [line for line in case.lines() if line.required and line.standing.is_open]


def read_evidence_again(case: CaseFile) -> None:
    """Slow work, outside write(): hash what the real store holds now, and keep it for good."""
    hashes = {each.sha256 for each in case.deliverables}
    hashes.update(sha256 for each in case.evidence for sha256 in (each.sha256, each.text_sha256))
    for sha256 in hashes - {""}:
        with blobs.read_back(sha256):
            pass
        blobs.store().keep(sha256)
    case.read_again = True


def finalise(
    case: CaseFile,
    *,
    actor: str,
    grounds: list[Phrase],
    note: str = "",
    lease: Lease | None = None,
) -> Decision:
    """Inside write(). The move is guarded by the version at which the case was opened."""
    task = case.task
    if not case.read_again:
        raise RuntimeError("An acceptance must read its evidence again first.")
    if why := why_not_acceptable(case):
        raise Conflict("not_acceptable", why)
    if lease is None:
        require_completed_parents(task)
    reason = phrase("%(grounds)s", grounds=grounds)
    move_task(task, Task.Status.COMPLETED, actor=actor, reason=reason, lease=lease)
    mark(task, Deliverable.Status.ACCEPTED)
    rows.insert(*case.new_evidence())
    evidence = {each.id: each.sha256 for each in case.evidence if each.sha256}
    decision = record_decision(
        task, Decision.Kind.ACCEPT, actor=actor, note=note, grounds=grounds, evidence=evidence
    )
    release_children_safely(task)
    return decision


def record_decision(task: Task, kind: str, *, actor: str, **fields: object) -> Decision:
    decision = Decision(
        task=task,
        kind=kind,
        actor=actor,
        automatic=actor == audit.BOSS,
        revision=task.revision,
        **fields,
    )
    rows.insert(decision)
    audit.record(
        f"decision.{kind}",
        decision.id,
        actor=actor,
        task=task.id,
        revision=task.revision,
        evidence=decision.evidence,
        **task.audit_scope(),
    )
    return decision
