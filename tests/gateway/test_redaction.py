import json
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.problems import Refused
from gateway.models import Call, Channel
from gateway.redaction import RedactingFilter, Redactor, RestoringStream, has_placeholder, redact
from gateway.requests import Contract
from tests.gateway.asking import say
from tests.support.model_server import Reply

TAIL = "a1B2c3D4e5F6g7H8i9J0"
SECRETS = [
    ("my key is sk-proj-{}.", TAIL),
    ("密钥sk-{}请保存", TAIL),
    ("ghp_{}", TAIL),
    ("id AKIA{}", "ABCDEFGHIJ234567"),
    ("Authorization: Bearer {}", TAIL),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
    ("eyJhbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{}", TAIL),
    ("postgres://boss:{}@db.example.com:5432/app", "p@ssw0rd"),
    ("redis://:{}@cache:6379", "letmein"),
    ("https://me:{}@example.com/repo.git", "letmein"),
    ("Server=db;User Id=sa;Password={};", "letmein"),
    ("export DB_PASSWORD={}", "letmein"),
    ("password: {}", "hunter2!"),
    ("password: {}", "$ecret-99x"),
    ("api_key={}", "my-secret-key-123"),
    ("db:\n  password: {}\n", "swordfish"),
    ('{{"api_key": "{}"}}', "correcthorse"),
    ('password = "{}"', "correct horse battery"),
    ('{{\\"password\\": \\"{}\\"}}', "correcthorse"),
    ("The password is {}.", "Tr0ub4dor&3"),
    ("NAS的密码是{}，别告诉别人", "Abc12345"),
    ("my password is {}", "swordfish"),
    ("The wifi password is {}, and the name is Home.", "Sunshine"),
    ("The password for the NAS is {}. Log in.", "swordfish"),
    ("Password: {}, user: ann", "Swordfish"),
    ("I changed my password to {}.", "swordfish"),
    ("Log in with user ann, password {} on the NAS", "hunter2"),
    ("My PIN is {}.", "4471"),
    ("My password is {} please keep it", "swordfish"),
    ("my api key is {}", "abc123def"),
    ("我的密钥是{}，请保存", "abc123xyz"),
    ("pwd: {}", "hunter2"),
    ("我的密码是{}", "swordfish"),
    ("密码是 {}，别外传", "8848"),
    ("账号admin 密码{}", "Abc12345"),
    ("密码改成了{}。", "woaini"),
    ("密码是“{}”", "芝麻开门"),
    ("密码是{}。", "我爱北京2008"),
    ("sshpass -p {} ssh nas", "letmein"),
    ("mysql -u root -p{} app", "letmein"),
    ("curl -s -u ann:{} https://example.com", "letmein"),
    ("aws_secret_access_key = {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
    ("mysql --password {} app", "s3cr3tpw"),
    ("https://example.com/feed?token={}&page=2", TAIL),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----", TAIL),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\n", TAIL),
    ("/home/ann/sk-{}/notes.txt", TAIL),
]
PLACES = [
    "192.168.1.20",
    "10.0.0.7",
    "fd12:3456::1",
    "nas.local",
    "db.prod.internal",
    "postgres://db:5432/app",
    "/home/ann/notes.txt",
    "/volume1/照片/2026",
    "/var/lib/boss",
    "C:\\Users\\ann\\notes.txt",
]
ORDINARY = [
    "The password is required, and the token is refreshed every hour.",
    "My password is weak. The password is incorrect, and the new password is case-sensitive.",
    "A long password is peace. The password is stored in a vault. The pin is bent.",
    "Set the password to expire after 90 days. Use a password manager, or a password 12 long.",
    "密码是什么？密码是必填项。密码长度为 12 位，密码用 bcrypt 存储，密码是8位数字。",
    "Reset your password to continue. The password is plaintext. The token is base64url.",
    "mysql -u root -p app and curl -u user:$TOKEN",
    "Password: choose a long one. The secret is consistency.",
    "password = read_password()\ntoken = request.headers.get('x')\napi_key: str = settings.API_KEY",
    "password: ${DB_PASSWORD}\nAPI_KEY=<your key>\nTOKEN=$TOKEN\nsecret: YOUR_SECRET_HERE",
    "def login(user, password: Optional[str] = None):\n    connect(password=password)",
    "max_tokens: 100000, bearer authentication, task-management-and-planning-tool",
    "Edit /etc/fstab, run /usr/bin/rsync, and read https://example.com/home/page and/or data/x.",
    "Version 10.2.1 on 127.0.0.1, 8.8.8.8, 110.1.2.3 or 1.10.2.3.4",
    "postgres://user:password@host/db and postgres://user:${PASSWORD}@host/db",
    "threading.local() and .env.local",
    "Plan A:\\nkeep going. from boss_project_settings_v2_module import x",
    "密码是保护账户的第一道防线，令牌是 OAuth2 的核心。",
]


