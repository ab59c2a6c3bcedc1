"""`boss run`: from a goal, or a plan file, to saved deliverables."""

from pathlib import Path
from typing import BinaryIO, NoReturn

import click
from django.utils.translation import gettext as _

from api.documents import draft_document
from cli.asking import discuss
from cli.bootstrap import print_json
from cli.following import follow_draft
from cli.running import FAILED, WAITING, out_option, report_plan, see_through
from cli.showing import draft_lines
from cli.terminal import has_person, json_option, say, tell
from conversations.sources import numbered, stage_sources
from core import audit
from core.models import DataClass
from core.phrases import render
from deliverables.exam import exam_summary, sit_exam
from gateway.budgets import PROFILES
from gateway.local.setup import ensure_local_channel
from gateway.models import Channel, Effort
from orchestrator.engine.presence import engine_available
from orchestrator.planner.services import confirm_draft, propose_plan, request_draft
from plans.drafts import Wishes
from plans.freezing import Terms
from plans.models import Draft
from plans.plan_files import MAX_PLAN_BYTES, read_plan_file, with_sources


@click.command("run")
@click.argument("goal", required=False)
@click.option("--plan", "plan_file", type=click.File("rb"), help="Run this plan; - reads input.")
@click.option("--source", "sources", multiple=True, metavar="URL_OR_FILE", help="Repeatable.")
@click.option("--yes", is_flag=True, help="Confirm, and let tasks read the sources.")
@click.option("--local", is_flag=True, help="Use the built-in trial model, which needs no key.")
@click.option("--self-correct", is_flag=True, help="Correct failed work unasked, up to twice.")
@click.option("--private", is_flag=True, help="Use only channels cleared for private material.")
@click.option("--profile", type=click.Choice(list(PROFILES)), help="The budget profile.")
@click.option("--effort", type=click.Choice(Effort.values), help="The reasoning effort.")
@click.option("--wait", is_flag=True, help="Also wait for deliveries from outside.")
@out_option
@json_option
def command(
    goal: str | None,
    plan_file: BinaryIO | None,
    sources: tuple[str, ...],
    *,
    yes: bool,
    local: bool,
    self_correct: bool,
    private: bool,
    profile: str | None,
    effort: str | None,
    wait: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Draft a plan for GOAL, confirm it, run it and follow it. --yes accepts nothing."""
    if (goal is None) == (plan_file is None):
        raise click.UsageError(_("Give either a goal or --plan FILE."))
    if out:
        out.mkdir(parents=True, exist_ok=True)
    data_class = DataClass.PRIVATE if private else DataClass.INTERNAL
    draft = _open_draft(goal, plan_file, sources, local, Wishes(None, profile, effort, data_class))
    with engine_available():
        draft, confirmed = _agree(follow_draft(draft), yes=yes)
        if not confirmed:
            _report_draft(draft, as_json=as_json)
        after = audit.last_event_id()
        plan = confirm_draft(draft.id, Terms("sources", self_correct), actor=audit.OWNER)
        plan = see_through(plan, after, for_delivery=wait)
        report_plan(plan, out, as_json=as_json)


def _open_draft(
    goal: str | None, file: BinaryIO | None, listed: tuple[str, ...], local: bool, wishes: Wishes
) -> Draft:
    # Bad input is refused before a model is downloaded.
    plan = read_plan_file(file.read(MAX_PLAN_BYTES + 1)) if file else None
    sources = stage_sources(numbered(listed, plan.sources if plan else ()), folder=Path.cwd())
    if plan and file:
        plan = with_sources(plan, list(sources))
        sources |= stage_sources(plan.sources, folder=Path(file.name).absolute().parent)
    if local:
        wishes = wishes._replace(channel=_trial_channel())
    if plan:
        return propose_plan(plan.without_sources(), sources, wishes, actor=audit.OWNER)
    draft = request_draft(goal or "", actor=audit.OWNER, sources=sources, **wishes._asdict())
    tell(_("Drafting a plan…"))
    return draft


def _trial_channel() -> Channel:
    channel = ensure_local_channel(lambda step: tell(render(step)))
    if not channel.exam and not channel.trust_reviews:
        tell(_("Setting %(name)s the reviewer exam.") % {"name": channel.name})
        sit_exam(channel, actor=audit.OWNER)
        tell(exam_summary(channel))
    return channel


def _agree(draft: Draft, *, yes: bool) -> tuple[Draft, bool]:
    if yes and draft.status == Draft.Status.DRAFT:
        if draft.calls:
            tell("\n".join(draft_lines(draft)) + "\n")
        return draft, True
    return discuss(draft) if has_person() else (draft, False)


def _report_draft(draft: Draft, *, as_json: bool) -> NoReturn:
    failed = draft.status == Draft.Status.FAILED
    if as_json:
        print_json(draft_document(draft))
    elif draft.content and not (failed or has_person()):
        say("\n".join(draft_lines(draft)))
    if draft.status == Draft.Status.DRAFT:
        tell(_("Nothing has run. To confirm it: boss plan confirm %(id)s") % {"id": draft.id})
    else:
        tell(f"boss: {draft.reason_text}")
    raise click.exceptions.Exit(FAILED if failed else WAITING)
