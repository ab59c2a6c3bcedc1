"""An answer on its way to the pages that watch it.

A hint holds everything since the text was last stored, and says where that starts. A watcher
keeps `text[:offset] + hint["text"]`, so a hint that is lost or doubled does no harm.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from conversations.models import Message
from core import live
from core.db import release_connection, write

_STORE_SECONDS = 1
_STORE_CHARACTERS = 4000
_streams: dict[tuple[str, int], "Stream"] = {}


class Stream:
    def __init__(self, answer: Message) -> None:
        self._answer = answer
        self._stored, self._fresh = "", ""
        self._stored_at = time.monotonic()
        self.text = ""

    def add(self, piece: str) -> None:
        for start in range(0, len(piece), _STORE_CHARACTERS):
            self._fresh += piece[start : start + _STORE_CHARACTERS]
            self.text = self._stored + self._fresh
            self._publish()
            overdue = time.monotonic() - self._stored_at > _STORE_SECONDS
            if overdue or len(self._fresh) >= _STORE_CHARACTERS:
                self._store()

    def _publish(self) -> None:
        answer = self._answer
        where = {"topic": answer.topic_id, "message": answer.id, "attempt": answer.attempt}
        live.publish({"type": "text", **where, "offset": len(self._stored), "text": self._fresh})

    def _store(self) -> None:
        """For a page that is served by another process, and for after a crash."""
        answer = self._answer
        with write():
            row = Message.objects.filter(id=answer.id, attempt=answer.attempt)
            row.filter(status=Message.Status.PENDING).update(text=self.text)
        release_connection()
        self._stored, self._fresh, self._stored_at = self.text, "", time.monotonic()


@contextmanager
def streaming(answer: Message) -> Iterator[Stream]:
    key = answer.id, answer.attempt
    _streams[key] = stream = Stream(answer)
    try:
        yield stream
    finally:
        _streams.pop(key, None)


def text_so_far(message: Message) -> str:
    """What a page shows when it loads or reconnects. It listens for hints first."""
    pending = message.status == Message.Status.PENDING
    stream = _streams.get((message.id, message.attempt)) if pending else None
    return stream.text if stream and stream.text else message.text