@pytest.mark.parametrize(("form", "secret"), SECRETS)
def test_a_credential_is_hidden_and_never_restored(form, secret):
    redactor = Redactor()
    hidden = redactor.hide(form.format(secret))
    assert has_placeholder(hidden) and secret[-6:] not in redactor.restore(hidden)
    assert Redactor().hide(hidden) == hidden


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("form", ["Use {}.", "地址是{}，请使用", 'path = "{}"'])
def test_an_address_or_a_path_is_hidden_whole_and_restored(place, form):
    redactor = Redactor()
    hidden = redactor.hide(form.format(place))
    assert hidden == form.format(Redactor().hide(place)) != form.format(place)
    assert redactor.restore(hidden) == form.format(place)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_prose_and_code_are_left_alone(text):
    assert Redactor().hide(text) == text


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from([*PLACES, " ", "[", "]", "\n", "和", "x"])), st.integers(1, 9))
def test_a_stream_cut_anywhere_is_restored(parts, size):
    text, redactor = " ".join(parts) + ".", Redactor()
    hidden, stream = redactor.hide(text), RestoringStream(redactor, in_json=False)
    assert "".join(stream.feed(hidden[i : i + size]) for i in range(0, len(hidden), size)) == text


def test_what_is_sent_is_what_redact_gives_and_the_answer_is_restored(model, channel):
    model.channel("other", key="plainwordkey")
    text = "Mount 192.168.1.20:/volume1/share with plainwordkey"
    model.script = lambda sent: Reply(pieces=list(sent.prompt))
    streamed = []
    answer = say(channel, text, on_text=streamed.append)
    assert model.requests[0].prompt == redact(text)
    assert not any(part in redact(text) for part in ("192.168", "volume1", "plainwordkey"))
    assert answer.text == "".join(streamed) == Call.objects.get().text
    assert answer.text.startswith("Mount 192.168.1.20:/volume1/share with [REDACTED_SECRET_")


@pytest.mark.parametrize("contract", [Contract("any", {}), None])
def test_restoring_keeps_json_valid(model, channel, contract):
    model.script = lambda sent: {"path": sent.prompt}
    answer = say(channel, "C:\\Users\\ann", contract=contract)
    assert json.loads(answer.text) == {"path": "C:\\Users\\ann"}


def test_private_material_goes_only_to_a_cleared_channel(model, channel):
    with pytest.raises(Refused, match="not cleared"):
        say(channel, data_class="private")
    assert not model.requests
    Channel.objects.update(cleared_for_private=True)
    assert say(channel, data_class="private").text


def test_logs_hide_credentials_in_messages_and_tracebacks(caplog):
    caplog.handler.addFilter(redacting := RedactingFilter())
    logging.getLogger("test").error("key %s", f"sk-{TAIL}", exc_info=ValueError(f"sk-{TAIL}"))
    caplog.handler.removeFilter(redacting)
    assert TAIL not in caplog.text and caplog.text.count("REDACTED") == 2
