import base64
import json

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile as Upload

from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.model_server import Reply
from tests.support.plans import GUIDE


def findings(task):
    checks = [each["check"] for each in task["criteria"] if each["check"]]
    return [finding["message"] for check in checks for finding in check["findings"]]


def test_a_submitted_goal_runs_only_once_the_owner_confirms_it(model, owner, submitter):
    draft = submitter.post("plan-drafts", {"goal": "A backup guide", "wait": 0}, 201)
    path = f"plan-drafts/{draft['id']}"
    assert draft["status"] == "validating"
    run_due_jobs()
    assert (submitter.get(path)["status"], owner.get("tasks")["results"]) == ("draft", [])

    submitter.post(f"{path}/confirm", {}, 403)
    owner.post(f"{path}/confirm", {"version": draft["version"]}, 409)
    plan = owner.post(f"{path}/confirm")
    run_due_jobs()

    assert submitter.get(path)["plan_id"] == plan["id"]
    [task] = submitter.get(f"plans/{plan['id']}")["tasks"]
    access = submitter.get(f"deliverables/{task['deliverables'][0]['id']}/access")
    assert (task["status"], access["status"]) == ("completed", "accepted")
    assert submitter.send("GET", access["download_url"]).getvalue().decode().strip() == GUIDE


def test_a_replacement_keeps_the_sources_and_adds_its_own(model, submitter):
    body = {"goal": "Compare these", "sources": ["https://example.org/a"], "wait": 0}
    draft = submitter.post("plan-drafts", body)

    body = {"note": "This too", "sources": ["https://example.org/b"], "wait": 0}
    new = submitter.post(f"plan-drafts/{draft['id']}/replace", body)

    assert new["replaces_id"] == draft["id"]
    assert [each["url"][-1] for each in new["sources"].values()] == ["a", "b"]


def test_an_invalid_plan_names_each_error(model, owner):
    cycle = plans.plan(plans.task("a", depends_on=["b"]), plans.task("b", depends_on=["a"]))

    assert "cycle" in owner.post("plans", {"plan": cycle}, 400)["detail"]
    assert owner.post("plans", {"plan": {"gaol": "x"}}, 400)["errors"][0].startswith("goal")
    assert "plan" in owner.post("plans", plans.plan(), 400)["fields"]


def test_a_task_that_reads_a_source_waits_for_the_owners_run(model, owner):
    source = owner.upload("sources", {"file": Upload("notes.txt", b"I own two red disks.")})
    task = owner.run(plans.task(sources=["n"]), sources={"n": source["ref"]})
    assert [each["id"] for each in owner.get("acceptance-inbox")["results"]] == [task["id"]]

    owner.post(f"tasks/{task['id']}/dispatch")

    assert owner.settled(task)["status"] == "completed"
    assert "two red disks" in model.requests[0].prompt


def test_running_again_reads_the_new_source(model, owner):
    old, new = (
        owner.post("sources", {"name": "n.txt", "content": c}) for c in ("Old", "Brand new")
    )
    task = owner.run(plans.task(sources=["n"]), sources={"n": old["ref"]}, run="sources")

    owner.post(f"plans/{task['plan_id']}/run-again", {"sources": {"n": new["ref"]}, "run": True})
    run_due_jobs()

    assert "Brand new" in model.requests[2].prompt


