import pytest

from council.measures.drift import blind_drift, drift, topic_of
from council.measures.likeness import likeness
from council.measures.revision import takes_up
from council.thresholds import Thresholds
from tests.council.examples import BACKUPS, DEBATES, HEATING, HONESTLY_ALIKE, NEAR_VERBATIM, 备份

LIMITS = Thresholds()
debates = pytest.mark.parametrize("debate", DEBATES.values(), ids=DEBATES)


@debates
def test_a_sharp_debate_on_the_question_has_not_drifted(debate):
    topic = topic_of(debate.question, debate.blind)
    assert blind_drift(debate.question, debate.blind) < LIMITS.mild_drift
    assert all(drift(topic, texts) < LIMITS.mild_drift for texts in debate.sharp)


@debates
def test_a_slide_to_a_neighbouring_subject_is_drift(debate):
    assert drift(topic_of(debate.question, debate.blind), debate.sliding) >= LIMITS.mild_drift


@debates
def test_another_subject_is_drift_and_severe_unless_long_english_shares_words_by_chance(debate):
    topic = topic_of(debate.question, debate.blind)
    least = LIMITS.mild_drift if debate is HEATING else LIMITS.severe_drift
    assert all(drift(topic, texts) >= least for texts in debate.gone)


@debates
def test_a_first_round_off_the_question_does_not_become_the_topic(debate):
    stray = debate.gone[0]
    assert blind_drift(debate.question, stray) >= LIMITS.severe_drift
    assert drift(topic_of(debate.question, stray), stray) >= LIMITS.severe_drift


def test_answering_in_the_other_language_is_not_drift():
    question = "家里的照片应该怎样备份？"
    assert blind_drift(question, BACKUPS.blind) == 0
    assert drift(topic_of(question, BACKUPS.blind), BACKUPS.sharp[0]) < LIMITS.mild_drift


def test_bare_votes_are_not_drift():
    votes = ["I still agree with the current conclusion.", "我仍然支持目前的结论。"]
    assert drift(topic_of(备份.question, 备份.blind), votes) == 0


@pytest.mark.parametrize("pair", NEAR_VERBATIM)
def test_near_verbatim_answers_are_too_alike(pair):
    assert LIMITS.too_alike(likeness(*pair))


@pytest.mark.parametrize("pair", HONESTLY_ALIKE)
def test_the_same_opinion_in_other_words_is_not(pair):
    assert not LIMITS.too_alike(likeness(*pair))


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("The family should keep {} copies of the photos, and check them yearly.", "two", "six"),
        ("Mirror the photos on {} USB drives.", "two", "six"),
        ("家里的照片应该保留{}份副本，并且每年检查一次能否恢复。", "两", "六"),
    ],
)
def test_single_sentences_are_too_alike_only_when_they_are_the_same(form, one, other):
    assert not LIMITS.too_alike(likeness(form.format(one), form.format(other)))
    assert LIMITS.too_alike(likeness(form.format(one), form.format(one).upper()))


def test_a_seat_that_signs_its_answers_is_not_on_topic_by_its_signature():
    signed = ["Auditor R3: keep the photos on the NAS.", "Auditor R3: the NAS needs a copy."]
    topic = topic_of(BACKUPS.question, signed)
    assert drift(topic, ["Auditor R3: simmer tomatoes with basil and garlic."]) == 1


def test_short_answers_and_quotes_of_the_conclusion_cannot_be_compared():
    assert likeness("Yes, use Postgres.", "Yes, use Postgres.") is None
    assert likeness("支持，选第一个方案。", "支持，选第一个方案。") is None
    assert likeness(*["I still agree with the current conclusion."] * 2) is None
    wording = BACKUPS.blind[0]
    assert likeness(f"I agree: {wording}", f"I agree: {wording}", given=wording) is None


@pytest.mark.parametrize(
    ("old", "objection", "new", "expected"),
    [
        (
            "Copy the NAS to a USB drive.",
            "A fire takes both.",
            "Copy the NAS to a USB drive kept at work.",
            True,
        ),
        (
            "Mirror the disks.",
            "There is no off-site copy.",
            "Keep an off-site copy in the cloud.",
            True,
        ),
        (
            "Print every photo.",
            "Ink fades in sunlight.",
            "Keep an off-site copy in the cloud.",
            False,
        ),
        (
            "把照片复制到移动硬盘。",
            "火灾会同时毁掉两份。",
            "把照片复制到移动硬盘，并放在单位。",
            True,
        ),
        ("把照片全部打印出来。", "墨水日晒会褪色。", "在云端保存加密的异地副本。", False),
    ],
)
def test_a_wording_answers_an_objection_only_if_it_grew_out_of_it(old, objection, new, expected):
    assert takes_up(old, objection, new) is expected
