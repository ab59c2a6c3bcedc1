import threading

import pytest

from conversations.sources import stage_sources
from core.problems import Conflict
from gateway.budgets import DAILY_TOKENS
from gateway.choices import choose_channel
from gateway.models import Call
from orchestrator.planner.services import confirm_draft, replan, request_replan, run_again
from plans import control, graph
from plans.freezing import Terms
from tests.support import plans
from tests.support.jobs import run_due_jobs, skip_delays
from tests.support.loop import calls, confirm, in_background, run, statuses, task_named
from tests.support.model_server import Reply
from tests.support.plans import GUIDE

DIAMOND = plans.plan(
    plans.task("top"),
    plans.task("left", depends_on=["top"]),
    plans.task("right", depends_on=["top"]),
    plans.task("end", depends_on=["left", "right"]),
)


def failing(*keys):
    return lambda r: Reply("No", status=400) if any(f"({k})" in r.prompt for k in keys) else GUIDE


def test_a_child_starts_after_its_parents_and_reads_their_accepted_work(model):
    model.script.work = lambda request: f"{GUIDE} Part {request.prompt.split('NAS (')[-1][:3]}."

    assert run(DIAMOND).status == "completed"

    last = calls(model)[-1].prompt
    assert "(end)" in last
    assert "Part lef." in last
    assert "Part rig." in last
    assert "Part top." not in last
    assert "Part lef." in calls(model, "review")[-1].prompt


def test_two_parents_that_finish_at_once_release_their_child_once(model):
    both = threading.Barrier(2, timeout=60)

    def review(request):
        if "Explain backups for a home NAS (end)" not in request.prompt:
            both.wait()
        return plans.review(request)

    model.script.review = review
    plan = confirm(
        plans.plan(plans.task("a"), plans.task("b"), plans.task("end", depends_on=["a", "b"]))
    )

    with in_background(task_named("a")), in_background(task_named("b")):
        pass
    run_due_jobs()

    assert set(statuses(plan).values()) == {"completed"}
    assert task_named("end").runs.count() == 1


def test_a_failure_in_releasing_a_child_does_not_undo_its_parent(model, monkeypatch):
    plan = confirm(plans.plan(plans.task("a"), plans.task("b", depends_on=["a"])))
    with monkeypatch.context() as broken:
        broken.setattr(graph, "move_task", None)
        run_due_jobs("task")
    assert statuses(plan) == {"a": "completed", "b": "blocked_dependency"}
    plan.refresh_from_db()
    assert plan.status == "executing"

    run_due_jobs()

    assert statuses(plan) == {"a": "completed", "b": "completed"}


def test_a_task_that_waits_for_run_says_why_and_starts_when_told(model):
    plan = run(plans.plan(plans.task(risk_tags=["publish"])))
    assert "choose Run" in task_named().reason_text

    control.run_task(task_named().id, actor="owner")
    run_due_jobs()

    assert statuses(plan) == {"guide": "owner_decision"}


def test_pausing_keeps_the_call_in_flight_and_resuming_pays_nothing_more(model):
    model.script.work = Reply(GUIDE, hang=True)
    confirm(plans.plan())
    with in_background(task_named()):
        model.wait_for_requests(1)
        control.pause_task(task_named().id, actor="owner")
        model.release.set()
    assert task_named().status == "paused"
    assert not task_named().deliverables.exists()

    control.resume_task(task_named().id, actor="owner")
    run_due_jobs()

    assert task_named().status == "completed"
    assert len(calls(model)) == 1


def test_a_paused_child_whose_parent_finished_starts_on_resuming(model):
    plan = confirm(plans.plan(plans.task("a"), plans.task("b", depends_on=["a"])))
    control.pause_task(task_named("b").id, actor="owner")
    run_due_jobs()
    assert statuses(plan) == {"a": "completed", "b": "paused"}

    control.resume_task(task_named("b").id, actor="owner")
    run_due_jobs()

    assert task_named("b").status == "completed"


def test_cancelling_stops_the_call_in_flight_and_strands_the_children(model):
    model.script.work = Reply(hang=True)
    plan = confirm(plans.plan(plans.task("a"), plans.task("b", depends_on=["a"])))
    with in_background(task_named("a")):
        model.wait_for_requests(1)
        control.cancel_task(task_named("a").id, actor="owner")
        assert model.requests[0].abandoned.wait(60)

    plan.refresh_from_db()
    assert (plan.status, Call.objects.get().status) == ("failed", "cancelled")
    assert task_named("b").status == "blocked_dependency"
    assert "Write a" in task_named("b").reason_text


