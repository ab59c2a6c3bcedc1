"""The tabs and the search box above a list, which console/parts/filters.html draws."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from console.paging import Row
from core.texts import storable


def asked(request: HttpRequest, name: str) -> str:
    """A value from the query string that is safe to look for in the database."""
    return storable(request.GET.get(name, "").strip()[:200])


def filtered(
    request: HttpRequest, rows: QuerySet[Row], tabs: Mapping[str, tuple[Any, Q]], *, search: str
) -> tuple[QuerySet[Row], dict[str, Any]]:
    """The rows, and the template's context. A tab is a label and a test; "" names the first."""
    show = name if (name := asked(request, "show")) in tabs else ""
    if words := asked(request, "q"):
        rows = rows.filter(**{f"{search}__icontains": words})
    return rows.filter(tabs[show][1]), {"filters": tabs, "show": show}