def test_only_the_owner_may_name_a_file_on_the_server(model, owner, submitter, agent, tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text("Two disks.")
    body = {"goal": "Summarise", "sources": [str(file)], "wait": 0}
    task = owner.run(plans.outside_task())

    submitter.post("plan-drafts", body, 403)
    submitter.post("sources", {"path": str(file)}, 403)
    submitter.post("verify", {"path": str(file)}, 403)
    agent.post(f"tasks/{task['id']}/deliverables", {"path": str(file)}, 403)
    owner.post("sources", {"path": str(settings.BOSS_HOME / "keys" / "django.key")}, 400)
    owner.post("verify", {"path": str(tmp_path)}, 400)
    assert owner.post("plan-drafts", body)["sources"]["s1"]["size"] == 10


def test_a_task_can_be_paused_resumed_retried_cancelled_and_replanned(model, owner):
    model.script.work = Reply("Overloaded", status=400)
    task = owner.run()
    path, plan = f"tasks/{task['id']}", f"plans/{task['plan_id']}"

    statuses = [owner.post(f"{path}/{each}")["status"] for each in ("pause", "resume", "retry")]
    assert statuses == ["paused", "failed", "queued"]
    assert owner.post(f"{path}/cancel", {"version": task["version"]}, 409)["code"] == "stale"
    assert owner.post(f"{plan}/cancel")["tasks"][0]["status"] == "cancelled"

    draft = owner.post(f"{plan}/replan", {"note": "Shorter", "wait": 0})
    successor = owner.post(f"{plan}/replan")
    assert (draft["status"], successor["status"]) == ("validating", "executing")
    assert owner.get(plan)["successor_id"] == successor["id"]


def test_a_failed_check_is_corrected_or_amended_and_never_accepted(model, owner):
    model.script.work = "Keep one copy at another address, always."
    task = owner.run()
    path = f"tasks/{task['id']}"
    accept = {"decision": "accept", "note": "Fine"}

    assert owner.post(f"{path}/acceptance-decisions", accept, 409)["code"] == "not_acceptable"
    assert "20" in owner.post(f"{path}/dispatch-rework")["correction"]
    assert owner.settled(task)["status"] == "rework_clarification"
    owner.send("PATCH", f"{path}/criteria/long", {"expect": {"min_words": 5}}, 200)

    assert owner.settled(task)["status"] == "completed"
    runs = owner.get(f"{path}/verification-runs?order=oldest")["results"]
    assert [each["status"] for each in runs] == ["failed", "failed", "passed"]


def test_an_agent_delivers_reads_the_findings_and_cannot_accept(model, owner, agent):
    task = owner.run(plans.outside_task())
    path = f"tasks/{task['id']}"

    agent.post(f"{path}/deliverables", {"content": "Too short."}, 201)
    assert agent.post(f"{path}/verify")["status"] == "verifying"
    assert "20" in findings(agent.settled(task))[0]
    assert agent.post(f"{path}/verify")["status"] == "rework_clarification"
    agent.post(f"{path}/verify", {"again": True}, 403)
    agent.post(f"{path}/acceptance-decisions", {"decision": "accept"}, 403)
    made = agent.upload(f"{path}/deliverables", {"file": Upload("mine.md", GUIDE.encode())})

    assert (made["name"], made["version"], made["author"]) == ("guide.md", 2, "token:deliver")
    assert agent.settled(task)["status"] == "completed"
    assert len(agent.get(f"deliverables?task={task['id']}&current=false")["results"]) == 1


def test_an_agent_cannot_replace_a_workers_result(model, owner, agent):
    model.script.work = "Too short."

    agent.post(f"tasks/{owner.run()['id']}/deliverables", {"content": GUIDE}, 403)


def test_several_files_and_their_logs_come_in_one_form(model, owner, agent):
    criteria = [{"id": n, "text": "Is there", "deliverable": f"{n}.md"} for n in "ab"]
    names = [{"name": "a.md"}, {"name": "b.md"}]
    task = owner.run(plans.outside_task(deliverables=names, criteria=criteria))
    files = [Upload(name, GUIDE.encode()) for name in ("a.md", "b.md")]

    form = {"file": files, "evidence": Upload("test.log", b"12 passed"), "summary": "Both"}
    made = agent.upload(f"tasks/{task['id']}/deliverables", form)

    assert [each["summary"] for each in made["deliverables"]] == ["Both", "Both"]
    assert made["task"]["status"] == "verifying"
    for log in made["task"]["evidence"]:
        assert log["claimed"]
        assert agent.send("GET", f"evidence/{log['id']}/download").getvalue() == b"12 passed"


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({}, "one_content_needed"),
        ({"content": "a", "reference": "abc"}, "one_content_needed"),
        ({"content_base64": "not Base64"}, "bad_base64"),
        ({"name": "../guide.md", "content": "a"}, "unknown_deliverable"),
        ({"type": "media", "content": "a"}, "unknown_deliverable"),
        ({"url": "file:///notes.txt"}, "bad_reference"),
        ({"reference": "postgres://me:hunter2@db/shop", "location": "database"}, "bad_reference"),
        ({"content": "a", "evidence": [{"kind": "log"}]}, "bad_evidence"),
    ],
)
def test_a_delivery_that_is_refused_costs_the_agent_nothing(model, owner, agent, body, code):
    task = owner.run(plans.outside_task())

    refusal = agent.post(f"tasks/{task['id']}/deliverables", body, 400)

    assert (refusal["code"], "hunter2" in refusal["detail"]) == (code, False)
    assert agent.get(f"tasks/{task['id']}") == task


