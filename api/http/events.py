"""A conversation's events as Server-Sent Events. Ids are those of the log, so none is missed."""

import json
import time
from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

from asgiref.sync import sync_to_async
from django.http import HttpRequest, StreamingHttpResponse
from pydantic import Field

from api.callers import Caller
from api.inputs import Query, named
from api.operation import streams
from conversations.models import Topic
from core.db import release_connection
from core.follow import Item, afollow
from core.models import Event, Token

_TOKEN_CHECK_SECONDS = 5


class Resumption(Query):
    after: Annotated[
        int,
        named(
            "after",
            "last_event_id",
            ge=0,
            lt=2**63,
            description="Start after this event. The Last-Event-ID header takes precedence.",
        ),
    ] = 0
    follow: bool = Field(True, description="With false, the stream ends once it has caught up.")


@streams("text/event-stream")
def follow_conversation(
    caller: Caller, id: str, query: Resumption, request: HttpRequest
) -> StreamingHttpResponse:
    """Follow a conversation and its work.

    Logged events have an `id`. Pieces of an answer being written (`text`) have none, and are
    not replayed.
    """
    topic, after = Topic.find(id), query.after
    if last := request.headers.get("Last-Event-ID"):
        after = Resumption.parse({"after": last}, as_text=True).after
    logged = Event.objects.filter(topic=topic.id, id__gt=after).order_by("id")
    until = None if query.follow else logged.values_list("id", flat=True).last() or 0
    release_connection()
    # nginx would otherwise hold events back until its buffer fills.
    headers = {"X-Accel-Buffering": "no"}
    stream = _stream(caller, topic.id, after, until)
    return StreamingHttpResponse(stream, content_type="text/event-stream", headers=headers)


async def _stream(caller: Caller, topic: str, after: int, until: int | None) -> AsyncIterator[str]:
    yield "retry: 2000\n\n"
    if until == 0:
        return
    checked = time.monotonic()
    async with aclosing(afollow(after, topic=topic)) as items:
        async for item in items:
            if time.monotonic() - checked >= _TOKEN_CHECK_SECONDS:
                if await _is_revoked(caller.token):
                    return
                checked = time.monotonic()
            yield _frame(item)
            if isinstance(item, Event) and item.id == until:
                return


@sync_to_async
def _is_revoked(token: Token) -> bool:
    try:
        return not Token.objects.filter(id=token.id, revoked_at=None).exists()
    finally:
        release_connection()


def _frame(item: Item) -> str:
    if item is None:
        return ": still here\n\n"
    if not isinstance(item, Event):
        return f"event: {item['type']}\ndata: {json.dumps(item)}\n\n"
    return f"id: {item.id}\nevent: {item.kind}\ndata: {json.dumps(_describe(item))}\n\n"


def _describe(event: Event) -> dict[str, Any]:
    """An event says what changed. What it now holds is read from its own path."""
    return {
        "id": event.id,
        "kind": event.kind,
        "at": event.at.isoformat(),
        "actor": event.actor,
        "subject": event.subject,
        "conversation_id": event.topic,
        "plan_id": event.plan or None,
        "data": {k: v for k, v in event.data.items() if not isinstance(v, dict | list)},
    }
