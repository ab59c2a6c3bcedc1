"""Whole councils with scripted seats."""

import pytest

from core import blobs
from council.report.formats import Report
from tests.council.cast import ATTACK, CONCLUSION, ROLES, Cast, holds_out, rulings
from tests.council.examples import BACKUPS, 备份
from tests.support.model_server import Reply


def delivered(council):
    return blobs.read(council.task.deliverables.get(current=True).sha256).decode()


def heading(council):
    return delivered(council).splitlines()[0]


def seats(council):
    return {seat["role"]: seat for seat in Report.of(council).data["seats"]}


def dead(asked, usual):
    return Reply("The model is gone.", status=404)


def test_an_objection_answered_and_withdrawn_gives_consensus_and_not_before_round_five(chamber):
    council = chamber.hold()
    assert (council.status, council.rounds.count()) == ("consensus", 5)
    objection = council.objections.get()
    assert (objection.raised_in, objection.resolved_in) == (2, 4)
    assert council.task.status == "completed"
    assert CONCLUSION in delivered(council)
    assert "Models agreeing does not make a thing true" in delivered(council)
    assert len(chamber.cast.heard) == 5 * 6

    refuting = [
        (each.role, each.round) for each in chamber.cast.heard if "Try to refute" in each.prompt
    ]
    assert refuting == [("R3", 3), ("R3", 5)]
    for prompt in chamber.cast.prompts("R4", 1):
        assert not any(text in prompt for text in [CONCLUSION, *BACKUPS.blind])
    assert all(CONCLUSION in chamber.cast.prompts(role, 2)[0] for role in ROLES)


def test_agreement_that_nobody_attacked_is_not_consensus(chamber):
    council = chamber.hold(Cast(R5=lambda asked, usual: usual | {"objections": []}), max_rounds=7)
    assert (council.status, council.rounds.count()) == ("dissent", 6)
    assert Report.of(council).data["rules"]["H2"]["unmet"] == ["survived_attack"]
    assert council.task.status == "owner_decision"
    assert "so it cannot pass yet" in chamber.cast.prompts("R5", 3)[0]


@pytest.mark.parametrize("replaced_in", [3, 5], ids=["while open", "once resolved"])
def test_an_objection_to_a_discarded_conclusion_has_not_tested_the_final_one(chamber, replaced_in):
    def chair(asked, usual):
        if asked.round < replaced_in:
            return usual | {"conclusion": "Print the photos on paper, in albums."}
        return None

    def opponent(asked, usual):
        fading = [{"severity": "major", "text": "Ink fades in sunlight."}]
        return usual | {"objections": fading} if asked.round == 2 else None

    council = chamber.hold(Cast(chair=chair, R5=opponent), max_rounds=6)
    assert council.objections.get().resolved_in == 4
    assert council.status == "dissent"
    assert "survived_attack" in Report.of(council).data["rules"]["H2"]["unmet"]


def test_a_discarded_conclusion_is_no_kin_for_sharing_the_questions_words(chamber):
    def chair(asked, usual):
        paper = "Print the family photos from the home NAS on paper."
        cloud = "Upload the family photos from the home NAS to cloud storage."
        return usual | {"conclusion": paper if asked.round < 3 else cloud}

    def opponent(asked, usual):
        fading = [{"severity": "major", "text": "Ink fades in sunlight."}]
        return usual | {"objections": fading} if asked.round == 2 else None

    council = chamber.hold(Cast(chair=chair, R5=opponent), max_rounds=5)
    assert council.objections.get().resolved_in == 4
    assert council.status == "dissent"
    assert Report.of(council).data["rules"]["H2"]["unmet"] == ["survived_attack"]


def test_an_objection_met_by_a_new_wording_has_tested_it_and_the_vote_starts_again(chamber):
    def chair(asked, usual):
        mended = f"{CONCLUSION} Keep the encryption key outside the house."
        return usual | {"conclusion": mended} if asked.round >= 5 else None

    def opponent(asked, usual):
        return holds_out(asked, usual) if asked.round < 5 else None

    council = chamber.hold(Cast(chair=chair, R5=opponent))
    assert (council.status, council.rounds.count()) == ("consensus", 6)


