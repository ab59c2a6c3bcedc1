"""The job that writes an answer: one call, and a second only if the model reads status."""

from collections.abc import Sequence
from typing import Any

from django.utils import translation

from conversations.models import Message
from core.db import write
from core.jobs import Lease, Step
from core.models import DataClass
from core.phrases import Phrase, phrase, render
from core.problems import Problem, Unavailable
from core.prompts import LOCALES, language_of, render_prompt
from core.transitions import move, note_wait
from gateway.ask import ask
from gateway.failures import CallFailed
from gateway.models import Channel, FailureKind
from gateway.requests import Request, Turn
from memory.context import Excerpt, Recall, plan_context
from memory.echoes import echoes_retired_memory
from memory.retrieval.shelves import index_new_messages
from memory.summaries import summarise_if_due
from orchestrator.chat import effects
from orchestrator.chat.attachments import notices_of_cuts, read_attachments
from orchestrator.chat.directives import Directive, DirectiveFilter, split_directives
from orchestrator.chat.remembering import memory_links
from orchestrator.chat.status import TOOLS, read_status
from orchestrator.chat.streaming import Stream, streaming

Status = Message.Status
_ENDINGS = {FailureKind.OUTCOME_UNKNOWN: Status.INTERRUPTED, FailureKind.CANCELLED: Status.STOPPED}


class _Writer:
    def __init__(self, lease: Lease, answer: Message, stream: Stream) -> None:
        assert answer.reply_to, "an answer replies to a message"
        self.lease, self.answer, self.message, self.stream = lease, answer, answer.reply_to, stream
        self.channel = Channel.objects.get(id=answer.options["channel"])
        self.language = language_of(self.message.text or self.message.topic.title)
        self.outcome = effects.Outcome(answer, self.message, self.channel, answer.data_class)

    def write(self) -> tuple[str, list[Directive]]:
        text, directives = self._ask(())
        if asked := " ".join(
            each.argument or "all" for each in directives if each.name == "status"
        ):
            if text:
                self.stream.add("\n\n")
            more, later = self._ask(read_status(asked, self.answer.topic_id))
            return f"{text}\n\n{more}".strip(), directives + later
        return text, directives

    def _ask(self, results: Sequence[Excerpt]) -> tuple[str, list[Directive]]:
        answer, message, outcome = self.answer, self.message, self.outcome
        attached = read_attachments(message, self.channel, self.language)
        outcome.notices = list(attached.notices)
        text = message.text or "…"
        if results:
            text = f"{text}\n\n{render_prompt('chat/after_status', self.language)}"
        shown = DirectiveFilter(self.stream.add)
        classes = [message.data_class, *(source.data_class for source in attached.images)]
        request = Request(
            self.channel,
            [Turn("system", self._rules()), Turn("user", text, list(attached.images.values()))],
            "chat",
            key=f"chat:{answer.id}:{answer.attempt}:{'status' if results else 'first'}",
            subject=answer.id,
            effort=answer.options["effort"],
            data_class=DataClass.highest(classes),
            on_text=shown.feed,
            on_reserved=lambda call: self.lease.check(),
        )
        context = plan_context(
            request,
            Recall(answer.topic_id, message.text, [*attached.excerpts, *results], answer),
            profile=answer.options["profile"],
            inputs=[f"owner:{message.id}", *(f"image:{source.id}" for source in attached.images)],
        )
        outcome.data_class = DataClass.highest([outcome.data_class, context.request.data_class])
        outcome.notices += notices_of_cuts(message, attached, context.manifest)
        chosen = context.manifest["chosen"]
        outcome.memories_in_view = [each["id"] for each in chosen if each["kind"] == "memory"]
        return split_directives(ask(context.request).text)

    def _rules(self) -> str:
        name = "chat/small_rules" if self.channel.small else "chat/rules"
        return render_prompt(name, self.language, tools=TOOLS, actions=effects.SYSTEM_ACTIONS)


def _run(lease: Lease) -> None:
    pending = Message.objects.select_related("reply_to__topic").filter(status=Status.PENDING)
    if not (answer := pending.filter(id=lease.subject).first()):
        return
    with streaming(answer) as stream:
        writer = _Writer(lease, answer, stream)
        with translation.override(LOCALES[writer.language]):
            try:
                text, directives = writer.write()
            except Unavailable:
                raise
            except Problem as problem:
                _fail(lease, writer.outcome, problem, stream.text)
            else:
                _finish(lease, writer.outcome, text, directives)


@write()
def _finish(lease: Lease, outcome: effects.Outcome, text: str, directives: list[Directive]) -> None:
    lease.finish()
    answer, message = outcome.answer, outcome.message
    # Either may have been withheld, or made private, while the model wrote.
    answer.refresh_from_db()
    message.refresh_from_db()
    outcome.links = memory_links(message)
    effects.apply(outcome, directives)
    text = text or " ".join(map(render, outcome.remarks))
    changes: dict[str, Any] = {
        "text": text,
        "links": outcome.links,
        "notices": outcome.notices,
        "data_class": DataClass.highest([outcome.data_class, answer.data_class]),
        "withheld": answer.withheld or echoes_retired_memory(answer, text),
    }
    if not text:
        reason = phrase(
            "The model gave no answer that could be used. Retry, or use another channel."
        )
        move(answer, Status.FAILED, reason=reason, **changes)
        return
    move(answer, Status.DONE, **changes)
    index_new_messages([answer.topic_id])
    summarise_if_due(answer.topic_id)


@write()
def _fail(lease: Lease, outcome: effects.Outcome, problem: Problem, streamed: str) -> None:
    lease.finish()
    answer = Message.objects.get(id=outcome.answer.id)
    ending = _ENDINGS.get(problem.kind) if isinstance(problem, CallFailed) else None
    partial = split_directives(problem.text)[0] if isinstance(problem, CallFailed) else ""
    move(
        answer,
        ending or Status.FAILED,
        reason=problem.reason,
        # After a restart, all that is left is what had been stored.
        text=max(streamed.strip(), partial, answer.text, key=len),
        notices=outcome.notices,
        data_class=DataClass.highest([outcome.data_class, answer.data_class]),
    )


def _give_up(answer_id: str, reason: Phrase) -> None:
    if answer := Message.objects.filter(id=answer_id, status=Status.PENDING).first():
        move(answer, Status.FAILED, reason=reason)


def _on_wait(answer_id: str, reason: Phrase) -> None:
    if answer := Message.objects.filter(id=answer_id, status=Status.PENDING).first():
        note_wait(answer, reason)


STEP = Step(_run, _give_up, _on_wait)
