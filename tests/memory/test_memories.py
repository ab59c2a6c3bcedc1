from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.models import Message
from conversations.topics import open_topic
from core.models import Event
from core.problems import Conflict, Refused
from memory import memories
from memory.models import Memory
from memory.search import search_memories
from orchestrator.chat.status import read_status
from orchestrator.planner.services import create_plan
from plans.contract import PlanSpec
from tests.memory.talk import chatter, context_for, omissions, prompt_for, say

OWNER = {"actor": "owner"}
STORIES = {
    "en": {
        "old": "The photo archive is stored in PostgreSQL.",
        "new": "The photo archive is stored in SQLite.",
        "repeat": "As agreed, we store photos in PostgreSQL.",
        "reply": "Understood, the big elephant it is.",
        "bystander": "The photo archive has 60,000 files.",
        "question": "Where is the photo archive stored?",
        "gone": "PostgreSQL",
    },
    "zh": {
        "old": "照片库的异地备份放在杭州。",
        "new": "照片库的异地备份放在成都。",
        "repeat": "说好了，异地备份就放在杭州。",
        "reply": "明白，就用西湖边那台。",
        "bystander": "照片库里有六万张。",
        "question": "照片库的异地备份放在哪里？",
        "gone": "杭州",
    },
}


def decide(topic, story):
    source = say(topic, story["old"])
    Message.objects.create(topic=topic, role="boss", text=story["reply"], reply_to=source)
    say(topic, story["repeat"])
    say(topic, story["bystander"])
    return memories.remember(story["old"], "decision", origin=memories.Origin.of(source), **OWNER)


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
@pytest.mark.parametrize("later", [0, 500], ids=["recent", "long ago"])
@pytest.mark.parametrize("ending", ["superseded", "deleted"])
def test_a_retired_memory_comes_back_through_no_message(topic, channel, story, later, ending):
    memory = decide(topic, story)
    chatter(topic, later)
    assert story["old"] in prompt_for(topic, channel, story["question"])

    if ending == "deleted":
        memories.delete(memory, **OWNER)
    else:
        memories.supersede(memory, story["new"], **OWNER)

    prompt = prompt_for(topic, channel, story["question"])
    assert story["gone"] not in prompt
    assert story["reply"] not in prompt
    assert story["bystander"] in prompt
    assert (story["new"] in prompt) == (ending == "superseded")
    assert omissions(context_for(topic, channel, story["question"]))[memory.message_id] == "retired"


@pytest.mark.parametrize(
    ("story", "passing"), [(STORIES["en"], "PostgreSQL it is."), (STORIES["zh"], "杭州挺好。")]
)
def test_the_old_value_alone_is_withheld_where_the_decision_was_discussed(topic, story, passing):
    memory = decide(topic, story)
    near = say(topic, passing)
    chatter(topic, 20)
    far = say(topic, passing)
    memories.supersede(memory, story["new"], **OWNER)
    assert [Message.find(each.id).withheld for each in (near, far)] == [True, False]


@pytest.mark.parametrize("change", ["deleted", "private"])
def test_a_plan_does_not_bring_back_a_retired_or_private_memory(topic, channel, change):
    story = STORIES["en"]
    memory = memories.remember(story["old"], **OWNER)
    goal = "Store the photo archive in PostgreSQL"
    task = {"id": "move", "title": goal, "goal": goal, "capability": "boss.reasoning/v1"}
    task |= {"deliverables": [{"name": "how.md"}], "criteria": [{"id": "c", "text": "Is clear"}]}
    spec = PlanSpec.model_validate({"goal": goal, "tasks": [task]})
    create_plan(spec, {}, topic_id=topic.id, **OWNER)

    def told():
        return prompt_for(topic, channel, "And?", excerpts=read_status("tasks", topic.id))

    assert told().count(goal) == 3
    if change == "deleted":
        memories.delete(memory, **OWNER)
    else:
        memories.edit(memory, data_class="private", **OWNER)
    assert "PostgreSQL" not in told()


def test_a_deleted_memory_is_withheld_in_other_topics_too_but_stays_in_the_history(topic, channel):
    story, other = STORIES["en"], open_topic("Other", **OWNER)
    say(other, story["old"])
    memories.delete(decide(topic, story), **OWNER)
    assert "PostgreSQL" not in prompt_for(other, channel, story["question"])
    assert other.messages.get().text == story["old"]


def test_a_code_from_a_deleted_memory_is_withheld_wherever_it_appears(topic, channel):
    say(topic, "I tried 4471 twice.")
    say(topic, "We moved in 2019.")
    memories.delete(memories.remember("Since 2019 the door opens with 4471.", **OWNER), **OWNER)
    prompt = prompt_for(topic, channel, "How do I get in?")
    assert ("4471" in prompt, "moved in 2019" in prompt) == (False, True)


def test_the_owner_can_say_a_deleted_thing_again(topic, channel):
    story = STORIES["en"]
    memories.delete(decide(topic, story), **OWNER)
    memories.remember(story["old"], **OWNER)
    assert prompt_for(topic, channel, story["question"]).count("PostgreSQL") == 1


