"""The installation in numbers. It holds no key, address or path, and reading it changes nothing."""

import os
import shutil
from typing import Any

import psutil
from django.conf import settings
from django.db import connection
from django.db.models import Count, Min, QuerySet
from django.utils import timezone

from core import audit, jobs, switches
from core.preferences import Preference
from core.workers import Worker, running_workers
from gateway.budgets import spend_by_day
from gateway.choices import channels_in_use
from gateway.models import Call, CallStatus
from plans.models import Plan, Task


def snapshot() -> dict[str, Any]:
    now, workers = timezone.now(), known_workers()
    oldest = jobs.claimable().aggregate(due=Min("due_at"))["due"] or now
    today = next((day for day in spend_by_day(1) if day.day == timezone.localdate()), None)
    return {
        "status": "degraded" if unserved_queues(workers) else "ok",
        "database": connection.vendor,
        "machine": machine(),
        "workers": [{"id": w.id, "queues": w.queues, "drained": w.drained} for w in workers],
        "jobs_waiting": count_by(jobs.claimable(), "queue"),
        "longest_wait_seconds": max(round((now - oldest).total_seconds()), 0),
        "plans": count_by(Plan.objects.all(), "status"),
        "tasks": count_by(Task.objects.all(), "status"),
        "waiting_for_owner": Task.objects.filter(next_move__in=Task.NEEDS_OWNER).count(),
        "channels": {channel.name: channel.status for channel in channels_in_use()},
        "calls_in_flight": Call.objects.filter(status=CallStatus.SENDING).count(),
        "tokens_today": today.tokens if today else 0,
        "cost_today": today.cost if today else 0.0,
        "switches": {
            each.name.removeprefix("switch."): each.get()
            for each in vars(switches).values()
            if isinstance(each, Preference)
        },
        "last_event": audit.last_event_id(),
    }


def machine() -> dict[str, float]:
    disk, memory = shutil.disk_usage(settings.BOSS_HOME), psutil.virtual_memory()
    return {
        "disk_free_bytes": disk.free,
        "disk_total_bytes": disk.total,
        "memory_available_bytes": memory.available,
        "memory_total_bytes": memory.total,
        "load": round(os.getloadavg()[1], 2),
        "cores": os.cpu_count() or 1,
    }


def known_workers() -> list[Worker]:
    """None while Redis is down, which is when a status is wanted most."""
    try:
        return running_workers()
    except Exception:
        return []


def unserved_queues(workers: list[Worker]) -> list[str]:
    served = {queue for worker in workers if not worker.drained for queue in worker.queues}
    return [queue for queue in jobs.QUEUES if queue not in served]


def count_by(rows: QuerySet[Any], column: str) -> dict[str, int]:
    return dict(rows.order_by().values_list(column).annotate(Count("pk")))