def test_a_tasks_time_out_interrupts_it(model):
    model.script.work = Reply(hang=True)

    run(plans.plan(plans.task(timeout_seconds=1)))

    assert task_named().status == "interrupted"


def test_a_retry_is_a_new_call_and_revives_the_plan(model):
    model.script.work = failing("left")
    plan = run(DIAMOND)
    assert plan.status == "partial"

    model.script.work = GUIDE
    control.retry_task(task_named("left").id, actor="owner")
    run_due_jobs()

    plan.refresh_from_db()
    assert plan.status == "completed"
    assert [each.outcome for each in task_named("left").runs.order_by("id")] == [
        "failed",
        "delivered",
    ]


def test_a_spent_day_pauses_the_work_and_says_so(model):
    DAILY_TOKENS.set(100, actor="owner")
    run(plans.plan())
    assert task_named().status == "paused"
    assert "100" in task_named().reason_text
    assert not model.requests

    DAILY_TOKENS.set(0, actor="owner")
    control.resume_task(task_named().id, actor="owner")
    run_due_jobs()

    assert task_named().status == "completed"


def test_a_rate_limit_is_a_visible_wait_not_a_failure(model):
    model.script.work = Reply("Slow down", status=429, headers={"Retry-After": "30"})
    run(plans.plan())
    assert task_named().status == "running"
    assert task_named().reason_text

    model.script.work = GUIDE
    type(model.default).objects.update(limited_until=None)
    skip_delays()
    run_due_jobs()

    assert task_named().status == "completed"


def test_an_action_on_an_older_version_changes_nothing(model):
    confirm(plans.plan())
    seen = task_named().version
    control.pause_task(task_named().id, actor="owner", version=seen)

    with pytest.raises(Conflict):
        control.cancel_task(task_named().id, actor="owner", version=seen)
    assert task_named().status == "paused"


def test_a_plan_keeps_the_channel_that_it_was_confirmed_with(model):
    confirm(plans.plan())
    choose_channel("default", model.channel("later", model="another"), actor="owner")
    run_due_jobs()

    assert {request.body["model"] for request in model.requests} == {"scripted"}


def test_replanning_carries_accepted_results_over(model):
    model.script.work = failing("left")
    plan = run(DIAMOND)
    model.script.work, before = GUIDE, len(calls(model))

    successor = replan(plan.id, actor="owner")
    run_due_jobs()

    plan.refresh_from_db()
    assert plan.status == "superseded"
    assert set(statuses(successor).values()) == {"completed"}
    assert len(calls(model)) - before == 2
    carried = task_named("top")
    assert carried.carried_from.plan == plan
    assert carried.reviews.get().verdicts[0]["evidence_id"] == carried.evidence.get().id
    with pytest.raises(Conflict):
        replan(plan.id, actor="owner")


def test_a_redrafted_successor_redoes_what_changed_and_all_that_builds_on_it(model):
    model.script.work = failing("end")
    plan = run(DIAMOND)
    model.script.work = GUIDE
    tasks = [t | {"goal": "Something new"} if t["id"] == "left" else t for t in DIAMOND["tasks"]]
    model.script.plan = plans.plan(*tasks)

    draft = request_replan(plan.id, "Change the left part", actor="owner")
    run_due_jobs()
    successor = confirm_draft(draft.id, actor="owner")

    carried = successor.tasks.exclude(carried_from=None).values_list("key", flat=True)
    assert set(carried) == {"top", "right"}


def test_a_plan_runs_again_with_new_sources(model, tmp_path):
    (tmp_path / "may.txt").write_text("Disks bought in May: four.")
    (tmp_path / "june.txt").write_text("Disks bought in June: nine.")
    content = plans.plan(plans.task(sources=["notes"]), sources={"notes": "may.txt"})
    plan = run(content, tmp_path, run="sources")

    newer = stage_sources({"notes": "june.txt"}, folder=tmp_path)
    run_again(plan.id, newer, Terms("sources"), actor="owner")
    run_due_jobs()

    assert ["May" in each.prompt for each in calls(model)] == [True, False]
    assert "June: nine" in calls(model, "review")[-1].prompt