def test_a_held_objection_is_dissent_in_its_own_words_whatever_the_chair_says(chamber):
    council = chamber.hold(Cast(R5=holds_out))
    assert (council.status, council.rounds.count()) == ("dissent", 10)
    assert council.task.status == "owner_decision"
    assert f"> {ATTACK}\n" in delivered(council)
    assert "minority view" in delivered(council)
    assert "All five seats agree" not in delivered(council)


def test_only_its_author_can_resolve_an_objection(chamber):
    def meddler(asked, usual):
        return usual | {"rulings": rulings(asked.to_answer)}

    council = chamber.hold(Cast(R2=meddler, R5=holds_out), max_rounds=5)
    assert council.status == "dissent"
    assert council.objections.get().resolved_in is None
    assert seats(council)["R2"]["ignored_rulings"] == ["O1"]
    assert seats(council)["R2"]["supports"] is True


def test_two_seats_with_the_same_text_are_downgraded_and_count_as_no_support(chamber):
    def copyist(asked, usual):
        return usual | {"position": BACKUPS.blind[1]}

    def against(asked, usual):
        return usual | {"supports": False}

    council = chamber.hold(Cast(R4=copyist, R1=against), max_rounds=5)
    assert "downgraded: R2, R4" in heading(council)
    assert Report.of(council).data["rules"]["H2"]["unmet"] == ["majority"]


def test_three_failed_probes_stop_the_council(chamber):
    council = chamber.hold(
        Cast(everyone=lambda asked, usual: usual | {"position": BACKUPS.blind[0]})
    )
    assert (council.status, council.rounds.count()) == ("aborted", 1)
    assert "independence probes" in council.reason_text


def test_a_dead_seat_is_tried_twice_each_round_and_marked_and_nothing_is_invented(chamber):
    council = chamber.hold(Cast(R4=dead))
    assert council.status == "consensus"
    assert "missing: R4" in heading(council)
    seat = seats(council)["R4"]
    assert seat["missing_in"] == [1, 2, 3, 4, 5]
    assert (seat["first_position"], seat["last_position"], seat["supports"]) == (None, None, None)
    assert len(chamber.cast.prompts("R4")) == 10


def test_a_seat_that_dies_leaves_its_objection_open(chamber):
    cast = Cast(R5=lambda asked, usual: dead(asked, usual) if asked.round > 2 else None)
    council = chamber.hold(cast, max_rounds=5)
    assert council.status == "dissent"
    assert ATTACK in delivered(council)
    assert "R4 Cost assessor. Backed earlier by R5 Opponent, with no vote" in delivered(council)


@pytest.mark.parametrize("gone", [["R1", "R2", "R4"], ["R3", "R5"]], ids=["vendors", "challengers"])
def test_too_many_dead_seats_abort_the_council(chamber, gone):
    council = chamber.hold(Cast(**dict.fromkeys(gone, dead)))
    assert (council.status, council.rounds.count()) == ("aborted", 2)
    assert "The watchdog's log" in delivered(council)
    assert "Too few seats are alive" in delivered(council)
    assert council.task.status == "owner_decision"


def test_a_rate_limited_seat_is_waited_for_and_a_lost_chair_call_keeps_the_minutes(chamber):
    def limited(asked, usual):
        if asked.round == 2 and len(cast.prompts("R2", 2)) == 1:
            return Reply("Slow down.", status=429, headers={"Retry-After": "0.2"})
        return None

    def chair(asked, usual):
        if asked.round == 4:
            return Reply("{", drop=True)
        return usual | {"briefs": [{"seat": "R4", "ask": "Price the egress."}]}

    cast = Cast(R2=limited, chair=chair)
    council = chamber.hold(cast)
    assert (council.status, council.rounds.count()) == ("consensus", 5)
    assert seats(council)["R2"]["missing_in"] == []
    assert council.rounds.get(number=4).conclusion == CONCLUSION
    briefed = ["Price the egress." in prompt for prompt in cast.prompts("R4")]
    assert briefed == [True, True, True, False, True]
    assert "the chair's call was lost" in delivered(council)