def test_a_reference_is_for_the_owner_to_accept_and_to_roll_back(model, owner, agent):
    promised = [{"name": "payment", "type": "external.action"}]
    criteria = [{"id": "paid", "text": "It is paid", "method": "owner"}]
    task = owner.run(plans.outside_task(deliverables=promised, criteria=criteria), run=True)
    receipt = {"kind": "receipt", "content_base64": base64.b64encode(b"Paid 20").decode()}
    body = {"reference": "bank:TX-20931", "evidence": [receipt]}
    made = agent.post(f"tasks/{task['id']}/deliverables", body)
    assert agent.settled(task)["status"] == "owner_decision"
    assert owner.get("deliverables?needs_me=true")["results"][0]["location"] == "receipt"

    body = {"decision": "accept", "note": "I saw it at the bank."}
    decision = owner.post(f"tasks/{task['id']}/acceptance-decisions", body, 201)

    assert decision["task"]["status"] == "completed"
    assert owner.get(f"deliverables/{made['id']}/access")["download_url"] is None
    assert owner.post(f"deliverables/{made['id']}/rollback")["status"] == "rolled_back"


def test_a_file_is_verified_alike_from_json_and_from_a_form(agent):
    expect = {"min_words": 3}
    form = {"file": Upload("a.md", b"Two words"), "expect": json.dumps(expect)}

    report = agent.post("verify", {"name": "a.md", "content": "Two words", "expect": expect})

    assert (report["status"], report["facts"]["size"]) == ("failed", 9)
    assert agent.upload("verify", form)["findings"] == report["findings"]
    assert agent.post("verify", {"name": "a.json", "content": "[1]"})["status"] == "passed"
    typo = {"name": "a.md", "content": "x", "expect": {"min_wrods": 1}}
    assert "min_wrods" in agent.post("verify", typo, 400)["detail"]


def test_lists_are_filtered(model, owner):
    done, waiting = owner.run(), owner.run(plans.outside_task())

    def ids(path):
        return [each["id"] for each in owner.get(path)["results"]]

    assert ids("tasks?status=waiting_tool") == [waiting["id"]]
    assert ids(f"tasks?plan={done['plan_id']}") == [done["id"]]
    assert ids(f"tasks?since={waiting['created_at']}") == [waiting["id"]]
    assert ids(f"plans?conversation_id={done['conversation_id']}") == [done["plan_id"]]
    assert ids("deliverables?type=media") == []
    assert "waiting_tool" in owner.get("tasks?status=waiting", 400)["detail"]


def test_addresses_and_references_come_back_without_tokens_or_folders(model, owner, agent):
    address = "https://example.org/report?id=7&access_token=Zx81kQw93LmPa77Tr"
    promised = [{"name": "fix", "type": "code.change"}]
    criteria = [{"id": "good", "text": "It is good", "method": "owner"}]
    task = owner.run(plans.outside_task(deliverables=promised, criteria=criteria), run=True)

    draft = owner.post("plan-drafts", {"goal": "Read it", "sources": [address], "wait": 0})
    made = owner.post(f"tasks/{task['id']}/deliverables", {"reference": "/srv/me/shop@abc1234"})

    url = draft["sources"]["s1"]["url"]
    assert ("id=7" in url, "Zx81" in url) == (True, False)
    assert made["reference"] == "shop@abc1234"
    assert agent.get(f"deliverables/{made['id']}/preview")["text"] == "shop@abc1234"
