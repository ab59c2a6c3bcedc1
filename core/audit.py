"""The append-only log. Each row's hash covers the row and the hash before it."""

import hashlib
import json
from typing import Any

from django.utils import timezone

from core import live, sql
from core.db import after_commit, batch
from core.models import Event
from core.texts import storable

BOSS = "boss"
OWNER = "owner"
_INSERT = """
    INSERT INTO core_event (id, at, kind, actor, subject, topic, plan, data, hash)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s)
"""


def record(
    kind: str, subject: str, *, actor: str = BOSS, topic: str = "", plan: str = "", **data: Any
) -> None:
    """Add a row to the open write() transaction. `data` is JSON, and never holds a secret."""
    stored = _as_stored(data)
    batch(
        _append, Event(kind=kind, subject=subject, actor=actor, topic=topic, plan=plan, data=stored)
    )


def link_hash(previous_hash: str, event: Event) -> str:
    fields = [event.id, event.at.isoformat(), event.kind, event.actor, event.subject]
    row = json.dumps([*fields, event.topic, event.plan, event.data], sort_keys=True)
    return hashlib.sha256((previous_hash + row).encode()).hexdigest()


def first_broken_link() -> int | None:
    """The id of the first row that was altered, or that follows a removed one."""
    previous_hash = ""
    for event in Event.objects.order_by("id").iterator():
        if event.hash != link_hash(previous_hash, event):
            return event.id
        previous_hash = event.hash
    return None


def last_event_id() -> int:
    return _head()[0]


def _as_stored(value: Any) -> Any:
    """A copy that either database gives back unchanged, so that its hash can be checked."""
    if isinstance(value, dict):
        return {storable(str(key)): _as_stored(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_stored(item) for item in value]
    if isinstance(value, float):
        # PostgreSQL drops the sign of zero, and turns 1e16 into an integer. JSON has no NaN.
        return value + 0.0 if abs(value) < 1e16 else str(value)
    return storable(value) if isinstance(value, str) else value


def _head() -> tuple[int, str]:
    return sql.first_row("SELECT id, hash FROM core_event ORDER BY id DESC LIMIT 1") or (0, "")


def _append(events: list[Event]) -> None:
    last_id, previous_hash = _head()
    now = timezone.now()
    for number, event in enumerate(events, last_id + 1):
        event.id, event.at = number, now
        event.hash = previous_hash = link_hash(previous_hash, event)
        named = event.kind, event.actor, event.subject, event.topic, event.plan
        sql.change(_INSERT, number, now, *named, json.dumps(event.data), event.hash)
    topics = sorted({event.topic for event in events})
    after_commit(lambda: live.publish({"type": "events", "last": events[-1].id, "topics": topics}))
