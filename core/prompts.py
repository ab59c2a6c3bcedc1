"""Prompts are template files: templates/prompts/<name>.<language>.j2, in `en` and `zh`."""

import json
import re
from functools import cache, partial
from typing import Any, Literal

from django.conf import settings
from jinja2 import Environment, FileSystemLoader, StrictUndefined

Language = Literal["en", "zh"]
# Django's name for each language.
LOCALES = {"en": "en", "zh": "zh-hans"}
_HAN = re.compile(r"[\u3400-\u9fff]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")


def render_prompt(name: str, language: str, /, **context: Any) -> str:
    return _environment().get_template(f"{name}.{language}.j2").render(context).strip()


def language_of(text: str) -> Language:
    """Chinese text is full of English terms, and the reverse is rare, so Chinese wins ties."""
    sample = text[:4000]
    return "zh" if len(_HAN.findall(sample)) >= max(1, len(_LATIN_WORD.findall(sample))) else "en"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(settings.BOSS_ASSETS / "templates" / "prompts"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["compact_json"] = partial(
        json.dumps, ensure_ascii=False, separators=(",", ":")
    )
    return environment
