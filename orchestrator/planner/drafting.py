"""A draft's job: ask the planner, and give it one repair and one replan. No more."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from django.utils import translation

from conversations.sources import Sources, load_sources, without_queries
from core.db import write
from core.faults import fault_point
from core.jobs import Lease, Step
from core.phrases import Phrase, phrase, render
from core.problems import Problem, Refused, Unavailable
from core.prompts import LOCALES, render_prompt
from core.transitions import note_wait
from gateway.answers import MalformedAnswer, parse_json_answer
from gateway.ask import ask
from gateway.budgets import PROFILES
from gateway.models import Channel
from gateway.requests import Contract, Request, Turn
from memory.context import Recall, plan_context
from orchestrator.capabilities import CATALOGUE
from orchestrator.planner.schema import plan_contract, small_plan_contract
from plans.contract import PlanSpec
from plans.drafts import fail_draft, settle_draft
from plans.models import Draft, Task
from plans.plan_files import with_sources
from plans.setup import current_setup
from plans.succession import current_spec
from plans.validation import plan_errors

_ERRORS_QUOTED = 20
# A plan of many tasks is longer than the usual answer.
_PLAN_TOKENS, _SMALL_PLAN_TOKENS = 16_000, 1000


@dataclass
class Planner:
    draft: Draft
    channel: Channel
    data_class: str
    lease: Lease
    sources: Sources
    contract: Contract
    turns: list[Turn]
    earlier: dict[str, Any]
    calls: int = 0
    second_chances: set[str] = field(default_factory=lambda: {"repair", "replan"})

    def plan(self) -> PlanSpec:
        purpose = "plan"
        while True:
            text = self._ask(purpose)
            try:
                answer = parse_json_answer(text, PlanSpec).at_least(self.data_class)
                answer = with_sources(answer, self._attached())
                purpose, errors = "replan", self._errors(answer)
            except MalformedAnswer as malformed:
                purpose, errors = "repair", [phrase("%(e)s.", e=e) for e in malformed.errors]
            if not errors:
                return answer
            errors = errors[:_ERRORS_QUOTED]
            if purpose not in self.second_chances:
                reason = phrase(
                    "The planner gave no usable plan. %(errors)s Reword the goal, or use a "
                    "stronger channel.",
                    errors=errors,
                )
                raise Problem("no_usable_plan", reason)
            self.second_chances.remove(purpose)
            fix = render_prompt("planner/fix", self.draft.language, errors=map(render, errors))
            self.turns += [Turn("assistant", text), Turn("user", fix)]

    def _attached(self) -> list[str]:
        """An address that the owner only mentioned need not be read. Any other source must."""
        said = f"{self.draft.goal}\n{self.draft.note}"
        return [
            key
            for key, each in self.sources.items()
            if not each.location or each.location not in said
        ]

    def _errors(self, answer: PlanSpec) -> list[Phrase]:
        if answer.intent != "plan" or (answer.questions and not answer.tasks):
            said = answer.summary or answer.questions
            return [] if said else [phrase("Give tasks, or a summary that says why not.")]
        setup = current_setup(
            profile=self.draft.profile, effort=self.draft.effort, boss=self.channel
        )
        return list(self._overreach(answer)) or plan_errors(answer, self.sources, CATALOGUE, setup)

    def _overreach(self, answer: PlanSpec) -> Iterator[Phrase]:
        """Options can publish a chat or lift a cap, and steps can submit a form. A model may only
        repeat the owner's options, and its steps wait for the owner's Run."""
        earlier = {task["id"]: task["options"] for task in self.earlier.get("tasks", [])}
        for task in answer.tasks:
            capability = CATALOGUE.get(task.capability)
            chosen = task.options.keys() - set(capability.planner_options if capability else ())
            if any(earlier.get(task.id, {}).get(key) != task.options[key] for key in chosen):
                yield phrase("Task %(id)s: only the owner may set these options.", id=task.id)
            acts = any(c.expect and c.expect.site and c.expect.site.steps for c in task.criteria)
            if acts and not task.risk_tags:
                yield phrase(
                    "Task %(id)s: steps act on a site, so it needs the tag external_submission.",
                    id=task.id,
                )

    def _ask(self, purpose: str) -> str:
        draft, profile = self.draft, PROFILES[self.draft.profile]
        if profile.planning_calls and draft.calls + self.calls >= profile.planning_calls:
            reason = phrase(
                "This draft has used the %(calls)s planning calls of its profile. Start a new "
                "one, or choose a larger profile.",
                calls=profile.planning_calls,
            )
            raise Refused("planning_calls_spent", reason)
        self.calls += 1
        needed = _SMALL_PLAN_TOKENS if self.channel.small else _PLAN_TOKENS
        request = Request(
            self.channel,
            tuple(self.turns),
            purpose,
            key=f"draft:{draft.id}:{self.calls}",
            subject=draft.id,
            contract=self.contract,
            max_output=min(needed, profile.output or needed),
            temperature=0,
            effort=draft.effort,
            data_class=self.data_class,
            topic=draft.topic_id,
            on_reserved=lambda call: self.lease.check(),
        )
        recall = None if self.channel.small else Recall(draft.topic_id, query=draft.goal)
        request = plan_context(request, recall, profile=draft.profile).request
        # What was recalled may be private, and so then is whatever is planned from it.
        self.data_class = request.data_class
        turns = [replace(t, text=without_queries(t.text, self.sources)) for t in request.turns]
        return ask(replace(request, turns=turns)).text


def _draft(lease: Lease) -> None:
    draft = Draft.objects.select_related("channel", "replaces").get(id=lease.subject)
    if draft.status != Draft.Status.VALIDATING or draft.channel is None:
        return
    with translation.override(LOCALES[draft.language]):
        planner = _planner(draft, draft.channel, lease)
        try:
            answer = planner.plan()
        except Unavailable:
            raise
        except Problem as problem:
            with write():
                lease.finish()
                fail_draft(draft, problem.reason, calls=draft.calls + planner.calls)
            return
    fault_point("draft.planned")
    # Workers read the plan's goal, so it stays in the owner's own words.
    goal = without_queries("\n\n".join(filter(None, [draft.goal, draft.note])), planner.sources)
    with write():
        lease.finish()
        draft.refresh_from_db()
        settle_draft(
            draft,
            answer.model_copy(update={"goal": goal}),
            calls=draft.calls + planner.calls,
            data_class=planner.data_class,
        )


def _planner(draft: Draft, channel: Channel, lease: Lease) -> Planner:
    sources, language = load_sources(draft.sources), draft.language
    available = [each for each in CATALOGUE.values() if not each.unavailable_reason()]
    if channel.small:
        system = render_prompt("planner/small", language)
        contract = small_plan_contract(language, sources)
    else:
        described = [
            {
                "id": c.id,
                "does": render(c.does),
                "takes": render(c.takes),
                "types": c.deliverable_types,
            }
            for c in available
        ]
        system = render_prompt("planner/system", language, capabilities=described)
        contract = plan_contract([each.id for each in available], sources)
    earlier, accepted = _before(draft)
    user = render_prompt(
        "planner/goal",
        language,
        goal=draft.goal,
        note=draft.note,
        sources=sources,
        earlier=earlier,
        accepted=accepted,
    )
    turns = [Turn("system", system), Turn("user", user)]
    return Planner(draft, channel, draft.data_class, lease, sources, contract, turns, earlier)


def _before(draft: Draft) -> tuple[dict[str, Any], list[str]]:
    """The draft or plan that this one follows, and what of it is already accepted."""
    earlier, accepted = draft.replaces.content if draft.replaces else {}, []
    if plan := draft.predecessor:
        earlier = earlier or current_spec(plan).as_json()
        accepted = list(
            plan.tasks.filter(status=Task.Status.COMPLETED).values_list("key", flat=True)
        )
    return earlier, accepted


def _show_why_it_waits(draft_id: str, why: Phrase) -> None:
    note_wait(Draft.objects.get(id=draft_id), why)


def _give_up(draft_id: str, why: Phrase) -> None:
    draft = Draft.objects.get(id=draft_id)
    fail_draft(draft, why, calls=draft.calls)


STEP = Step(_draft, give_up=_give_up, on_wait=_show_why_it_waits)
