"""Prometheus metrics. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.db.models import F, Sum
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from core.jobs import QUEUES
from gateway.models import Call, CallStatus
from ops.models import Destination
from ops.status import count_by, snapshot
from plans.models import Plan, Task

_PLAIN = {
    "longest_wait_seconds": "How long the oldest due job has waited for a worker.",
    "waiting_for_owner": "Tasks that wait for the owner.",
    "tokens_today": "Tokens spent today.",
    "cost_today": "Dollars spent today, on the channels that have prices.",
}


def exposition() -> bytes:
    registry = CollectorRegistry()
    registry.register(_Installation())
    return generate_latest(registry)


class _Installation(Collector):
    def collect(self) -> Iterator[Metric]:
        now = snapshot()
        for name, meaning in _PLAIN.items():
            yield GaugeMetricFamily(f"boss_{name}", meaning, now[name])
        free = now["machine"]["disk_free_bytes"]
        yield GaugeMetricFamily("boss_disk_free_bytes", "Free space in the data folder.", free)
        failing = Destination.objects.filter(enabled=True, failures__gt=0).count()
        yield GaugeMetricFamily("boss_failing_destinations", "Notifications that fail.", failing)

        active = [worker["queues"] for worker in now["workers"] if not worker["drained"]]
        serving = {queue: sum(queue in queues for queues in active) for queue in QUEUES}
        yield _family("workers", "Workers that take jobs.", "queue", serving)
        waiting = dict.fromkeys(QUEUES, 0) | now["jobs_waiting"]
        yield _family("jobs_waiting", "Due jobs that no worker holds.", "queue", waiting)
        for name, statuses, counts in (
            ("plans", Plan.Status.values, now["plans"]),
            ("tasks", Task.Status.values, now["tasks"]),
            ("calls", CallStatus.values, count_by(Call.objects.all(), "status")),
        ):
            every = dict.fromkeys(statuses, 0) | counts
            yield _family(name, f"All {name}, by status.", "status", every)

        # A gauge, not a counter: a late answer can lower a charge.
        settled = Call.objects.exclude(status=CallStatus.SENDING).exclude(channel=None)
        spent = settled.values_list("channel__name").annotate(
            spent=Sum(F("input_tokens") + F("output_tokens"))
        )
        yield _family("tokens", "Tokens charged so far.", "channel", dict(spent))


def _family(name: str, meaning: str, label: str, values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"boss_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
