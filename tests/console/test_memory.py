"""The Memory workspace."""

import pytest

from conversations.topics import add_message, open_topic
from core.audit import last_event_id
from core.db import write
from gateway.choices import default_channel
from gateway.requests import Request, Turn
from memory.context import Recall, ask_in_context
from memory.memories import Origin, confirm, propose, remember
from memory.models import Memory
from tests.console.reading import HOSTILE, press, queries, read, submit
from tests.support.model_server import ModelServer, Reply


@write()
def say(title, *texts):
    topic = open_topic(title, actor="owner")
    return topic, [add_message(topic.id, "owner", text) for text in texts]


def states():
    return dict(Memory.objects.values_list("text", "status"))


def page_of(owner, text):
    return read(owner, f"/memory/{Memory.objects.get(text=text).id}")


def test_a_memory_is_added_edited_superseded_and_deleted(owner):
    add = press(owner, read(owner, "/memory"), "Add a memory")
    submit(owner, add, text="Back up on Monday", data_class="private")
    submit(owner, press(owner, page_of(owner, "Back up on Monday"), "Edit"), text="Back up daily")
    submit(owner, press(owner, page_of(owner, "Back up daily"), "Supersede"), text="Use the cloud")
    submit(owner, press(owner, page_of(owner, "Use the cloud"), "Delete"))
    assert states() == {
        "Back up on Monday": "superseded",
        "Back up daily": "superseded",
        "Use the cloud": "deleted",
    }
    assert {each.data_class for each in Memory.objects.all()} == {"private"}
    assert "No memory here" in read(owner, "/memory").text_content()


def test_a_candidate_shows_its_source_and_can_replace_what_it_conflicts_with(owner):
    remember("The backup runs on Monday night", actor="owner")
    _, [message] = say("Backups", f"Move it to Friday {HOSTILE}")
    propose("The backup runs on Friday night", actor="boss", origin=Origin.of(message))
    page = page_of(owner, "The backup runs on Friday night")
    assert message.text in page.text_content()
    press(owner, page, "Replace it with this one")
    assert states() == {
        "The backup runs on Monday night": "superseded",
        "The backup runs on Friday night": "confirmed",
    }


def test_a_stale_action_on_a_memory_changes_nothing(owner):
    memory = propose("Tea, not coffee", actor="boss")
    page = page_of(owner, memory.text)
    dialogs = [press(owner, page, label) for label in ("Edit", "Supersede", "Delete")]
    confirm(memory, actor="owner")
    logged = last_event_id()
    refused = [press(owner, page, "Confirm"), *(submit(owner, d, text="Milk") for d in dialogs)]
    assert [each.status_code for each in refused] == [409] * 4
    assert last_event_id() == logged


def test_search_finds_chinese_memories_and_messages(owner):
    remember("照片每周五备份到移动硬盘", actor="owner")
    remember("Dinner is at seven", actor="owner")
    topic, _ = say("家", "发票放在书房的抽屉里")
    say("Pets", "The cat is called Miso")
    say("Other", "去年的发票已经寄出")
    found = read(owner, "/memory?q=备份照片").text_content()
    assert ("移动硬盘" in found, "Dinner" in found) == (True, False)
    everywhere = read(owner, "/memory/history?q=发票").text_content()
    here = read(owner, f"/memory/history/{topic.id}?q=发票").text_content()
    assert ("抽屉" in everywhere, "寄出" in everywhere, "Miso" in everywhere) == (True, True, False)
    assert ("抽屉" in here, "寄出" in here) == (True, False)


def test_a_manifest_says_why_each_item_was_chosen_or_left_out(transactional_db, owner):
    remember(f"The backup drive is blue {HOSTILE}", actor="owner")
    remember(
        "The backup password is in the safe", actor="owner", origin=Origin(data_class="private")
    )
    topic, _ = say("Backups", "Hello")
    with ModelServer(lambda request: Reply("Blue.")) as server:
        server.channel("main")
        request = Request(default_channel(), [Turn("user", "Which backup drive?")], "chat")
        ask_in_context(request, Recall(topic.id, query="Which backup drive?"))
    [row] = read(owner, f"/memory/manifests?topic={topic.id}").cssselect("#manifests a.row")
    page = read(owner, row.get("href"))
    reasons = {each[0][0].text_content(): each[0][1].text for each in page.cssselect("li.row")}
    assert "Rank 1 in the full-text" in reasons[f"Memory The backup drive is blue {HOSTILE}"]
    assert "not cleared" in reasons["Memory The backup password is in the safe"]
    assert "recent message" in reasons["Owner Hello"]


@pytest.mark.parametrize("path", ["/memory", "/memory?q=note", "/memory/history"])
def test_a_list_has_no_query_per_row(owner, path):
    def add(number):
        _, [message] = say(f"Topic {number}", f"Note {number} {HOSTILE}")
        remember(message.text, actor="owner", origin=Origin.of(message))
        read(owner, path)

    add(0)
    one = queries(owner, path)
    for number in range(1, 5):
        add(number)
    assert queries(owner, path) == one
