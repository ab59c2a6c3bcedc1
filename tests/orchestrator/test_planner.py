import json

import pytest

from conversations.sources import stage_upload, with_urls_in
from core import switches
from core.problems import Conflict
from gateway.budgets import usage_of
from gateway.models import Channel
from orchestrator.planner.services import confirm_draft, replace_draft, request_draft
from plans.freezing import Terms
from plans.models import Draft, Task
from tests.support import plans
from tests.support.jobs import run_due_jobs
from tests.support.model_server import Reply

CYCLE = plans.plan(plans.task("a", depends_on=["b"]), plans.task("b", depends_on=["a"]))


def drafted(goal="A backup guide, please", **options):
    draft = request_draft(goal, actor="owner", **options)
    run_due_jobs()
    return Draft.find(draft.id)


def answers(model, *replies):
    queue = list(replies)
    model.script.plan = lambda request: queue.pop(0)


def test_a_draft_creates_no_task_until_it_is_confirmed(model):
    draft = drafted()
    assert (draft.status, Task.objects.count()) == ("draft", 0)
    assert model.requests[0].body["temperature"] == 0

    plan = confirm_draft(draft.id, actor="owner")

    assert plan.goal == "A backup guide, please"
    assert usage_of(plan=plan.id).calls == 1
    assert [each.key for each in plan.tasks.get().current_criteria()] == [
        "long",
        "offsite",
        "task:goal",
    ]
    with pytest.raises(Conflict):
        confirm_draft(draft.id, actor="owner")


def test_a_malformed_answer_gets_one_repair_and_an_invalid_plan_one_replan(model):
    answers(model, f"Sure! {json.dumps(plans.plan())}", CYCLE, plans.plan())

    draft = drafted()

    assert (draft.status, draft.calls) == ("draft", 3)
    assert "no text before or after" in model.requests[1].prompt
    assert "in a cycle" in model.requests[2].prompt


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("{not json", "JSON is invalid"),
        (CYCLE, "cycle"),
        (plans.plan(plans.task(options={"share_links": True})), "only the owner"),
        (plans.plan(plans.task(capability="shell/v1")), "no capability shell/v1"),
        (plans.plan(sources={"s1": "/etc/passwd"}), "sources"),
        (plans.plan(plans.task(sources=["s1"])), "the owner did not give"),
        (plans.plan(plans.task(deliverables=[{"name": "../x.md"}])), "plain file name"),
    ],
)
def test_after_its_second_chance_the_draft_fails_and_names_the_cause(model, answer, cause):
    model.script.plan = answer

    draft = drafted()

    assert (draft.status, len(model.requests)) == ("failed", 2)
    assert cause in draft.reason_text
    assert draft.goal == "A backup guide, please"


def test_a_dead_channel_fails_the_draft_which_can_be_tried_again(model):
    answers(model, Reply("Bad key", status=401), plans.plan())
    failed = drafted()
    assert failed.status == "failed"

    again = replace_draft(failed.id, "", actor="owner")
    run_due_jobs()

    assert Draft.find(again.id).status == "draft"


def test_the_owners_answer_replaces_a_draft_that_asked(model):
    question = {"intent": "clarify", "goal": "Backups", "questions": ["Which NAS?"]}
    answers(model, question, plans.plan())
    asking = drafted()
    assert asking.status == "clarification"

    replacement = replace_draft(asking.id, "It runs fnOS", actor="owner")
    run_due_jobs()

    assert Draft.find(asking.id).status == "superseded"
    assert "Which NAS?" in model.requests[1].prompt
    assert "It runs fnOS" in confirm_draft(replacement.id, actor="owner").goal


def test_confirming_supersedes_the_topics_other_drafts(model):
    first = drafted()
    second = drafted(topic_id=first.topic_id)

    confirm_draft(first.id, actor="owner")

    assert Draft.find(second.id).status == "superseded"


def test_sources_are_found_by_code_and_offered_to_the_planner_as_an_enum(model):
    draft = drafted("请总结https://example.com/a_(b)，以及 (https://example.org/c?x=1).")

    locations = draft.topic.sources.order_by("id").values_list("location", flat=True)
    assert list(locations) == ["https://example.com/a_(b)", "https://example.org/c?x=1"]
    task = model.requests[0].schema["properties"]["tasks"]["items"]["properties"]
    assert task["sources"]["items"]["enum"] == ["s1", "s2"]
    assert "boss.reasoning/v1" in task["capability"]["enum"]


def test_a_chinese_goal_is_planned_written_and_reviewed_in_chinese(model):
    confirm_draft(drafted("写一份家用 NAS 备份指南").id, actor="owner")
    run_due_jobs()

    openings = [request.prompt[:4] for request in model.requests]
    assert openings == ["你为负责", "你负责完", "你是严格"]


def test_a_private_goal_makes_private_tasks_and_needs_a_cleared_channel(model):
    assert "not cleared" in drafted(data_class="private").reason_text
    assert not model.requests

    Channel.objects.update(cleared_for_private=True)
    plan = confirm_draft(drafted(data_class="private").id, actor="owner")

    assert plan.tasks.get().data_class == "private"


def test_planning_can_be_switched_off(model):
    switches.PLANNING.set(False, actor="owner")

    with pytest.raises(Conflict, match="switched off"):
        drafted()


@pytest.mark.parametrize(
    ("goal", "paths"),
    [
        ("请阅读https://example.com/a并总结要点", ["/a"]),
        ("总结https://example.com的内容", [""]),
        ("总结 https://example.com/wiki/备份 这一页", ["/wiki/备份"]),
        ("See [https://example.com/a](https://example.com/a).", ["/a"]),
        ("https://example.com/a,https://example.com/b", ["/a", "/b"]),
    ],
)
def test_an_address_is_found_as_people_write_it(goal, paths):
    found = [each.location for each in with_urls_in(goal, {}).values()]

    assert found == [f"https://example.com{path}" for path in paths]


def test_an_attached_source_is_read_and_a_key_in_an_address_reaches_no_model(model):
    attached = {"notes": stage_upload("notes.txt", [b"The NAS has four bays."])}
    draft = drafted("A guide like https://example.com/d/X?rlkey=ZZ99", sources=attached)

    confirm_draft(draft.id, Terms("sources"), actor="owner")
    run_due_jobs()

    assert "four bays" in model.requests[1].prompt
    assert not any("ZZ99" in request.prompt for request in model.requests)
