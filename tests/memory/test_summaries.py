import pytest

from conversations.models import Message
from core.db import write
from core.models import Event
from memory import memories
from memory.models import Manifest, Postings
from memory.notes import latest_summary
from memory.retrieval.shelves import index_new_messages
from memory.search import search_messages
from memory.summaries import EVERY, summarise_if_due
from memory.topics import clear_context, counts_of
from tests.memory.talk import chatter, prompt_for, say
from tests.support.jobs import run_due_jobs


def note(text, *messages, section="decisions"):
    return {"section": section, "text": text, "messages": messages}


def roll(topic, model, answer, more=EVERY):
    model.script = lambda request: answer
    chatter(topic, more)
    index_new_messages([topic.id])
    with write():
        summarise_if_due(topic.id)
    run_due_jobs("summary")
    return latest_summary(topic.id)


def test_a_summary_rolls_forward_in_versions_and_is_not_a_fact(topic, model, channel):
    first = say(topic, "Backups go to the garage. Which drive should we buy?")
    notes = [
        note("Backups go to the garage.", 0),
        note("Which drive?", 0, section="open_questions"),
    ]
    roll(topic, model, {"notes": notes})
    summary = roll(
        topic, model, {"notes": [note("Bought one.", 30, section="done")], "obsolete": [2]}
    )

    assert (summary.version, summary.messages, summary.first_message_id) == (2, 2 * EVERY, first.id)
    assert {name: texts for name, texts in summary.sections.items() if texts} == {
        "decisions": ["Backups go to the garage."],
        "done": ["Bought one."],
    }
    assert "(2) open_questions: Which drive?" in model.requests[1].prompt
    assert "decisions: Backups go to the garage." in prompt_for(topic, channel, "Hello")
    assert not topic.memories.exists()
    assert Manifest.objects.filter(purpose="summary").count() == 2


def test_a_short_topic_spends_no_call_on_a_summary(topic, model, channel):
    assert roll(topic, model, {"notes": []}, EVERY - 1) is None
    assert not model.requests


@pytest.mark.parametrize(
    "written",
    [note("They chose the elephant-branded engine.", 0), note("Archive: PostgreSQL.", 9)],
    ids=["paraphrased", "miscited"],
)
def test_a_retired_memory_comes_back_through_no_summary(topic, model, channel, written):
    source = say(topic, "The archive is in PostgreSQL.")
    memory = memories.remember(source.text, actor="owner", origin=memories.Origin.of(source))
    roll(topic, model, {"notes": [written]})
    assert written["text"] in prompt_for(topic, channel, "Where is the archive?")

    memories.delete(memory, actor="owner")

    assert written["text"] not in prompt_for(topic, channel, "Where is the archive?")
    assert roll(topic, model, {"notes": []}).items == []
    assert written["text"] not in model.requests[-1].prompt


def test_a_note_that_no_message_supports_is_dropped(topic, model, channel):
    assert roll(topic, model, {"notes": [note("Sell everything.", 999)]}).items == []


def test_private_messages_are_not_summarised_on_a_channel_that_is_not_cleared(
    topic, model, channel
):
    say(topic, "My salary is 9000.", data_class="private")
    roll(topic, model, {"notes": []})
    assert "salary" not in model.requests[0].prompt


def test_an_unreadable_summary_is_asked_for_again_only_a_round_later(topic, model, channel):
    assert roll(topic, model, "Sure! Here you go.") is None
    assert roll(topic, model, {"notes": []}, 2) is None
    assert len(model.requests) == 1
    assert roll(topic, model, {"notes": []}).messages == 2 * EVERY


def test_clearing_removes_messages_and_summaries_and_keeps_memories_and_the_audit(
    topic, model, channel
):
    source = say(topic, "Backups go to the garage.")
    Message.objects.create(topic=topic, role="boss", text="Fine.", reply_to=source)
    memory = memories.remember(
        "The NAS has two disks.", actor="owner", origin=memories.Origin.of(source)
    )
    roll(topic, model, {"notes": [note("Backups go to the garage.", 0)]})
    events = Event.objects.count()
    assert counts_of([topic])[topic.id].messages == EVERY + 2

    clear_context(topic, actor="owner")

    prompt = prompt_for(topic, channel, "Where do backups go, and on which disks?")
    assert ("garage" in prompt, memory.text in prompt) == (False, True)
    assert vars(counts_of([topic])[topic.id]) == {
        "messages": 0,
        "model_calls": 1,
        "pending_decisions": 0,
    }
    assert not Postings.objects.filter(shelf=topic.id).exists()
    assert Event.objects.count() == events + 1
    again = say(topic, "The garage is damp.")
    assert [hit.record for hit in search_messages("garage", topic)] == [again]
