"""Has a model write a task's deliverables, one call each."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath

from django.utils import translation

from conversations.models import Source
from core import blobs
from core.phrases import Phrase, phrase, render
from core.problems import Refused
from core.prompts import LOCALES, render_prompt
from deliverables.delivery import Parcel, text_parcel
from deliverables.inputs import Material, plan_goal, upstream_material
from deliverables.models import Deliverable
from gateway.requests import Turn
from orchestrator.capabilities.work import Work
from plans.contract import DEFAULT_CAPABILITY, TaskSpec
from verifiers.filetypes import claimed_type

_ONE_FENCE = re.compile(r"(`{3,})([\w+-]*)[ \t]*\n(.*?)\n?\1", re.DOTALL)
_TEXT_TYPE = re.compile(r"^text/|[/+-](json|ndjson|jsonl|xml|yaml|toml)$")
# Without it, the built-in model repeats the items of a list over and over.
_SMALL_WRITER = {"sampling": {"repetition_penalty": 1.15}}
_MARKDOWN = (".md", ".markdown", "")


def write_deliverables(
    work: Work,
    prompt: str,
    sources: Sequence[Material],
    limits: Sequence[Phrase] = (),
    *,
    state_limits: bool = False,
) -> list[Parcel]:
    """`prompt` names the system prompt. Each later deliverable sees those written before it."""
    task, language = work.task, work.task.plan.language
    inputs = [*plan_goal(task), *upstream_material(task), *sources]
    if unread := [each.label for each in inputs if each.text is None]:
        reason = phrase(
            "Its input %(names)s has no text for a model to read. Replan without it.",
            names=unread,
        )
        raise Refused("input_unread", reason)
    criteria = [each for each in task.current_criteria() if not each.built_in]
    # A small model follows a plain request best, and takes a low word count for a target.
    plain = work.channel.small and task.capability == DEFAULT_CAPABILITY and len(task.expected) == 1
    parcels: list[Parcel] = []
    for name in (each["name"] for each in task.expected):
        system = render_prompt(prompt, language, name=name, cites=any(each.id for each in sources))
        user = render_prompt(
            "work/small" if plain else "work/task",
            language,
            goal=task.goal,
            name=name,
            several=len(task.expected) > 1,
            inputs=inputs,
            criteria=[each for each in criteria if each.deliverable == name],
            correction=task.correction,
            previous=_previous_version(work, name),
        )
        turns = [Turn("user", user)] if plain else [Turn("system", system), Turn("user", user)]
        answer = work.ask(f"write:{len(parcels)}", turns, options=_SMALL_WRITER if plain else {})
        text = _unwrapped(answer.text.strip(), name) + "\n"
        if state_limits and limits and PurePath(name).suffix.lower() in (*_MARKDOWN, ".txt"):
            text += _limits_section(limits, language)
        parcels.append(text_parcel(name, text, author=answer.model, limits=limits))
        inputs.append(Material(name, text))
    return parcels


def writable(task: TaskSpec, sources: Mapping[str, Source]) -> Iterator[Phrase]:
    """The rule for every capability that writes."""
    for each in task.deliverables:
        if not _TEXT_TYPE.search(claimed_type(each.name) or "text/"):
            yield phrase(
                "a model writes text, not %(name)s. Name it .md, .txt, .json or .csv, or have it "
                "delivered from outside.",
                name=each.name,
            )
    for key, source in sources.items():
        if source.kind == Source.Kind.REPOSITORY:
            yield phrase("the source %(id)s is a repository, which it cannot read.", id=key)


def _limits_section(limits: Sequence[Phrase], language: str) -> str:
    """Written by code, so that the model cannot leave out what it was not able to read."""
    with translation.override(LOCALES[language]):
        lines = [render(phrase("Limits:")), "", *(f"- {render(each)}" for each in limits)]
    return "\n---\n\n" + "\n".join(lines) + "\n"


def _previous_version(work: Work, name: str) -> str | None:
    if not work.task.correction:
        return None
    written = work.task.deliverables.filter(name=name, current=True)
    previous = written.filter(location=Deliverable.Location.INLINE).first()
    try:
        return blobs.read(previous.sha256).decode() if previous else None
    except blobs.BlobDamaged:
        return None


def _unwrapped(text: str, name: str) -> str:
    """Models put a file in a code fence. In Markdown, only a Markdown fence is such wrapping."""
    fence = _ONE_FENCE.fullmatch(text)
    if not fence:
        return text
    if PurePath(name).suffix.lower() in _MARKDOWN:
        return fence[3] if fence[2].lower() in ("markdown", "md") else text
    return text if f"\n{fence[1]}" in fence[3] else fence[3]
