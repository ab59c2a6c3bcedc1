from django.db.models import prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from console.filters import asked
from console.paging import Page, page_of
from memory.memories import conflicts_with
from memory.models import Memory
from memory.search import search_memories

HITS = 50
_TABS = {
    "": (_("Current"), Memory.LIVE),
    **{status.value: (status.label, (status.value,)) for status in Memory.Status},
}


def listing(request: HttpRequest) -> HttpResponse:
    show = name if (name := asked(request, "show")) in _TABS else ""
    statuses = _TABS[show][1]
    if words := asked(request, "q"):
        hits = search_memories(words, statuses=statuses, limit=HITS)
        page = Page([hit.record for hit in hits], "", "")
    else:
        page = page_of(request, Memory.objects.filter(status__in=statuses))
    prefetch_related_objects(page.rows, "topic")
    context = {"page": page, "filters": _TABS, "show": show}
    return render(request, "console/memories/list.html", context)


def show(request: HttpRequest, memory_id: str) -> HttpResponse:
    memory = Memory.find(memory_id)
    live = memory.status in Memory.LIVE
    context = {
        "memory": memory,
        "live": live,
        "similar": conflicts_with(memory) if live else [],
        "successors": memory.successors.order_by("-id")[:HITS],
    }
    return render(request, "console/memories/memory.html", context)
