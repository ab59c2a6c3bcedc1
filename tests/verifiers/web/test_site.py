import io
import json
import socket
import time
from contextlib import ExitStack, suppress

import psutil
import pytest
from PIL import Image
from pydantic import ValidationError

from tests.support.sites import Site, certificate
from verifiers.expectation import Expectation
from verifiers.web import limits
from verifiers.web.site import verify_site

SHOP = """<!doctype html><title>Tea shop</title><h1>欢迎光临</h1><p hidden id="error">Sold out</p>
<input id="name"><select id="tea"><option>Green<option>Oolong</select><button>Order</button>
<a href="/gone">Terms</a><p id="out"></p><div style="height: 9000px"></div>
<script>
out.textContent = document.cookie ? "Welcome back" : "First visit"; document.cookie = "seen=1";
document.querySelector("button").onclick = () => setTimeout(() => {
  out.textContent += `, ${tea.value} for ${document.querySelector("#name").value}`}, 200);
</script>"""


def verify(site, url, patience=limits.PATIENCE_SECONDS, **expectations):
    parsed = {key: Expectation.model_validate(value) for key, value in expectations.items()}
    return verify_site(url, parsed, guard=site.guard(shop="127.0.0.1"), patience=patience)


def statuses(report):
    return {key: check.status for key, check in report.checks.items()}


def test_a_working_site_passes_with_its_response_and_screenshots(tmp_path, monkeypatch):
    pem = certificate(tmp_path, "shop.test", days=40)
    monkeypatch.setenv("SSL_CERT_FILE", str(pem))
    order = [
        {"action": "fill", "selector": "#name", "value": "小李"},
        {"action": "select", "selector": "#tea", "value": "Oolong"},
        {"action": "click", "selector": "text=Order"},
    ]
    with Site(certificate=pem) as site:
        site.serve("/", SHOP, Cache_Control="no-store")
        report = verify(
            site,
            site.url(name="shop.test"),
            secure={"site": {"min_certificate_days": 40, "headers": {"cache-control": "no-store"}}},
            shown={"site": {"title": "tea", "selectors": ["h1"], "absent_selectors": ["#error"]}},
            words={"contains": ["欢迎光临", "First visit"], "not_contains": ["Sold out"]},
            order={"site": {"steps": order, "text": ["First visit, Oolong for 小李"]}},
        )
    assert (report.status, report.findings) == ("passed", [])
    assert (report.response["address"], report.response["tls"]["days_left"]) == ("127.0.0.1", 40)
    assert json.loads(json.dumps(report.response))["status"] == 200
    assert "欢迎光临" in report.text
    assert Image.open(io.BytesIO(report.screenshot)).size == (1280, limits.MAX_SCREENSHOT_HEIGHT)
    assert report.step_screenshots["order"] != report.screenshot


def test_each_unmet_expectation_fails_and_says_what_is_wrong(site):
    unmet = {
        "Bakery": {"site": {"title": "Bakery"}},
        "Sold out": {"contains": ["Sold out"]},
        "#error": {"site": {"selectors": ["#error"]}},
        "h1": {"site": {"absent_selectors": ["h1"]}},
        "/thanks": {"site": {"url_contains": "/thanks"}},
        "201": {"site": {"status": 201}},
        "HTTPS": {"site": {"https": True}},
        "X-Version": {"site": {"headers": {"X-Version": ""}}},
        "Step 1 (click #pay)": {"site": {"steps": [{"action": "click", "selector": "#pay"}]}},
    }
    unjudged = {
        "typo": {"site": {"absent_selectors": ["h1[["]}},
        "rows": {"min_rows": 1},
        "none": {},
    }
    report = verify(site, site.serve("/", SHOP), patience=0.3, **unmet, **unjudged)
    assert statuses(report) == dict.fromkeys(unmet, "failed") | dict.fromkeys(
        unjudged, "unsupported"
    )
    for named in unmet:
        assert named in report.checks[named].findings[0].message


def test_a_step_that_ends_on_an_error_page_or_a_private_address_fails(site, private):
    url = site.serve("/", f'<a href="/gone">Terms</a> <a href="{private.url()}">Admin</a>')
    clicks = {
        name: {"site": {"steps": [{"action": "click", "selector": f"text={name}"}]}}
        for name in ("Terms", "Admin")
    }
    report = verify(site, url, **clicks)
    assert statuses(report) == {"Terms": "failed", "Admin": "failed"}
    assert "404" in report.checks["Terms"].findings[0].message
    assert private.connections == 0


