"""The Conversation page, and the list of topics."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from console.conversation.composer import pickers
from console.conversation.result import current_result
from console.filters import filtered
from console.paging import Page, page_of
from console.start.views import EXAMPLE_GOALS
from conversations.models import Message, Source, Topic
from deliverables.actions import inbox
from gateway.models import Channel
from memory.topics import counts_of
from orchestrator.chat.receipts import Receipt, receipts_of
from orchestrator.chat.streaming import text_so_far

_IN_THE_RAIL = 30
_FILTERS = {
    "": (_("Active"), Q(status=Topic.Status.ACTIVE)),
    "pending": (_("Needs me"), Q(id__in=inbox().values("topic_id"))),
    "archived": (_("Archived"), Q(status=Topic.Status.ARCHIVED)),
}


@dataclass(frozen=True)
class Said:
    message: Message
    text: str
    attachments: list[Source]
    receipt: Receipt | None

    @property
    def can_retry(self) -> bool:
        return bool(self.message.reply_to_id) and "pending" in Message.MOVES.get(
            self.message.status, ()
        )


def home(request: HttpRequest) -> HttpResponse:
    if latest := next(iter(_rail()), None):
        return redirect("console:topic", latest.id)
    return redirect("console:new-topic" if Channel.objects.exists() else "console:start")


def new_topic(request: HttpRequest) -> HttpResponse:
    context = {"topics": _rail(), "pickers": pickers(None), "goals": EXAMPLE_GOALS}
    return render(request, "console/conversation/new.html", context)


def topic(request: HttpRequest, topic_id: str) -> HttpResponse:
    topic = Topic.find(topic_id)
    page = page_of(request, topic.messages.all(), param="before")
    context = {
        "topic": topic,
        "topics": _rail(),
        "counts": counts_of([topic])[topic.id],
        "page": page,
        "chat": _chat(page),
        "pickers": pickers(topic),
        "result": current_result(request, topic),
    }
    return render(request, "console/conversation/topic.html", context)


def topics(request: HttpRequest) -> HttpResponse:
    rows, bar = filtered(request, _topics(), _FILTERS, search="title")
    context = {"topics": _rail(), "page": page_of(request, rows, order="-active_at"), **bar}
    return render(request, "console/conversation/topics.html", context)


def _topics() -> QuerySet[Any]:
    waiting = inbox().filter(topic=OuterRef("pk")).values("topic").annotate(count=Count("id"))
    return Topic.objects.annotate(pending=Subquery(waiting.values("count")))


def _rail() -> list[Topic]:
    """Topics that wait for the owner come first, however old they are, and even if archived."""
    latest = _topics().order_by("-active_at")
    waiting = latest.filter(id__in=inbox().values("topic_id"))[:_IN_THE_RAIL]
    active = latest.filter(status=Topic.Status.ACTIVE)[:_IN_THE_RAIL]
    return list(dict.fromkeys([*waiting, *active]))[:_IN_THE_RAIL]


def _chat(page: Page[Message]) -> list[Said]:
    receipts = receipts_of(page)
    sources = Source.objects.in_bulk([key for each in page for key in each.attachments])
    return [
        Said(
            each,
            text_so_far(each),
            [sources[key] for key in each.attachments],
            receipts.get(each.id),
        )
        for each in reversed(page.rows)
    ]
