"""The bridge's one interface: a WebSocket on loopback, opened by a token only the owner can read.

A connection carries one request and its reply, or one live view.
"""

import asyncio
import hmac
import json
import logging
import os
import secrets
import signal
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

from browser_bridge.live import show_live
from browser_bridge.messages import MAX_MESSAGE_BYTES, BridgeError, SeatSpec
from browser_bridge.service import OPERATIONS, Service
from browser_bridge.store import Endpoint, Store, save
from browser_bridge.wording import phrase

log = logging.getLogger(__name__)


class AlreadyRunning(Exception):
    """Another bridge has this folder."""


class Server:
    def __init__(self, store: Store, stay: bool) -> None:
        self.store = store
        self.stay = stay
        self.service = Service(store)
        self.idle_seconds = float(os.environ.get("BOSS_BRIDGE_IDLE_SECONDS", "120"))
        self.memory_limit = int(os.environ.get("BOSS_BRIDGE_MEMORY_MB", "2500")) << 20
        self._operations = {name: validate_call(getattr(self.service, name)) for name in OPERATIONS}
        self._token = secrets.token_urlsafe(32)
        self._requests = 0
        self._last_request = time.monotonic()
        self._stop = asyncio.Event()

    async def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, self._stop.set)
        server = await serve(
            self._handle,
            "127.0.0.1",
            0,
            process_request=self._authenticate,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            ping_timeout=120,
            close_timeout=1,
        )
        port = next(iter(server.sockets)).getsockname()[1]
        save(self.store.endpoint, Endpoint(port=port, token=self._token, pid=os.getpid()))
        log.info("The bridge is listening on 127.0.0.1:%d", port)
        try:
            await self._keep_house()
        finally:
            self._stop.set()
            self.store.endpoint.unlink(missing_ok=True)
            server.close()
            await self.service.shut_down()

    async def _keep_house(self) -> None:
        pruned = 0.0
        while not self._stop.is_set():
            if time.time() - pruned > 86_400:
                await asyncio.to_thread(self.store.prune)
                pruned = time.time()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stop.wait(), min(5, self.idle_seconds / 2))
                return
            await self.service.tidy(self.idle_seconds, self.memory_limit)
            if self._requests or self.service.jobs:
                self._last_request = time.monotonic()
            if not self.stay and time.monotonic() - self._last_request > self.idle_seconds:
                return

    def _authenticate(self, connection: ServerConnection, request: Request) -> Response | None:
        offered = "".join(request.headers.get_all("Authorization")).encode(errors="replace")
        if hmac.compare_digest(offered, f"Bearer {self._token}".encode()):
            return None
        return connection.respond(HTTPStatus.UNAUTHORIZED, "The bridge's token is needed.\n")

    async def _handle(self, connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            reply = await self._reply(connection, await connection.recv())
            # A bridge that is stopping says nothing, so that the caller turns to the next one.
            if not self._stop.is_set():
                await connection.send(to_json(reply), text=True)

    async def _reply(self, connection: ServerConnection, message: str | bytes) -> dict[str, Any]:
        try:
            request = json.loads(message)
            operation, arguments = request["operation"], request["arguments"]
            if operation == "health":  # Watching the bridge must not keep it awake.
                return {"result": await self.service.health()}
            return {"result": await self._perform(connection, operation, arguments)}
        except BridgeError as error:
            return {"problem": error.problem}
        except (ValidationError, json.JSONDecodeError, KeyError) as error:
            log.warning("A request was refused: %s", type(error).__name__)
            return {"problem": BridgeError("refused", phrase("The request is not valid.")).problem}

    async def _perform(
        self, connection: ServerConnection, operation: str, arguments: dict[str, Any]
    ) -> Any:
        self._requests += 1
        try:
            if operation == "live":
                spec = SeatSpec.model_validate(arguments["seat"])
                return await show_live(connection, self.service.seat(spec.id), spec)
            return await self._operations[operation](**arguments)
        except asyncio.CancelledError:
            raise BridgeError("not_sent", phrase("The seat was reset.")) from None
        finally:
            self._requests -= 1
            self._last_request = time.monotonic()


def run_bridge(store: Store, stay: bool = False) -> None:
    """Serve until stopped or idle. With `stay`, only the browsers go when it is idle."""
    store.create()
    try:
        # Callers take the lock for an instant to see whether a bridge is running.
        with FileLock(store.lock, timeout=2):
            store.endpoint.unlink(missing_ok=True)
            asyncio.run(Server(store, stay).run())
    except Timeout as error:
        raise AlreadyRunning("A bridge is already running for this data folder.") from error
