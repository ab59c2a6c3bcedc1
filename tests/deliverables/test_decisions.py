import pytest

from core import audit
from core.models import Event
from core.problems import Conflict, Forbidden, Refused
from deliverables.decisions import decide, record_rollback
from deliverables.delivery import deliver, text_parcel
from deliverables.rejudging import amend_criterion, check_again, review_again
from gateway.choices import choose_channel
from orchestrator.planner.services import replan
from plans import control
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import calls, run, statuses, task_named
from tests.support.plans import GUIDE, review

CHAIN = plans.plan(
    plans.task("a"),
    plans.task("b", depends_on=["a"]),
    plans.task("c", depends_on=["b"], risk_tags=["publish"]),
)


def owner(decision, key="guide", note=""):
    made = decide(task_named(key).id, decision, actor="owner", note=note)
    run_due_jobs()
    return made


def agent_delivers(text, name="", **options):
    deliver(task_named().id, [text_parcel(name, text)], actor="token:a", by_owner=False, **options)
    run_due_jobs()


def test_nobody_accepts_over_a_failed_check_until_it_is_amended(model):
    model.script.work = "Keep one copy at another address."
    run(plans.plan())
    with pytest.raises(Conflict, match="failed check"):
        owner("accept", note="I insist")

    changes = {"text": "At least 5 words", "expect": {"min_words": 5}}
    amend_criterion(task_named().id, "long", changes, actor="owner", note="20 was too many")
    run_due_jobs()

    assert task_named().status == "completed"
    assert len(calls(model)) == 1
    versions = task_named().criteria.filter(key="long").order_by("version")
    assert [(each.version, each.superseded) for each in versions] == [(1, True), (2, False)]
    assert Event.objects.filter(kind="criterion.amended").exists()


@pytest.mark.parametrize("key", ["task:integrity", "task:goal"])
def test_the_products_own_checks_cannot_be_amended(model, key):
    model.script.work = "Short."
    run(plans.plan())

    with pytest.raises(Refused, match="cannot be amended"):
        amend_criterion(task_named().id, key, {"required": False}, actor="owner")


def test_an_unproven_criterion_is_settled_by_a_note_that_is_kept_as_evidence(model):
    model.script.review = lambda request: review(request, "insufficient_evidence")
    run(plans.plan())
    with pytest.raises(Refused, match="Names an off-site copy"):
        owner("accept")

    decision = owner("accept", note="I read it myself")

    note = task_named().evidence.get(kind="note")
    assert task_named().status == "completed"
    assert note.details["settles"] == ["offsite", "task:goal"]
    assert note.id in decision.evidence
    assert not decision.automatic


def test_a_correction_waits_for_the_owner_and_runs_on_the_current_worker(model):
    model.script.work = "Too short."
    run(plans.plan())
    assert len(calls(model)) == 1
    choose_channel("worker", model.channel("stronger", model="stronger"), actor="owner")
    model.script.work = GUIDE

    owner("rework")

    task = task_named()
    assert (task.status, task.revision, task.reworks) == ("completed", 2, 1)
    assert [each.channel.name for each in task.runs.order_by("id")] == ["scripted", "stronger"]
    assert "At least 20 words →" in calls(model)[1].prompt
    old, new = task.deliverables.order_by("id")
    assert (old.status, new.supersedes, new.version) == ("superseded", old, 2)
    assert not task.reviews.get().self_reviewed


def test_a_second_review_reuses_the_deliverable_and_its_evidence(model):
    model.script.review = "I cannot say."
    run(plans.plan())
    model.script.review = review

    review_again(task_named().id, actor="owner")
    run_due_jobs()

    assert task_named().status == "completed"
    assert (len(calls(model)), task_named().evidence.count()) == (1, 1)


def test_rejecting_ends_the_plan_and_leaves_the_children_blocked(model):
    model.script.work = "Too short."
    plan = run(CHAIN)

    owner("reject", "a")

    plan.refresh_from_db()
    assert plan.status == "failed"
    assert statuses(plan) == {"a": "rejected", "b": "blocked_dependency", "c": "blocked_dependency"}
    assert task_named("a").deliverables.get().status == "rejected"


