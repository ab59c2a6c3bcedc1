"""Drafts, plans and tasks in plain words."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from conversations.sources import load_sources
from core.phrases import render
from deliverables.actions import next_step, offers
from deliverables.casefile import Line, open_case
from gateway.budgets import usage_of
from plans.contract import PlanSpec
from plans.estimates import likely_tokens
from plans.models import Draft, Plan, Task

_TASKS_SHOWN = 30
_DECISIONS = ("accept", "rework", "reject")
_CONTROLS = ("run", "resume", "retry", "verify", "deliver")


def draft_lines(draft: Draft) -> Iterator[str]:
    spec = PlanSpec.model_validate(draft.content)
    if spec.summary:
        yield spec.summary
    for task in spec.tasks[:_TASKS_SHOWN]:
        after = f" ← {', '.join(task.depends_on)}" if task.depends_on else ""
        yield f"\n[{task.id}] {task.title} ({task.capability}){after}"
        yield f"    {task.goal}"
        yield "    → " + ", ".join(each.name for each in task.deliverables)
        for each in task.criteria:
            steps = each.expect.site.steps if each.expect and each.expect.site else None
            yield f"    · {each.text} ({each.method})"
            yield from (f"      {step.action} {step.selector}" for step in steps or ())
        if task.risk_tags:
            yield "    " + _("Risk: %(tags)s") % {"tags": ", ".join(task.risk_tags)}
    if (more := len(spec.tasks) - _TASKS_SHOWN) > 0:
        yield _("…and %(count)s more.") % {"count": more}
    read = {key for task in spec.tasks for key in task.sources}
    sources = [
        f"{key}: {source.location or source.label}" + ("" if key in read else _(" (not read)"))
        for key, source in load_sources(draft.sources).items()
    ]
    for heading, items in (
        (_("Sources"), sources),
        (_("Questions"), spec.questions),
        (_("Assumptions"), spec.assumptions),
        (_("Risks"), spec.risks),
        (_("Limits"), spec.limitations),
    ):
        if items:
            yield "\n".join([f"\n{heading}", *(f"  - {item}" for item in items)])
    if spec.tasks:
        yield "\n" + _("About %(n)s tokens.") % {"n": f"{round(sum(likely_tokens(spec)), -2):,}"}


def plan_lines(plan: Plan) -> Iterator[str]:
    done = plan.tasks.filter(status=Task.Status.COMPLETED).count()
    usage = usage_of(plan=plan.id)
    yield _("%(status)s: %(done)s of %(total)s tasks accepted, %(tokens)s tokens. Plan %(id)s") % {
        "status": plan.get_status_display(),
        "done": done,
        "total": plan.tasks.count(),
        "tokens": f"{usage.tokens:,}",
        "id": plan.id,
    }
    for task in plan.tasks.exclude(status=Task.Status.COMPLETED).order_by("id")[:_TASKS_SHOWN]:
        yield ""
        yield from task_lines(task)


def task_lines(task: Task) -> Iterator[str]:
    yield f"{task.id}  {task.title}: {task.get_status_display()}"
    if task.reason:
        yield f"  {task.reason_text}"
    case = open_case(task) if task.status in Task.JUDGED_BY_OWNER else None
    for line in case.lines() if case else ():
        yield from _criterion_lines(line)
    if step := next_step(task):
        yield f"  {render(step)}"
    possible = [offer.action for offer in offers(task, case) if not offer.disabled]
    if choices := [action for action in possible if action in _DECISIONS]:
        yield f"  boss decide {task.id} {'|'.join(choices)} [--note TEXT]"
    elif choices := [action for action in possible if action in _CONTROLS]:
        yield f"  boss task {'|'.join(choices)} {task.id}"


def _criterion_lines(line: Line) -> Iterator[str]:
    standing = line.standing
    mark = "✗" if standing.is_faulted else "?" if standing.is_open or standing.for_owner else "✓"
    if line.criterion or mark != "✓":
        yield f"    {mark} {line.title}"
    for each in (line.check or {}).get("findings", [])[:5]:
        yield f"        {render(each)}"
    if line.verdict and (said := line.verdict["quote"] if mark == "✓" else line.verdict["reason"]):
        yield "        " + " ".join((f"“{said}”" if mark == "✓" else said).split())