def test_a_memory_is_recalled_in_any_topic_and_a_preference_without_a_shared_word(topic, channel):
    memories.remember("The NAS has two disks.", **OWNER)
    memories.remember("The car is blue.", **OWNER)
    memories.remember("Use metric units.", "preference", **OWNER)
    prompt = prompt_for(topic, channel, "How many disks are there?")
    assert ["two disks" in prompt, "metric" in prompt, "blue" in prompt] == [True, True, False]


def test_a_candidate_reaches_no_prompt_until_it_is_confirmed(topic, channel):
    candidate = memories.propose(
        "The NAS has nine disks.", actor="boss", origin=memories.Origin(topic.id)
    )
    assert omissions(context_for(topic, channel, "How many disks?")) == {
        candidate.id: "unconfirmed"
    }
    assert "nine" not in prompt_for(topic, channel, "How many disks?")
    memories.confirm(candidate, **OWNER)
    assert "nine" in prompt_for(topic, channel, "How many disks?")
    assert (candidate.proposed_by, candidate.confirmed_by) == ("boss", "owner")


def test_turning_down_a_candidate_takes_back_nothing_that_the_owner_said(topic, channel):
    source = say(topic, "The NAS has two disks.")
    candidate = memories.propose(source.text, actor="boss", origin=memories.Origin.of(source))
    memories.delete(candidate, **OWNER)
    assert source.text in prompt_for(topic, channel, "How many disks?")


def test_a_candidate_supersedes_nothing_until_it_is_confirmed_even_after_an_edit(topic):
    old = memories.remember("Backups run at two.", **OWNER)
    candidate = memories.propose("Backups run at tree.", actor="boss", supersedes=old)
    edited = memories.edit(candidate, text="Backups run at three.", **OWNER)
    assert (Memory.find(old.id).status, edited.status) == ("confirmed", "candidate")
    memories.confirm(edited, **OWNER)
    assert list(Memory.objects.filter(status__in=Memory.LIVE)) == [edited]


def test_new_wording_is_a_new_revision(topic):
    first = memories.remember("Backups run at two.", "decision", **OWNER)
    second = memories.edit(first, text="Backups run at three.", **OWNER)
    assert (first.status, second.status) == ("superseded", "confirmed")
    assert (second.revision, second.supersedes, second.kind) == (2, first, "decision")
    assert [hit.record for hit in search_memories("backups")] == [second]


def test_making_a_memory_private_makes_its_messages_private(topic, channel):
    story = STORIES["en"]
    memories.edit(decide(topic, story), data_class="private", **OWNER)
    assert "PostgreSQL" not in prompt_for(topic, channel, story["question"])


def test_saying_a_thing_twice_makes_one_memory(topic):
    assert memories.remember("Tea, no milk.", **OWNER) == memories.remember(
        " Tea, no milk. ", **OWNER
    )


def test_memories_that_differ_in_one_detail_are_shown_as_a_conflict(topic):
    old, new = (memories.remember(STORIES["en"][key], **OWNER) for key in ("old", "new"))
    memories.remember("The photo of the cat is blurred.", **OWNER)
    assert memories.conflicts_with(new) == [old]
    memories.supersede(old, new, **OWNER)
    assert memories.conflicts_with(new) == []


def test_a_retired_memory_cannot_be_revived_and_a_stale_page_changes_nothing(topic):
    memory = memories.remember("Backups run at two.", **OWNER)
    with pytest.raises(Conflict):
        memories.delete(memory, version=memory.version - 1, **OWNER)
    with pytest.raises(Conflict):
        memories.supersede(memory, memory.text, **OWNER)
    memories.delete(memory, **OWNER)
    for revive in (
        lambda: memories.confirm(memory, **OWNER),
        lambda: memories.edit(memory, text="Again.", **OWNER),
        lambda: memories.supersede(memory, "Again.", **OWNER),
    ):
        with pytest.raises(Conflict):
            revive()
    assert Memory.objects.count() == 1
    assert "Backups" not in str(list(Event.objects.values()))


@pytest.mark.parametrize(
    ("text", "kind"), [(" ", "fact"), ("x" * 2001, "fact"), ("Fine.", "rumour")]
)
def test_a_bad_memory_is_refused(db, text, kind):
    with pytest.raises(Refused):
        memories.remember(text, kind, **OWNER)


STEPS = st.tuples(
    st.sampled_from(["remember", "propose", "confirm", "edit", "supersede", "delete"]),
    st.integers(0, 9),
)


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(STEPS, max_size=8))
def test_after_any_history_a_prompt_holds_exactly_the_confirmed_memories(topic, channel, steps):
    with transaction.atomic():
        memories.remember("Locker zero is ours.", **OWNER)
        for number, (step, pick) in enumerate(steps):
            stored, text = list(Memory.objects.order_by("id")), f"Locker {number} is ours."
            memory = stored[pick % len(stored)]
            arguments, options = {
                "remember": ([text], {}),
                "propose": ([text], {"supersedes": memory}),
                "edit": ([memory], {"text": text}),
                "supersede": ([memory, stored[-1]], {}),
            }.get(step, ([memory], {}))
            with suppress(Conflict):
                getattr(memories, step)(*arguments, **options, **OWNER)
        prompt = prompt_for(topic, channel, "Which locker?")
        for memory in Memory.objects.all():
            assert (memory.text in prompt) == (memory.status == "confirmed")
            if memory.status == "confirmed" and memory.supersedes:
                assert memory.supersedes.status not in Memory.LIVE
        transaction.set_rollback(True)
