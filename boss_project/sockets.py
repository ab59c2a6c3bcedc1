"""What every WebSocket passes through, and what feeds its consumers."""

import asyncio
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer

from boss_project.bodies import header_map
from boss_project.hosts import is_own_origin
from core import live


class OwnerOnly:
    """Inside AuthMiddlewareStack: admits the signed-in owner, from one of our own pages."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        headers = header_map(scope)
        own_page = is_own_origin(headers.get("origin", ""), headers.get("host", ""))
        if own_page and scope["user"].is_authenticated:
            await self.app(scope, receive, send)
        else:
            await refuse(scope, receive, send)


async def refuse(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    await send({"type": "websocket.close"})


class HintRelay:
    """While any socket is open, repeats core.live's hints in the Channels group live.GROUP."""

    def __init__(self, app: Any) -> None:
        self.app = app
        self._sockets = 0
        self._relay: asyncio.Task[None] | None = None

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        self._sockets += 1
        if self._sockets == 1:
            self._relay = asyncio.create_task(_relay())
        try:
            await self.app(scope, receive, send)
        finally:
            self._sockets -= 1
            if self._relay and not self._sockets:
                self._relay.cancel()


async def _relay() -> None:
    loop, layer = asyncio.get_running_loop(), get_channel_layer()
    assert layer is not None
    hints: asyncio.Queue[live.Message] = asyncio.Queue()

    def hear(hint: live.Message) -> None:
        if hint["type"] not in live.ENGINE_TYPES:
            # The in-memory layer does not wake the loop from another thread; this does.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(hints.put_nowait, hint)

    with live.listening(hear):
        while True:
            await layer.group_send(live.GROUP, {"type": "hint", "hint": await hints.get()})
