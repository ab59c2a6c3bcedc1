"""What a model is given of the files that the owner attached, and what the owner is told."""

import base64
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from conversations.models import Message, Source
from core import blobs
from core.db import release_connection, write
from core.models import DataClass
from core.phrases import Phrase, phrase, render
from core.prompts import render_prompt
from core.texts import storable
from gateway.models import Channel
from gateway.redaction import hide_secrets, load_keys
from gateway.requests import Image
from memory.context import Excerpt
from memory.models import Extract
from verifiers.capped import call_capped
from verifiers.filetypes import sniff
from verifiers.report import Refused as Unreadable

MAX_CHARACTERS = 400_000
MAX_IMAGES = 8
# A file stays in view for the follow-up questions, in less room.
_FOLLOW_UPS, _FOLLOW_UP_TOKENS = 5, 8000
_LONGEST_SECRET = 20_000


@dataclass
class Attached:
    excerpts: list[Excerpt] = field(default_factory=list)
    images: dict[Source, Image] = field(default_factory=dict)
    notices: list[Phrase] = field(default_factory=list)


def owner_messages_in_view(message: Message, channel: Channel) -> list[Message]:
    """The message and the owner's few before it, newest first, if this channel may see them."""
    earlier = message.topic.messages.filter(id__lt=message.id).order_by("-id")[: 2 * _FOLLOW_UPS]
    return [message] + [
        each
        for each in earlier
        if each.role == Message.Role.OWNER
        and not each.withheld
        and (each.data_class != DataClass.PRIVATE or channel.cleared_for_private)
    ]


def sources_of(messages: list[Message]) -> list[Source]:
    ids = dict.fromkeys(source_id for message in messages for source_id in message.attachments)
    found = Source.objects.in_bulk(ids)
    return [found[source_id] for source_id in ids]


def read_attachments(message: Message, channel: Channel, language: str) -> Attached:
    attached = Attached()
    for source in sources_of(owner_messages_in_view(message, channel)):
        is_new = source.id in message.attachments
        extract = Extract.objects.filter(source=source).first() or _extract(source)
        shortfall = extract.shortfall or None
        if extract.picture and not (shortfall := _why_not_shown(channel, attached)):
            attached.images[source] = Image(bytes(extract.picture), "image/jpeg")
            continue
        if shortfall and is_new:
            attached.notices.append(_about(source.label, shortfall))
        # Told nothing, a model describes a file that it never saw.
        text = extract.text or render_prompt("chat/unread", language, why=render(shortfall))
        limit = None if is_new else _FOLLOW_UP_TOKENS
        excerpt = Excerpt("attachment", source.id, source.label, text, source.data_class, limit)
        attached.excerpts.append(excerpt)
    return attached


def notices_of_cuts(message: Message, attached: Attached, manifest: dict[str, Any]) -> list[Phrase]:
    cut = {each["id"] for each in manifest["chosen"] if each.get("cut")}
    lost = {each["id"] for each in manifest["left_out"]}
    in_part = phrase(
        "It does not fit whole, so the most relevant parts were sent. If the model takes more, "
        "set its window in the channel's settings."
    )
    not_at_all = phrase("There was no room for it. Use a channel with a larger window.")
    return [
        _about(each.label, in_part if each.id in cut else not_at_all)
        for each in attached.excerpts
        if each.id in message.attachments and each.id in cut | lost
    ]


def _about(name: str, what: Phrase) -> Phrase:
    return phrase("%(name)s: %(what)s", name=name, what=what)


def _why_not_shown(channel: Channel, attached: Attached) -> Phrase | None:
    if not channel.images:
        return phrase(
            "The image was not sent, because %(name)s has not passed an image test. "
            "Test it with images, or use another channel.",
            name=channel.name,
        )
    if len(attached.images) == MAX_IMAGES:
        return phrase("It was not sent: a call takes at most %(limit)s images.", limit=MAX_IMAGES)
    return None


def _extract(source: Source) -> Extract:
    extract = Extract(source=source)
    load_keys()
    release_connection()
    with blobs.read_back(source.sha256) as path:
        try:
            _read_into(extract, path, source.label)
        except Unreadable as error:
            extract.shortfall = phrase(error.finding.template, **error.finding.params)
    with write():
        Extract.objects.bulk_create([extract], ignore_conflicts=True)
    return extract


def _read_into(extract: Extract, path: Path, name: str) -> None:
    from verifiers.web.reading import read_file  # It loads an HTTP client and the parsers.

    with path.open("rb") as file:
        is_image = (sniff(file.read(4096)) or "").startswith("image/")
    if is_image:
        target = "orchestrator.chat.pictures:as_jpeg"
        picture = call_capped(target, seconds=30, memory_mb=1024, path=str(path))
        extract.picture = base64.b64decode(picture)
        return
    reading = read_file(path, name)
    text = storable(reading.text)
    if len(text) > MAX_CHARACTERS:
        # Hidden before the cut, since half of a credential is no longer recognised as one.
        text = hide_secrets(text[: MAX_CHARACTERS + _LONGEST_SECRET])[:MAX_CHARACTERS]
        extract.shortfall = phrase(
            "A chat reads only its first %(limit)s characters. Ask for a plan to read all of it.",
            limit=MAX_CHARACTERS,
        )
    elif reading.caveats:
        extract.shortfall = phrase(reading.caveats[0].template, **reading.caveats[0].params)
    extract.text = text
