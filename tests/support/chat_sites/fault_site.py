"""A small chat site whose page shows the faults that its URL names. See fault_page/chat.js."""

import json
import secrets
import threading
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import parse_qs

from browser_bridge.messages import SeatSpec
from browser_bridge.profiles import Profile
from tests.support.chat_sites.model import Handler, Model

PAGE = Path(__file__).with_name("fault_page")
PASSWORD = "芝麻 open 123"

PROFILE = {
    "composer": ["#composer"],
    "send": ["#send"],
    "busy": ["#stop"],
    "stream": ["^/api/chat/"],
    "answer": [".assistant .body"],
    "reasoning": [".thinking"],
    "conversation": r"/c/\w+",
    "share": [{"click": ["#share"]}],
    "pace_seconds": 0,
}


class Conversation:
    """Written by a thread of its own, as on sites that finish an answer with no browser there."""

    def __init__(self, prompt, pieces):
        self.prompt = prompt
        self.pieces = []
        self.state = "writing"
        self.changed = threading.Condition()
        threading.Thread(target=self._write, args=[pieces], daemon=True).start()

    def _write(self, pieces):
        state = "done"
        try:
            for piece in pieces:
                with self.changed:
                    if self.state == "writing":
                        self.pieces.append(piece)
                    self.changed.notify_all()
        except ConnectionError:
            state = "broken"
        self.end(state)

    def end(self, state):
        with self.changed:
            if self.state == "writing":
                self.state = state
            self.changed.notify_all()

    def follow(self):
        sent, state = 0, "writing"
        while state == "writing":
            with self.changed:
                if sent == len(self.pieces) and self.state == "writing":
                    self.changed.wait()
                new, state = self.pieces[sent:], self.state
            sent += len(new)
            yield from map(json.dumps, new)
        if state == "broken":
            raise ConnectionResetError


class _Handler(Handler):
    def account(self):
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("session")
        return cookie and self.server.sessions.get(cookie.value)

    def do_GET(self):
        path, _, query = self.path.partition("?")
        conversation = self.server.conversations.get(path.rpartition("/")[2])
        if path == "/chat.js":
            self.reply((PAGE / "chat.js").read_bytes(), "text/javascript; charset=utf-8")
        elif path.startswith("/api/saved/"):
            self.server.reopened.set()
            fields = {name: getattr(conversation, name) for name in ("prompt", "pieces", "state")}
            self.reply(fields)
        elif path.startswith("/api/follow/"):
            self.stream(conversation.follow())
        else:
            walled = "sign-in" in query and not self.account()
            page = PAGE / ("sign_in.html" if walled else "chat.html")
            self.reply(page.read_bytes(), "text/html; charset=utf-8")

    def do_POST(self):
        path, _, name = self.path.rpartition("/")
        if path == "/api/chat":
            self.chat(name)
        elif path == "/api/stop":
            self.server.conversations[name].end("stopped")
            self.reply({})
        else:
            self.sign_in()

    def chat(self, name):
        body = self.body()
        self.server.visitors.append({**body, "account": self.account()})
        reply, pieces = self.server.hear(body["prompt"])
        if reply.status != 200:
            return self.reply({"message": reply.text}, status=reply.status)
        self.server.conversations[name] = Conversation(body["prompt"], pieces)
        return self.stream(self.server.conversations[name].follow())

    def sign_in(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        cookie = "session="
        if form.get("password") == [PASSWORD]:
            cookie = f"session={self.server.new_session(form['name'][0])}; HttpOnly; Path=/"
        self.reply(b"", status=303, Location=self.path, Set_Cookie=cookie)


class FaultSite(Model):
    def __init__(self):
        super().__init__(_Handler)
        self.conversations = {}
        self.sessions = {}
        self.visitors = []
        self.reopened = threading.Event()
        self.signed_in = threading.Event()

    def address(self, *faults):
        return f"{self.url}/?{'&'.join(faults)}"

    def seat(self, *faults, **profile):
        """A new seat on a page with these faults. `profile` overrides the site's own."""
        fields = {**PROFILE, "url": self.address(*faults), **profile}
        return SeatSpec(id=secrets.token_hex(6), profile=Profile(**fields))

    def new_session(self, account):
        token = f"1{secrets.token_hex(16)}"
        self.sessions[token] = account
        self.signed_in.set()
        return token

    def storage_state(self, account):
        cookie = {"name": "session", "value": self.new_session(account), "domain": "127.0.0.1"}
        return json.dumps({"cookies": [{**cookie, "httpOnly": True}], "origins": []}).encode()
