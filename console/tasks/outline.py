"""A plan at a glance, in the same few queries however many tasks it has."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, Q, QuerySet

from console.graph import MAX_DRAWN, MAX_MAPPED, Graph, Node, draw
from gateway.budgets import Usage, usage_of
from plans.models import Dependency, Plan, Task


@dataclass(frozen=True)
class Outline:
    total: int
    done: int
    pending: int
    usage: Usage
    graph: Graph


TALLIES = {
    "total": Count("id"),
    "done": Count("id", filter=Q(status=Task.Status.COMPLETED)),
    "pending": Count("id", filter=Q(next_move__in=Task.NEEDS_OWNER)),
}


def outline_of(plan: Plan, link: str) -> Outline:
    """`link` is where a task leads, up to its id."""
    tallies = plan.tasks.aggregate(**TALLIES)
    graph = graph_of(plan.tasks.all(), link)
    return Outline(**tallies, usage=usage_of(plan=plan.id), graph=graph)


def graph_of(tasks: QuerySet[Task], link: str) -> Graph:
    rows = list(tasks.order_by("id").values_list("id", "title", "status")[: MAX_MAPPED + 1])
    parents = defaultdict(list)
    if len(rows) <= MAX_DRAWN:
        links = Dependency.objects.filter(child_id__in=[row[0] for row in rows])
        for child, parent in links.values_list("child_id", "parent_id"):
            parents[child].append(parent)
    labels = {status: str(label) for status, label in Task.Status.choices}
    return draw(
        [
            Node(key, title, parents[key], status, labels[status], link + key)
            for key, title, status in rows
        ]
    )
