"""All that is known about a task's current work, gathered once for judging or showing it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import F

from core import rows
from core.phrases import Phrase, phrase, render
from deliverables.models import Deliverable, Evidence, Review, VerificationRun
from deliverables.policy import Standing
from plans.models import Criterion, Task

# Code's own checks are filed beside the criteria, under keys that no plan can choose.
INTEGRITY = "task:integrity"
_OWN_CHECKS = {
    INTEGRITY: phrase("The file is whole, and is what its name says"),
    "task:citations": phrase("Every quoted citation is in its source"),
    "task:cited": phrase("It cites its sources"),
    "task:comparison": phrase("It compares the options in a table, from the sources"),
    "task:tests": phrase("Its test log shows no failure"),
    "task:figures": phrase("Its figures are the computed ones"),
}


@dataclass(frozen=True)
class Line:
    """One criterion, or one of code's own checks, with all that was found about it."""

    key: str
    name: str | Phrase
    deliverable: str
    required: bool = True
    criterion: Criterion | None = None
    check: dict[str, Any] | None = None
    verdict: dict[str, Any] | None = None
    evidence: Evidence | None = None

    @property
    def title(self) -> str:
        return self.name if isinstance(self.name, str) else render(self.name)

    @property
    def standing(self) -> Standing:
        criterion = self.criterion
        unchecked = "unsupported" if criterion is None or criterion.expect else None
        return Standing(
            self.name,
            check=self.check["status"] if self.check else unchecked,
            reviewed=bool(criterion and criterion.is_reviewed),
            verdict=self.verdict["verdict"] if self.verdict else None,
            claimed=bool(self.evidence and self.evidence.claimed),
            for_owner=bool(criterion and criterion.method == Criterion.Method.OWNER),
        )


@dataclass
class CaseFile:
    task: Task
    criteria: list[Criterion]
    deliverables: list[Deliverable]
    # The latest run for each deliverable, by the deliverable's id.
    verifications: dict[str, VerificationRun] = field(default_factory=dict)
    evidence: list[Evidence] = field(default_factory=list)
    review: Review | None = None
    read_again: bool = False

    def lines(self) -> Iterator[Line]:
        verdicts = {each["criterion_id"]: each for each in self._valid_verdicts()}
        evidence = {each.id: each for each in self.evidence}
        for deliverable in self.deliverables:
            run = self.verifications.get(deliverable.id)
            checks = dict(run.checks) if run else {INTEGRITY: None}
            for criterion in self.criteria_of(deliverable):
                verdict = verdicts.get(criterion.key)
                yield Line(
                    criterion.key,
                    criterion.text,
                    deliverable.name,
                    criterion.required,
                    criterion,
                    checks.pop(criterion.key, None),
                    verdict,
                    evidence.get(verdict["evidence_id"]) if verdict else None,
                )
            for key, check in checks.items():
                yield Line(key, _OWN_CHECKS.get(key, key), deliverable.name, check=check)

    def standings(self) -> tuple[Standing, ...]:
        return tuple(line.standing for line in self.lines() if line.required)

    def criteria_of(self, deliverable: Deliverable) -> list[Criterion]:
        return [each for each in self.criteria if each.deliverable == deliverable.name]

    def new_evidence(self) -> list[Evidence]:
        return [each for each in self.evidence if each._state.adding]

    @property
    def is_whole(self) -> bool:
        return len(self.deliverables) == len(self.task.expected)

    @property
    def first_attempt(self) -> int:
        """The attempt in which the oldest part of the current work was made."""
        return min((each.attempt for each in self.deliverables), default=self.task.attempt)

    def _valid_verdicts(self) -> list[dict[str, Any]]:
        valid = self.review and self.review.status == Review.Status.VALID
        return self.review.verdicts if self.review and valid else []


def open_case(task: Task, *, verified: bool = True, reviewed: bool = True) -> CaseFile:
    """A step that is about to verify or review says so, and is spared reading the earlier one."""
    case = CaseFile(task, task.current_criteria(), current_deliverables(task))
    ids = [each.id for each in case.deliverables]
    if verified and ids:
        runs = rows.select(VerificationRun, f"deliverable_id IN {rows.slots(ids)} ORDER BY id", ids)
        case.verifications = {run.deliverable_id: run for run in runs}
    case.evidence = list(
        _current_evidence(case, rows.select(Evidence, "task_id = %s ORDER BY id", [task.id]))
    )
    if reviewed:
        case.review = task.reviews.filter(attempt=task.attempt).first()
    return case


def open_cases(tasks: Sequence[Task]) -> list[CaseFile]:
    """open_case() for many tasks, in five queries."""
    cases = {task.id: CaseFile(task, [], []) for task in tasks}
    criteria = Criterion.objects.filter(task_id__in=cases, superseded=False)
    for criterion in criteria.order_by("position"):
        cases[criterion.task_id].criteria.append(criterion)
    current = {d.id: d for d in Deliverable.objects.filter(task_id__in=cases, current=True)}
    for deliverable in current.values():
        cases[deliverable.task_id].deliverables.append(deliverable)
    runs = VerificationRun.objects.filter(deliverable__task_id__in=cases, deliverable__current=True)
    for run in runs.order_by("id"):
        if run.deliverable_id in current:
            cases[current[run.deliverable_id].task_id].verifications[run.deliverable_id] = run
    for evidence in Evidence.objects.filter(task_id__in=cases).order_by("id"):
        cases[evidence.task_id].evidence.append(evidence)
    for review in Review.objects.filter(task_id__in=cases, attempt=F("task__attempt")):
        cases[review.task_id].review = review
    for case in cases.values():
        case.deliverables = _as_promised(case.task, case.deliverables)
        case.evidence = list(_current_evidence(case, case.evidence))
    return list(cases.values())


def current_deliverables(task: Task) -> list[Deliverable]:
    return _as_promised(task, rows.select(Deliverable, 'task_id = %s AND "current"', [task.id]))


def _as_promised(task: Task, deliverables: Iterable[Deliverable]) -> list[Deliverable]:
    order = {each["name"]: position for position, each in enumerate(task.expected)}
    return sorted(deliverables, key=lambda each: order[each.name])


def _current_evidence(case: CaseFile, evidence: Sequence[Evidence]) -> Iterator[Evidence]:
    deliverables = {each.id for each in case.deliverables}
    runs = {None, *(run.id for run in case.verifications.values())}
    # A replacement from outside is held to the sources as they were last read.
    last_read = max((each.attempt for each in evidence if each.kind == "snapshot"), default=0)
    for each in evidence:
        if each.deliverable_id:
            is_current = each.deliverable_id in deliverables and each.verification_id in runs
        elif each.kind == Evidence.Kind.NOTE:
            is_current = each.attempt >= case.first_attempt
        else:
            is_current = each.attempt >= (last_read or case.first_attempt)
        if is_current:
            yield each
