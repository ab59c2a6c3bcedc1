"""A scripted model server on loopback, for tests and benchmarks. It speaks all three API protocols.

with ModelServer(lambda request: "Hello") as server:
    channel = server.channel()
"""

import json
import select
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support import model_wire


@dataclass
class Reply:
    """What to answer. A script may also return just the text, or a dict to send as JSON text."""

    text: str = ""
    delay: float = 0
    finish_reason: str = "stop"  # or "length", "content_filter"
    # With any status but 200, the text is the error's message.
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Input and output tokens. None reports no usage.
    usage: tuple | None = (20, 5)
    cached: int = 0
    # Send the text, if any, and then nothing until the client leaves or `server.release` is set.
    hang: bool = False
    # Send the text, if any, and then close the connection.
    drop: bool = False
    # The text, as the pieces in which to stream it, and the pause before each.
    pieces: list | None = None
    pause: float = 0
    reasoning: str = ""
    stream: bool = True
    model: str = ""
    # A whole body, sent as it is.
    raw: bytes | None = None


@dataclass
class Received:
    path: str
    headers: object
    body: dict
    abandoned: threading.Event = field(default_factory=threading.Event)

    @property
    def _format(self):
        body = self.body
        return (
            body.get("response_format", {}).get("json_schema")
            or body.get("text", {}).get("format")
            or body.get("output_config", {}).get("format")
            or {}
        )

    @property
    def contract(self):
        return self._format.get("name") or (self.schema or {}).get("title")

    @property
    def schema(self):
        return self._format.get("schema")

    @property
    def call_id(self):
        return self.headers.get("X-Request-Id")

    @property
    def prompt(self):
        parts = [self.body.get(name) for name in ("system", "instructions", "messages", "input")]
        return "\n\n".join(_texts(parts))


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _texts(item)
    elif isinstance(node, dict):
        yield from _texts(node.get("content") or node.get("text"))


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, script=lambda request: "Hello.", port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.models = [{"id": "scripted"}]
        self.requests, self.errors = [], []
        self.active = self.peak = self.connections = 0
        self.release = threading.Event()
        self._changed = threading.Condition()
        self._closed = False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._closed = True
        self.release.set()
        self.shutdown()
        self.server_close()
        if self.errors and not error[0]:
            raise self.errors[0]

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def replies(self, *replies):
        """Answer with these in order, and then with the last again."""
        queue = list(replies)
        self.script = lambda request: queue.pop(0) if len(queue) > 1 else queue[0]

    def wait_for_requests(self, count=1, timeout=60):
        with self._changed:
            arrived = self._changed.wait_for(lambda: len(self.requests) >= count, timeout)
        assert arrived, f"only {len(self.requests)} of {count} requests arrived"

    def channel(self, name="scripted", key="", **fields):
        """A saved, trusted channel to this server, with no smoke call. The first is the default."""
        # Imported here so that the server also runs without Django.
        from core import vault
        from gateway.choices import ROLES
        from gateway.models import Channel

        defaults = {
            "protocol": "openai-chat",
            "base_url": self.url,
            "model": "scripted",
            "json_mode": "enforced",
            "trust_reviews": True,
            "window_known": True,
            "sealed_key": vault.seal(key) if key else "",
        }
        channel = Channel.objects.create(name=name, **defaults | fields)
        if not ROLES["default"].get():
            ROLES["default"].set(channel.id, actor="test")
        return channel

    def _count(self, request=None):
        with self._changed:
            self.active += 1 if request else -1
            self.peak = max(self.peak, self.active)
            if request:
                self.requests.append(request)
                self._changed.notify_all()

    def _reply_to(self, request):
        try:
            reply = self.script(request)
        except Exception as error:
            self.errors.append(error)
            return Reply(f"The script failed: {error!r}", status=400)
        if isinstance(reply, dict):
            reply = json.dumps(reply, ensure_ascii=False)
        return Reply(reply) if isinstance(reply, str) else reply


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def handle(self):
        with suppress(OSError):
            super().handle()

    def finish(self):
        with suppress(OSError):
            super().finish()

    def log_message(self, *args):
        pass

    def do_GET(self):
        found = self.path.partition("?")[0] == "/v1/models"
        self._whole(200 if found else 404, {"data": self.server.models} if found else {})

    def do_POST(self):
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        wire = model_wire.WIRES.get(self.path.partition("?")[0])
        if wire is None or self.server._closed:
            self.close_connection = True
            return self._whole(404, {"error": {"message": "Not found"}})
        request = Received(self.path, self.headers, json.loads(data))
        self.server._count(request)
        try:
            reply = self.server._reply_to(request)
            if reply.delay:
                time.sleep(reply.delay)
            self._answer(wire, request, reply)
        finally:
            self.server._count()
        return self.wfile.flush()

    def _answer(self, wire, request, reply):
        pieces = reply.pieces or ([reply.text] if reply.text else [])
        if not pieces and not self._goes_on(request, reply):
            return None
        if reply.raw is not None:
            return self._whole(reply.status, reply.raw, reply.headers)
        if reply.status != 200:
            error = {"type": "error", "error": {"type": "api_error", "message": reply.text}}
            return self._whole(reply.status, error, reply.headers)
        whole, opening, deltas, closing = wire(request.body, reply, pieces)
        if not (reply.stream and request.body.get("stream")):
            return self._whole(200, whole, reply.headers)
        self._head(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self._events(opening)
        for delta in deltas:
            if reply.pause:
                self.wfile.flush()
                time.sleep(reply.pause)
            self._events([delta])
        if self._goes_on(request, reply):
            self._events(closing)
            self.wfile.write(b"0\r\n\r\n")
        return None

    def _goes_on(self, request, reply):
        if reply.hang or reply.drop:
            self.wfile.flush()
        while reply.hang and not self.server.release.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                request.abandoned.set()
                break
        if reply.drop or request.abandoned.is_set():
            self.close_connection = True
            return False
        return True

    def _events(self, events):
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event and event != "[DONE]" else ""
            text = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            data = f"{name}data: {text}\n\n".encode(errors="backslashreplace")
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _whole(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        usual = {"Content-Type": "application/json", "Content-Length": len(data)}
        self._head(status, usual | (headers or {}))
        self.wfile.write(data)

    def _head(self, status, headers):
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
