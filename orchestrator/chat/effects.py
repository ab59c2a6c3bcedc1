"""What a directive does. Each only proposes: the owner confirms, starts or runs it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from conversations.models import Message
from conversations.sources import STORED_PREFIX, Sources, numbered, stage_sources
from core import audit
from core.db import savepoint
from core.models import DataClass
from core.phrases import Phrase, phrase
from core.problems import Refused
from gateway.models import Channel
from ops.actions.catalogue import ACTIONS
from orchestrator.chat.attachments import owner_messages_in_view, sources_of
from orchestrator.chat.directives import Directive
from orchestrator.chat.remembering import take_proposal
from orchestrator.planner.services import replace_draft, request_draft
from plans.drafts import OPEN
from plans.models import Draft

SYSTEM_ACTIONS = tuple(ACTIONS)
_LONGEST_QUESTION = 2000


@dataclass
class Outcome:
    """An answer as it takes shape."""

    answer: Message
    message: Message
    channel: Channel
    data_class: str
    memories_in_view: list[str] = field(default_factory=list)
    links: dict[str, str] = field(default_factory=dict)
    notices: list[Phrase] = field(default_factory=list)
    # What code says, if the model wrote nothing beside its directives.
    remarks: list[Phrase] = field(default_factory=list)


def apply(outcome: Outcome, directives: list[Directive]) -> None:
    """Inside write(). One that is refused becomes a notice, and the answer still stands."""
    for directive in directives:
        try:
            with savepoint():
                if effect := _EFFECTS.get(directive.name):
                    effect(outcome, directive.argument)
        except Refused as refused:
            outcome.notices.append(refused.reason)


def _plan(outcome: Outcome, argument: str) -> None:
    """The goal is the owner's message itself, so no model can slip a source into it."""
    if "draft" in outcome.links:
        return
    in_view = owner_messages_in_view(outcome.message, outcome.channel)
    sources = _sources(in_view, {})
    draft = request_draft(
        outcome.message.text or ", ".join(source.label for source in sources.values()),
        actor=audit.BOSS,
        topic_id=outcome.message.topic_id,
        sources=sources,
        owner_text="\n".join(message.text for message in in_view),
        channel=outcome.channel,
        profile=outcome.answer.options["profile"],
        effort=outcome.answer.options["effort"],
        data_class=DataClass.highest(message.data_class for message in in_view),
    )
    outcome.links["draft"] = draft.id
    outcome.remarks.append(phrase("I am drafting a plan. Nothing runs until you confirm it."))


def _revise(outcome: Outcome, argument: str) -> None:
    message = outcome.message
    old = Draft.objects.filter(topic_id=message.topic_id, status__in=OPEN).order_by("-id").first()
    if old is None or "draft" in outcome.links:
        _plan(outcome, argument)
        return
    draft = replace_draft(
        old.id,
        message.text,
        actor=audit.BOSS,
        sources=_sources([message], old.sources),
        channel=outcome.channel,
        data_class=message.data_class,
    )
    outcome.links["draft"] = draft.id
    outcome.remarks.append(phrase("I am drafting it again, with that change."))


def _sources(messages: list[Message], known: dict[str, str]) -> Sources:
    new = [
        STORED_PREFIX + each.id for each in sources_of(messages) if each.id not in known.values()
    ]
    return stage_sources(numbered(new, known), folder=None)


def _council(outcome: Outcome, argument: str) -> None:
    if outcome.data_class == DataClass.PRIVATE:
        # A council's question is not private, so it would reach seats that are not cleared.
        reason = phrase(
            "This answer drew on private material, so its question is not offered to a council. "
            "To ask one, write the question yourself under Councils."
        )
        outcome.remarks.append(phrase("This may be a question for a council."))
        raise Refused("private_question", reason)
    question = (argument or outcome.message.text)[:_LONGEST_QUESTION]
    outcome.links["council_question"] = question
    outcome.remarks.append(
        phrase("I suggest putting this to a council: %(question)s", question=question)
    )


def _action(outcome: Outcome, argument: str) -> None:
    named = argument.lower().replace("_", "-").split()[:1]
    if not named or named[0] not in SYSTEM_ACTIONS:
        reason = phrase("The boss named no system action that exists. They are on the System page.")
        raise Refused("no_such_action", reason)
    outcome.links["system_action"] = named[0]
    outcome.remarks.append(phrase("I can run this system action, if you confirm it."))


def _remember(outcome: Outcome, argument: str) -> None:
    message = outcome.message
    outcome.links |= take_proposal(argument, message, outcome.data_class, outcome.memories_in_view)
    if "memory" in message.links:
        outcome.remarks.append(phrase("Noted."))
    elif "memory" in outcome.links:
        outcome.remarks.append(phrase("I will remember that, once you confirm it."))


_EFFECTS: dict[str, Callable[[Outcome, str], None]] = {
    "plan": _plan,
    "revise": _revise,
    "council": _council,
    "action": _action,
    "remember": _remember,
}
