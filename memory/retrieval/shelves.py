"""Keeping the index level with the messages. Every search starts here, so none is missed."""

from collections.abc import Sequence

from django.db import connection
from django.db.models import QuerySet

from conversations.models import Message
from core.db import write
from memory.retrieval import index

MEMORIES = "memories"
# Other writers wait for one batch.
_BATCH_MESSAGES, _BATCH_CHARACTERS = 2000, 400_000


def index_new_messages(topic_ids: Sequence[str]) -> None:
    while behind := _waiting(topic_ids).values_list("topic_id", flat=True)[:1]:
        _index_batch(behind[0])


def _waiting(topic_ids: Sequence[str]) -> QuerySet[Message]:
    return Message.objects.filter(topic_id__in=topic_ids, position=None, status=Message.Status.DONE)


@write()
def _index_batch(topic_id: str) -> None:
    # Sorted here: asked to sort by id, a database walks the whole topic in that order.
    ids = sorted(_waiting([topic_id]).values_list("id", flat=True))[:_BATCH_MESSAGES]
    rows = Message.objects.filter(id__in=ids).order_by("id")
    entries: list[index.Entry] = []
    characters = 0
    for text, at, speaker in rows.values_list("text", "created_at", "speaker"):
        entries.append(index.Entry(text, at, speaker))
        if (characters := characters + len(text)) > _BATCH_CHARACTERS:
            break
    first = index.append(topic_id, entries)
    with connection.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {Message._meta.db_table} SET position = %s WHERE id = %s",
            list(enumerate(ids[: len(entries)], first)),
        )
