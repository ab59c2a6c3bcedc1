"""What needs the real server: waiting, streams, large files, MCP over HTTP, and the reference."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.api.installation import installation
from tests.api.mcp_client import over_http
from tests.support import plans
from tests.support.model_server import Reply
from tests.support.plans import GUIDE


@pytest.fixture(scope="module")
def running(migrated_home, tmp_path_factory):
    with installation(migrated_home, tmp_path_factory.mktemp("api")) as running:
        running.agent_token = running.boss.token("deliver")
        yield running


@pytest.fixture
def live(running):
    running.model.script = plans.Script()
    return running


def events(response):
    fields = {}
    for line in response.iter_lines():
        if line:
            name, _, fields[name] = line.partition(": ")
            continue
        if "data" in fields:
            yield fields | {"data": json.loads(fields["data"])}
        fields = {}


def test_a_draft_request_waits_for_the_draft_and_its_retry_gets_the_same_answer(live):
    body = {"goal": "A backup guide", "client_request_id": "goal-1", "wait": 80}

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: live.post("plan-drafts", body), range(2))

    assert (first["status"], second) == ("draft", first)
    plan = live.post(f"plan-drafts/{first['id']}/confirm")
    assert live.owner.get(f"plans/{plan['id']}?wait=80").json()["status"] == "completed"


def test_a_draft_that_takes_longer_than_the_wait_goes_on(live):
    live.model.script.plan = Reply(json.dumps(plans.plan()), delay=2)

    draft = live.post("plan-drafts", {"goal": "A backup guide", "wait": 0.01})

    assert live.owner.get(f"plan-drafts/{draft['id']}?wait=80").json()["status"] == "draft"


def test_a_stream_brings_the_answer_live_and_resumes_with_no_gap_and_no_repeat(live):
    live.model.script.work = Reply(pieces=["Keep three copies. " * 20] * 3, pause=0.1)
    path = f"conversations/{live.post('conversations')['id']}"
    seen = []

    with live.owner.stream("GET", f"{path}/events", headers={"Accept": "text/event-stream"}) as sse:
        for event in events(sse):
            seen.append(event)
            if event["event"] == "topic.opened":
                live.post(f"{path}/messages", {"text": "How many copies?"})
            if event["event"] == "message.done":
                break

    assert any("three copies" in each["data"].get("text", "") for each in seen)
    logged = [each for each in seen if "id" in each]
    resumed = live.owner.get(
        f"{path}/events?follow=false", headers={"Last-Event-ID": logged[1]["id"]}
    )
    assert list(events(resumed))[: len(logged) - 2] == logged[2:]
    assert live.owner.get(f"{path}/events", headers={"Last-Event-ID": "x"}).status_code == 400


def test_a_revoked_token_loses_its_stream(live):
    token = live.boss("token", "create", "watcher", "--scope", "read").stdout.split()[-1]
    path = f"conversations/{live.post('conversations')['id']}/events"

    with live.owner.stream("GET", path, headers={"Authorization": f"Bearer {token}"}) as sse:
        live.boss("token", "revoke", "watcher")

        assert [each["event"] for each in events(sse)] == ["topic.opened"]


def test_a_file_larger_than_any_json_body_goes_up_and_comes_back_whole(live):
    data = bytes(range(256)) * 70_000
    task = live.settled_task(plans.outside_task(deliverables=[{"name": "数据.bin"}]))

    made = live.owner.post(f"tasks/{task['id']}/deliverables", files={"file": data}).json()
    download = live.owner.get(f"deliverables/{made['id']}/download")

    assert made["sha256"] == hashlib.sha256(data).hexdigest()
    assert hashlib.sha256(download.content).hexdigest() == made["sha256"]
    assert download.headers["Content-Length"] == str(len(data))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_an_agent_corrects_its_work_over_mcp_and_cannot_accept_it(live, mode):
    plan_id = live.settled_task(plans.outside_task())["plan_id"]

    with over_http(f"{live.server.url}/mcp", live.agent_token, mode) as agent:
        assert "submit_goal" not in agent.tools()
        assert agent.call("submit_goal", goal="More", refused=True)["code"] == "scope_needed"
        [task] = agent.call("list_waiting_tasks", plan_id=plan_id)["results"]

        bad = agent.call("deliver", task_id=task["id"], content="Too short.", wait=80)["task"]
        assert bad["status"] == "rework_clarification"
        assert "20" in bad["criteria"][0]["check"]["findings"][0]["message"]
        agent.call("decide_task", task_id=task["id"], decision="accept", refused=True)
        assert agent.call("list_waiting_tasks", plan_id=plan_id)["results"] == [bad]

        good = agent.call("deliver", task_id=task["id"], content=GUIDE, wait=80)
        assert (good["status"], good["task"]["decision"]["actor"]) == ("accepted", "boss")
        assert agent.call("preview_deliverable", deliverable_id=good["id"])["text"] == GUIDE


def test_mcp_offers_the_owner_no_way_to_confirm_and_answers_no_stranger(live):
    url, authorization = f"{live.server.url}/boss/v1/mcp", live.owner.headers["Authorization"]

    with over_http(url, authorization.split()[1]) as agent:
        writes = {name for name, t in agent.tools().items() if not t.annotations.read_only_hint}

    assert writes == {
        *("submit_goal", "replace_draft", "upload_source", "start_council", "deliver"),
        *("spawn_role_tabs", "distribute_prompt"),
    }
    assert httpx.post(url, json={}, trust_env=False).status_code == 401
    assert live.owner.post(url, json={}, headers={"Origin": "http://a.test"}).status_code == 403


def test_the_reference_opens_in_a_signed_in_browser_with_no_outside_asset(live, page):
    fetched = []
    page.goto(live.server.link)
    page.wait_for_url(lambda url: "/login" not in url)
    page.on("request", lambda request: fetched.append(request.url))

    page.goto(f"{live.server.url}/boss/v1/docs")
    page.get_by_text("Hand in work for a task").click()

    page.get_by_text("Delivering accepts nothing").wait_for()
    assert all(url.startswith((live.server.url, "data:")) for url in fetched)
