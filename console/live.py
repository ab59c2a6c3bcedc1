"""The socket that tells a page when to refresh. It carries hints, never state."""

import asyncio
from typing import Any

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.contrib.auth import get_user
from django.http import HttpRequest

from core import live
from core.audit import last_event_id

PULSE_SECONDS = 10
SIGNED_OUT = 4401


class LiveConsumer(AsyncJsonWebsocketConsumer):
    groups = [live.GROUP]
    _pulse: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        await self.accept()
        self._pulse = asyncio.create_task(self._beat())

    async def disconnect(self, code: int) -> None:
        if self._pulse:
            self._pulse.cancel()

    async def hint(self, event: dict[str, Any]) -> None:
        await self.send_json(event["hint"])

    async def _beat(self) -> None:
        """Lets the page notice a dead link or a lost hint, and ends with the session."""
        while (last := await self._last_event_for_owner()) is not None:
            await self.send_json({"type": "pulse", "last": last})
            await asyncio.sleep(PULSE_SECONDS)
        await self.close(SIGNED_OUT)

    @database_sync_to_async
    def _last_event_for_owner(self) -> int | None:
        session, request = self.scope["session"], HttpRequest()
        request.session = session.__class__(session.session_key)
        return last_event_id() if get_user(request).is_authenticated else None
