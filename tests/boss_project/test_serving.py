"""A real `boss up`, from outside."""

import http.client
import json
import shutil

import httpx
import pytest

from tests.support.processes import Boss

SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
client = Client()
client.force_login(User.objects.create_superuser("tester"))
print(client.session.session_key)
"""


@pytest.fixture(scope="module")
def served(migrated_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    with Boss(shutil.copytree(migrated_home, folder / "home"), folder) as boss:
        server = boss.up(env={"BOSS_LOG_LEVEL": "INFO", "BOSS_HOST_NAMES": ".tailnet.example"})
        server.boss, server.cookie = boss, {"Cookie": f"boss_session={boss.python(SIGN_IN)}"}
        with httpx.Client(base_url=server.url, trust_env=False, timeout=60) as server.client:
            yield server


def test_only_health_and_static_files_are_open(served):
    assert served.client.get("/healthz").json() == {"status": "ok"}
    assert served.client.get("/static/admin/css/base.css").status_code == 200
    for path in ("/admin/core/token/", "/admin/login/"):
        assert served.client.get(path, follow_redirects=True).url.path == "/login"


@pytest.mark.parametrize("model", ["event", "job", "token", "loginlink", "storedpreference"])
def test_the_owner_can_read_the_admin_under_a_content_policy(served, model):
    page = served.client.get(f"/admin/core/{model}/?q=a", headers=served.cookie)
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("192.168.1.20:8700", 200),
        ("[fd00::1]:8700", 200),
        ("nas", 200),
        ("NAS.local:8700", 200),
        ("nas.tailnet.example", 200),
        ("shop.example.org", 400),
        ("nas.local.example.org", 400),
    ],
)
def test_it_answers_to_lan_names_and_addresses_but_not_to_a_stranger(served, host, status):
    assert served.client.get("/healthz", headers={"Host": host}).status_code == status


def test_a_large_body_is_refused_before_it_is_sent_unless_the_sender_is_known(served):
    def status_before_the_body(size, headers):
        connection = http.client.HTTPConnection(served.url.removeprefix("http://"), timeout=60)
        connection.request("POST", "/healthz", headers={"Content-Length": str(size), **headers})
        with connection.getresponse() as response:
            return response.status

    assert status_before_the_body(17 * 1024**2, {"Authorization": "Bearer wrong"}) == 413
    assert status_before_the_body(3 * 1024**3, served.cookie) == 413
    for headers, status in [({}, 413), (served.cookie, 200)]:
        chunks = (bytes(1024**2) for _ in range(17))
        sent = served.client.request("GET", "/healthz", content=chunks, headers=headers)
        assert sent.status_code == status


def test_a_later_link_names_the_running_server_and_the_log_never_holds_one(served):
    link = served.boss("login-link").stdout.splitlines()[-1]
    assert link.startswith(f"{served.url}/login/") and link != served.link
    token = served.boss.token()
    httpx.get(f"{link}?key=hunter2&then={token}", trust_env=False, timeout=60)
    served.wait_for(r"/login/\[hidden\]")
    assert not any(secret in served.err for secret in (link[-43:], token, "hunter2"))
    assert all(json.loads(line)["level"] for line in served.err.splitlines()[2:])


def test_the_deployment_check_is_clean_behind_https(boss):
    check = "from django.core.management import call_command\n"
    check += "call_command('check', '--deploy', '--fail-level=WARNING')"
    assert "no issues" in boss.python(check, env={"BOSS_PUBLIC_URL": "https://boss.example.org"})
