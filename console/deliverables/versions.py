"""One version of a deliverable as it was judged, and how it differs from another."""

import difflib
from collections.abc import Iterator

from django.db.models import QuerySet

from deliverables.casefile import CaseFile, open_case
from deliverables.models import Deliverable

# The comparison is quadratic at worst.
MAX_DIFF_LINES = 3000
_TAGS = {"+": "ins", "-": "del", " ": "span"}


def versions_of(deliverable: Deliverable) -> QuerySet[Deliverable]:
    return deliverable.task.deliverables.filter(name=deliverable.name).order_by("-id")


def case_of(deliverable: Deliverable) -> CaseFile:
    task = deliverable.task
    if deliverable.current:
        case = open_case(task)
        case.deliverables = [deliverable]
        case.evidence = [
            each for each in case.evidence if each.deliverable_id in (None, deliverable.id)
        ]
        return case
    replaced_at = versions_of(deliverable).get(supersedes=deliverable).created_at
    then = {"created_at__gte": deliverable.created_at, "created_at__lt": replaced_at}
    criteria = {
        each.key: each
        for each in task.criteria.filter(created_at__lt=replaced_at).order_by("position", "version")
    }
    run = deliverable.verifications.order_by("id").last()
    evidence = task.evidence.filter(deliverable=deliverable) | task.evidence.filter(
        deliverable=None, attempt=deliverable.attempt
    )
    reviews = task.reviews.filter(**then).filter(created_at__gte=(run or deliverable).created_at)
    return CaseFile(
        task,
        list(criteria.values()),
        [deliverable],
        {deliverable.id: run} if run else {},
        list(evidence.order_by("id")),
        reviews.order_by("id").last(),
    )


def differences(old: str, new: str) -> Iterator[tuple[str, str]]:
    """An HTML tag and a line, for the changed lines and a few around them."""
    lines = difflib.unified_diff(
        old.splitlines()[:MAX_DIFF_LINES], new.splitlines()[:MAX_DIFF_LINES], lineterm=""
    )
    # The first three lines name the files and the first hunk.
    for line in list(lines)[3:]:
        yield (_TAGS[line[0]], f"{line[0]} {line[1:]}") if line[0] in _TAGS else ("span", "⋯")
