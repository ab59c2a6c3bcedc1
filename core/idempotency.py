"""The same key and request replays the first answer; the same key with another is a conflict."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from core.db import write
from core.models import Reply
from core.phrases import phrase
from core.problems import Conflict

Answer = tuple[int, Any]


@dataclass(frozen=True)
class Once:
    """One keyed request. Keys belong to their caller, so nobody can replay another's answer."""

    caller: str
    key: str
    request_hash: str

    def replay(self) -> Answer | None:
        reply = Reply.objects.filter(key=self._stored_key()).first()
        if reply and reply.request_hash != self.request_hash:
            raise Conflict(
                "idempotency_key_reused",
                phrase("This key was already used for a different request. Send a new key."),
            )
        return (reply.status, reply.body) if reply else None

    @write()
    def run(self, action: Callable[[], Answer]) -> Answer:
        """The action and its stored answer commit together. A refused request stores nothing."""
        if replayed := self.replay():
            return replayed
        status, body = action()
        Reply.objects.create(
            key=self._stored_key(), request_hash=self.request_hash, status=status, body=body
        )
        return status, body

    def _stored_key(self) -> str:
        return hashlib.sha256(f"{self.caller}\n{self.key}".encode()).hexdigest()
