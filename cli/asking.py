"""Puts drafts and decisions to the person at the terminal."""

import click
from django.utils.translation import gettext as _

from cli.following import follow_draft
from cli.showing import draft_lines, task_lines
from cli.terminal import inert, tell
from core import blobs
from core.audit import OWNER
from core.phrases import render
from core.problems import Refused
from deliverables.actions import Offer, offers
from deliverables.casefile import CaseFile, open_case
from deliverables.decisions import DECISIONS, decide
from deliverables.models import Evidence
from deliverables.rework import suggested_correction
from orchestrator.controls import CONTROLS
from orchestrator.planner.services import replace_draft
from plans.models import Draft, Plan, Task

_LATER = "later"
_PREVIEW = 4000


def discuss(draft: Draft) -> tuple[Draft, bool]:
    """The last draft, and whether the owner confirms it."""
    while draft.status in (Draft.Status.DRAFT, Draft.Status.CLARIFICATION):
        tell("\n".join(draft_lines(draft)) + "\n")
        ready = draft.status == Draft.Status.DRAFT
        question = _("Run it? y, n, or what to change") if ready else _("Your answer, or n")
        answer = click.prompt(question, err=True).strip()
        if answer.lower() in ("n", "no", "否"):
            break
        if ready and answer.lower() in ("y", "yes", "是"):
            return draft, True
        tell(_("Drafting a plan…"))
        draft = follow_draft(replace_draft(draft.id, answer, actor=OWNER))
    return draft, False


def settle(plan: Plan, postponed: set[str]) -> bool:
    """Ask about each task that waits. True if any answer moved one."""
    waiting = plan.tasks.filter(next_move__in=Task.NEEDS_OWNER).exclude(id__in=postponed)
    moved = False
    for task in waiting.order_by("id"):
        case = open_case(task)
        _show(case)
        if _act(case):
            moved = True
        else:
            postponed.add(task.id)
    return moved


def _show(case: CaseFile) -> None:
    for each in case.evidence:
        if each.kind == Evidence.Kind.CONTENT and each.text_sha256:
            text = blobs.read(each.text_sha256).decode()
            tell(f"\n── {each.source} ──", bold=True)
            tell(text[:_PREVIEW] + "…" * (len(text) > _PREVIEW))
    tell("\n".join(["", *task_lines(case.task)]))


def _act(case: CaseFile) -> bool:
    task = case.task
    known = {*DECISIONS, *CONTROLS} - {"pause"}
    usable = {o.action: o for o in offers(task, case) if o.action in known and not o.disabled}
    while True:
        choices = click.Choice([*usable, _LATER])
        action = click.prompt(_("What now"), type=choices, default=_LATER, err=True)
        if action == _LATER:
            return False
        try:
            if action in DECISIONS:
                note = _note(usable[action], case)
                decide(task.id, action, actor=OWNER, note=note, version=task.version)
            else:
                CONTROLS[action](task.id, actor=OWNER, version=task.version)
        except Refused as refused:
            tell(render(refused.reason), fg="red")
        else:
            return True


def _note(offer: Offer, case: CaseFile) -> str:
    if offer.action == "rework":
        suggested = inert(suggested_correction(case)) or None
        return str(click.prompt(_("What to change"), default=suggested, err=True))
    return str(click.prompt(_("Why you accept it"), err=True)) if offer.needs_note else ""
