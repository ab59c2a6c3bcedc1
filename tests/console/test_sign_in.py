from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from console.access import owner as account
from core.tokens import create_login_secret

pytestmark = pytest.mark.django_db(transaction=True)
PASSWORD = "a long pass phrase 密码"


def signed_in(client):
    return client.get("/tasks").status_code == 200


def link():
    return f"/login/{create_login_secret()}"


@pytest.fixture
def first(client):
    client.post(link())
    client.post("/password", {"password": PASSWORD, "again": PASSWORD})
    return client


def test_a_link_survives_previewers_and_works_once(client):
    address = link()
    assert client.head(address).status_code == client.get(address).status_code == 200
    assert not signed_in(client) and not User.objects.exists()
    assert client.post(address).url == "/password"
    assert signed_in(client)
    second = Client()
    assert "boss login-link" in second.post(address).text
    assert not signed_in(second)


def test_whoever_visits_first_does_not_become_the_owner(client):
    client.post("/login", {"password": PASSWORD})
    client.post("/login/guessed")
    client.post("/password", {"password": PASSWORD, "again": PASSWORD})
    assert not signed_in(client) and not User.objects.exists()


def routes(patterns, prefix="/"):
    for each in patterns:
        path = prefix + str(each.pattern)
        yield from routes(each.url_patterns, path) if isinstance(each, URLResolver) else [path]


def test_no_console_page_answers_before_sign_in(client):
    paths = routes(get_resolver().namespace_dict["console"][1].url_patterns)
    filled = {path.replace("<int:", "1<").translate(str.maketrans("", "", "<>:")) for path in paths}
    closed = {path for path in filled if not path.startswith(("/login", "/appearance"))}
    assert len(closed) > 30
    for path in closed:
        for response in (client.get(path), client.post(path)):
            assert response.status_code == 404 or response.url.startswith("/login?"), path


def test_the_password_signs_in_and_returns_only_to_our_own_pages(first):
    for wanted, reached in {
        "/tasks": "/tasks",
        "//example.org": "/",
        "https://example.org": "/",
    }.items():
        assert Client().post(f"/login?next={wanted}", {"password": PASSWORD}).url == reached


def test_guessing_is_throttled_but_never_locks_out_a_link(first, monkeypatch):
    guesser = Client()
    for _ in range(account.GUESSES):
        assert guesser.post("/login", {"password": "wrong"}).status_code == 403
    assert guesser.post("/login", {"password": PASSWORD}).status_code == 429
    later = timezone.now() + account.GUESS_WINDOW + timedelta(seconds=1)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: later)
        assert guesser.post("/login", {"password": "wrong"}).status_code == 403
    assert Client().post(link()).url == "/"


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(first):
    other = Client()
    other.post("/login", {"password": PASSWORD})
    new = {"password": "another long phrase", "again": "another long phrase"}
    assert other.post("/password", new | {"current": "wrong"}).status_code == 403
    assert signed_in(first)
    other.post("/password", new | {"current": PASSWORD})
    assert signed_in(other) and not signed_in(first)


def test_only_a_post_signs_out(first):
    assert first.get("/logout").status_code == 405
    first.post("/logout")
    assert not signed_in(first)
