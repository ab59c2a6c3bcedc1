"""What the owner does to a memory. Each action names the version that was on the page."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from console.responses import done, typed, valid
from console.work.scope import as_seen
from core.audit import OWNER
from core.db import write
from core.models import DataClass
from memory import memories
from memory.models import Memory


class MemoryForm(forms.Form):
    text = forms.CharField(
        label=_("What to remember"),
        help_text=_("One statement that makes sense by itself."),
        widget=forms.Textarea({"rows": 4}),
    )
    kind = forms.ChoiceField(label=_("Kind"), choices=Memory.Kind.choices)
    data_class = forms.ChoiceField(
        label=_("Data class"),
        choices=DataClass.choices,
        initial=DataClass.INTERNAL,
        help_text=_("Private memories go only to channels that are cleared for them."),
    )


def add(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "console/memories/edit.html", {"form": MemoryForm()})
    values = valid(MemoryForm(request.POST))
    origin = memories.Origin(data_class=values["data_class"])
    memories.remember(typed(request, "text"), values["kind"], actor=OWNER, origin=origin)
    return done(request, gettext("It is remembered."))


@require_POST
def confirm(request: HttpRequest, memory_id: str) -> HttpResponse:
    memories.confirm(_seen(request, memory_id), actor=OWNER)
    return done(request, gettext("The memory is confirmed."))


def edit(request: HttpRequest, memory_id: str) -> HttpResponse:
    memory = _seen(request, memory_id)
    if request.method != "POST":
        form = MemoryForm(initial={name: getattr(memory, name) for name in MemoryForm.base_fields})
        return render(request, "console/memories/edit.html", {"form": form, "memory": memory})
    values = valid(MemoryForm(request.POST))
    values["text"] = typed(request, "text")
    return _moved_to(request, memories.edit(memory, actor=OWNER, **values))


def supersede(request: HttpRequest, memory_id: str) -> HttpResponse:
    """By new wording, or by the memory that `by` names."""
    if request.method != "POST":
        context = {"memory": _seen(request, memory_id)}
        return render(request, "console/memories/supersede.html", context)
    with write():
        successor = Memory.find(by) if (by := request.POST.get("by")) else typed(request, "text")
        standing = memories.supersede(_seen(request, memory_id), successor, actor=OWNER)
    return _moved_to(request, standing)


def delete(request: HttpRequest, memory_id: str) -> HttpResponse:
    memory = _seen(request, memory_id)
    if request.method != "POST":
        return render(request, "console/memories/delete.html", {"memory": memory})
    memories.delete(memory, actor=OWNER)
    return done(request, gettext("The memory is deleted."))


def _seen(request: HttpRequest, memory_id: str) -> Memory:
    return as_seen(request, Memory.find(memory_id))


def _moved_to(request: HttpRequest, memory: Memory) -> HttpResponse:
    address = reverse("console:memory", args=[memory.id])
    return done(request, gettext("The memory is saved."), go=address)
