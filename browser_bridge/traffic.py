"""The network as a witness of one turn: what is still streaming, and what broke."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.async_api import Page, Request, Response, WebSocket

# Anything shorter on a socket is a keep-alive.
_SHORTEST_MESSAGE = 24
# Seconds after the send within which a request may be the one that carries the prompt.
_AT_ONCE = 3
_STREAM_TYPE = re.compile(r"event-stream|ndjson|jsonl|connect\+|grpc")


@dataclass
class Exchange:
    path: str
    posted: bool
    started: float
    ended: float | None = None
    status: int = 0
    streamed: bool = False
    chunked: bool = False
    broken: bool = False
    script: bool = False


class Traffic:
    """Attached for the life of a page, since its sockets open before any turn does."""

    def __init__(self, page: Page) -> None:
        self.begin([], lambda: None)
        page.on("request", self._started)
        page.on("response", self._answered)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("websocket", self._socket_opened)

    def begin(self, stream_patterns: list[str], on_ending: Callable[[], None]) -> None:
        self._patterns = stream_patterns
        self._on_ending = on_ending
        self._exchanges: dict[Request, Exchange] = {}
        self._talking: set[WebSocket] = set()
        self._began = self.last_heard = time.monotonic()
        self.spoke = False
        self.socket_lost = False

    @property
    def exchanges(self) -> list[Exchange]:
        return list(self._exchanges.values())

    @property
    def streams(self) -> list[Exchange]:
        """The requests that the profile names as carrying the answer."""
        return [exchange for exchange in self.exchanges if self._is_stream(exchange)]

    @property
    def streams_ended(self) -> int:
        return sum(stream.ended is not None for stream in self.streams)

    @property
    def endings(self) -> int:
        """How many requests have ended after which the page is likely to draw."""
        return sum(e.ended is not None for e in self.exchanges if self._feeds_the_page(e))

    @property
    def loading_script(self) -> bool:
        """Pages fetch their code for maths or highlighting only when an answer needs it."""
        return any(e.script and e.ended is None for e in self.exchanges)

    @property
    def prompt_requests(self) -> list[Exchange]:
        """Failing a named stream: what was posted at once, which may be carrying the answer."""
        return [e for e in self.exchanges if e.posted and e.started - self._began < _AT_ONCE]

    @property
    def reply_flowing(self) -> bool:
        return any(e.ended is None and self._is_reply(e) for e in self.exchanges)

    def _is_reply(self, exchange: Exchange) -> bool:
        return exchange.chunked and exchange.posted and exchange.started - self._began < _AT_ONCE

    def _feeds_the_page(self, exchange: Exchange) -> bool:
        return exchange.script or self._is_stream(exchange) or self._is_reply(exchange)

    def _is_stream(self, exchange: Exchange) -> bool:
        named = any(re.search(pattern, exchange.path) for pattern in self._patterns)
        return named and not exchange.script

    def _started(self, request: Request) -> None:
        if request.resource_type in ("fetch", "xhr", "eventsource", "document", "script"):
            posted = request.method not in ("GET", "HEAD", "OPTIONS")
            self._exchanges[request] = Exchange(
                urlsplit(request.url).path,
                posted,
                time.monotonic(),
                script=request.resource_type == "script",
            )
            self.spoke |= posted or request.resource_type == "eventsource"

    def _answered(self, response: Response) -> None:
        if exchange := self._exchanges.get(response.request):
            exchange.status = response.status
            exchange.chunked = "content-length" not in response.headers
            exchange.streamed = bool(_STREAM_TYPE.search(response.headers.get("content-type", "")))

    def _ended(self, request: Request) -> None:
        if exchange := self._exchanges.get(request):
            exchange.ended = time.monotonic()
            # Pages abort a stream themselves once they have read its last event.
            exchange.broken = request.failure not in (None, "net::ERR_ABORTED")
            if self._feeds_the_page(exchange):
                self._on_ending()

    def _socket_opened(self, socket: WebSocket) -> None:
        opened = time.monotonic()

        def sent(payload: str | bytes) -> None:
            self.spoke |= len(payload) >= _SHORTEST_MESSAGE

        def received(payload: str | bytes) -> None:
            if len(payload) >= _SHORTEST_MESSAGE:
                self._talking.add(socket)
                self.last_heard = time.monotonic()

        def closed(_: WebSocket) -> None:
            # A socket opened for this one answer is meant to close.
            self.socket_lost |= socket in self._talking and opened < self._began

        socket.on("framesent", sent)
        socket.on("framereceived", received)
        socket.on("close", closed)
