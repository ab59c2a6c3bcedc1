"""Sentences for the owner, as a template and its values, so that a caller can translate them."""

from typing import Any

Phrase = dict[str, Any]


def phrase(template: str, /, **params: Any) -> Phrase:
    """The shape that `core.phrases.render` reads. A value may itself be a phrase."""
    return {"template": template, "params": params}


def in_english(sentence: Phrase) -> str:
    values = {
        name: in_english(value) if isinstance(value, dict) else value
        for name, value in sentence["params"].items()
    }
    return str(sentence["template"] % values)
