"""The read-only tools. Each gives names, states and numbers, never a key, an address or a path."""

import json
import shutil
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db.models import Count
from django.utils import timezone

from core import jobs
from core.models import DataClass
from core.phrases import render
from core.workers import running_workers
from gateway.budgets import DAILY_MONEY, DAILY_TOKENS, spend_by_day, usage_of
from gateway.choices import channels_in_use, chosen_ids
from memory.context import Excerpt
from memory.echoes import Screen
from ops.health.checks import diagnose
from plans.models import Task

_MOST_TASKS = 30


def read_status(asked: str, topic_id: str) -> list[Excerpt]:
    """The tools that are named. A model that names none gets them all."""
    names = [name for name in TOOLS if name in asked.lower()] or list(TOOLS)
    return [
        Excerpt(
            "status", name, name, json.dumps(TOOLS[name](topic_id), ensure_ascii=False, default=str)
        )
        for name in names
    ]


def _channels(topic_id: str) -> Any:
    roles = chosen_ids()
    return [
        {
            "name": channel.name,
            "protocol": channel.protocol,
            "status": channel.status,
            "roles": [role for role, chosen in roles.items() if chosen == channel.id],
            "rate_limited_until": channel.limited_until,
            "reviews_trusted": channel.reviews_trusted,
        }
        for channel in channels_in_use()
    ]


def _models(topic_id: str) -> Any:
    traits = ("name", "model", "vendor", "window", "images", "input_price", "output_price")
    return [{name: getattr(channel, name) for name in traits} for channel in channels_in_use()]


def _usage(topic_id: str) -> Any:
    return {
        "daily_token_cap": DAILY_TOKENS.get() or None,
        "daily_dollar_cap": DAILY_MONEY.get() or None,
        "days": [asdict(day) for day in spend_by_day(7)],
        "this_topic": asdict(usage_of(topic=topic_id)),
    }


def _health(topic_id: str) -> Any:
    return {
        "problems": [render(each.sentence) for each in diagnose() if each.level != "ok"],
        "free_disk_gb": round(shutil.disk_usage(settings.BOSS_HOME).free / 1e9, 1),
        "workers_running": len(running_workers()),
        "jobs_waiting_for_a_worker": jobs.claimable().count(),
        "channels_not_enabled": [each.name for each in channels_in_use() if not each.enabled],
    }


def _workers(topic_id: str) -> Any:
    return [{"queues": each.queues, "drained": each.drained} for each in running_workers()]


def _tasks(topic_id: str) -> Any:
    unfinished = Task.objects.exclude(status__in=Task.FINISHED).exclude(
        data_class=DataClass.PRIVATE
    )
    newest = list(unfinished.order_by("-id")[:_MOST_TASKS])
    screen = Screen(min((task.created_at for task in newest), default=timezone.now()))
    return {
        "counts_in_all_topics": dict(Task.objects.values_list("status").annotate(Count("id"))),
        "newest_unfinished": [
            {
                "title": screen.shown(task.title),
                "status": task.status,
                "reason": task.reason_text,
                "in_this_topic": task.topic_id == topic_id,
            }
            for task in newest
            if not screen.is_private(task.title)
        ],
    }


TOOLS: dict[str, Callable[[str], Any]] = {
    "channels": _channels,
    "models": _models,
    "usage": _usage,
    "health": _health,
    "workers": _workers,
    "tasks": _tasks,
}
