import shutil
from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from console.charts import Bar, Chart
from console.system.standing import channel_rows, seat_rows
from console.templatetags.ui import money, number
from core.jobs import QUEUES
from core.models import Job
from core.workers import Worker, running_workers
from gateway.budgets import DAILY_TOKENS, DaySpend, spend_by_day
from gateway.seats import all_seats

DAYS = 28


def show(request: HttpRequest) -> HttpResponse:
    if "action" in request.GET:
        return redirect(reverse("console:system-actions", query=request.GET))
    workers, days, cap = running_workers(), _days(), DAILY_TOKENS.get()
    context = {
        "workers": workers,
        "queues": _queues(workers),
        "channels": [row for row in channel_rows() if not row.is_seat],
        "seats": seat_rows(all_seats()),
        "storage": _storage(),
        "today": days[-1],
        "cap": cap,
        "tokens": sum(day.tokens for day in days),
        "dollars": sum(day.cost for day in days),
        "chart": _chart(days, cap),
    }
    return render(request, "console/system/overview.html", context)


def _queues(workers: list[Worker]) -> list[dict[str, Any]]:
    now = timezone.now()
    held = Q(lease_until__gt=now)
    counts = Job.objects.values("queue").annotate(
        running=Count("id", filter=held), waiting=Count("id", filter=~held & Q(due_at__lte=now))
    )
    found = {row["queue"]: row for row in counts}
    served = {queue for worker in workers if not worker.drained for queue in worker.queues}
    return [{"queue": name, "served": name in served, **found.get(name, {})} for name in QUEUES]


def _storage() -> dict[str, Any]:
    url = urlsplit(settings.BOSS_STORAGE_URL)
    return {
        "disk": shutil.disk_usage(settings.BOSS_HOME),
        "home": settings.BOSS_HOME,
        "database": connection.display_name,
        # Without the credentials that the URL may hold.
        "files": f"{url.scheme}://{url.hostname}" if url.hostname else url.path,
    }


def _days() -> list[DaySpend]:
    """Oldest first, the quiet ones too."""
    spent, today = {each.day: each for each in spend_by_day(DAYS)}, timezone.localdate()
    days = [today - timedelta(days=ago) for ago in reversed(range(DAYS))]
    return [spent.get(day, DaySpend(day, 0, 0, 0)) for day in days]


def _chart(days: list[DaySpend], cap: int) -> Chart:
    bars = [
        Bar(
            f"{day.day.month}/{day.day.day}",
            day.tokens or None,
            number(day.tokens) + (f" · {money(day.cost)}" if day.cost else ""),
        )
        for day in days
    ]
    top = max(day.tokens for day in days)
    levels = [(cap, _("Daily cap"))] if 0 < cap <= top else []
    return Chart(_("Tokens by day"), bars, top, number(top), levels)