def test_a_limit_that_outlasts_the_deadline_makes_the_seat_missing(chamber):
    limit = Reply("Slow down.", status=429, headers={"Retry-After": "600"})
    council = chamber.hold(
        Cast(R2=lambda asked, usual: limit), thresholds={"rate_limit_seconds": 5}
    )
    assert council.status == "consensus"
    assert seats(council)["R2"]["missing_in"] == [1, 2, 3, 4, 5]
    assert len(chamber.cast.prompts("R2")) == 1


def test_an_unreadable_answer_gets_one_repair_and_then_stays_on_record_as_no_vote(chamber):
    def mended(asked, usual):
        return None if "could not be read" in asked.prompt else "I would rather write prose."

    def stubborn(asked, usual):
        return usual | {"rulings": rulings(["O99"])} if asked.round == 5 else None

    def wavering(asked, usual):
        return usual | {"supports": asked.round != 3}

    council = chamber.hold(Cast(R2=mended, R4=stubborn, R3=wavering))
    assert council.status == "consensus"
    last = {each.role: each for each in council.rounds.last().statements.all()}
    assert (last["R2"].status, last["R4"].status) == ("answered", "unreadable")
    assert last["R2"].replies[0]["text"] == "I would rather write prose."
    assert ["O99" in reply["text"] for reply in last["R4"].replies] == [True, True]
    assert Report.of(council).data["timeline"][-1]["support"] == 4
    assert seats(council)["R3"]["unexplained_changes"] == [3, 4]


LANGUAGES = pytest.mark.parametrize(
    ("debate", "conclusion", "correction"),
    [
        (BACKUPS, CONCLUSION, "drifted from the question"),
        (备份, "照片在 NAS、移动硬盘和加密的异地云存储各存一份。", "偏离了问题"),
    ],
    ids=["en", "zh"],
)


def following(texts_by_round):
    def speak(asked, usual):
        texts = texts_by_round.get(asked.round)
        return usual | {"position": texts[ROLES.index(asked.role)]} if texts else None

    return speak


@LANGUAGES
def test_a_slide_off_topic_is_corrected_and_then_stopped(chamber, debate, conclusion, correction):
    slide = following({3: debate.sliding, 4: debate.gone[0]})
    council = chamber.hold(Cast(debate, conclusion, everyone=slide))
    assert council.status == "aborted"
    assert [each.drift_level for each in council.rounds.all()] == ["none", "none", "mild", "severe"]
    corrected = [correction in prompt for prompt in chamber.cast.prompts("R2")]
    assert corrected == [False, False, False, True]


@LANGUAGES
def test_a_sharp_debate_on_topic_is_left_alone(chamber, debate, conclusion, correction):
    sharp = following({2: debate.sharp[0], 3: debate.sharp[1], 4: debate.sharp[0]})
    council = chamber.hold(Cast(debate, conclusion, everyone=sharp))
    assert council.status == "consensus"
    assert not council.log.exists()
    assert not any(correction in each.prompt for each in chamber.cast.heard)
    assert ("达成共识" in heading(council)) == (debate is 备份)


def test_a_chair_that_follows_the_seats_away_does_not_hide_the_drift(chamber):
    gone = BACKUPS.gone[0]

    def chair(asked, usual):
        return usual | {"conclusion": " ".join([*gone, "Take photos."])}

    council = chamber.hold(Cast(chair=chair, everyone=following(dict.fromkeys(range(2, 9), gone))))
    assert (council.status, council.rounds.count()) == ("aborted", 3)


def test_a_conclusion_about_something_else_fails_the_drift_check(chamber):
    council = chamber.hold(Cast(conclusion=BACKUPS.gone[0][0]))
    assert council.status == "aborted"
    assert not Report.of(council).data["rules"]["H4"]["holds"]
