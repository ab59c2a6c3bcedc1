"""Every URL, WebSocket and MCP tool of a real server that holds planted secrets."""

import html
import re
import shutil
import threading
from collections import Counter
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import httpx
import psutil
import pytest
from django.urls import Resolver404, URLResolver, get_resolver, resolve
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from api.mcp.tools import TOOLS
from console.routing import websocket_urlpatterns
from tests.api.mcp_client import over_http
from tests.api.test_conformance import ROUTES, filled
from tests.council.commands import query
from tests.ops.receiver import Receiver
from tests.support import every_record, plans
from tests.support.model_server import ModelServer
from tests.support.processes import PATIENCE, Boss, wait_until

SCOPES = ("read", "submit", "deliver", "owner")
IN_THE_ENVIRONMENT = "planted-in-the-environment-0123456789"
# Besides static files. The look can be chosen on the sign-in page.
OPEN = {"/healthz", "/login", "/login/x", "/appearance"}


@dataclass
class Target:
    boss: Boss
    server: object
    tokens: dict
    secrets: list = field(default_factory=list)

    def client(self, scope=None):
        headers = {"Authorization": f"Bearer {self.tokens[scope]}"} if scope else {}
        options = {"timeout": PATIENCE, "trust_env": False}
        return httpx.Client(base_url=self.server.url, headers=headers, **options)

    def assert_clean(self, where, text):
        assert not [secret for secret in self.secrets if secret in str(text)], where


@pytest.fixture(scope="module")
def target(full_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk")
    shutil.copytree(full_home, folder / "home", ignore=shutil.ignore_patterns("run"))
    env = {"BOSS_LOG_LEVEL": "DEBUG", "SOME_API_KEY": IN_THE_ENVIRONMENT}
    with Boss(folder / "home", folder, **env) as boss:
        # The folder's own model server is gone, and its port may now be anybody's.
        made = boss.python(
            "from core.models import Job\nfrom core.tokens import create_token\n"
            "from ops.models import Destination\nfrom gateway.models import Channel\n"
            "Job.objects.all().delete()\nDestination.objects.update(enabled=False)\n"
            "Channel.objects.update(enabled=False)\n"
            f"for s in {SCOPES}: print(create_token(s, [s], actor='owner')[1])"
        )
        running = Target(boss, boss.up(), dict(zip(SCOPES, made.split(), strict=True)))
        sealed = (
            "SELECT sealed_key FROM gateway_channel UNION SELECT sealed_url FROM ops_destination"
        )
        running.secrets += [
            *(every_record.PLANTED_KEY, every_record.PLANTED_SECRET, every_record.PLANTED_TOKEN),
            *(path.read_text() for path in boss.home.glob("keys/*")),
            *(value for (value,) in query(boss, sealed) if value),
            *running.tokens.values(),
            IN_THE_ENVIRONMENT,
        ]
        yield running
        running.assert_clean("the log", running.server.err)


def every_path(patterns=None, prefix="/"):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        part = re.sub(r"<int:\w+>", "1", str(each.pattern))
        part = re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", "x", part).strip("^$")
        if isinstance(each, URLResolver):
            yield from every_path(each.url_patterns, prefix + part)
        else:
            yield prefix + part


@pytest.mark.parametrize("scope", [None, *SCOPES])
def test_no_page_opens_without_signing_in_whatever_the_token(target, scope):
    paths = set(every_path()) - OPEN
    assert {"/", "/admin/", "/tasks/x"} < paths
    with target.client(scope) as client:
        client.get("/login")
        csrf = {"X-CSRFToken": client.cookies["boss_csrf"]}
        # Admin's pages share one guard, so a token tries only the first of them.
        for path in (each for each in paths if not scope or not re.match("/admin/.", each)):
            for method in ("GET", "POST"):
                response = client.request(method, path, headers=csrf)
                assert response.status_code == 302, (method, path)
                assert re.match("/(admin/)?login", response.headers["Location"]), (method, path)


@pytest.mark.parametrize("scope", [None, *SCOPES])
def test_no_websocket_opens_without_signing_in_whatever_the_token(target, scope):
    with target.client(scope) as client:
        headers = {"Authorization": client.headers.get("Authorization", "")}
    for path in [*every_path(websocket_urlpatterns), "/ws/unknown"]:
        address = target.server.url.replace("http", "ws") + path
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin=target.server.url, additional_headers=headers, proxy=None)


