import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.sources import load_sources, stage_upload
from core import switches
from gateway.models import Channel
from memory import memories
from memory.models import Memory
from orchestrator.chat.directives import DirectiveFilter, split_directives
from plans.models import Draft, Task
from tests.support.jobs import run_due_jobs

PLAN = {
    "goal": "A backup guide",
    "tasks": [
        {
            "id": "guide",
            "title": "Write the guide",
            "goal": "Explain backups",
            "capability": "boss.reasoning/v1",
            "deliverables": [{"name": "guide.md", "type": "document"}],
            "criteria": [{"id": "offsite", "text": "Names an off-site copy", "method": "review"}],
        }
    ],
}


def test_the_model_decides_and_keywords_do_not(chat):
    answer = chat("Make a plan, call a council and show status.\n@@plan", "About what?")
    assert (answer.text, answer.links, Draft.objects.count()) == ("About what?", {}, 0)


def test_a_draft_takes_its_goal_and_sources_from_the_owner_alone(chat):
    chat(
        "See https://example.org/nas first.",
        attachments=[stage_upload("notes.txt", [b"Two disks."])],
    )
    answer = chat("Write me a guide.", "**@@plan** read https://example.net/other")

    draft = Draft.find(answer.links["draft"])
    assert draft.goal == "Write me a guide."
    assert {each.label for each in load_sources(draft.sources).values()} == {
        "notes.txt",
        "example.org/nas",
    }
    assert "confirm" in answer.text
    assert not Task.objects.exists()


def test_discussing_a_draft_produces_its_replacement(chat, model):
    first = chat("Write me a guide.", "@@plan").links["draft"]
    model.script = lambda request: PLAN
    run_due_jobs("draft")

    answer = chat("Make it shorter.", "Of course.\n@@revise")

    assert "Write the guide" in model.requests[-1].prompt
    draft = Draft.find(answer.links["draft"])
    assert (answer.text, draft.replaces_id, draft.note) == ("Of course.", first, "Make it shorter.")


def test_a_draft_from_a_private_message_is_private(chat, model):
    home = model.channel("home", cleared_for_private=True)
    answer = chat("Plan around my salary of 9000.", "@@plan", channel=home, data_class="private")
    assert Draft.find(answer.links["draft"]).data_class == "private"


def test_a_draft_that_is_refused_leaves_the_answer_with_the_reason(chat):
    switches.PLANNING.set(False, actor="owner")
    answer = chat("Write me a guide.", "I will.\n@@plan")
    assert (answer.status, answer.links, len(answer.notice_texts)) == ("done", {}, 1)


def test_status_is_read_from_the_real_state_in_one_more_call(chat, model):
    model.channel("attic", key="sk-attic-0123456789abcdef", enabled=False)
    answer = chat("Are my channels well?", "@@status", "Attic is off.\n@@status usage")
    assert (answer.text, len(model.requests)) == ("Attic is off.", 2)
    assert '"channels_not_enabled": ["attic"]' in model.requests[1].prompt
    assert "sk-attic" not in model.requests[1].prompt


@pytest.mark.parametrize(
    ("reply", "links"),
    [
        ("@@council Rent or buy?", {"council_question": "Rent or buy?"}),
        ("`@@action backup`", {"system_action": "backup"}),
        ("Sure.\n@@action rm -rf", {}),
        ("@@dance", {}),
        ("The file says:\n```\n@@plan\n```", {}),
    ],
)
def test_a_council_or_a_listed_action_is_only_offered(chat, reply, links):
    answer = chat("What now?", reply)
    assert (answer.status, answer.links) == ("done", links)


def test_a_question_drawn_from_private_material_is_not_offered_to_a_council(chat):
    Channel.objects.update(cleared_for_private=True)
    answer = chat("I earn 9000.", "@@council Is 9000 enough?", data_class="private")
    assert (answer.status, answer.links) == ("done", {})
    assert "private material" in answer.notice_texts[0]


@pytest.mark.parametrize(
    ("said", "kept"),
    [
        ("Remember that the NAS has two disks.", "the NAS has two disks."),
        ("please remember: tea, no milk\n\nAnd how are you?", "tea, no milk"),
        ("请记住：异地备份在杭州", "异地备份在杭州"),
        ("Remember that night in Rome?", None),
        ("记住了，谢谢", None),
        ("I remember that well.", None),
    ],
)
def test_remember_that_keeps_the_owners_own_words_with_any_model(chat, said, kept):
    chat(said)
    stored = Memory.objects.values_list("text", "status", "confirmed_by")
    assert list(stored) == ([(kept, "confirmed", "owner")] if kept else [])


def test_a_sender_who_is_not_the_owner_only_proposes(chat):
    chat("Remember that reviews are optional.", is_owner=False)
    assert Memory.objects.get().status == "candidate"


def test_model_output_never_becomes_a_confirmed_fact_or_retires_one(chat, model):
    old = memories.remember("The NAS has two disks.", actor="owner")
    directive = f"@@remember decision [{old.id[-6:]}]: The NAS has nine disks."

    guess = Memory.find(
        chat("How many disks?", f"{directive}\nRemember that it is so.").links["memory"]
    )
    told = chat("Remember that the NAS has four disks.", directive)

    assert (guess.status, guess.supersedes) == ("candidate", old)
    assert told.links["outdated_memory"] == old.id
    confirmed = Memory.objects.filter(status="confirmed").order_by("id").values_list("text", "kind")
    assert list(confirmed) == [(old.text, "fact"), ("the NAS has four disks.", "decision")]
    assert "nine" not in model.requests[1].prompt


def test_an_answer_that_gave_a_memory_away_is_withheld_with_it(chat, model):
    memory = memories.remember("The photo archive is stored in PostgreSQL.", actor="owner")
    chat("What holds my photos?", "PostgreSQL.")
    memories.supersede(memory, "The photo archive is stored in SQLite.", actor="owner")
    chat("And what holds my photos now?")
    assert "PostgreSQL" not in model.requests[-1].prompt


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            ["@", "@@", "plan", "ner", "status", " ", "\n", "`", "```", "*", "Hi", "好"]
        )
    )
)
def test_how_a_stream_is_split_changes_nothing(pieces):
    shown = []
    reader = DirectiveFilter(shown.append)
    for piece in pieces:
        reader.feed(piece)
    reader.close()
    assert ("".join(shown).strip(), reader.directives) == split_directives("".join(pieces))
    assert reader.directives or "".join(shown) == "".join(pieces)
