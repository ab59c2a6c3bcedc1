"""What each model call was given, what it was not, and why."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from console.filters import asked
from console.paging import page_of
from conversations.models import Message, Source, Topic
from memory.context.packing import Omission, Section
from memory.models import Manifest, Memory, Summary

Item = dict[str, Any]

PURPOSES = {
    "chat": _("Chat"),
    "plan": _("Planning"),
    "replan": _("Planning"),
    "impact": _("Impact note"),
    "repair": _("Repair"),
    "work": _("Work"),
    "review": _("Review"),
    "council": _("Council"),
    "summary": _("Summary"),
}
_KINDS = {
    **dict(Message.Role.choices),
    "memory": _("Memory"),
    "summary": _("Summary"),
    "draft": _("Draft"),
    "plan": _("Plan"),
    "attachment": _("Attachment"),
    "image": _("Image"),
    "status": _("Status"),
}
_FACTORS = {
    "source": _("source"),
    "links": _("links"),
    "recency": _("recency"),
    "cost": _("length"),
    "confirmation": _("confirmation"),
}
# Why an item that no search ranked is in its section.
_STANDING = {
    Section.STATE: _("It is the topic’s present state."),
    Section.MEMORIES: _("It is a preference, or a decision or goal of this topic."),
    Section.EARLIER: _("It is a note of the topic’s summary."),
    Section.RECENT: _("It is a recent message."),
    Section.EXCERPTS: _("It came with the message, or the boss asked for it."),
    Section.CURRENT: _("The call needs it whole."),
}


def listing(request: HttpRequest) -> HttpResponse:
    manifests = Manifest.objects.defer("content")
    topic = Topic.find(topic_id) if (topic_id := asked(request, "topic")) else None
    page = page_of(request, manifests.filter(topic_id=topic.id) if topic else manifests)
    topics = Topic.objects.in_bulk({each.topic_id for each in page})
    rows = [(each, _purpose(each), topics.get(each.topic_id)) for each in page]
    context = {"page": page, "rows": rows, "topic": topic}
    return render(request, "console/memories/manifests.html", context)


def show(request: HttpRequest, manifest_id: str) -> HttpResponse:
    manifest = Manifest.find(manifest_id)
    content = manifest.content
    texts = _texts([item["id"] for item in content["chosen"] + content["left_out"]])
    chosen = [_shown(item, texts) for item in content["chosen"]]
    context = {
        "manifest": manifest,
        "purpose": _purpose(manifest),
        "topic": Topic.objects.filter(id=manifest.topic_id).first(),
        "sections": [
            _section(section, content["budgets"][section], chosen)
            for section in Section
            if section in content["budgets"]
        ],
        "left_out": [_shown(item, texts) for item in content["left_out"]],
    }
    return render(request, "console/memories/manifest.html", context)


def _purpose(manifest: Manifest) -> Any:
    return PURPOSES.get(manifest.purpose, manifest.purpose)


def _section(section: Section, budget: int, chosen: list[Item]) -> dict[str, Any]:
    items = [item for item in chosen if item["section"] == section]
    whole = section in (Section.RULES, Section.CURRENT)
    used = budget if whole else sum(item.get("tokens", 0) for item in items)
    return {"label": section.label, "budget": budget, "used": used, "whole": whole, "rows": items}


def _texts(ids: list[str]) -> dict[str, str]:
    """A manifest holds only ids. These are their texts today, where they still exist."""
    texts = dict(Source.objects.filter(id__in=ids).values_list("id", "label"))
    texts.update(Memory.objects.filter(id__in=ids).values_list("id", "text"))
    texts.update(Message.objects.filter(id__in=ids).values_list("id", "text"))
    for summary in Summary.objects.filter(id__in={each.partition(":")[0] for each in ids}):
        texts |= {f"{summary.id}:{note['id']}": note["text"] for note in summary.items}
    return texts


def _shown(item: Item, texts: dict[str, str]) -> Item:
    view = {"memory": "console:memory", "plan": "console:plan"}.get(item["kind"])
    why = item.get("why", {})
    return item | {
        "label": _KINDS.get(item["kind"], item["kind"]),
        "text": texts.get(item["id"]),
        "url": view and reverse(view, args=[item["id"]]),
        "because": _because(item),
        "factors": [
            (_FACTORS.get(name, name), factor)
            for name, factor in why.get("factors", {}).items()
            if factor != 1
        ],
    }


def _because(item: Item) -> Any:
    if "reason" in item:
        return Omission(item["reason"]).label
    ranked = {
        "full_text": gettext("Rank %(rank)s in the full-text search."),
        "vector": gettext("Rank %(rank)s in the vector search."),
    }
    ranks = item.get("why", {}).get("ranks", {})
    found = " ".join(ranked[name] % {"rank": rank} for name, rank in ranks.items())
    return found or _STANDING[item["section"]]
