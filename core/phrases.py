"""Sentences that are stored now and shown later, in the language of whoever reads them."""

from collections.abc import Mapping
from typing import Any

from django.utils.translation import gettext, pgettext

Phrase = dict[str, Any]


def phrase(template: str, /, **params: Any) -> Phrase:
    """An English template with %(name)s slots. A value may be a phrase, or a list of values."""
    return {"template": template, "params": params}


def render(stored: Mapping[str, Any] | None) -> str:
    if not stored:
        return ""
    params = {name: _render_value(value) for name, value in stored["params"].items()}
    text = gettext(stored["template"])
    return text % params if params else text


def _render_value(value: Any) -> Any:
    if isinstance(value, Mapping) and "template" in value:
        return render(value)
    if isinstance(value, list):
        sentences = value and isinstance(value[0], Mapping)
        separator = " " if sentences else pgettext("between the items of a list", ", ")
        return separator.join(str(_render_value(item)) for item in value)
    return value
