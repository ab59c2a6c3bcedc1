import json
from datetime import UTC, datetime

import pytest

from conversations.models import Message, Topic
from core.problems import Refused
from memory import memories
from memory.imports import import_conversation

LINES = [
    {"id": "a1", "speaker": "Ana", "time": "2024-03-31T14:05", "text": "The café's fan is loud."},
    {"id": 2, "speaker": "波", "time": "2024-04-30T09:00", "text": "异地备份在杭州。\u2028真的。"},
]
CLEAN = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in LINES)


@pytest.fixture
def load(transactional_db, tmp_path):
    def load(data):
        (tmp_path / "chat.jsonl").write_bytes(data.encode() if isinstance(data, str) else data)
        return import_conversation(tmp_path / "chat.jsonl", "Chat", actor="owner")

    return load


def line(**changes):
    return json.dumps({**LINES[0], "id": "b", **changes})


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").strip(),
        CLEAN + "\ufeff" + CLEAN,
    ],
    ids=["bom", "utf-16", "windows", "joined twice"],
)
def test_a_file_as_people_save_it_gives_the_clean_files_messages(load, data):
    stored = load(data).topic.messages.order_by("id").values_list("imported_id", "speaker", "text")
    assert list(stored) == [(each["id"], each["speaker"], each["text"]) for each in LINES]


def test_importing_again_adds_only_what_is_new(load):
    load(CLEAN)
    again = load(CLEAN + line())
    assert (again.added, again.already_there, Message.objects.count()) == (1, 2, 3)


@pytest.mark.parametrize(
    "written",
    [
        "2:05 pm on 31 March, 2024",
        "2024-03-31T22:05+08:00",
        "31/03/2024 14:05",
        "2024年3月31日 14:05",
        1711893900,
        1711893900000,
    ],
)
def test_a_time_that_has_one_reading_is_read(load, written):
    assert load(line(time=written)).topic.messages.get().created_at == datetime(
        2024, 3, 31, 14, 5, tzinfo=UTC
    )


@pytest.mark.parametrize(
    ("bad", "named"),
    [
        ("{oops", "JSON"),
        ("[1]", "JSON"),
        (line(text=None), '"text"'),
        (line(id=True), '"id"'),
        (line(time="01/02/2024"), "01/02/2024"),
        (line(time="May 8"), "May 8"),
        (line(time=1e300), "time"),
        (line(id="a1", text="Other words."), "line 1"),
        ("备份".encode("gbk"), "UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(load, bad, named):
    with pytest.raises(Refused, match=f"Line 3: .*{named}"):
        load(CLEAN.encode() + (bad if isinstance(bad, bytes) else bad.encode()))
    assert not Topic.objects.exists()


def test_an_id_that_now_has_other_text_is_refused(load):
    load(CLEAN)
    with pytest.raises(Refused, match=r"Line 2: .*a1"):
        load(line() + "\n" + line(id="a1", text="Other words."))
    assert Message.objects.count() == 2


def test_an_import_does_not_bring_back_a_deleted_memory(load):
    memories.delete(memories.remember("The fan is loud.", actor="owner"), actor="owner")
    assert list(load(CLEAN).topic.messages.order_by("id").values_list("withheld", flat=True)) == [
        True,
        False,
    ]