def test_no_page_that_the_owner_can_reach_shows_a_secret(target):
    with target.client() as client:
        client.follow_redirects = True
        client.get(target.server.link)
        if "boss_session" not in client.cookies:
            client.post(target.server.link, headers={"X-CSRFToken": client.cookies["boss_csrf"]})
        waiting, seen, visits = ["/", "/admin/"], set(), Counter()
        while waiting:
            if (link := waiting.pop()) in seen or not (page := _page_of(link)):
                continue
            seen.add(link)
            # The rows of these tables hold secrets, so each is opened. Of the rest, a sample.
            visits[page] += 1
            if visits[page] > (20 if re.search("channel|destination", page) else 2):
                continue
            response = client.get(link)
            assert response.status_code < 500, link
            target.assert_clean(link, response.text)
            waiting += map(html.unescape, re.findall(r'(?:href|hx-get)="(/[^"#]*)', response.text))
    assert len(visits) > 60 and "admin/ops/destination/<path:object_id>/change/" in visits


def _page_of(link):
    with suppress(Resolver404):
        return None if "/history/" in link else resolve(link.partition("?")[0]).route


def test_no_answer_of_the_api_shows_a_secret(target):
    with target.client("owner") as client:
        for path in (
            path for method, path, _ in ROUTES if method == "GET" and "events" not in path
        ):
            listed = client.get(f"/boss/v1/{path.partition('/')[0]}?order=oldest").text
            first = re.search(r'"id":\s*"(\w+)"', listed)
            response = client.get(f"/boss/v1/{filled(path, first[1] if first else 'x')}")
            assert response.status_code < 500, path
            target.assert_clean(path, response.text)


@pytest.mark.parametrize("scope", SCOPES)
def test_each_mcp_tool_obeys_its_scope_and_shows_no_secret(target, scope):
    with target.client() as stranger:
        assert stranger.post("/mcp", json={}).status_code == 401
    with over_http(f"{target.server.url}/mcp", target.tokens[scope]) as agent:
        for tool in TOOLS:
            name, arguments = tool.name, {} if tool.is_read_only else {"wrong": 1}
            # With a wrong argument a write is refused either way, so nothing changes.
            result = agent.portal.call(agent.client.call_tool, name, arguments)
            refused = result.is_error and result.structured_content["code"] == "scope_needed"
            assert refused != (scope == "owner" or tool.operation.scope in ("read", scope)), name
            target.assert_clean(name, result)


def test_a_secret_in_a_goal_reaches_no_prompt_notification_or_child(target):
    leaky = f"Explain backups with {every_record.PLANTED_KEY}"
    table = plans.task("t", goal=leaky, deliverables=[{"name": "t.csv", "type": "data.output"}])
    table["criteria"] = [{"id": "r", "text": "Rows", "method": "check", "expect": {"min_rows": 1}}]
    with (
        ModelServer(plans.Script(work="disk,size\nfirst one,4\nsecond one,8\n")) as model,
        Receiver() as receiver,
        target.client("owner") as api,
        environments_of_children(target.server.pid) as environments,
    ):
        for path, body in {
            "channels/main": {"base_url": model.url, "api_key": every_record.PLANTED_KEY},
            "channels/main/test": {},
            "notifications": {
                "name": "n",
                "kind": "webhook",
                "url": receiver.url,
                "secret": "s" * 16,
            },
            "plans": {"plan": plans.plan(table, goal=leaky)},
        }.items():
            method = "PATCH" if path == "channels/main" else "POST"
            response = api.request(method, f"/boss/v1/{path}", json=body)
            assert response.is_success, response.text
        wait_until(lambda: receiver.requests)

    assert environments and any("Explain backups with" in each.prompt for each in model.requests)
    target.assert_clean("a prompt", [request.body for request in model.requests])
    target.assert_clean("a notification", receiver.messages)
    target.assert_clean("a child", environments)


@contextmanager
def environments_of_children(pid):
    def watch():
        while not over.wait(0.02):
            for child in parent.children(recursive=True):
                with suppress(psutil.Error):
                    # Between fork and exec, a child still shows its parent's.
                    if child.cmdline() not in ([], parent.cmdline()):
                        seen[child.pid] = child.environ()

    parent, seen, over = psutil.Process(pid), {}, threading.Event()
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield seen
    finally:
        over.set()
        watcher.join()
