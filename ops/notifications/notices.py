"""Which events are worth telling, and in what words. A notice names work, and never quotes it."""

from dataclasses import dataclass

from core.address import base_url
from core.audit import BOSS
from core.models import DataClass, Event
from core.phrases import Phrase, phrase, render
from council.models import Council
from gateway.redaction import redact
from ops.models import Occasion
from plans.models import Draft, Plan, Task

_LONGEST_NAME = 80
_HEADLINES: dict[str, tuple[Occasion, Phrase]] = {
    "draft.draft": (Occasion.DECISION, phrase("A plan waits for your confirmation")),
    "draft.clarification": (Occasion.DECISION, phrase("The boss has a question")),
    "task.owner_decision": (Occasion.DECISION, phrase("A result waits for your decision")),
    "task.rework_clarification": (Occasion.DECISION, phrase("A result needs a correction")),
    "task.interrupted": (Occasion.DECISION, phrase("A task was interrupted")),
    "task.failed": (Occasion.DECISION, phrase("A task failed")),
    "task.choice_due": (Occasion.DECISION, phrase("A task's input changed")),
    "task.queued": (Occasion.DECISION, phrase("A task waits for your Run")),
    "task.paused": (Occasion.FUSE, phrase("A task was stopped by a cap or an error")),
    "plan.completed": (Occasion.PLAN, phrase("A plan is done")),
    "plan.partial": (Occasion.PLAN, phrase("A plan is partly done")),
    "plan.failed": (Occasion.PLAN, phrase("A plan failed")),
    "plan.cancelled": (Occasion.PLAN, phrase("A plan was cancelled")),
    "council.consensus": (Occasion.COUNCIL, phrase("A council reached consensus")),
    "council.dissent": (Occasion.COUNCIL, phrase("A council ended in dissent")),
    "council.aborted": (Occasion.COUNCIL, phrase("A council was stopped")),
    "council.logged": (Occasion.FUSE, phrase("A council's fuse blew")),
    "seat.sign_in_needed": (Occasion.SIGN_IN, phrase("A seat needs signing in")),
    "channel.unreachable": (Occasion.UPKEEP, phrase("A channel does not answer")),
    "declaration.review_due": (Occasion.UPKEEP, phrase("Seat declarations are due for review")),
    "storage.damaged": (Occasion.UPKEEP, phrase("Stored data is damaged. Run `boss doctor`")),
}


@dataclass(frozen=True)
class Notice:
    """In the language that is active when it is made."""

    id: str
    type: str
    timestamp: str
    summary: str
    link: str
    subject: str = ""
    plan: str = ""


def kinds_for(occasions: list[str]) -> list[str]:
    return [kind for kind, (occasion, _) in _HEADLINES.items() if occasion in occasions]


def notice_of(event: Event) -> Notice | None:
    """None for an event that turns out to be no news."""
    if not (about := _about(event)):
        return None
    name, page = about
    # Redacted before it is cut, or half a key would get through.
    name = " ".join(redact(name).split())[:_LONGEST_NAME]
    headline = _HEADLINES[event.kind][1]
    return Notice(
        id=f"evt_{event.id}_{event.hash[:12]}",
        type=event.kind,
        timestamp=event.at.isoformat(),
        summary=render(
            phrase("%(what)s: %(name)s", what=headline, name=name) if name else headline
        ),
        link=base_url() + page,
        subject=event.subject,
        plan=event.plan,
    )


def _about(event: Event) -> tuple[str, str] | None:
    """The subject's name, which private work does not give away, and its page in the console."""
    match event.kind.partition(".")[0]:
        case "task":
            task = Task.objects.get(id=event.subject)
            about = _unless_private(task.title, task.data_class), f"/tasks/{task.id}"
            return about if _still_waits(task, event) else None
        case "draft":
            draft = Draft.objects.get(id=event.subject)
            about = _unless_private(draft.goal, draft.data_class), f"/topics/{draft.topic_id}"
            return about if event.kind == f"draft.{draft.status}" else None
        case "plan":
            plan = Plan.objects.get(id=event.subject)
            classes = plan.tasks.values_list("data_class", flat=True).distinct()
            return _unless_private(plan.goal, DataClass.highest(classes)), f"/plans/{plan.id}"
        case "council":
            council = Council.objects.select_related("task").get(id=event.subject)
            name = _unless_private(council.question, council.task.data_class)
            is_news = event.kind != "council.logged" or event.data.get("about") == "fuse"
            return (name, f"/councils/{council.id}") if is_news else None
    return event.data.get("name") or ", ".join(event.data.get("names", [])), "/system"


def _still_waits(task: Task, event: Event) -> bool:
    """Not if the owner did it, or has dealt with it since."""
    if event.kind == "task.paused" and event.actor != BOSS:
        return False
    unchanged = event.kind in (f"task.{task.status}", "task.choice_due")
    return unchanged and task.next_move in Task.NEEDS_OWNER


def _unless_private(name: str, data_class: str) -> str:
    return "" if data_class == DataClass.PRIVATE else name
