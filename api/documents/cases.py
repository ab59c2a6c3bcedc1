"""The case files of many tasks, read in a constant number of queries."""

from collections.abc import Sequence

from django.db.models import F

from deliverables.casefile import CaseFile
from deliverables.models import Deliverable, Evidence, Review, VerificationRun
from plans.models import Criterion, Task


def open_cases(tasks: Sequence[Task]) -> list[CaseFile]:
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
        _keep_current(case)
    return list(cases.values())


def _keep_current(case: CaseFile) -> None:
    names = [each["name"] for each in case.task.expected]
    case.deliverables.sort(key=lambda each: names.index(each.name))
    known = {None, *(each.id for each in (*case.deliverables, *case.verifications.values()))}
    case.evidence = [
        each
        for each in case.evidence
        if each.attempt >= case.first_attempt
        and {each.deliverable_id, each.verification_id} <= known
    ]
