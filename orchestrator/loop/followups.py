"""Small jobs that follow a task's or a plan's end. They call no model."""

from collections.abc import Iterator
from itertools import islice

from django.utils import translation

from conversations.models import Message
from conversations.topics import add_message
from core.db import write
from core.jobs import Lease, Step
from core.models import DataClass
from core.phrases import phrase, render
from core.prompts import LOCALES
from deliverables.models import Deliverable
from gateway.budgets import usage_of
from plans.graph import release_children
from plans.models import Plan, Task

_LISTED = 20


@write()
def _release(lease: Lease) -> None:
    lease.finish()
    release_children(lease.subject)


def _summarise(lease: Lease) -> None:
    plan = Plan.objects.get(id=lease.subject)
    with translation.override(LOCALES[plan.language]):
        text = "\n\n".join(filter(None, _summary(plan)))
    data_class = DataClass.highest(plan.tasks.values_list("data_class", flat=True).distinct())
    with write():
        lease.finish()
        if plan.status not in Plan.UNDER_WAY:
            add_message(
                plan.topic_id, Message.Role.SYSTEM, text, data_class=data_class, plan=plan.id
            )


def _summary(plan: Plan) -> Iterator[str]:
    """Built from the real state alone, as Markdown."""
    tasks = plan.tasks.order_by("id")
    left = tasks.exclude(status=Task.Status.COMPLETED)
    total = tasks.count()
    yield render(
        phrase(
            "**%(status)s.** Tasks accepted: %(done)s of %(total)s.",
            status=plan.get_status_display(),
            done=total - left.count(),
            total=total,
        )
    )
    accepted = list(
        Deliverable.objects.filter(task__plan=plan, status=Deliverable.Status.ACCEPTED).order_by(
            "-id"
        )[:_LISTED]
    )
    yield _bullets(f"[{_literal(each.name)}](/deliverables/{each.id})" for each in accepted[::-1])
    yield _bullets(
        _literal(f"{task.title}: {task.get_status_display()}. {task.reason_text}")
        for task in left[:_LISTED]
    )
    limits = [*plan.contract.content["limitations"]]
    limits += [render(limit) for each in accepted for limit in each.limits]
    if limits:
        yield render(phrase("Limits:"))
        yield _bullets(map(_literal, dict.fromkeys(limits)))
    usage = usage_of(plan=plan.id)
    spent = phrase(
        "Model calls: %(calls)s. Tokens: %(n)s.", calls=usage.calls, n=f"{usage.tokens:,}"
    )
    priced = usage.cost is not None and phrase("Cost: $%(cost)s.", cost=f"{usage.cost:.4f}")
    yield " ".join(render(each) for each in (spent, priced) if each)


def _bullets(lines: Iterator[str]) -> str:
    return "\n".join(f"- {line}" for line in islice(lines, _LISTED))


def _literal(text: str) -> str:
    """Names and reasons come from models, and must not become links or markup."""
    return " ".join(text.split()).translate({ord(mark): f"\\{mark}" for mark in "\\`*_[]<>!"})


RELEASE = Step(_release)
SUMMARY = Step(_summarise)
