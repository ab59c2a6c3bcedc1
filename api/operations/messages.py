from typing import Annotated, Any, Literal

from pydantic import Field

from api.callers import Caller
from api.documents.base import Sentence, StatefulDocument
from api.files import Uploads
from api.inputs import Body, Classified, Id, Seconds, Versioned, Waiting, named, one_of
from api.operation import Commit, reads, writes
from api.paging import Filters, Page, one_by_one, page_of
from api.waiting import wait_until
from conversations.models import Message, Source, Topic
from conversations.sources import STORED_PREFIX, stage_upload
from core.models import Scope
from gateway.budgets import PROFILES
from gateway.choices import find_channel
from gateway.models import Effort
from orchestrator.chat import messages
from orchestrator.chat.streaming import text_so_far


class MessageFilters(Filters):
    order: Literal["newest", "oldest"] = "oldest"
    role: Annotated[str, one_of(Message.Role.values)] | None = None


class NewMessage(Body):
    UPLOADS = ("file",)

    text: Annotated[str, named("text", "content", "message")] = ""
    attachments: list[Id] = Field([], max_length=20, description="The ids of uploaded sources.")
    file: Annotated[Uploads, named("file", "files")] = []
    channel: Id | None = None
    effort: Annotated[str, one_of(Effort.values)] | None = None
    profile: Annotated[str, one_of(PROFILES)] | None = None
    data_class: Classified = "internal"
    wait: Seconds = 0


class Retry(Versioned):
    channel: Id | None = None
    wait: Seconds = 0


class MessageDocument(StatefulDocument):
    conversation_id: str
    role: str
    text: str
    data_class: str
    speaker: str
    imported_id: Any
    reply_to_id: str | None
    attempt: int
    attachments: list[str]
    links: dict[str, Any] = Field(description="What it presents, such as a draft, by kind.")
    notices: list[Sentence]


class AnswerDocument(MessageDocument):
    """The boss's answer, which is `pending` while it is written."""

    reply_to: MessageDocument | None


def describe_message(message: Message) -> MessageDocument:
    return MessageDocument.of(message, conversation_id=message.topic_id, text=text_so_far(message))


def shown_message(id: str) -> MessageDocument:
    return describe_message(Message.find(id))


def settled_answer(id: str, body: NewMessage | Retry | Waiting) -> AnswerDocument:
    pending = Message.objects.filter(id=id, status=Message.Status.PENDING)
    topic_id = Message.find(id).topic_id
    wait_until(lambda: not pending.exists(), body.wait, topic_id)
    answer = shown_message(id)
    asked = shown_message(answer.reply_to_id) if answer.reply_to_id else None
    return AnswerDocument.of(answer, reply_to=asked)


@reads
def list_messages(id: str, query: MessageFilters) -> Page[MessageDocument]:
    """List a conversation's messages."""
    return page_of(Topic.find(id).messages.all(), query, one_by_one(describe_message))


@reads
def get_message(id: str, query: Waiting) -> AnswerDocument:
    """Read a message. With `wait`, it answers once the boss has finished writing it."""
    return settled_answer(Message.find(id).id, query)


@writes(Scope.OWNER, settled_answer, 201)
def send_message(caller: Caller, id: str, body: NewMessage) -> Commit:
    """Say something to the boss. You get its answer, with your own message as `reply_to`."""
    topic = Topic.find(id)
    channel = find_channel(body.channel) if body.channel else None
    attachments = [Source.find(each.removeprefix(STORED_PREFIX)) for each in body.attachments]
    attachments += [stage_upload(each.name or "", each.chunks()) for each in body.file]
    return lambda: (
        messages.send_message(
            topic,
            body.text,
            attachments,
            channel,
            body.effort or "",
            body.profile or "",
            actor=caller.actor,
            data_class=body.data_class,
        ).id
    )


@writes(Scope.OWNER, shown_message)
def stop_answer(caller: Caller, id: str) -> Commit:
    """Stop an answer. What has arrived is kept."""
    return lambda: messages.stop_answer(Message.find(id), actor=caller.actor).id


@writes(Scope.OWNER, settled_answer)
def retry_answer(caller: Caller, id: str, body: Retry) -> Commit:
    """Ask again for an answer that was stopped, was interrupted or failed."""
    channel = find_channel(body.channel) if body.channel else None
    return lambda: (
        messages.retry_answer(
            Message.find(id), channel, actor=caller.actor, version=body.version
        ).id
    )