def test_no_kind_of_request_from_a_page_reaches_a_server_that_was_not_allowed(site, tmp_path):
    kinds = ["img", "frame", "script", "fetch", "redirect", "socket", "worker", "name", "popup"]
    (tmp_path / "notes.txt").write_text("secret")
    with ExitStack() as stack:
        to = {kind: stack.enter_context(Site()) for kind in kinds}
        udp = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        udp.bind(("127.0.0.1", 0))
        udp_host = f"127.0.0.1:{udp.getsockname()[1]}"
        site.serve("/hop", status=302, Location=to["redirect"].url())
        worker = f'fetch("{to["worker"].url()}").finally(() => postMessage(1))'
        site.serve("/worker.js", worker, "text/javascript")
        page = f"""<body><img src="{to["img"].url()}"><iframe src="{to["frame"].url()}"></iframe>
        <iframe src="{(tmp_path / "notes.txt").as_uri()}"></iframe>
        <script src="{to["script"].url()}"></script><script>
        open("{to["popup"].url()}");
        const call = new RTCPeerConnection({{iceServers: [{{urls: "stun:{udp_host}"}}]}});
        call.createDataChannel("x"); call.setLocalDescription();
        Promise.allSettled([
          fetch("{to["fetch"].url()}"), fetch("/hop"), fetch("{to["name"].url(name="shop.test")}"),
          new Promise(end => new WebSocket("ws://{to["socket"].host}").onclose = end),
          new Promise(end => new Worker("/worker.js").onmessage = end),
          new WebTransport("https://{udp_host}").ready,
        ]).then(() => document.body.append("All tried"));
        </script>"""
        report = verify(site, site.serve("/", page), 30, tried={"contains": ["All tried"]})
        assert statuses(report) == {"tried": "passed"}
        assert {kind: server.connections for kind, server in to.items()} == dict.fromkeys(kinds, 0)
        refused = {int(host.rpartition(":")[2]) for host in report.facts["refused_requests"]}
        assert [kind for kind, server in to.items() if server.port not in refused] == []
        with pytest.raises(BlockingIOError):
            udp.recv(100, socket.MSG_DONTWAIT)
    assert "request-refused" in {each.code for each in report.findings}


def test_a_page_that_hangs_is_stopped_and_leaves_no_browser(site, monkeypatch):
    monkeypatch.setenv("BOSS_TEST_SECRET", "sk-private")
    monkeypatch.setattr(limits, "BROWSER_SECONDS", 4)
    seen = {}

    def note_the_browser(handler):
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                seen[process] = process.environ()
        handler.send_error(404)

    site.serve("/note", note_the_browser)
    url = site.serve("/", '<script src="/note"></script><script>for (;;);</script>')
    while not seen:  # on a busy machine the browser needs longer to get that far
        report = verify(site, url, up={"site": {"status": 200}})
        assert statuses(report) == {"up": "failed"}
        limits.BROWSER_SECONDS *= 2
    ours = [
        process for process, environment in seen.items() if "boss-" in environment.get("HOME", "")
    ]
    assert ours
    assert not any("BOSS_TEST_SECRET" in seen[process] for process in ours)
    deadline = time.monotonic() + 60
    while any(map(is_alive, ours)):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_without_a_browser_a_page_is_not_passed(site, monkeypatch):
    monkeypatch.setenv("BOSS_CHROMIUM", "no-such-browser")
    report = verify(site, site.serve("/", SHOP), clean={"not_contains": ["Error"]})
    assert (report.status, statuses(report)) == ("unsupported", {"clean": "unsupported"})


@pytest.mark.parametrize("mime", ["application/json", "text/plain", "text/html"])
def test_an_api_is_judged_on_its_json(site, mime):
    url = site.serve("/health", '{"ok": true, "a/b": [{"n": 1.0}], "none": null}', mime)
    report = verify(
        site,
        url,
        values={"site": {"json_values": {"/ok": True, "/a~1b/0/n": 1, "/none": None}}},
        schema={"json_schema": {"required": ["ok"]}, "site": {"text": ['"ok"']}},
        one={"site": {"json_values": {"/ok": 1}}},
        absent={"site": {"json_values": {"/a~1b/1": None}}},
        strict={"json_schema": {"required": ["version"]}},
        page={"site": {"selectors": ["h1"]}},
    )
    assert list(statuses(report).values()) == [*["passed"] * 2, *["failed"] * 3, "unsupported"]


@pytest.mark.parametrize(
    ("status", "expected", "result"),
    [(204, None, "passed"), (404, 404, "passed"), (401, 401, "passed"), (404, None, "failed"),
     (503, 200, "failed"), (200, 401, "failed"), (403, 200, "unsupported"),
     (429, None, "unsupported")],
)  # fmt: skip
def test_the_status_decides_and_a_refusal_is_inconclusive(site, status, expected, result):
    report = verify(site, site.serve("/", status=status), up={"site": {"status": expected}})
    assert (report.status, statuses(report)) == (result, {"up": result})
    assert report.response["status"] == status


def test_a_site_that_cannot_be_reached_passes_nothing(site, private, tmp_path):
    with Site(certificate=certificate(tmp_path, "shop.test")) as untrusted:
        for server, url, code, status in [
            (site, "http://unknown.test/", "dns", "failed"),
            (untrusted, untrusted.url(name="shop.test"), "tls", "failed"),
            (site, private.url(), "refused-by-guard", "unsupported"),
        ]:
            report = verify(server, url, clean={"not_contains": ["Error"]})
            assert (report.findings[0].code, statuses(report)) == (code, {"clean": status})


@pytest.mark.parametrize(
    "site",
    [
        {"steps": [{"action": "goto", "selector": "http://a.test"}]},
        {"steps": [{"action": "fill", "selector": "#name"}]},
        {"text": [" "]},
        {"json_values": {"status": "ok"}},
        {"url": "http://a.test"},
    ],
)
def test_an_expectation_cannot_name_a_url_or_ask_for_nonsense(site):
    with pytest.raises(ValidationError):
        Expectation.model_validate({"site": site})
