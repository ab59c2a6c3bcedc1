"""Carries hints between processes: by local sockets, or by Redis when scaled out."""

import atexit
import logging
import os
import secrets
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NoReturn, Protocol

from django.conf import settings

from core.locks import run_folder
from core.redis_server import redis_client

logger = logging.getLogger(__name__)
MAX_BYTES = 128 * 1024
# A socket's path holds 108 bytes on Linux and 104 on macOS; this leaves room for the file name.
_LONGEST_FOLDER = 85
_PATIENCE_SECONDS = 0.25
_REDIS_REST_SECONDS = 1
_guard = threading.Lock()

Deliver = Callable[[bytes], None]


class Carrier(Protocol):
    def send(self, data: bytes) -> None:
        """To every other process that listens. It never raises, and never waits long."""

    def listen(self, deliver: Deliver) -> None:
        """From now on, call `deliver` on a thread of its own. Later calls change nothing."""


def carrier() -> Carrier:
    with _guard:
        return _open(settings.BOSS_REDIS_URL, settings.BOSS_HOME)


@cache
def _open(redis_url: str, home: Path) -> Carrier:
    return RedisCarrier() if redis_url else SocketCarrier(run_folder() / "hints")


class SocketCarrier:
    """Each listening process binds a datagram socket in one folder, so there is no hub to lose."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        if len(os.fsencode(folder)) > _LONGEST_FOLDER and Path("/proc/self/fd").is_dir():
            folder = Path(f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}")
        self._folder = folder
        self._own = folder / secrets.token_hex(6)
        self._once = threading.Lock()
        self._stalled: set[Path] = set()

    def send(self, data: bytes) -> None:
        with suppress(OSError):
            for peer in self._folder.iterdir():
                if peer != self._own:
                    self._send_to(peer, data)

    def listen(self, deliver: Deliver) -> None:
        if not self._once.acquire(blocking=False):
            return
        receiver = _datagrams(blocking=True)
        try:
            receiver.bind(str(self._own))
        except OSError as error:
            logger.warning("No local socket (%s): other commands are noticed late.", error)
            return
        atexit.register(self._own.unlink, missing_ok=True)
        _in_background(self._receive, receiver, deliver)

    def _send_to(self, peer: Path, data: bytes) -> None:
        deadline = time.monotonic() + (0 if peer in self._stalled else _PATIENCE_SECONDS)
        while True:
            try:
                # A socket each time: what a suspended peer leaves unread fills its sender's buffer.
                with _datagrams(blocking=False) as sender:
                    sender.sendto(data, str(peer))
                self._stalled.discard(peer)
            except BlockingIOError:
                # A burst fills the peer's queue for a moment. A suspended peer is waited for once.
                if time.monotonic() < deadline:
                    time.sleep(0.001)
                    continue
                self._stalled.add(peer)
            except ConnectionRefusedError:
                self._stalled.discard(peer)
                peer.unlink(missing_ok=True)
            except OSError as error:
                logger.debug("A hint was lost: %s", error)
            return

    @staticmethod
    def _receive(receiver: socket.socket, deliver: Deliver) -> NoReturn:
        while True:
            deliver(receiver.recv(MAX_BYTES))


class RedisCarrier:
    def __init__(self) -> None:
        self._redis = redis_client()
        # Publishing ignores the database number, which is what separates two installations.
        self._channel = f"boss:hints:{self._redis.get_connection_kwargs().get('db', 0)}"
        self._origin = secrets.token_bytes(8)
        self._once = threading.Lock()
        self._subscribed = threading.Event()
        self._rest_until = 0.0

    def send(self, data: bytes) -> None:
        if time.monotonic() < self._rest_until:
            return
        try:
            self._redis.publish(self._channel, self._origin + data)
        except Exception as error:
            self._rest_until = time.monotonic() + _REDIS_REST_SECONDS
            logger.warning("Redis did not take a hint: %s", error)

    def listen(self, deliver: Deliver) -> None:
        if self._once.acquire(blocking=False):
            _in_background(self._receive, deliver)
            self._subscribed.wait(_REDIS_REST_SECONDS)

    def _receive(self, deliver: Deliver) -> NoReturn:
        while True:
            try:
                self._subscribe(deliver)
            except Exception as error:
                logger.warning("Redis sends no hints: %s", error)
                time.sleep(_REDIS_REST_SECONDS)

    def _subscribe(self, deliver: Deliver) -> NoReturn:
        with self._redis.pubsub() as subscription:
            subscription.subscribe(self._channel)
            while True:
                message = subscription.get_message(timeout=10)
                self._subscribed.set()
                if message and message["type"] == "message" and message["data"][:8] != self._origin:
                    deliver(message["data"][8:])


def _datagrams(*, blocking: bool) -> socket.socket:
    opened = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    opened.setblocking(blocking)
    for buffer in (socket.SO_SNDBUF, socket.SO_RCVBUF):
        opened.setsockopt(socket.SOL_SOCKET, buffer, 4 * MAX_BYTES)
    return opened


def _in_background(receive: Callable[..., NoReturn], *args: object) -> None:
    threading.Thread(target=receive, args=args, name="hints", daemon=True).start()
