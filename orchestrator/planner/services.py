"""What every interface calls to draft, confirm, create and replan."""

from conversations.models import Message, Topic
from conversations.sources import Sources, load_sources, save_sources, with_urls_in
from conversations.topics import add_message, open_topic
from core import switches
from core.db import write
from core.models import DataClass
from core.phrases import phrase
from core.problems import Conflict, Refused
from core.prompts import language_of
from core.texts import accept_text
from core.transitions import require_version
from deliverables.carrying import carry_over, rolled_back_tasks
from gateway.choices import boss_channel, require_usable
from gateway.models import Call, Channel
from orchestrator.capabilities import CATALOGUE
from plans.contract import PlanSpec
from plans.control import close_plan
from plans.drafts import Wishes, confirmable, mark_confirmed, open_draft
from plans.freezing import Proposal, Terms, freeze
from plans.models import Draft, Plan
from plans.plan_files import InvalidPlan
from plans.setup import Setup, current_setup, trial_channel
from plans.succession import REPLANNABLE, carried_tasks, current_spec
from plans.validation import plan_errors

MAX_GOAL = 100_000
NO_TERMS = Terms()


@write()
def request_draft(
    goal: str,
    *,
    actor: str,
    topic_id: str | None = None,
    sources: Sources | None = None,
    owner_text: str | None = None,
    channel: Channel | None = None,
    profile: str | None = None,
    effort: str | None = None,
    data_class: str = DataClass.INTERNAL,
) -> Draft:
    """Have the boss draft a plan. With no topic, one is opened, with the goal as its first message.

    When a model worded `goal`, pass the owner's words as `owner_text`: only there does code look
    for web addresses.
    """
    goal = accept_text(goal, phrase("goal"), limit=MAX_GOAL)
    setup = current_setup(profile=profile, effort=effort, boss=channel)
    draft = Draft(goal=goal, language=language_of(goal), profile=setup.profile, effort=setup.effort)
    draft.channel, draft.data_class = _planner_channel(channel), data_class
    draft.topic_id = _topic_for(topic_id, goal, actor, data_class)
    found = with_urls_in(goal if owner_text is None else owner_text, sources or {})
    draft.sources = save_sources(draft.topic_id, found, actor=actor)
    return open_draft(draft, actor=actor)


@write()
def replace_draft(
    draft_id: str,
    note: str,
    *,
    actor: str,
    sources: Sources | None = None,
    owner_text: str | None = None,
    channel: Channel | None = None,
    data_class: str = DataClass.INTERNAL,
    version: int | None = None,
) -> Draft:
    """Draft again, with the owner's answer or change. With no note, it just tries again."""
    old = Draft.find(draft_id)
    require_version(old, version)
    if old.status in (Draft.Status.CONFIRMED, Draft.Status.SUPERSEDED):
        raise Conflict("wrong_state", phrase("That draft is closed. Use the latest one."))
    note = accept_text(note, phrase("note"), limit=MAX_GOAL - len(old.note), required=False)
    known = load_sources(old.sources) | (sources or {})
    found = with_urls_in(note if owner_text is None else owner_text, known)
    draft = Draft(
        **{name: getattr(old, name) for name in _INHERITED},
        replaces=old,
        note="\n\n".join(filter(None, [old.note, note])),
        channel=_planner_channel(channel or trial_channel(old.channel)),
        data_class=DataClass.highest([old.data_class, data_class]),
        sources=save_sources(old.topic_id, found, actor=actor),
    )
    return open_draft(draft, actor=actor)


_INHERITED = ("topic_id", "goal", "language", "profile", "effort", "calls", "predecessor_id")


@write()
def propose_plan(spec: PlanSpec, sources: Sources, wishes: Wishes, *, actor: str) -> Draft:
    """A draft that the owner wrote, in a topic of its own."""
    spec = spec.at_least(wishes.data_class)
    setup = current_setup(profile=wishes.profile, effort=wishes.effort, boss=wishes.channel)
    if errors := plan_errors(spec, sources, CATALOGUE, setup):
        raise InvalidPlan(errors)
    topic_id = _topic_for(None, spec.goal, actor, wishes.data_class)
    draft = Draft(
        topic_id=topic_id,
        status=Draft.Status.DRAFT,
        goal=spec.goal,
        language=language_of(spec.goal),
        content=spec.as_json(),
        sources=save_sources(topic_id, sources, actor=actor),
        **wishes._replace(profile=setup.profile, effort=setup.effort)._asdict(),
    )
    return open_draft(draft, actor=actor)


