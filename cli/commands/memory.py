"""`boss memory`: import and search conversations."""

import textwrap
from pathlib import Path
from typing import Any

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from cli.terminal import json_option, say, tell
from conversations.models import Message
from conversations.topics import named_topic
from core import audit
from core.texts import storable
from memory.imports import import_conversation
from memory.search import MAX_HITS, Hit, search_messages


@click.group("memory")
def command() -> None:
    """Import and search conversations."""


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--topic", required=True, help="The topic's name. It is created if it is new.")
@json_option
def import_file(file: Path, topic: str, as_json: bool) -> None:
    """Import JSON Lines of {"id", "speaker", "time", "text"}. Known ids are skipped."""
    done = import_conversation(file, topic, actor=audit.OWNER)
    counts = {"imported": done.added, "skipped": done.already_there}
    if as_json:
        print_json({"topic": done.topic.id, **counts})
    else:
        say(_("Messages imported: %(imported)s. Already there: %(skipped)s.") % counts)


@command.command()
@click.argument("query", required=False)
@click.option("--topic", "topic_name", help="Search this topic alone.")
@click.option("--limit", type=click.IntRange(1, MAX_HITS), default=10, show_default=True)
@json_option
def search(query: str | None, topic_name: str | None, limit: int, as_json: bool) -> None:
    """Search messages. With no QUERY, read one a line from standard input."""
    topic = None if topic_name is None else named_topic(topic_name)
    typed = click.open_file("-", encoding="utf-8-sig", errors="replace")
    for line in typed if query is None else [query]:
        text = storable(line.rstrip("\r\n"))
        hits = search_messages(text, topic, limit=limit)
        if as_json:
            print_json({"query": text, "hits": [_describe(hit) for hit in hits]})
            continue
        if query is None:
            say(f"? {text}")
        for hit in hits:
            say(_one_line(_describe(hit)))
        if not hits:
            tell(_("Nothing was found."))


def _describe(hit: Hit[Message]) -> dict[str, Any]:
    message = hit.record
    return {
        "id": message.id if message.imported_id is None else message.imported_id,
        "message": message.id,
        "topic": message.topic_id,
        "speaker": message.speaker or message.role,
        "time": message.created_at,
        "text": message.text,
        "withheld": message.withheld,
        "score": round(hit.score, 5),
        "why": hit.explain(),
    }


def _one_line(hit: dict[str, Any]) -> str:
    said = textwrap.wrap(f"{hit['speaker']}: {hit['text'][:400]}", 200)[0]
    return f"{hit['id']}\t{hit['time']:%Y-%m-%d}\t{said}"
