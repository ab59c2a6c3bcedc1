"""A council's rows, read in four queries, and the history that they add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from core import audit
from council.history import History, ObjectionRecord, RoundRecord
from council.models import Council, Objection, Round, Seat, Statement
from deliverables.inputs import Material


@dataclass(frozen=True)
class Proceedings:
    council: Council
    seats: list[Seat]
    rounds: list[Round]
    objections: list[Objection]
    # The owner's sources and upstream results. Only prompts need them.
    materials: Sequence[Material] = ()

    @classmethod
    def of(cls, council: Council) -> "Proceedings":
        return cls(council, [], [], []).updated()

    def updated(self) -> "Proceedings":
        """A round that has been examined never changes again, so it is not read again."""
        council, settled = self.council, [each for each in self.rounds if each.examined]
        recent = council.rounds.filter(number__gt=len(settled)).prefetch_related("statements")
        return replace(
            self,
            # Rounds before seats: an examined round is then never seen without its downgrades.
            rounds=[*settled, *recent],
            seats=list(council.seats.select_related("channel")),
            objections=list(council.objections.all()),
        )

    def round(self, number: int) -> Round:
        return self.rounds[number - 1]

    def said_in(self, number: int) -> list[Statement]:
        """The statements of a round that could be read."""
        statements = self.round(number).statements.all()
        return [each for each in statements if each.status == Statement.Status.ANSWERED]

    def last_said(self, before: int) -> dict[str, Statement]:
        """Each seat's latest readable statement, by role."""
        latest = {each.role: each for number in range(1, before) for each in self.said_in(number)}
        return dict(sorted(latest.items()))

    def blind_statements(self) -> list[Statement]:
        """Those of the first round in which anyone spoke."""
        return next(filter(None, (self.said_in(each.number) for each in self.rounds)), [])

    @property
    def vendors(self) -> dict[str, str]:
        return {seat.role: seat.declaration["vendor"].casefold() for seat in self.seats}

    def history(self, *, trusting: bool = False) -> History:
        """`trusting` takes unexamined rounds to be on topic: a forecast, never a verdict."""
        return History(
            vendors=self.vendors,
            downgraded=frozenset(seat.role for seat in self.seats if seat.failed_probes),
            rounds=tuple(self._round_record(each, trusting) for each in self.rounds),
            objections=tuple(map(self.objection_record, self.objections)),
            max_rounds=self.council.max_rounds,
            question=self.council.question,
        )

    def objection_record(self, objection: Objection) -> ObjectionRecord:
        resolved_in = objection.resolved_in
        return ObjectionRecord(
            seat=objection.role,
            severity=objection.severity,
            text=objection.text,
            against=self.round(objection.raised_in).conclusion,
            answered=any(each["role"] != objection.role for each in objection.answers),
            resolved_under=self.round(resolved_in).conclusion if resolved_in else None,
        )

    def _round_record(self, held: Round, trusting: bool) -> RoundRecord:
        votes = {each.role: each.supports for each in self.said_in(held.number)}
        return RoundRecord(
            number=held.number,
            conclusion=held.conclusion,
            votes=votes,
            marked=frozenset(each.role for each in held.statements.all()) - set(votes),
            refutation_demanded=held.refutation_demanded,
            on_topic=not held.drifted if held.examined or trusting else None,
        )


def announce(council: Council, what: str, /, **data: Any) -> None:
    """Inside write(): an audit row, which also wakes the watchdog and every live view."""
    audit.record(f"council.{what}", council.id, **council.audit_scope(), **data)
