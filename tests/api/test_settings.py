"""Channels, budgets, conversations, memories and councils."""

import io
import zipfile

from tests.council.cast import Cast, seat_channels
from tests.support import plans
from tests.support.jobs import run_due_jobs, skip_delays
from tests.support.model_server import ModelServer, Reply

KEY = "sk-planted-0123456789abcdefghij"


def test_a_channel_is_saved_only_if_it_answers_and_never_shows_its_key(owner):
    with ModelServer(lambda request: Reply("Wrong key", status=401)) as server:
        body = {"name": "main", "protocol": "openai-chat", "base_url": server.url, "model": "m"}
        body |= {"api_key": KEY, "trust_reviews": True}
        assert KEY not in str(owner.post("channels", body, range(400, 600)))
        assert owner.get("channels")["results"] == []

        server.script = lambda request: "Hello."
        added = owner.post("channels", body, 201)
        assert (added["has_key"], added["roles"], KEY in str(added)) == (True, ["default"], False)

        changed = owner.send("PATCH", "channels/main", {"model": "other"}, 200).json()
        assert changed["status"] == "disabled"
        owner.post("channels/main/ask", {"prompt": "Hi"}, 409)
        assert owner.post("channels/main/test")["status"] == "enabled"
        assert owner.post("channels/main/ask", {"prompt": "Hi"})["text"] == "Hello."
        assert server.requests[-1].headers["Authorization"] == f"Bearer {KEY}"

    removed = owner.send("DELETE", "channels/main", None, 200).json()
    assert (removed["status"], removed["has_key"]) == ("retired", False)


def test_the_exam_runs_in_the_background(model, owner):
    assert owner.post("channels/scripted/exam", None, 202)["exam_running"]

    run_due_jobs()

    # The scripted reviewer accepts everything.
    channel = owner.get("channels/scripted")
    assert not channel["exam_running"]
    assert "failed" in channel["exam_summary"]


def test_the_daily_cap_stops_calls_and_the_budgets_say_so(model, owner):
    owner.post("channels/scripted/ask", {"prompt": "Hi"})

    settings = owner.send("PATCH", "budgets/settings", {"daily_tokens": 10}, 200).json()

    assert settings["days"][0]["tokens"] == 25
    [day] = owner.get("budgets")["results"]
    assert (day["cap"], day["spent"], day["status"]) == (10, 25, "spent")
    owner.post("channels/scripted/ask", {"prompt": "Hi"}, range(400, 500))
    assert len(model.requests) == 1


def test_a_message_gets_its_answer_and_a_manifest(model, owner):
    model.script.work = "Three copies."
    path = f"conversations/{owner.post('conversations')['id']}"

    answer = owner.post(f"{path}/messages", {"text": "How many backups?"}, 201)
    assert (answer["status"], answer["reply_to"]["text"]) == ("pending", "How many backups?")
    assert owner.post(f"messages/{answer['id']}/stop")["status"] == "stopped"
    owner.post(f"messages/{answer['id']}/retry")
    run_due_jobs()

    said = [each["text"] for each in owner.get(f"{path}/messages")["results"]]
    assert said == ["How many backups?", "Three copies."]
    assert owner.get("context-manifests?purpose=chat")["results"][0]["subject"] == answer["id"]
    assert owner.get("search?q=backups")["messages"][0]["id"] == answer["reply_to_id"]
    assert owner.post(f"{path}/clear")["messages"] == 0
    assert owner.send("PATCH", path, {"status": "archived"}).json()["status"] == "archived"


def test_the_work_summary_is_the_real_state(model, owner):
    task = owner.run(plans.task(), plans.task("pay", risk_tags=["pay"]))

    summary = owner.get(f"conversations/{task['conversation_id']}/work-summary")

    assert summary["task_counts"] == {"completed": 1, "queued": 1}
    assert (summary["pending_decisions"], summary["plan"]["id"]) == (1, task["plan_id"])


def test_a_superseded_or_deleted_memory_is_neither_listed_nor_found(owner):
    old = owner.post("memories", {"text": "The NAS has two disks", "kind": "fact"}, 201)

    new = owner.post(f"memories/{old['id']}/supersede", {"text": "The NAS has four disks"})

    assert owner.get("memories")["results"] == owner.get("search?q=disks")["memories"] == [new]
    owner.send("DELETE", f"memories/{new['id']}", None, 200)
    assert owner.get("memories")["results"] == owner.get("search?q=disks")["memories"] == []


def test_a_submitter_starts_a_council_but_cannot_publish_it_or_have_it_read_the_web(submitter):
    with ModelServer(Cast()) as server:
        body = {"question": server.script.debate.question, "seats": seat_channels(server)}
        submitter.post("councils", body | {"share_links": True}, 403)
        held = submitter.post("councils", body | {"sources": [f"{server.url}/page"]})
        path = f"councils/{submitter.post('councils', body, 201)['id']}"
        submitter.get(f"{path}/report", 409)

        run_due_jobs()
        while skip_delays():
            run_due_jobs()

    council = submitter.get(path)
    assert (council["outcome"], council["rounds"]) == ("consensus", 5)
    assert submitter.get(f"councils/{held['id']}")["status"] == "queued"
    bundle = submitter.send("GET", f"{path}/report?format=zip").getvalue()
    assert zipfile.ZipFile(io.BytesIO(bundle)).read("report.md").decode() == council["report"]
