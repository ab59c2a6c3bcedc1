import json

import pytest

from core import audit, blobs, switches
from deliverables.casefile import open_case
from deliverables.decisions import decide
from deliverables.rework import suggested_correction
from gateway.models import Channel
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.loop import calls, confirm, run, task_named
from tests.support.model_server import Reply
from tests.support.plans import GUIDE, review


def test_checked_and_quoted_work_is_accepted_and_kept(model):
    plan = run(plans.plan())

    task = task_named()
    deliverable, decision = task.deliverables.get(), task.decisions.get()
    assert (plan.status, task.status, deliverable.status) == ("completed", "completed", "accepted")
    assert blobs.read(deliverable.sha256).decode() == GUIDE + "\n"
    assert deliverable.sha256 in dict(blobs.store().list("long-term"))
    assert decision.automatic
    assert list(decision.evidence.values()) == [deliverable.sha256]
    assert task.reviews.get().self_reviewed
    assert [request.contract for request in model.requests] == [None, "review"]
    assert audit.first_broken_link() is None


def test_a_plan_that_ends_leaves_a_summary_from_the_real_state(model):
    plan = run(plans.plan(limitations=["No [cloud](x) prices"]))

    summary = plan.topic.messages.get(role="system").text
    assert "Tasks accepted: 1 of 1" in summary
    assert f"(/deliverables/{task_named().deliverables.get().id})" in summary
    assert r"No \[cloud\](x) prices" in summary
    assert "Model calls: 2. Tokens: 50." in summary


def _skipping(request):
    return {"verdicts": review(request)["verdicts"][:1]}


def _twice(request):
    return {"verdicts": review(request)["verdicts"] * 2}


VOID_REVIEWS = {
    "not in the evidence": lambda r: review(r, quote="store a copy in the cloud"),
    "too short": lambda r: review(r, quote="copies"),
    "is not in the evidence": lambda r: review(r, quote=""),
    "not shown": lambda r: review(r, evidence_id="0000"),
    "skipped the criterion": _skipping,
    "twice": _twice,
    "no text before or after": lambda r: f"Here is my review: {json.dumps(review(r))}",
    "text after the JSON": lambda r: f"{json.dumps(review(r))} Hope that helps!",
    "Extra inputs": lambda r: review(r, confidence=1),
    "did not finish": lambda r: Reply(json.dumps(review(r)), finish_reason="length"),
    "review did not finish": lambda r: Reply(drop=True),
}


@pytest.mark.parametrize("cause", VOID_REVIEWS)
def test_a_void_or_failed_review_goes_to_the_owner_with_its_cause(model, cause):
    model.script.review = VOID_REVIEWS[cause]

    plan = run(plans.plan())

    assert (plan.status, task_named().status) == ("owner_decision", "owner_decision")
    assert cause in task_named().reason_text
    assert len(calls(model, "review")) == 1


def test_a_quote_may_differ_in_white_space_and_sit_in_one_fence(model):
    quoted = lambda request: review(request, quote="keep one copy\n at  another address")  # noqa: E731
    model.script.review = lambda r: f"<think>Hm.</think>```json\n{json.dumps(quoted(r))}\n```"

    assert run(plans.plan()).status == "completed"


def test_evidence_of_another_task_voids_the_review(model):
    run(plans.plan(plans.task("first")))
    foreign = task_named("first").evidence.get().id
    model.script.review = lambda request: review(request, evidence_id=foreign)

    run(plans.plan())

    assert task_named().reviews.get().status == "void"


def test_each_deliverable_must_be_quoted_for_itself(model):
    criteria = [{"id": n[0], "text": "On backups", "deliverable": n} for n in ("a.md", "b.md")]
    two = plans.task(deliverables=[{"name": "a.md"}, {"name": "b.md"}], criteria=criteria)
    assert run(plans.plan(two)).status == "completed"

    model.script.review = lambda r: review(r, evidence_id=plans.evidence_in(r)[0][0])
    run(plans.plan(two))

    assert "another deliverable's evidence" in task_named().reason_text


def test_a_failed_check_spends_no_review_and_prefills_the_correction(model):
    model.script.work = "Back things up."

    run(plans.plan())

    assert task_named().status == "rework_clarification"
    assert not calls(model, "review")
    assert "At least 20 words" in suggested_correction(open_case(task_named()))


def test_an_expectation_is_checked_whatever_the_method_says(model):
    criteria = [{"id": "long", "text": "Long", "expect": {"min_words": 500}}]

    run(plans.plan(plans.task(criteria=criteria)))

    assert task_named().status == "rework_clarification"


def test_an_optional_criterion_blocks_nothing(model):
    wish = {"id": "w", "text": "Long", "method": "check", "required": False}
    task = plans.task()
    task["criteria"].append(wish | {"expect": {"min_words": 500}})

    assert run(plans.plan(task)).status == "completed"


def test_an_upstream_error_cannot_pass_on_its_checks_alone(model):
    model.script.work = "Error 503: the upstream service is unavailable, please try again later."
    model.script.review = lambda request: review(request, "rework")
    only_a_check = [{"id": "some", "text": "Some", "method": "check", "expect": {"min_words": 3}}]

    run(plans.plan(plans.task(criteria=only_a_check)))

    assert task_named().status == "rework_clarification"
    assert plans.criteria_in(calls(model, "review")[0]) == [("task:goal", "")]


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (Reply(GUIDE, finish_reason="length"), "failed"),
        (Reply("No such model", status=404), "failed"),
        (Reply(GUIDE, drop=True), "interrupted"),
    ],
)
def test_an_answer_that_is_not_whole_is_no_deliverable_and_is_not_resent(model, reply, status):
    model.script.work = reply

    run(plans.plan())

    assert task_named().status == status
    assert task_named().reason_text
    assert not task_named().deliverables.exists()
    assert len(model.requests) == 1


