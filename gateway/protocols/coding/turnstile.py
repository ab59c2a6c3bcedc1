"""Lets exactly one of a coding program's requests through to its server.

The programs resend on their own, and no setting stops it: OpenCode after a server error or a
broken stream, Claude Code after a cut-off or empty answer. So each is pointed at this loopback
relay, which also sees the real HTTP status, where the programs print only prose.
"""

import json
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

import httpx2

from gateway.protocols.base import Failure, Outgoing, Stop
from gateway.protocols.http import call_headers, exchange_failure
from gateway.protocols.lines import CONNECT_SECONDS, borrow_line

_HOP_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "accept-encoding"}
_TOOL_FIELDS = ("tools", "tool_choice", "parallel_tool_calls")


class Turnstile(ThreadingHTTPServer):
    def __init__(self, call: Outgoing, upstream: str, path: str, added: dict[str, Any]) -> None:
        """A POST to `path` under `self.url` goes to `upstream`, with `added` in its body."""
        super().__init__(("127.0.0.1", 0), _Handler)
        secret = secrets.token_hex(16)
        self.url = f"http://127.0.0.1:{self.server_port}/{secret}"
        self.used = threading.Lock()
        self.failure: Failure | None = None
        self.on_failure: Callable[[], object] = lambda: None
        self._call, self._upstream, self._added = call, upstream, added
        self._path = f"/{secret}{path}"
        self._stop = Stop()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self.shutdown()
        self.server_close()

    def server_bind(self) -> None:
        # The base class looks up the machine's name here, which can take seconds.
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def relay(self, request: BaseHTTPRequestHandler) -> None:
        path, mark, query = request.path.partition("?")
        if not secrets.compare_digest(path.encode(), self._path.encode()):
            return request.send_error(404)
        body = json.loads(request.rfile.read(int(request.headers["Content-Length"])))
        if not self.used.acquire(blocking=False):
            return request.send_error(400, "This call has already been sent")
        # Whatever tools a newer version turns on, the model is offered none.
        body = {name: value for name, value in body.items() if name not in _TOOL_FIELDS}
        return self._forward(request, f"{self._upstream}{mark}{query}", body | self._added)

    def _forward(self, request: BaseHTTPRequestHandler, url: str, body: dict[str, Any]) -> None:
        channel = self._call.channel
        headers = httpx2.Headers(
            {
                name: text
                for name, text in request.headers.items()
                if name.lower() not in _HOP_HEADERS
            }
        )
        headers.update(call_headers(self._call))
        timeout = httpx2.Timeout(channel.timeout_seconds, connect=CONNECT_SECONDS)
        with borrow_line(channel, lambda *_: None, self._stop) as line:
            try:
                with line.http.stream(
                    "POST", url, json=body, headers=headers, timeout=timeout
                ) as got:
                    if not got.is_success:
                        got.read()
                        got.raise_for_status()
                    request.send_response(200)
                    request.send_header("Content-Type", got.headers.get("Content-Type", ""))
                    request.end_headers()
                    for chunk in got.iter_bytes():
                        request.wfile.write(chunk)
            except httpx2.HTTPError as error:
                if not self._stop.is_set():
                    raise exchange_failure(error, line, channel) from None


class _Handler(BaseHTTPRequestHandler):
    server: Turnstile
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        with suppress(OSError):
            try:
                self.server.relay(self)
            except Failure as failure:
                self.server.failure = failure
                self.server.on_failure()

    def log_message(self, format: str, *args: Any) -> None:
        pass