@write()
def confirm_draft(
    draft_id: str, terms: Terms = NO_TERMS, *, actor: str, version: int | None = None
) -> Plan:
    draft = confirmable(draft_id, version)
    spec = PlanSpec.model_validate(draft.content)
    proposal = Proposal(draft.topic_id, spec, load_sources(draft.sources), draft, draft.predecessor)
    setup = current_setup(profile=draft.profile, effort=draft.effort, boss=draft.channel)
    mark_confirmed(draft, actor=actor)
    plan = _start(proposal, terms, setup, actor)
    # What it cost to draft is part of what the plan cost.
    Call.objects.filter(topic=draft.topic_id, plan="", key__startswith="draft:").update(
        plan=plan.id
    )
    return plan


@write()
def create_plan(
    spec: PlanSpec,
    sources: Sources,
    terms: Terms = NO_TERMS,
    *,
    actor: str,
    topic_id: str | None = None,
    setup: Setup | None = None,
) -> Plan:
    """A confirmed plan straight from the contract, with no planner."""
    data_class = DataClass.highest(task.data_class or DataClass.INTERNAL for task in spec.tasks)
    proposal = Proposal(_topic_for(topic_id, spec.goal, actor, data_class), spec, sources)
    return _start(proposal, terms, setup or current_setup(), actor)


@write()
def replan(
    plan_id: str, terms: Terms = NO_TERMS, *, actor: str, version: int | None = None
) -> Plan:
    """The same plan once more, on today's channels. Accepted results carry over."""
    plan = _replannable(plan_id, version)
    proposal = Proposal(plan.topic_id, current_spec(plan), load_sources(plan.sources), None, plan)
    return _start(proposal, terms, current_setup(boss=trial_channel(plan.boss_channel)), actor)


@write()
def request_replan(plan_id: str, note: str, *, actor: str, version: int | None = None) -> Draft:
    """Have the boss draft a different successor. What it keeps unchanged carries over."""
    plan, setup = _replannable(plan_id, version), current_setup()
    note = accept_text(note, phrase("note"), limit=MAX_GOAL)
    sources = with_urls_in(note, load_sources(plan.sources))
    draft = Draft(
        topic_id=plan.topic_id,
        predecessor=plan,
        goal=plan.goal,
        note=note,
        language=plan.language,
        sources=save_sources(plan.topic_id, sources, actor=actor),
        channel=_planner_channel(trial_channel(plan.boss_channel)),
        data_class=DataClass.highest(plan.tasks.values_list("data_class", flat=True).distinct()),
        profile=setup.profile,
        effort=setup.effort,
    )
    return open_draft(draft, actor=actor)


@write()
def run_again(plan_id: str, sources: Sources, terms: Terms = NO_TERMS, *, actor: str) -> Plan:
    """A new plan with the same tasks, where `sources` take the place of those with their ids."""
    plan = Plan.find(plan_id)
    if unknown := sorted(set(sources) - set(plan.sources)):
        reason = phrase(
            "The plan has no source %(ids)s. Its sources are: %(known)s.",
            ids=unknown,
            known=list(plan.sources),
        )
        raise Refused("bad_source", reason)
    proposal = Proposal(plan.topic_id, current_spec(plan), load_sources(plan.sources) | sources)
    return _start(proposal, terms, current_setup(), actor)


def _start(proposal: Proposal, terms: Terms, setup: Setup, actor: str) -> Plan:
    carried = {}
    if proposal.predecessor:
        earlier = _replannable(proposal.predecessor.id, None)
        carried = carried_tasks(earlier, proposal.spec, rolled_back_tasks(earlier))
        close_plan(earlier, Plan.Status.SUPERSEDED, actor=actor)
    plan = freeze(proposal, terms, CATALOGUE, setup, carried, actor=actor)
    if carried:
        for task in plan.tasks.exclude(carried_from=None):
            carry_over(carried[task.key], task)
    return plan


def _replannable(plan_id: str, version: int | None) -> Plan:
    plan = Plan.find(plan_id)
    require_version(plan, version)
    if plan.status not in REPLANNABLE:
        reason = phrase(
            "Only a cancelled, failed or partly done plan can be replanned; this one is "
            "“%(status)s”.",
            status=plan.status_phrase(),
        )
        raise Conflict("wrong_state", reason)
    return plan


def _planner_channel(channel: Channel | None) -> Channel:
    if not switches.PLANNING.get():
        raise Conflict("switched_off", phrase("Planning is switched off. Turn it on in System."))
    return require_usable(channel) if channel else boss_channel()


def _topic_for(topic_id: str | None, goal: str, actor: str, data_class: str) -> str:
    if topic_id:
        return Topic.find(topic_id).id
    topic = open_topic(goal, actor=actor)
    add_message(topic.id, Message.Role.OWNER, goal, actor=actor, data_class=data_class)
    return topic.id
