"""The order in which a prompt is written, which is not the order in which room is given.

What changes least comes first: the rules, then the recent turns, and only then what was recalled
for this message. A provider's prompt cache therefore hits on all but the end.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from conversations.models import Message
from core.prompts import language_of, render_prompt
from gateway.requests import Request, Turn
from memory.context.packing import Item, Section

# The headings of templates/prompts/memory/context, in the longer language.
LAYOUT_TOKENS = 400
_OUR_TAG = re.compile(r"<(?=/?(context|excerpt)\b)", re.IGNORECASE)


def lay_out(request: Request, chosen: Sequence[Item], query: str) -> list[Turn]:
    rules = list(takewhile(lambda turn: turn.role == "system", request.turns))
    current, *following = request.turns[len(rules) :]
    # Where JSON is wanted, earlier answers in prose would be a bad example to follow.
    recent = [] if request.contract else [item for item in chosen if item.section == Section.RECENT]
    # Many chat templates insist that the first turn is the user's.
    recent = recent[sum(1 for _ in takewhile(_is_answer, recent)) :]
    as_turns = {item.id for item in recent}
    quoted = [item for item in chosen if item.section != Section.RECENT or item.id not in as_turns]
    if quoted:
        current = replace(current, text=f"{_block(quoted, query)}\n\n{current.text}")
    return [*rules, *_alternating([*map(_turn, recent), current]), *following]


def _block(items: list[Item], query: str) -> str:
    # Quoted text cannot close the block that marks it as data.
    items = [
        replace(item, text=_OUR_TAG.sub("‹", item.text), label=_OUR_TAG.sub("‹", item.label))
        for item in items
    ]
    sections = {name: [item for item in items if item.section == name] for name in Section.values}
    earlier = sections.pop(Section.EARLIER)
    return render_prompt(
        "memory/context",
        language_of(query),
        **sections,
        summary=[item for item in earlier if item.kind == "summary"],
        older=sorted((item for item in earlier if item.kind != "summary"), key=lambda i: i.id),
    )


def _is_answer(item: Item) -> bool:
    return item.kind == Message.Role.BOSS


def _turn(item: Item) -> Turn:
    if _is_answer(item):
        return Turn("assistant", item.text)
    if item.kind == Message.Role.OWNER:
        return Turn("user", item.text)
    return Turn("user", f"[{item.date} {item.label or item.kind}] {item.text}")


def _alternating(turns: Iterable[Turn]) -> list[Turn]:
    merged: list[Turn] = []
    for turn in turns:
        if merged and merged[-1].role == turn.role:
            merged[-1] = replace(turn, text=f"{merged[-1].text}\n\n{turn.text}")
        else:
            merged.append(turn)
    return merged
