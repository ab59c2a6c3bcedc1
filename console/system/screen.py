"""The live sign-in view: a seat's frames go to the page, and the owner's input to the seat."""

import asyncio
from typing import TYPE_CHECKING, Any

from channels.db import database_sync_to_async
from django.conf import settings
from django.http import QueryDict
from django.utils import translation

from console.live import LiveConsumer
from core.phrases import Phrase, phrase, render
from core.problems import Problem

if TYPE_CHECKING:
    from browser_bridge.live_client import LiveView


class ScreenConsumer(LiveConsumer):
    """Like any page's socket, it ends with the owner's session. Input is never logged or kept."""

    groups = []
    _view: "LiveView | None" = None
    _relay: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await super().connect()
        self._relay = asyncio.create_task(self._show())

    async def disconnect(self, code: int) -> None:
        await super().disconnect(code)
        if self._relay:
            self._relay.cancel()
        if self._view:
            await self._view.close()

    async def receive_json(self, content: Any, **kwargs: Any) -> None:
        if self._view:
            await self._view.send(content)

    async def _show(self) -> None:
        try:
            self._view = await _open(self.scope["url_route"]["kwargs"]["seat_id"])
        except Problem as problem:
            return await self._end(problem.reason)
        except OSError:
            return await self._end(phrase("The browser bridge could not be reached. Try again."))
        async for event in self._view.events():
            await (
                self._end(event["reason"]) if event["type"] == "closed" else self.send_json(event)
            )
        return None

    async def _end(self, reason: Phrase) -> None:
        language = QueryDict(self.scope["query_string"]).get("language", "")
        with translation.override(language if language in dict(settings.LANGUAGES) else None):
            text = render(reason)
        await self.send_json({"type": "closed", "reason": text}, close=True)


async def _open(seat_id: str) -> "LiveView":
    # The bridge's client is loaded only by those who have a seat.
    from browser_bridge.live_client import LiveView
    from gateway.seat_config import bridge_folder, bridge_problems
    from gateway.seats import find_seat

    seat = await database_sync_to_async(find_seat)(seat_id)
    with bridge_problems():
        return await LiveView.open(bridge_folder(), seat.spec)
