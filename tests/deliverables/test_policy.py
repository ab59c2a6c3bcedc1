from hypothesis import given, settings
from hypothesis import strategies as st

from core.phrases import phrase
from deliverables.policy import Action, Case, Standing, rule


@st.composite
def standings(draw):
    reviewed = draw(st.booleans())
    verdicts = ["accept", "accept", "accept", "rework", "insufficient_evidence", None]
    rarely = st.sampled_from([False, False, False, True])
    return Standing(
        "name",
        check=draw(st.sampled_from([None, "passed", "passed", "failed", "unsupported"])),
        reviewed=reviewed,
        verdict=draw(st.sampled_from(verdicts)) if reviewed else None,
        claimed=draw(rarely),
        for_owner=draw(rarely),
    )


cases = st.builds(
    Case,
    standings=st.lists(standings(), max_size=3).map(tuple),
    review_due=st.sampled_from([False, False, True]),
    reviewer_trusted=st.sampled_from([True, True, False]),
    reworks=st.integers(0, 3),
    risk=st.sampled_from(["low", "low", "unknown", "high"]),
    holds=st.sampled_from([(), (), (phrase("Held."),)]),
)


@settings(derandomize=True, max_examples=1500, deadline=None, database=None)
@given(cases)
def test_work_is_accepted_exactly_when_all_of_it_is_proven_and_safe(case):
    proven = any(each.reviewed for each in case.standings) and all(
        each.check in (None, "passed")
        and (each.verdict == "accept" or not each.reviewed)
        and not (each.claimed or each.for_owner)
        for each in case.standings
    )
    safe = case.reviewer_trusted and case.risk == "low" and not case.holds

    ruling = rule(case)

    assert (ruling.action == Action.ACCEPT) == (proven and safe and not case.review_due)
    assert ruling.grounds or ruling.action == Action.REVIEW
    if any(each.check == "failed" for each in case.standings):
        assert ruling.action == (Action.REWORK if case.reworks < 2 else Action.OWNER)
    assert case.reworks < 2 or ruling.action != Action.REWORK
