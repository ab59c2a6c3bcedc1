"""What was said in each topic, found as the context planner finds it."""

from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from console.filters import asked
from console.paging import Page, page_of
from console.responses import done
from conversations.models import Message, Topic
from conversations.topics import set_vectors
from core.audit import OWNER
from core.texts import accept_choice
from memory.models import Summary
from memory.notes import latest_summary
from memory.search import search_messages
from memory.topics import counts_of

HITS = 30


def topics(request: HttpRequest) -> HttpResponse:
    if words := asked(request, "q"):
        return render(request, "console/memories/history.html", {"found": _found(words, None)})
    page = page_of(request, Topic.objects.all())
    counts = counts_of(page.rows)
    context = {"page": page, "rows": [(each, counts[each.id]) for each in page]}
    return render(request, "console/memories/history.html", context)


def topic(request: HttpRequest, topic_id: str) -> HttpResponse:
    chosen, words = Topic.find(topic_id), asked(request, "q")
    summary = latest_summary(chosen.id)
    sections = summary.sections.items() if summary else ()
    context = {
        "topic": chosen,
        "found": _found(words, chosen) if words else page_of(request, chosen.messages.all()),
        "summary": summary,
        "notes": [(Summary.Section(name).label, notes) for name, notes in sections if notes],
    }
    return render(request, "console/memories/topic.html", context)


@require_POST
def vectors(request: HttpRequest, topic_id: str) -> HttpResponse:
    wanted = accept_choice(request.POST.get("to", ""), ["on", "off"])
    set_vectors(Topic.find(topic_id), wanted == "on", actor=OWNER)
    return done(request)


def _found(words: str, within: Topic | None) -> Page[Message]:
    messages = [hit.record for hit in search_messages(words, within, limit=HITS)]
    prefetch_related_objects(messages, "topic")
    return Page(messages, "", "")
