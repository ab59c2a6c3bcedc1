"""The scripted model behind every test site: an OpenAI-compatible stream that keeps a log."""

import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    text: str = "Hello from the scripted model."
    chunk: int = 12
    interval: float = 0.02
    delay: float = 0.1
    pause: float = 0  # Seconds of silence half-way through.
    hold: threading.Event | None = None  # Half-way through, wait for this.
    status: int = 200
    drop: bool = False  # Half-way through, break the connection.

    def pieces(self):
        time.sleep(self.delay)
        pieces = [self.text[at : at + self.chunk] for at in range(0, len(self.text), self.chunk)]
        for index, piece in enumerate(pieces):
            if index == (len(pieces) + 1) // 2:
                time.sleep(self.pause)
                if self.hold:
                    self.hold.wait(120)
                if self.drop:
                    raise ConnectionResetError
            if index:
                time.sleep(self.interval)
            yield piece


@dataclass
class Heard:
    prompt: str
    last_byte: float | None = None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def reply(self, content, kind="application/json", status=200, **headers):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {"Content-Type": kind, "Content-Length": len(data), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def stream(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        try:
            for event in events:
                data = f"data: {event}\n\n".encode()
                self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            self.wfile.write(b"0\r\n\r\n")
        except ConnectionError:
            self.close_connection = True

    def do_GET(self):
        self.reply({"object": "list", "data": [{"id": "scripted", "object": "model"}]})

    def do_POST(self):
        content = [m for m in self.body()["messages"] if m["role"] == "user"][-1]["content"]
        prompt = content if isinstance(content, str) else "".join(p["text"] for p in content)
        reply, pieces = self.server.hear(prompt)
        if reply.status != 200:
            return self.reply({"error": {"message": "The model failed."}}, status=reply.status)

        def chunk(delta, finish=None):
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            head = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
            return json.dumps({**head, "choices": [choice]})

        def events():
            yield from (chunk({"role": "assistant", "content": piece}) for piece in pieces)
            yield from (chunk({}, "stop"), "[DONE]")

        return self.stream(events())


class Model(ThreadingHTTPServer):
    """Set `script` to a Reply, or to a function from the prompt to one."""

    def __init__(self, handler=Handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = Reply()
        self.heard = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """Browsers hang up whenever they like."""

    @property
    def prompts(self):
        return [heard.prompt for heard in self.heard]

    def hear(self, prompt):
        heard = Heard(prompt)
        self.heard.append(heard)
        reply = self.script(prompt) if callable(self.script) else self.script

        def pieces():
            yield from reply.pieces()
            heard.last_byte = time.monotonic()

        return reply, pieces()
