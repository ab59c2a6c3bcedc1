"""Waits for a draft or a plan, and tells its progress as the event log grows."""

import time
from collections.abc import Callable

from cli.terminal import tell
from core import audit
from core.follow import follow
from core.models import Event
from core.phrases import render
from plans.models import Draft, Plan, Task
from plans.progress import is_moving

OnEvent = Callable[[Event], None]
# Looking only then spares a query for each event. A quiet moment looks too, so none is missed.
_MAY_COME_TO_REST = {"plan.owner_decision", "plan.ready", "message.added"}
_COLOURS = {
    "completed": "green",
    "failed": "red",
    "interrupted": "red",
    "owner_decision": "yellow",
    "rework_clarification": "yellow",
    "paused": "yellow",
}


def follow_draft(draft: Draft) -> Draft:
    after = audit.last_event_id()
    draft.refresh_from_db()
    if draft.status == Draft.Status.VALIDATING:
        for item in follow(after, topic=draft.topic_id):
            if isinstance(item, Event) and item.subject == draft.id:
                if item.kind != "draft.waiting":
                    break
                tell(render(item.data["reason"]), dim=True)
    return Draft.find(draft.id)


def follow_plan(
    plan: Plan, after: int, *, for_delivery: bool = False, on_event: OnEvent | None = None
) -> Plan:
    """Until nothing more happens by itself. `after` is the last event before the work began."""
    titles = dict(plan.tasks.values_list("id", "title"))
    started, last = time.monotonic(), None
    for item in follow(after, topic=plan.topic_id, idle=0.25):
        if isinstance(item, Event):
            if item.subject in titles:
                _tell_move(item, titles[item.subject], time.monotonic() - started)
            if on_event:
                on_event(item)
            if last and item.id >= last:
                break
            if item.kind in _MAY_COME_TO_REST and _is_still(plan, for_delivery):
                last = _last_event_of(plan)
                if item.id >= last:
                    break
        elif item is None and _is_still(plan, for_delivery):
            break
    return Plan.find(plan.id)


def _is_still(plan: Plan, for_delivery: bool) -> bool:
    awaited = for_delivery and plan.tasks.filter(next_move=Task.Next.DELIVERER).exists()
    return not awaited and not is_moving(plan)


def _last_event_of(plan: Plan) -> int:
    ids = Event.objects.filter(topic=plan.topic_id).order_by("-id").values_list("id", flat=True)
    return ids.first() or 0


def _tell_move(event: Event, title: str, seconds: float) -> None:
    status = event.kind.removeprefix("task.")
    if status in Task.Status.values and status != Task.Status.QUEUED:
        style = {"fg": _COLOURS[status]} if status in _COLOURS else {}
        tell(f"{seconds:6.1f} s  {title}: {Task.Status(status).label}", **style)
    elif status == "waiting":
        tell(f"{seconds:6.1f} s  {title}: {render(event.data['reason'])}", dim=True)
