"""Entering a seat's statement, and what it does to the objection ledger. All inside write()."""

from typing import Any

from council import contracts
from council.models import Council, Objection, Round, Statement
from council.records import announce
from verifiers.words import fold


def enter(
    council: Council, held: Round, role: str, said: contracts.Statement | None, **fields: Any
) -> None:
    if said:
        cited = [int(label[1:]) for label in said.cited()]
        ledger = {each.label: each for each in council.objections.filter(number__in=cited)}
        fields |= {
            "content": said.model_dump(),
            "unexplained_change": _changed_without_reason(held, role, said),
            "ignored_rulings": _settle(ledger, held.number, role, said),
        }
        _raise(council, held, role, said)
    statement = Statement.objects.create(round=held, role=role, **fields)
    announce(
        council,
        "statement",
        round=held.number,
        role=role,
        status=statement.status,
        supports=statement.supports if said and held.conclusion else None,
        objections=len(said.objections) if said else 0,
        reason=statement.reason,
    )


def _settle(
    ledger: dict[str, Objection], number: int, role: str, said: contracts.Statement
) -> list[str]:
    """Apply answers and rulings, and return the rulings that were not this seat's to make."""
    pending = {label: each for label, each in ledger.items() if each.open_at(number)}
    touched, ignored = set(), []
    for answer in said.answers:
        if objection := pending.get(answer.objection_id):
            objection.answers.append({"round": number, "role": role, "text": answer.text})
            touched.add(objection)
    upheld = {ruling.objection_id for ruling in said.rulings if not ruling.resolved}
    for ruling in said.rulings:
        objection = pending.get(ruling.objection_id)
        if objection and objection.role != role:
            ignored.append(objection.label)
        elif objection:
            # A seat that says both at once has not let go.
            resolved = ruling.objection_id not in upheld
            objection.rulings.append(
                {"round": number, "resolved": resolved, "reason": ruling.reason}
            )
            objection.resolved_in = number if resolved else None
            touched.add(objection)
    # One statement, where bulk_update() would build a CASE for every row.
    Objection.objects.bulk_create(
        touched,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["answers", "rulings", "resolved_in"],
    )
    return ignored


def _raise(council: Council, held: Round, role: str, said: contracts.Statement) -> None:
    """Repeating an open objection to the same wording adds no second row."""
    if not said.objections:
        return
    same_wording = council.rounds.filter(conclusion=held.conclusion).values("number")
    own = council.objections.filter(role=role, resolved_in=None, raised_in__in=same_wording)
    standing = {(severity, fold(text)) for severity, text in own.values_list("severity", "text")}
    raised = {(each.severity, fold(each.text)): each for each in said.objections}
    fresh = [each for key, each in raised.items() if key not in standing]
    Objection.objects.bulk_create(
        Objection(council=council, number=number, role=role, raised_in=held.number, **dict(each))
        for number, each in enumerate(fresh, council.objections.count() + 1)
    )


def _changed_without_reason(held: Round, role: str, said: contracts.Statement) -> bool:
    """A vote turned round on one wording, with no reason, and no objection raised or settled."""
    if not held.conclusion or said.changed_because:
        return False
    earlier = Statement.objects.filter(
        round__council=held.council_id, role=role, status=Statement.Status.ANSWERED
    )
    last = earlier.select_related("round").order_by("round__number").last()
    if not last or last.round.conclusion != held.conclusion or last.supports == said.supports:
        return False
    if said.supports:
        return not any(ruling.resolved and ruling.reason for ruling in said.rulings)
    return not said.objections
