import json
from datetime import timedelta

import pytest
from django.conf import settings
from prometheus_client.parser import text_string_to_metric_families

from core import blobs
from core.models import Event
from core.problems import Refused
from deliverables.decisions import decide
from deliverables.evidence import text_of
from ops.actions.running import start_action
from ops.models import ActionRun
from plans.control import run_task
from tests.api.conftest import Api
from tests.ops.damage import alter_blob
from tests.support import loop, plans
from tests.support.jobs import run_due_jobs
from tests.support.processes import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def finished(action):
    run = start_action(action, actor="owner")
    run_due_jobs()
    return ActionRun.find(run.id)


def action_task(action):
    report = [{"name": "report.md", "type": "system.change"}]
    criteria = [{"id": "said", "text": "Says what was done", "method": "owner"}]
    fields = {"deliverables": report, "criteria": criteria, "options": {"action": action}}
    return plans.task("act", capability="system.action/v1", **fields)


def test_an_action_needs_confirming_is_audited_and_reports_a_next_step():
    api = Api("owner")
    listed = api.get("system-actions")["results"]
    assert all(each[part] for each in listed for part in ("purpose", "scope", "risk", "expected"))
    api.post("system-actions", {"action": "backup"}, 400)
    api.post("system-actions", {"action": "rm -rf", "confirm": True}, 400)
    assert not ActionRun.objects.exists()

    started, again = (
        api.post("system-actions", {"action": "backup", "confirm": True}) for _ in "12"
    )
    run_due_jobs()

    run = api.get(f"system-action-runs/{started['id']}")
    assert (again["id"], run["status"]) == (run["id"], "done")
    assert (settings.BOSS_HOME / run["summary"].split()[3]).is_file()
    assert run["next_step"] == "Copy it to another disk."
    logged = Event.objects.filter(subject=run["id"]).order_by("id").values_list("kind", "actor")
    assert [logged[0], logged[2][0]] == [("actionrun.confirmed", "token:owner"), "actionrun.done"]


def test_an_action_that_takes_over_a_minute_says_so():
    run = start_action("diagnose", actor="owner")
    assert not run.slow_text
    run.created_at -= timedelta(seconds=61)
    assert "after a minute" in run.slow_text
    assert not finished("diagnose").slow_text


def test_checking_storage_reports_an_altered_file_first():
    blob = blobs.put(b"checked by the action", "long-term")
    alter_blob(settings.BOSS_HOME, blob.sha256)
    run = finished("check-storage")
    blobs.put(b"checked by the action")

    assert run.status == "attention" and "was altered" in run.summary_text
    assert any(blob.sha256 in line for line in run.detail_texts)
    assert "backup" in run.next_step_text


def test_a_task_acts_only_after_run_and_carries_the_state_as_evidence(model):
    loop.run(plans.plan(action_task("restart-bridge")))
    assert not ActionRun.objects.exists()
    run_task(loop.task_named("act").id, actor="owner")
    run_due_jobs()

    task = loop.task_named("act")
    assert task.status == "owner_decision"
    evidence = {each.source: each for each in task.evidence.all()}
    assert json.loads(text_of(evidence["state-after.json"]))["tasks"] == {"running": 1}
    assert json.loads(text_of(evidence["audit.json"]))[-1]["kind"] == "actionrun.done"
    assert {"state-before.json", "health.json"} < set(evidence)
    decide(task.id, "accept", actor="owner", note="Seen.")
    assert loop.task_named("act").status == "completed"


@pytest.mark.parametrize("action", ["reboot", ["diagnose"], None])
def test_a_plan_can_name_only_a_listed_action(model, action):
    with pytest.raises(Refused, match="one action from"):
        loop.confirm(plans.plan(action_task(action)))


def test_status_and_metrics_count_the_work_and_change_nothing(model):
    loop.run(plans.plan())
    api = Api("read")
    before = Event.objects.count()

    status, text = api.get("status"), api.send("GET", "metrics").content.decode()

    samples = {
        (each.name, *each.labels.values()): each.value
        for family in text_string_to_metric_families(text)
        for each in family.samples
    }
    assert (status["tasks"], status["tokens_today"]) == ({"completed": 1}, 50)
    assert samples["boss_tasks", "completed"] == 1 and samples["boss_tokens", "scripted"] == 50
    assert (status["status"], samples["boss_workers", "models"]) == ("degraded", 0)
    assert Event.objects.count() == before


def test_the_only_worker_can_be_drained_and_resumed_and_then_tells_the_news(boss, server, receiver):
    def act(action):
        return api.post("system-actions", json={"action": action, "confirm": True}).json()

    with boss.api(server) as api:
        hook = {"name": "hook", "kind": "webhook", "url": receiver.url, "secret": "s" * 16}
        api.post("notifications", json=hook).raise_for_status()
        assert act("drain-worker")["status"] == "done"
        waiting = f"system-action-runs/{act('diagnose')['id']}"
        plan = api.post("plans", json={"plan": plans.plan(plans.outside_task())}).json()
        api.post(f"plans/{plan['id']}/cancel", json={}).raise_for_status()
        assert api.get("status").json()["status"] == "degraded"
        assert api.get(waiting).json()["status"] == "queued"

        assert act("resume-worker")["status"] == "done"
        wait_until(lambda: api.get(waiting).json()["details"])
        assert wait_until(lambda: receiver.messages)[0]["type"] == "plan.cancelled"
