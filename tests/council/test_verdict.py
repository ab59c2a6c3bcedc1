from dataclasses import replace

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

from council.history import History, ObjectionRecord, RoundRecord
from council.verdict import decide

SEATS = ["R1", "R2", "R3", "R4", "R5"]
VENDORS = {seat: f"vendor-{seat}" for seat in SEATS}
DRAFT = "Copy the NAS to a USB drive."
FINAL = "Copy the NAS to a USB drive kept at another address."
UNRELATED = "Print everything on paper."
quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def agreeing(number, conclusion=FINAL, **changes):
    record = RoundRecord(number, conclusion, dict.fromkeys(SEATS, True), frozenset(), True, True)
    return replace(record, **changes)


CHALLENGE = ObjectionRecord("R5", "major", "A fire takes both.", FINAL, True, FINAL)
SOUND = History(
    VENDORS, frozenset(), (agreeing(1, ""), *map(agreeing, range(2, 6))), (CHALLENGE,), 10
)


def ending(*last):
    return replace(SOUND, rounds=(*SOUND.rounds[: 5 - len(last)], *last))


def only(**changes):
    return replace(SOUND, objections=(replace(CHALLENGE, **changes),))


def mostly(usual, other):
    """Near a consensus, where a wrong rule would show. Uniform histories almost never get there."""
    return st.integers(0, 9).flatmap(lambda roll: other if roll == 9 else st.just(usual))


wordings = mostly(FINAL, st.sampled_from([DRAFT, UNRELATED, ""]))
objections = st.builds(
    ObjectionRecord,
    seat=st.sampled_from(["R5", "R3", "R1"]),
    severity=st.sampled_from(["fatal", "major", "minor"]),
    text=st.just("Ink fades."),
    against=wordings,
    answered=mostly(True, st.just(False)),
    resolved_under=mostly(FINAL, st.sampled_from([None, DRAFT])),
)


@st.composite
def histories(draw):
    rounds = []
    for number in range(1, draw(mostly(6, st.integers(0, 10))) + 1):
        absent = draw(mostly(frozenset(), st.frozensets(st.sampled_from(SEATS))))
        against = draw(mostly(frozenset(), st.frozensets(st.sampled_from(SEATS))))
        votes = {seat: seat not in against for seat in SEATS if seat not in absent}
        on_topic = draw(mostly(True, st.sampled_from([True, False, None])))
        wording = draw(wordings) if number > 1 else ""
        rounds.append(RoundRecord(number, wording, votes, absent, True, on_topic))
    return History(
        VENDORS,
        draw(mostly(frozenset(), st.frozensets(st.sampled_from(SEATS)))),
        tuple(rounds),
        tuple(draw(st.lists(objections, max_size=3))),
        draw(st.integers(max(5, len(rounds)), 10)),
    )


@pytest.mark.parametrize("outcome", ["consensus", "dissent", "continue"])
def test_the_generated_histories_reach_every_outcome(outcome):
    brief = settings(quick, phases=["generate"])
    assert find(histories(), lambda history: decide(history).outcome == outcome, settings=brief)


@quick
@given(histories(), st.sampled_from(SEATS), st.sampled_from(["major", "fatal"]), wordings)
def test_no_history_with_an_open_major_or_fatal_objection_is_consensus(
    history, seat, severity, against
):
    held = ObjectionRecord(seat, severity, "No.", against, True, None)
    assert decide(replace(history, objections=(*history.objections, held))).outcome != "consensus"


@quick
@given(histories())
def test_every_consensus_was_attacked_backed_audited_and_examined(history):
    if decide(history).outcome != "consensus":
        return
    assert len(history.rounds) >= 5
    assert any(
        each.seat in ("R3", "R5")
        and each.answered
        and not each.is_open
        and history.conclusion == each.resolved_under
        for each in history.objections
    )
    for record in history.rounds[-2:]:
        assert record.conclusion == history.conclusion != ""
        assert sum(record.votes.get(seat, 0) for seat in set(SEATS) - history.downgraded) >= 3
    assert "R3" in history.rounds[-1].votes
    assert None not in [record.on_topic for record in history.rounds]


@quick
@given(histories())
def test_an_early_dissent_could_not_have_become_consensus(history):
    played = len(history.rounds)
    if decide(history).outcome != "dissent" or played == history.max_rounds:
        assert played < history.max_rounds or decide(history).outcome != "continue"
        return
    wording = history.conclusion or FINAL
    best = [agreeing(number, wording) for number in range(played + 1, history.max_rounds + 1)]
    settled = [
        replace(each, answered=True, resolved_under=wording) if each.is_open else each
        for each in history.objections
    ]
    if len(best) > 1:
        settled.append(replace(CHALLENGE, against=wording, resolved_under=wording))
    at_best = replace(history, rounds=(*history.rounds, *best), objections=tuple(settled))
    assert played >= 5
    assert decide(at_best).outcome == "dissent"


def test_a_conclusion_that_survived_an_attack_is_consensus():
    assert decide(SOUND).outcome == "consensus"
    assert decide(only(against=DRAFT)).outcome == "consensus"


@pytest.mark.parametrize(
    ("history", "unmet"),
    [
        (replace(SOUND, rounds=SOUND.rounds[:4]), "five_rounds"),
        (replace(SOUND, objections=()), "survived_attack"),
        (only(seat="R2"), "survived_attack"),
        (only(answered=False), "survived_attack"),
        (only(against=DRAFT, resolved_under=DRAFT), "survived_attack"),
        (only(resolved_under=DRAFT), "survived_attack"),
        (only(against=UNRELATED, text="Ink fades."), "survived_attack"),
        (replace(SOUND, downgraded=frozenset({"R5"})), "survived_attack"),
        (replace(SOUND, downgraded=frozenset({"R1", "R2", "R4"})), "majority"),
        (replace(SOUND, downgraded=frozenset({"R3"})), "audited"),
        (ending(agreeing(4, DRAFT), agreeing(5)), "majority"),
        (ending(agreeing(5, refutation_demanded=False)), "audited"),
        (ending(agreeing(5, on_topic=False)), "on_topic"),
        (ending(agreeing(3, on_topic=None), agreeing(4), agreeing(5)), "examined"),
        (ending(agreeing(5, votes=dict.fromkeys(SEATS[1:], True))), "all_marked"),
    ],
)
def test_each_condition_alone_prevents_consensus(history, unmet):
    verdict = decide(history)
    assert verdict.outcome != "consensus"
    assert [name for names in verdict.unmet.values() for name in names] == [unmet]


def test_three_of_six_seats_are_not_a_majority():
    votes = dict.fromkeys(["R1", "R3", "R5"], True) | dict.fromkeys(["R2", "R4", "R6"], False)
    rounds = tuple(replace(record, votes=votes) for record in SOUND.rounds)
    six = replace(SOUND, vendors=VENDORS | {"R6": "sixth"}, rounds=rounds)
    assert decide(six).unmet["H2"] == ["majority"]


def test_a_round_counts_only_with_three_vendors_and_a_challenger():
    def counts(present, vendors=VENDORS):
        return replace(SOUND, vendors=vendors).counts(
            agreeing(2, votes=dict.fromkeys(present, True))
        )

    assert counts(["R1", "R2", "R5"])
    assert not counts(["R1", "R2", "R4"])
    assert not counts(["R1", "R2", "R5"], VENDORS | {"R2": VENDORS["R1"]})
    assert counts(["R1", "R2", "R5"], dict.fromkeys(SEATS, "one vendor"))
