"""The rules that hold for every path, checked by walking the URLconf."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from api.paging import Page
from api.urls import urlpatterns
from conversations.models import Topic
from core import audit
from core.tokens import revoke_token
from plans.models import Plan
from tests.api.conftest import Api
from tests.support import plans
from tests.support.jobs import run_due_jobs

ROUTES = [
    (method.upper(), str(each.pattern).removeprefix("boss/v1/").replace("str:", ""), operation)
    for each in urlpatterns
    for method, operation in each.callback.initkwargs.get("operations", {}).items()
]
WRITES = [route for route in ROUTES if route[0] != "GET"]
# Written out here, so that a new write is the owner's until someone decides otherwise.
NOT_ONLY_THE_OWNERS = {
    "verify": {"read", "submit", "deliver"},
    "plan-drafts": {"submit"},
    "plan-drafts/<id>/replace": {"submit"},
    "sources": {"submit"},
    "councils": {"submit"},
    "tasks/<id>/deliverables": {"deliver"},
    "tasks/<id>/verify": {"deliver"},
    "deliverables/<id>/attestations": {"deliver"},
}
PROMISED = """plan-drafts plan-drafts/<id>/confirm plans plans/<id> plans/<id>/cancel
plans/<id>/replan tasks tasks/<id> tasks/<id>/dispatch tasks/<id>/pause tasks/<id>/resume
tasks/<id>/cancel tasks/<id>/retry tasks/<id>/retry-review tasks/<id>/dispatch-rework
tasks/<id>/deliverables tasks/<id>/verify tasks/<id>/verification-runs
tasks/<id>/acceptance-decisions deliverables deliverables/<id> deliverables/<id>/preview
deliverables/<id>/access deliverables/<id>/rollback acceptance-inbox conversations
conversations/<id>/messages conversations/<id>/work-summary conversations/<id>/events councils
memories context-manifests channels budgets capabilities system-actions status"""


def filled(path, value="unknown"):
    return re.sub(r"<\w+>", value, path)


def problem(response, status):
    assert response.status_code == status, (response.request["PATH_INFO"], response.content)
    assert response["Content-Type"] == "application/problem+json"
    details = response.json()
    assert details["status"] == status
    assert details["title"] and details["code"] and details["detail"]
    return details


def test_every_promised_path_exists_and_is_in_the_openapi_document(owner):
    described = owner.get("openapi.json")["paths"]

    assert set(PROMISED.split()) <= {path for _, path, _ in ROUTES}
    for method, path, _ in ROUTES:
        address = "/boss/v1/" + path.replace("<", "{").replace(">", "}")
        assert described[address][method.lower()]["summary"]


def test_nothing_answers_without_a_valid_token(owner):
    revoked = Api("owner", "old")
    revoke_token("old", actor="owner")
    others = [("GET", "openapi.json"), ("GET", "docs"), ("POST", "mcp"), ("GET", "nothing")]
    wrong = Client(headers={"Authorization": f"Basic {owner.secret}"})

    for method, path, *_ in [*ROUTES, *others]:
        for client in (Client(), wrong, revoked.client):
            response = client.generic(method, f"/boss/v1/{filled(path)}")
            problem(response, 401)
            assert response["WWW-Authenticate"] == "Bearer"


def test_the_consoles_cookie_opens_only_the_reference(client, django_user_model):
    client.force_login(django_user_model.objects.create_superuser("owner"))

    assert client.get("/boss/v1/docs").status_code == 200
    problem(client.get("/boss/v1/plans"), 401)
    problem(client.post("/boss/v1/conversations"), 401)


@pytest.mark.parametrize("scope", ["read", "submit", "deliver", "owner"])
def test_each_scope_writes_only_what_it_is_for(transactional_db, scope):
    api = Api(scope)

    for method, path, _ in ROUTES:
        allowed = method == "GET" or scope in {"owner", *NOT_ONLY_THE_OWNERS.get(path, ())}
        # The body is wrong, so a request that is let through still changes nothing.
        response = api.send(method, filled(path), None if method == "GET" else [])
        if not allowed:
            assert problem(response, 403)["code"] == "scope_needed"
        elif method == "GET":
            assert response.status_code in (200, 400, 404), path
        else:
            problem(response, 400)


def test_an_unknown_id_is_not_found_on_every_path(model, owner):
    needs = {"decision": "accept", "prompt": "Hi", "text": "Hi", "commit": "abc"}

    for method, path, operation in ROUTES:
        fields = operation.takes.model_fields
        body = {name: needs[name] for name in needs if name in fields} if method != "GET" else None
        for id in ("unknown", "%00", "%ff%0a") if "<id>" in path else ():
            problem(owner.send(method, filled(path, id), body), 404)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b'{"goal": ', "cut short"),
        (b"[" * 100_000, "depth"),
        (b'{"a": 1, "a": 2}', "twice"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": 1e999}', "too large"),
        (b'{"a": {"b": ["\\u0000"]}}', "NUL"),
        (b'{"\\ud800": 1}', "broken character"),
        (b'{"a": "\xff"}', "UTF-8"),
        (b"null", "one JSON object"),
        (b'{"gaol": 1}', "The fields are: "),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_body_is_refused_with_its_cause_on_every_write(owner, body, cause):
    before = audit.last_event_id()

    for method, path, _ in WRITES:
        assert cause in problem(owner.send(method, filled(path), body), 400)["detail"]
    assert audit.last_event_id() == before


def test_wrong_paths_methods_media_types_and_sizes_are_problems(owner):
    form = "application/x-www-form-urlencoded"

    assert "trailing slash" in problem(owner.send("GET", "plans/"), 404)["detail"]
    problem(owner.send("POST", "/boss/v2/plans"), 404)
    problem(owner.send("POST", "plans", b" " * (16 * 1024**2 + 1)), 413)
    problem(owner.send("POST", "sources", b"x", content_type="multipart/form-data"), 400)
    for method, path, _ in ROUTES:
        response = owner.send("PUT", filled(path))
        problem(response, 405)
        assert method in response["Allow"]
    for method, path, _ in WRITES:
        problem(owner.send(method, filled(path), b"a=1", content_type=form), 415)


def test_a_bug_is_a_problem_that_tells_nothing_of_the_server(owner, monkeypatch, caplog):
    monkeypatch.setattr(Plan, "find", lambda id: open("/srv/secret/place"))  # noqa: PTH123, SIM115

    details = problem(owner.send("GET", "plans/x"), 500)

    assert "secret" not in json.dumps(details)
    assert "/srv/secret/place" in caplog.text


@pytest.fixture
def ids(model, owner):
    """At least two of nearly everything, and an id for each kind of path."""
    model.channel("second", key="sk-planted-0123456789abcdefghij")
    model.script.work = "Too short."
    task = owner.run(plans.task("a"), plans.task("b"))
    owner.post(f"tasks/{task['id']}/dispatch-rework")
    for n in range(2):
        draft = owner.post("plan-drafts", {"goal": f"Goal {n}", "wait": 0})
        source = owner.post("sources", {"name": "a.txt", "content": f"File {n}"})
        memory = owner.post("memories", {"text": f"Fact number {n}"})
    owner.post(f"conversations/{task['conversation_id']}/messages", {"text": "Hello"})
    task = owner.settled(task)
    return {
        "tasks": task["id"],
        "plans": task["plan_id"],
        "conversations": task["conversation_id"],
        "deliverables": task["deliverables"][0]["id"],
        "plan-drafts": draft["id"],
        "sources": source["id"],
        "memories": memory["id"],
        "channels": "second",
        "context-manifests": owner.get("context-manifests")["results"][0]["id"],
    }


def test_every_list_pages_through_each_object_once(owner, ids):
    lists = [
        filled(path, ids.get(path.partition("/")[0], ""))
        for _, path, operation in ROUTES
        if isinstance(operation.gives, type) and issubclass(operation.gives, Page)
    ]
    paged = 0

    for path in lists:
        whole, seen, page = owner.get(path), [], {"next": f"{path}?limit=1"}
        while page["next"]:
            page = owner.get(page["next"])
            seen += page["results"]
            assert page["has_more"] == bool(page["next"]) == (len(seen) < len(whole["results"]))
        assert seen == whole["results"]
        assert all(each["id"] and each["status"] for each in seen)
        paged += len(seen) > 1
        for query in ("limit=0", "limit=x", "cursor=%00", "statsu=done"):
            problem(owner.send("GET", f"{path}?{query}"), 400)
    assert paged >= 12


def test_a_page_is_capped_and_says_that_there_is_more(owner):
    Topic.objects.bulk_create(Topic(title=str(n)) for n in range(101))

    page = owner.get("conversations?limit=100000")

    assert (len(page["results"]), page["has_more"]) == (100, True)
    assert len(owner.get(page["next"])["results"]) == 1


def test_no_answer_holds_a_key_a_host_path_or_a_prompt(model, owner, ids):
    prompts = [request.prompt[:120] for request in model.requests]
    readable = [
        filled(path, ids.get(path.partition("/")[0], "unknown"))
        for method, path, operation in ROUTES
        if method == "GET" and not operation.media
    ]

    said = "".join(str(owner.send("GET", path).json()) for path in readable)

    assert "Too short." in said
    for secret in ("sk-planted", owner.secret, str(settings.BOSS_HOME), "sealed_key", *prompts):
        assert repr(secret)[1:-1] not in said


@pytest.mark.parametrize("where", ["header", "body"])
def test_the_same_key_replays_the_first_answer_and_changes_nothing(model, owner, where):
    body = {"plan": plans.plan()} | ({"client_request_id": "k"} if where == "body" else {})
    headers = {"Idempotency_Key": "k"} if where == "header" else {}
    first = owner.post("plans", body, 201, **headers)
    run_due_jobs()
    before = audit.last_event_id()

    assert owner.post("plans", dict(reversed(body.items())), 201, **headers) == first
    assert (Plan.objects.count(), audit.last_event_id()) == (1, before)
    assert owner.get(f"plans/{first['id']}")["status"] != first["status"]


def test_a_key_is_refused_for_any_other_request_on_every_write(owner):
    owner.post("conversations", {"title": "First"}, Idempotency_Key="k")
    needs = {"decision": "accept", "prompt": "Hi", "text": "Hi", "goal": "Hi", "question": "Hi"}
    needs |= {"plan": {}, "name": "a", "commit": "abc", "action": "diagnose", "url": "x"}

    for method, path, operation in WRITES:
        body = {name: needs[name] for name in needs if name in operation.takes.model_fields}
        response = owner.send(method, filled(path), body, Idempotency_Key="k")
        assert problem(response, 409)["code"] == "idempotency_key_reused"


def test_a_key_belongs_to_its_token_and_a_refusal_does_not_use_it_up(model, owner):
    owner.post("plans", {"plan": {"goal": "x"}}, 400, Idempotency_Key="k")

    mine = owner.post("plans", {"plan": plans.plan()}, Idempotency_Key="k")
    theirs = Api("owner", "other").post("plans", {"plan": plans.plan()}, Idempotency_Key="k")

    assert mine["id"] != theirs["id"]


def test_a_replay_skips_the_slow_work_that_the_new_state_would_refuse(model, owner):
    task = owner.run(plans.task(risk_tags=["pay"]), run=True)
    path, body = f"tasks/{task['id']}/acceptance-decisions", {"decision": "accept"}

    first = owner.post(path, body, Idempotency_Key="k")

    assert owner.post(path, body, Idempotency_Key="k") == first
    owner.post(path, body, 409)


def test_an_upload_is_the_same_request_only_with_the_same_bytes(owner):
    def upload(data, status=None):
        form = {"file": SimpleUploadedFile("a.txt", data), "client_request_id": "k"}
        return owner.upload("sources", form, status)

    first = upload(b"one")

    assert (first["size"], upload(b"one")) == (3, first)
    upload(b"two", 409)


def test_retries_that_overlap_call_the_model_once(model, owner):
    def ask(_):
        try:
            return owner.post("channels/scripted/ask", {"prompt": "Hi"}, Idempotency_Key="k")
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(ask, range(4)))

    assert answers == answers[:1] * 4
    assert len(model.requests) == 1
