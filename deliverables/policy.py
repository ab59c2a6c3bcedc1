"""The acceptance policy. A pure function: the model proposes, and this decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from core.phrases import Phrase, phrase

MAX_REWORKS = 2


class Action(StrEnum):
    REVIEW = "review"
    REWORK = "rework"
    OWNER = "owner"
    ACCEPT = "accept"


@dataclass(frozen=True)
class Standing:
    """How one required criterion, or one of code's own checks, has fared."""

    name: str | Phrase
    # "passed", "failed" or "unsupported". None when code is not asked to judge it.
    check: str | None = None
    reviewed: bool = False
    # "accept", "rework" or "insufficient_evidence", from a valid review.
    verdict: str | None = None
    claimed: bool = False
    for_owner: bool = False

    @property
    def is_faulted(self) -> bool:
        return self.check == "failed" or self.verdict == "rework"

    @property
    def is_open(self) -> bool:
        """Code could not judge it, or a reviewer should have accepted it and did not."""
        return self.check == "unsupported" or (self.reviewed and self.verdict != "accept")


@dataclass(frozen=True)
class Case:
    standings: tuple[Standing, ...]
    review_due: bool
    reviewer_trusted: bool
    reworks: int
    risk: str
    # Other reasons why only the owner may accept: an overrun, a placeholder, no verifier, …
    holds: tuple[Phrase, ...] = ()
    # A report of dissent must reach the owner, not be redone until the models agree.
    must_reach_owner: bool = False


@dataclass(frozen=True)
class Ruling:
    action: Action
    grounds: list[Phrase]


def rule(case: Case) -> Ruling:
    if faults := list(_faults(case)):
        if case.reworks < MAX_REWORKS:
            return Ruling(Action.REWORK, faults)
        return Ruling(Action.OWNER, [*faults, phrase("It has already been reworked twice.")])
    if case.review_due:
        return Ruling(Action.REVIEW, [])
    if doubts := [*case.holds, *_doubts(case)]:
        return Ruling(Action.OWNER, doubts)
    return Ruling(Action.ACCEPT, list(_grounds(case)))


def _faults(case: Case) -> Iterator[Phrase]:
    for each in case.standings:
        if each.check == "failed":
            yield phrase("The check “%(name)s” failed.", name=each.name)
        elif each.verdict == "rework" and case.reviewer_trusted and not case.must_reach_owner:
            yield phrase("The reviewer found that “%(name)s” is not met.", name=each.name)


def _doubts(case: Case) -> Iterator[Phrase]:
    if case.risk != "low":
        yield phrase("Its risk is high or unknown, so only you can accept it.")
    if not case.reviewer_trusted and any(each.verdict for each in case.standings):
        yield phrase("The reviewer has not passed the exam, so its review is only advice.")
    if not any(each.verdict for each in case.standings):
        yield phrase("No valid review vouches for its content.")
    for each in case.standings:
        if each.for_owner:
            yield phrase("“%(name)s” is for you to judge.", name=each.name)
        if each.check not in (None, "passed"):
            yield phrase("Code could not judge “%(name)s”.", name=each.name)
        if each.verdict == "rework":
            yield phrase("The reviewer advises that “%(name)s” is not met.", name=each.name)
        elif each.reviewed and each.verdict != "accept" and any(s.verdict for s in case.standings):
            yield phrase("The evidence for “%(name)s” is not enough.", name=each.name)
        if each.claimed:
            yield phrase("“%(name)s” rests on the deliverer's own word.", name=each.name)


def _grounds(case: Case) -> Iterator[Phrase]:
    yield phrase(
        "It was read back. Checks passed: %(checks)s. Criteria accepted on evidence: %(quoted)s.",
        checks=sum(each.check == "passed" for each in case.standings),
        quoted=sum(each.verdict == "accept" for each in case.standings),
    )
    yield phrase("Its risk is low, and the reviewer is trusted.")
