"""The notes of a topic's summary, and which of them may still be shown to a model."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from conversations.models import Message
from core.models import DataClass
from memory.echoes import retired_wordings
from memory.models import Summary
from memory.retrieval.terms import terms_of

Note = dict[str, Any]


def latest_summary(topic_id: str) -> Summary | None:
    return Summary.objects.filter(topic_id=topic_id).order_by("-version").first()


def screen(notes: Sequence[Note]) -> list[tuple[Note, bool]]:
    """Each note with its sources' present data class, and whether it states a retired memory."""
    if not notes:
        return []
    sources = Message.objects.filter(id__in={each for note in notes for each in note["sources"]})
    marked = sources.filter(Q(withheld=True) | Q(data_class=DataClass.PRIVATE))
    rows = list(marked.values_list("id", "withheld", "data_class"))
    withheld = {message_id for message_id, is_withheld, _ in rows if is_withheld}
    private = {message_id for message_id, _, data_class in rows if data_class == DataClass.PRIVATE}
    wordings = retired_wordings()
    screened = []
    for note in notes:
        terms = set(terms_of(note["text"]))
        retired = not withheld.isdisjoint(note["sources"]) or any(
            wording.is_restated_by(terms) for wording in wordings
        )
        raised = {} if private.isdisjoint(note["sources"]) else {"data_class": "private"}
        screened.append((note | raised, retired))
    return screened
