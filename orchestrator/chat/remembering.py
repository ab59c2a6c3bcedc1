"""Memories from a chat. Only the owner's own words are confirmed; a model's are candidates."""

import re

from conversations.models import Message
from core import audit
from core.transitions import update
from memory import memories
from memory.models import Memory

# This is not routing. Confirming takes the owner's authority, which no model can exercise.
_REMEMBER_THAT = re.compile(
    r"(?:(?:please,? )?remember(?: that\b| this ?:|[:,])"
    r"|(?:请你?)?(?:帮我)?记住(?![了没吗的])(?:这一?[点条]|一下)?)[\s:：,，]*(.+?)(?:\n\s*\n|\Z)",
    re.IGNORECASE | re.DOTALL,
)
_PROPOSAL = re.compile(
    rf"(?:({'|'.join(Memory.Kind.values)})\b\s*)?(?:\[([0-9a-f]{{6}})\])?[\s:：]*(.*)",
    re.IGNORECASE | re.DOTALL,
)


def obey_remember_that(message: Message, *, actor: str, is_owner: bool) -> None:
    """Inside write(). It works with any model, and when the model fails."""
    match = _REMEMBER_THAT.match(message.text)
    words = match[1].strip() if match else ""
    if not any(map(str.isalnum, words)) or words.endswith(("?", "？", "吗")):
        return
    keep = memories.remember if is_owner else memories.propose
    memory = keep(words, actor=actor, origin=memories.Origin.of(message))
    update(message, links={"memory": memory.id})


def take_proposal(
    argument: str, message: Message, data_class: str, in_view: list[str]
) -> dict[str, str]:
    """Inside write(): act on `@@remember`, and give the answer's links."""
    match = _PROPOSAL.match(argument)
    assert match, "every part of the pattern is optional"
    kind, short_id, text = (match[1] or "fact").lower(), match[2], match[3].strip()
    named = [each for each in in_view if short_id and each.endswith(short_id.lower())]
    outdated = Memory.objects.filter(id__in=named, status=Memory.Status.CONFIRMED).first()
    if said := Memory.objects.filter(id=message.links.get("memory"), message=message).first():
        # The owner's words stand. The model only files them.
        if said.status in Memory.LIVE and match[1]:
            memories.edit(said, kind=kind, actor=audit.BOSS)
        replaces = {"outdated_memory": outdated.id} if outdated and outdated != said else {}
        return {"memory": said.id, **replaces}
    if not text:
        return {}
    origin = memories.Origin(message.topic_id, message.id, data_class)
    memory = memories.propose(text, kind, actor=audit.BOSS, origin=origin, supersedes=outdated)
    return {"memory": memory.id}


def memory_links(message: Message) -> dict[str, str]:
    """The memory that the message created, and one that it seems to contradict."""
    said = Memory.objects.filter(id=message.links.get("memory"), status__in=Memory.LIVE).first()
    if said is None:
        return {}
    rivals = memories.conflicts_with(said)
    return {"memory": said.id} | ({"outdated_memory": rivals[0].id} if rivals else {})
