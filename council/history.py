"""What happened in a council, as plain values: all that the verdict may look at."""

from collections.abc import Mapping
from dataclasses import dataclass

from council.roles import CHALLENGERS

QUORUM = 3


@dataclass(frozen=True)
class RoundRecord:
    number: int
    # The wording that the seats were shown. Round one has none.
    conclusion: str
    # The seats whose statement could be read, and whether each backed the wording.
    votes: Mapping[str, bool]
    # The seats on record as missing or unreadable.
    marked: frozenset[str]
    refutation_demanded: bool
    # None until the watchdog has examined the round.
    on_topic: bool | None


@dataclass(frozen=True)
class ObjectionRecord:
    seat: str
    severity: str
    text: str
    # The wording that it was raised against.
    against: str
    # Whether a seat other than its author replied to it.
    answered: bool
    # The wording that its author was looking at on resolving it. None while it is open.
    resolved_under: str | None

    @property
    def is_open(self) -> bool:
        return self.resolved_under is None


@dataclass(frozen=True)
class History:
    # Every declared seat, and its vendor.
    vendors: Mapping[str, str]
    downgraded: frozenset[str]
    rounds: tuple[RoundRecord, ...]
    objections: tuple[ObjectionRecord, ...]
    max_rounds: int
    question: str = ""

    @property
    def conclusion(self) -> str:
        return self.rounds[-1].conclusion if self.rounds else ""

    @property
    def complete_rounds(self) -> int:
        return sum(self.counts(record) for record in self.rounds)

    def counts(self, record: RoundRecord) -> bool:
        return has_quorum(self.vendors, frozenset(record.votes))

    def backers(self, record: RoundRecord) -> frozenset[str]:
        if not record.conclusion:
            return frozenset()
        return frozenset(seat for seat, backs in record.votes.items() if backs) - self.downgraded


def has_quorum(vendors: Mapping[str, str], present: frozenset[str]) -> bool:
    """Three vendors and a challenger. A council allowed to sit with fewer needs three seats."""
    needed = min(QUORUM, len(set(vendors.values())))
    return (
        len(present) >= QUORUM
        and len({vendors[seat] for seat in present}) >= needed
        and bool(present & CHALLENGERS)
    )