@pytest.mark.parametrize("verdict", ["accept", "rework"])
def test_an_untrusted_reviewer_only_advises(model, verdict):
    Channel.objects.update(trust_reviews=False)
    model.script.review = lambda request: review(request, verdict)

    run(plans.plan(), self_correct=True)

    assert task_named().status == "owner_decision"
    assert "only advice" in task_named().reason_text


@pytest.mark.parametrize("tag", ["payment", "something new"])
def test_a_risky_task_waits_for_run_and_then_for_the_owner(model, tag):
    risky = plans.plan(plans.task(risk_tags=[tag]))
    assert run(risky, run="sources").status == "ready"
    assert not model.requests

    run(risky, run="all")

    assert task_named().status == "owner_decision"
    assert "risk" in task_named().reason_text


@pytest.mark.parametrize("overruns", ["work", "review"])
def test_an_overrun_is_never_accepted_automatically(model, overruns):
    huge = (90_000, 5)
    if overruns == "work":
        model.script.work = Reply(GUIDE, usage=huge)
    else:
        model.script.review = lambda request: Reply(json.dumps(review(request)), usage=huge)

    run(plans.plan(plans.task(budget_tokens=20_000)))

    assert task_named().status == "owner_decision"
    assert "budget" in task_named().reason_text
    assert len(calls(model, "review")) == (overruns == "review")


def test_the_smallest_budget_that_validates_covers_the_work_and_its_review(model):
    assert run(plans.plan(plans.task(budget_tokens=2500))).status == "completed"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"deliverables": [{"name": "guide.md", "type": "other"}]}, "No verifier"),
        ({"criteria": [{"id": "c", "text": "Reads well", "method": "owner"}]}, "for you to judge"),
    ],
)
def test_what_only_the_owner_can_judge_waits_and_needs_no_note(model, change, cause):
    run(plans.plan(plans.task(**change)))
    assert cause in task_named().reason_text

    decide(task_named().id, "accept", actor="owner")

    assert task_named().status == "completed"


def test_a_secret_never_leaves_and_its_placeholder_is_not_accepted(model):
    secret = "sk-proj-" + "a1B2c3D4" * 5
    model.script.work = lambda request: GUIDE + "\n" + request.prompt.split("Task: ")[1]

    run(plans.plan(plans.task(goal=f"Document the key {secret}")))

    assert all(secret not in request.prompt for request in model.requests)
    assert "placeholder" in task_named().reason_text


@pytest.mark.parametrize("switch", [switches.AUTO_ACCEPT, switches.VERIFIERS])
def test_switched_off_never_means_passed(model, switch):
    switch.set(False, actor="owner")

    assert run(plans.plan()).status == "owner_decision"


def test_reworks_stop_after_two(model):
    model.script.review = lambda request: review(request, "rework")

    run(plans.plan(), self_correct=True)

    task = task_named()
    assert (task.status, task.reworks, task.revision) == ("owner_decision", 2, 3)
    assert len(calls(model)) == 3
    assert "Add a restore drill." in calls(model)[1].prompt
    assert GUIDE in calls(model)[1].prompt
    assert sorted(task.deliverables.values_list("status", flat=True)) == [
        "ready",
        "superseded",
        "superseded",
    ]


def test_a_blob_altered_during_the_review_is_not_accepted(model):
    text = GUIDE + " Altered later."
    model.script.work = text

    def tamper(request):
        with blobs.fetch(task_named().deliverables.get().sha256) as path:
            path.write_text("Something else")
        return review(request)

    model.script.review = tamper
    confirm(plans.plan())
    run_due_jobs()

    assert task_named().status == "owner_decision"
    with pytest.raises(blobs.BlobDamaged):
        decide(task_named().id, "accept", actor="owner", note="Fine by me")


def test_a_deliverable_too_long_for_the_reviewer_is_never_cut(model):
    Channel.objects.update(window=4000)
    model.script.work = GUIDE * 100

    run(plans.plan())

    assert task_named().status == "owner_decision"
    assert "window" in task_named().reason_text
    assert not calls(model, "review")


def test_json_in_a_code_fence_is_delivered_as_json_and_checked(model):
    model.script.work = '```json\n{"copies": 3, "where": "at another address"}\n```'
    schema = {"type": "object", "required": ["copies"]}
    criteria = [{"id": "s", "text": "Valid", "method": "check", "expect": {"json_schema": schema}}]
    deliverables = [{"name": "rule.json", "type": "data.output"}]

    plan = run(plans.plan(plans.task(deliverables=deliverables, criteria=criteria)))

    assert plan.status == "completed"
    assert json.loads(blobs.read(task_named().deliverables.get().sha256))["copies"] == 3


def test_a_small_reviewer_picks_its_quote_from_the_evidence(model):
    Channel.objects.update(small=True)

    def pick(request):
        verdicts = request.schema["properties"]["verdicts"]["prefixItems"]
        chosen = [
            {k: v.get("enum", ["Fine."])[0] for k, v in each["properties"].items()}
            for each in verdicts
        ]
        return {"verdicts": chosen}

    model.script.review = pick

    assert run(plans.plan()).status == "completed"
    assert task_named().reviews.get().verdicts[0]["quote"] == "Backing up a home NAS"
