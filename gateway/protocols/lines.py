"""Kept-alive HTTP connections that another thread can cut.

A shared pool does not say which socket a request is waiting on, so a call that has had no byte
yet could not be cancelled. Each call therefore borrows a line: one SDK client, one connection.
"""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

import httpx2

from core.phrases import phrase
from gateway.models import Channel, FailureKind
from gateway.protocols.base import Failure, Stop

CONNECT_SECONDS = 15
# Under the five seconds after which many servers hang up: a request that crosses a hang-up has
# an unknown outcome, and could not be sent again.
_KEEP_ALIVE_SECONDS = 4
_IDLE_SECONDS = 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

MakeClient = Callable[[Channel, httpx2.Client], Any]


class Line:
    def __init__(self, channel: Channel, make_client: MakeClient) -> None:
        self.stop = Stop()
        self.request_left = False
        self.idle_since = 0.0
        self._socket: socket.socket | None = None
        url = urlsplit(channel.base_url)
        self.http = httpx2.Client(
            verify=_ssl_context(),
            limits=httpx2.Limits(max_connections=1, keepalive_expiry=_KEEP_ALIVE_SECONDS),
            event_hooks={"request": [self._follow]},
            # The machine's proxy is for the outside world.
            trust_env=url.hostname not in _LOOPBACK,
        )
        self.client = make_client(channel, self.http)

    def cut(self) -> None:
        if self._socket:
            with suppress(OSError):
                # The plain method: SSLSocket's own would drop its state under the reading thread.
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def _follow(self, request: httpx2.Request) -> None:
        request.extensions["trace"] = self._trace

    def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            self._socket = info["return_value"].get_extra_info("socket")
            if self.stop.is_set():
                self.cut()
        elif event.endswith(".send_request_body.started") and info["request"].method != b"CONNECT":
            self.request_left = True


_lock = threading.Lock()
_idle: dict[tuple[object, ...], list[Line]] = {}


@contextmanager
def borrow_line(channel: Channel, make_client: MakeClient, stop: Stop) -> Iterator[Line]:
    address = (channel.protocol, channel.base_url, channel.sealed_key)
    with _lock:
        line = _idle[address].pop() if _idle.get(address) else None
    line = line or _new_line(channel, make_client)
    line.stop, line.request_left = stop, False
    try:
        with stop.aborting(line.cut):
            yield line
    finally:
        _give_back(address, line)


def _new_line(channel: Channel, make_client: MakeClient) -> Line:
    try:
        return Line(channel, make_client)
    except (ImportError, OSError, ValueError, httpx2.InvalidURL) as error:
        reason = phrase(
            "No connection could be set up (%(why)s). Check the channel's URL, and this "
            "machine's proxy and certificate variables.",
            why=str(error),
        )
        raise Failure(FailureKind.NOT_SENT, reason) from error


def _give_back(address: tuple[object, ...], line: Line) -> None:
    now = line.idle_since = time.monotonic()
    with _lock:
        _idle.setdefault(address, []).append(line)
        for known, lines in list(_idle.items()):
            while lines and now - lines[0].idle_since > _IDLE_SECONDS:
                lines.pop(0).http.close()
            if not lines:
                del _idle[known]


@cache
def _ssl_context() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
