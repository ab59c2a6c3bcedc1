import math
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.models import Message
from conversations.topics import open_topic, set_vectors
from memory.retrieval.periods import Period, period_in
from memory.search import search_messages
from tests.memory.talk import chatter, say

START = datetime(2024, 1, 10, tzinfo=UTC)


def months_apart(topic, *texts, speakers=("",)):
    """Far apart in time, so that none is found through its neighbour."""
    for number, text in enumerate(texts):
        Message.objects.create(
            topic=topic,
            role="imported",
            text=text,
            speaker=speakers[number % len(speakers)],
            created_at=START + timedelta(days=31 * number),
        )


def found(query, topic=None):
    return [hit.record.text for hit in search_messages(query, topic)]


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("What did we buy?", "I bought two drives."),
        ("CAFE", "The café opens late."),
        ("ｎａｓ", "新的NAS到了。"),
        ("备份放哪里", "异地备份在杭州。"),
        ("猫", "我家的橘猫九斤了。"),
        ("postgressql", "We moved to PostgreSQL."),
        ("v2.14", "Pinned at v2.14 for now."),
    ],
)
def test_a_message_is_found_however_the_words_are_written(topic, query, text):
    months_apart(topic, "Lunch was late.", text, "今天天气很好。")
    assert found(query, topic)[0] == text


def test_nothing_is_found_for_words_that_were_never_said(topic):
    months_apart(topic, "The station is closed.", "今天天气很好。")
    assert found("information", topic) == found("the", topic) == found("", topic) == []


def test_an_answer_is_found_by_the_words_of_its_question(topic):
    chatter(topic, 30)
    say(topic, "Which registrar holds the domain?")
    say(topic, "Porkbun, since spring.")
    chatter(topic, 30)
    assert "Porkbun, since spring." in found("domain registrar", topic)[:2]


def test_the_named_speaker_and_the_named_month_come_first(topic):
    months_apart(
        topic, "I fixed a fan.", "I fixed a door.", "I fixed a tap.", speakers=("Ana", "Bo")
    )
    assert found("What did Bo fix?", topic)[0] == "I fixed a door."
    assert found("What was fixed in January 2024?", topic)[0] == "I fixed a fan."


@pytest.mark.parametrize(
    ("query", "period"),
    [
        ("on 8 May, 2023", (2023, 5, 8)),
        ("on May 8th 2023", (2023, 5, 8)),
        ("in May", (None, 5, None)),
        ("Sept. 2021", (2021, 9, None)),
        ("during 2020", (2020, None, None)),
        ("2024-02-29", (2024, 2, 29)),
        ("2025年9月3号", (2025, 9, 3)),
        ("十一月的事", (None, 11, None)),
        ("在2025年", (2025, None, None)),
        ("May I? We may. Port 2020, 99月, 2024-13", None),
    ],
)
def test_the_period_that_a_query_names_is_read(query, period):
    assert period_in(query) == (period and Period(*period))


def test_vectors_can_be_switched_off_for_a_topic(topic):
    months_apart(topic, "We moved to PostgreSQL.")
    assert search_messages("postgressql", topic)[0].ranks == {"vector": 1}
    set_vectors(topic, False, actor="owner")
    assert found("postgressql", topic) == found("postgressql") == []
    assert search_messages("postgresql", topic)[0].ranks == {"full_text": 1}


def test_every_score_is_explained_and_the_owner_outranks_a_model(topic):
    say(topic, "The fan is loud.")
    other = open_topic("Other", actor="owner")
    say(other, "The fan is loud.", "boss")
    hits = search_messages("fan")
    assert [hit.record.role for hit in hits] == ["owner", "boss"]
    for hit in hits:
        why = hit.explain()
        assert hit.score == pytest.approx(why["fused"] * math.prod(why["factors"].values()), 0.01)
    assert [hit.record.role for hit in search_messages("fan", other)] == ["boss"]


def test_the_index_grows_across_its_blocks(topic, monkeypatch):
    for module in ("index", "reading"):
        monkeypatch.setattr(f"memory.retrieval.{module}.BLOCK", 8)
    for word in ("anvil", "barrel", "candle"):
        chatter(topic, 5)
        say(topic, f"The {word}.")
        assert found(word, topic)[0] == f"The {word}."
    assert found("anvil", topic)[0] == "The anvil."


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.sampled_from(['"', "%", "*", "NEAR(", "fan", "0月", "2024-0-0", "31 Feb", "风", "\0"])
        | st.text()
    )
)
def test_any_query_is_only_text(topic, parts):
    if not topic.messages.exists():
        say(topic, "The fan is loud.")
    assert found(" ".join(parts), topic) in ([], ["The fan is loud."])
