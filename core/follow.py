"""Follows the event log as it grows.

Both forms yield three things: each Event after the given id, in order and exactly once; passing
hints such as streamed text, as dicts; and None after `idle` quiet seconds, for keep-alives.
Hints make it prompt, and a look at the log on each idle turn makes it complete.
"""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field

from asgiref.sync import sync_to_async

from core import live
from core.db import release_connection
from core.models import Event

Item = Event | live.Message | None
_PAGE = 500
_MAX_HINTS = 1000


def follow(after: int, *, topic: str = "", idle: float = 1) -> Generator[Item, None, None]:
    wake = threading.Event()
    cursor = _Cursor(after, topic, wake.set)
    with live.listening(cursor.hear):
        while True:
            wake.clear()
            yield from cursor.take_hints()
            if cursor.behind:
                yield from cursor.read()
            elif not wake.wait(idle):
                cursor.behind = True
                yield None


async def afollow(after: int, *, topic: str = "", idle: float = 5) -> AsyncGenerator[Item, None]:
    wake, loop = asyncio.Event(), asyncio.get_running_loop()
    cursor = _Cursor(after, topic, lambda: loop.call_soon_threadsafe(wake.set))
    with live.listening(cursor.hear):
        while True:
            wake.clear()
            for hint in cursor.take_hints():
                yield hint
            if cursor.behind:
                for event in await sync_to_async(cursor.read)():
                    yield event
                continue
            with suppress(TimeoutError):
                await asyncio.wait_for(wake.wait(), idle)
            if not wake.is_set():
                cursor.behind = True
                yield None


@dataclass
class _Cursor:
    after: int
    topic: str
    wake: Callable[[], object]
    behind: bool = True
    hints: deque[live.Message] = field(default_factory=lambda: deque(maxlen=_MAX_HINTS))

    def hear(self, message: live.Message) -> None:
        topics = message.get("topics") or [message.get("topic")]
        if message["type"] in live.ENGINE_TYPES or (self.topic and self.topic not in topics):
            return
        if message["type"] == "events":
            self.behind = True
        else:
            self.hints.append(message)
        self.wake()

    def take_hints(self) -> list[live.Message]:
        return [self.hints.popleft() for _ in range(len(self.hints))]

    def read(self) -> list[Event]:
        # Cleared before the query, so that a commit during it is looked for again.
        self.behind = False
        rows = Event.objects.filter(id__gt=self.after).order_by("id")
        try:
            events = list((rows.filter(topic=self.topic) if self.topic else rows)[:_PAGE])
        finally:
            release_connection()
        if events:
            self.after = events[-1].id
        if len(events) == _PAGE:
            self.behind = True
        return events