@pytest.mark.parametrize("choice", [control.retry_task, check_again])
def test_reopening_holds_back_what_was_built_on_it_until_the_owner_chooses(model, choice):
    advice = {"task_id": "b", "reason": "It quotes a.", "advice": "redo"}
    model.script.impact = {"summary": "B may be wrong.", "affected": [advice]}
    plan = run(CHAIN)

    decision = owner("reopen", "a", note="Mention tape")

    decision.refresh_from_db()
    assert statuses(plan) == {
        "a": "rework_clarification",
        "b": "precondition_changed",
        "c": "blocked_dependency",
    }
    assert decision.impact["summary"] == "B may be wrong."
    assert decision.impact["tasks"][0]["advice"] == "redo"
    with pytest.raises(Conflict, match="depends on"):
        choice(task_named("b").id, actor="owner")

    owner("rework", "a")
    assert "Mention tape" in calls(model)[-1].prompt
    assert (task_named("a").revision, task_named("b").next_move) == (2, "owner")
    choice(task_named("b").id, actor="owner")
    run_due_jobs()

    assert statuses(plan) == {"a": "completed", "b": "completed", "c": "queued"}
    assert len(calls(model)) == 3 + (choice is control.retry_task)
    assert audit.first_broken_link() is None


def test_a_rollback_is_recorded_and_that_version_is_never_accepted_again(model):
    run(plans.plan())

    record_rollback(task_named().deliverables.get().id, actor="owner", reference="restore 41")
    owner("reopen")

    assert task_named().deliverables.get().status == "rolled_back"
    with pytest.raises(Conflict, match="rolled back"):
        owner("accept")


def test_an_outside_deliverer_may_try_again_twice(model):
    run(plans.plan(plans.outside_task()))
    assert task_named().status == "waiting_tool"

    for expected in ("rework_clarification", "rework_clarification", "owner_decision"):
        agent_delivers("Too short.")
        assert task_named().status == expected

    with pytest.raises(Conflict, match="twice"):
        agent_delivers(GUIDE)
    owner("rework", note="One more try")
    agent_delivers(GUIDE)
    assert (task_named().status, task_named().revision) == ("completed", 4)


def test_checking_starts_once_every_promised_deliverable_is_in(model):
    long = {"text": "Long", "method": "check", "expect": {"min_words": 20}}
    criteria = [long | {"id": name[0], "deliverable": name} for name in ("a.md", "b.md")]
    names = [{"name": "a.md"}, {"name": "b.md"}]
    run(plans.plan(plans.outside_task(deliverables=names, criteria=criteria)))
    with pytest.raises(Refused, match=r"a\.md, b\.md"):
        agent_delivers(GUIDE, "c.md")

    agent_delivers(GUIDE, "a.md")
    assert task_named().status == "waiting_tool"
    agent_delivers("Too short.", "b.md")
    assert task_named().status == "rework_clarification"
    agent_delivers(GUIDE, "b.md")

    assert task_named().status == "completed"


def test_an_agent_cannot_replace_a_workers_result(model):
    model.script.work = "Too short."
    run(plans.plan())

    with pytest.raises(Forbidden):
        agent_delivers(GUIDE)


def test_a_text_about_a_deployment_does_not_prove_one(model):
    site = [{"name": "site.md", "type": "web.deployment"}]
    run(plans.plan(plans.outside_task(deliverables=site)))

    agent_delivers(GUIDE)

    assert task_named().status == "owner_decision"


def test_work_that_was_sent_back_is_not_judged_again_until_it_is_delivered_again(model):
    run(plans.plan(plans.outside_task()))
    agent_delivers(GUIDE)
    owner("reopen", note="Mention tape")
    owner("rework")
    with pytest.raises(Conflict, match="Deliver"):
        check_again(task_named().id, actor="token:a")

    agent_delivers(GUIDE)

    assert "Mention tape" in calls(model, "review")[-1].prompt
    assert "identical to the one that was sent back" in calls(model, "review")[-1].prompt


def test_a_rolled_back_result_is_not_carried_into_a_successor(model):
    plan = run(CHAIN)
    record_rollback(task_named("a").deliverables.get().id, actor="owner")
    control.cancel_plan(plan.id, actor="owner")

    assert not replan(plan.id, actor="owner").tasks.filter(status="completed").exists()
