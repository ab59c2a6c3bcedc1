"""The live view as a web server's consumer sees it. Asynchronous, and free of Playwright."""

import asyncio
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from browser_bridge import launcher
from browser_bridge.messages import SeatSpec
from browser_bridge.store import Store


class LiveView:
    """Holds the seat until it is closed; the sign-in is saved as it happens.

    Events out, each ready to be sent on as JSON:
        {"type": "waiting"}                      a turn has the seat for now
        {"type": "frame", "jpeg": BASE64, "width": W, "height": H, "url": URL}
        {"type": "closed", "reason": PHRASE}     always the last; empty unless something failed

    Events in, with x and y measured in a frame's `width` and `height` (others are ignored):
        {"type": "mouse", "action": "move|down|up|click", "x", "y", "button"?, "clicks"?}
        {"type": "wheel", "x", "y", "dx", "dy"}
        {"type": "key", "key": "Enter", "modifiers"?: ["Control", "Shift", "Alt", "Meta"]}
        {"type": "text", "text": TEXT}           a paste, or an input method's result
        {"type": "go", "to": "home|back|reload"}
    """

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket

    @classmethod
    async def open(cls, folder: Path, seat: SeatSpec) -> "LiveView":
        endpoint = await asyncio.to_thread(launcher.find_or_start, Store(folder))
        socket = await connect(**launcher.connection_options(endpoint), close_timeout=1)
        request = {"operation": "live", "arguments": {"seat": seat.model_dump()}}
        await socket.send(json.dumps(request))
        return cls(socket)

    async def events(self) -> AsyncIterator[dict[str, Any]]:
        reason = {}
        with suppress(ConnectionClosed):
            async for text in self._socket:
                event = json.loads(text)
                if "type" in event:
                    yield event
                elif "problem" in event:
                    reason = event["problem"]["reason"]
        yield {"type": "closed", "reason": reason}

    async def send(self, event: Mapping[str, Any]) -> None:
        with suppress(ConnectionClosed):
            await self._socket.send(json.dumps(event))

    async def close(self) -> None:
        await self._socket.close()
