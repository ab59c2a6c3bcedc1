"""Sources that do not fit one prompt are read in declared parts, and every part is read."""

from collections.abc import Iterator

from core.phrases import Phrase, phrase
from core.prompts import render_prompt
from deliverables.evidence import gather
from deliverables.inputs import Material, plan_goal, upstream_material
from deliverables.models import Evidence
from gateway.budgets import PROFILES
from gateway.requests import Turn
from gateway.tokens import estimate_tokens, input_room
from orchestrator.capabilities.work import Work
from verifiers.quotes import squeeze

_INSTRUCTIONS = 600
_SMALLEST_PART = 500
# So that a sentence on a boundary is whole in one of the two parts.
_OVERLAP = 300


def fitted(work: Work, sources: list[Material]) -> tuple[list[Material], list[Phrase]]:
    """The sources, with the longest replaced by their relevant passages until all fit."""
    task, room = work.task, _room(work)
    others = [*plan_goal(task), *upstream_material(task)]
    # The review must hold the same inputs, and the answer too.
    spare = room - work.max_output - sum(_size(each) for each in others)
    kept, limits = {each.id: each for each in sources}, []
    for source in sorted(sources, key=_size, reverse=True):
        if sum(map(_size, kept.values())) <= spare:
            break
        parts = list(_parts(source.text or "", room))
        text = "\n".join(
            passage
            for number, part in enumerate(parts, 1)
            for passage in _passages(work, source, part, number, len(parts))
        )
        kept[source.id] = Material(source.label, text, source.id)
        details = {"label": source.label, "parts": len(parts)}
        work.keep(gather(Evidence.Kind.WORKING, source.id, text=text, details=details))
        limits.append(
            phrase(
                "%(label)s was read in %(parts)s parts, and the writer saw only the passages "
                "chosen from them.",
                label=source.label,
                parts=len(parts),
            )
        )
    return list(kept.values()), limits


def _passages(work: Work, source: Material, part: str, number: int, parts: int) -> Iterator[str]:
    """Only what is really in the part, so that the writer cannot be handed an invention."""
    prompt = render_prompt(
        "work/excerpts",
        work.task.plan.language,
        goal=work.task.goal,
        source=source,
        part=part,
        number=number,
        parts=parts,
    )
    answer = work.ask(f"read:{source.id}:{number}", [Turn("user", prompt)], temperature=0)
    whole = squeeze(part)
    for line in answer.text.splitlines():
        passage = line.strip().removeprefix("- ").strip('"“” ')
        if len(passage) > len("NONE") and squeeze(passage) in whole:
            yield passage


def _parts(text: str, tokens: int) -> Iterator[str]:
    start = 0
    while True:
        length = tokens * 4
        while (size := estimate_tokens(text[start : start + length])) > tokens:
            length = length * tokens // size - 1
        yield text[start : start + length]
        if start + length >= len(text):
            return
        start += length - min(_OVERLAP, length // 4)


def _room(work: Work) -> int:
    cap = PROFILES[work.task.plan.profile].input
    room = input_room(work.channel, work.max_output)
    fixed = _INSTRUCTIONS + estimate_tokens(work.task.goal)
    return max(_SMALLEST_PART, min(room, cap or room) - fixed)


def _size(material: Material) -> int:
    return estimate_tokens(material.text or "")
