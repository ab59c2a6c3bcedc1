"""A state change is a conditional UPDATE, a row count and an audit row."""

from typing import Any

from django.db.models import Model
from django.utils import timezone

from core import audit, rows
from core.models import Stateful
from core.phrases import Phrase, phrase
from core.problems import Conflict


def move(
    record: Stateful,
    status: str,
    *,
    actor: str = audit.BOSS,
    reason: Phrase | None = None,
    **changes: Any,
) -> None:
    """Inside write(): change the status and other fields, and log `<model>.<status>`."""
    current: str = record.status  # type: ignore[attr-defined]
    if status not in record.MOVES.get(current, ()):
        raise Conflict(
            "wrong_state",
            phrase(
                "Its status is “%(current)s”, so it cannot become “%(wanted)s”. "
                "Reload to see where it is.",
                current=record.status_phrase(),
                wanted=record.status_phrase(status),
            ),
        )
    update(record, status=status, reason=reason or {}, **changes)
    why: dict[str, Any] = {"reason": reason} if reason else {}
    audit.record(
        f"{record._meta.model_name}.{status}",
        record.pk,
        actor=actor,
        was=current,
        **record.audit_scope(),
        **why,
    )


def update(record: Stateful, **changes: Any) -> None:
    """Change fields, provided that nobody else has since the record was read."""
    changes |= {"version": record.version + 1, "updated_at": timezone.now()}
    unchanged = [record.pk, record.version]
    columns = {
        f"{name}_id" if isinstance(value, Model) else name: getattr(value, "pk", value)
        for name, value in changes.items()
    }
    if not rows.update(type(record), columns, "id = %s AND version = %s", unchanged):
        raise _stale()
    for name, value in changes.items():
        setattr(record, name, value)


def note_wait(record: Stateful, why: Phrase) -> None:
    """Show why a record waits. Waiting again for the same cause is not news."""
    if record.reason.get("template") != why["template"]:
        update(record, reason=why)
        kind = f"{record._meta.model_name}.waiting"
        audit.record(kind, record.pk, reason=why, **record.audit_scope())


def require_version(record: Stateful, seen: int | None) -> None:
    """Refuse an action that was chosen while looking at an older state."""
    if seen is not None and seen != record.version:
        raise _stale()


def _stale() -> Conflict:
    return Conflict("stale", phrase("This changed in the meantime. Reload, and try again."))
