"""The console's components. docs/console.md lists them."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django import template
from django.forms import BoundField
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString

from console import markup
from console.paging import Page
from core.phrases import render
from deliverables.casefile import Line

register = template.Library()
register.filter("markdown", markup.markdown)

_TONES = {
    "good": "completed accepted accept passed confirmed done valid enabled consensus active",
    "bad": "failed rejected reject void interrupted aborted rolled_back high",
    "busy": "running executing verifying boss_review validating pending",
    "warn": "owner_decision rework_clarification precondition_changed clarification paused partial "
    "waiting_tool unsupported rework reopen insufficient_evidence dissent unknown draft ready "
    "candidate",
}
_TONE_OF = {status: tone for tone, statuses in _TONES.items() for status in statuses.split()}


@register.filter
def tone(status: str) -> str:
    return _TONE_OF.get(status, "plain")


@register.filter
def line_tone(line: Line) -> str:
    if line.standing.is_faulted:
        return "bad"
    if not (line.check or line.verdict):
        return "plain"
    return "warn" if line.standing.is_open else "good"


@register.filter
def phrase(stored: Mapping[str, Any] | str | None) -> str:
    return stored if isinstance(stored, str) else render(stored)


@register.filter
def when(moment: datetime | None) -> str:
    """The script rewrites it in the reader's own time zone."""
    if not moment:
        return ""
    shown = moment.strftime("%Y-%m-%d %H:%M %Z")
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(timespec="seconds"), shown)


@register.filter
def number(value: int | None) -> str:
    return f"{value or 0:,}"


@register.filter
def money(dollars: float | None) -> str:
    if dollars is None:
        return ""
    return f"${dollars:,.2f}" if dollars >= 0.1 or not dollars else f"${dollars:.4f}"


@register.filter
def pretty_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2)


@register.filter
def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


@register.simple_tag
def icon(name: str) -> SafeString:
    markup = '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>'
    return format_html(markup, static("console/icons.svg"), name)


@register.simple_tag
def badge(label: str, tone: str = "plain") -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.simple_tag
def status(record: Any) -> SafeString:
    return badge(record.get_status_display(), tone(record.status))


@register.simple_tag
def action(url: str, label: str, style: str = "", **values: Any) -> SafeString:
    """A button that posts `values` to a view, which answers with done() or a Problem."""
    return _button("hx-post", url, label, style, values)


@register.simple_tag
def opener(url: str, label: str, style: str = "", **values: Any) -> SafeString:
    """A button that opens a dialog: a view whose template extends console/dialog.html."""
    return _button('hx-target="#dialog" hx-swap="innerHTML" hx-get', url, label, style, values)


@register.inclusion_tag("console/parts/field.html")
def field(bound: BoundField) -> dict[str, Any]:
    return {"field": bound}


@register.inclusion_tag("console/parts/pager.html")
def pager(page: Page[Any]) -> dict[str, Any]:
    return {"page": page}


def _button(verb: str, url: str, label: str, style: str, values: dict[str, Any]) -> SafeString:
    markup = f'<button type="button" class="button {{}}" {verb}="{{}}" hx-vals="{{}}">{{}}</button>'
    return format_html(markup, style, url, json.dumps(values), label)
