"""Paging by cursor, so that the last page of a long list costs what the first one does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.http import HttpRequest

from core.texts import storable

Row = TypeVar("Row", bound=Model)


@dataclass(frozen=True)
class Page(Generic[Row]):
    rows: list[Row]
    # Query strings. Each is empty where there is no such page.
    next: str
    first: str

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def page_of(
    request: HttpRequest,
    rows: QuerySet[Row],
    *,
    size: int = 30,
    param: str = "after",
    order: str = "-pk",
) -> Page[Row]:
    """Newest first by default. `order` names one column that is unique, or as good as."""
    column = order.lstrip("-")
    cursor = storable(request.GET.get(param, ""))
    rows = rows.order_by(order)
    if cursor:
        beyond = "lt" if order.startswith("-") else "gt"
        try:
            rows = rows.filter(**{f"{column}__{beyond}": cursor})
        except (ValueError, ValidationError):
            cursor = ""
    found = list(rows[: size + 1])
    last = str(getattr(found[size - 1], column)) if len(found) > size else ""
    return Page(
        found[:size],
        last and with_query(request, **{param: last}),
        cursor and with_query(request, **{param: ""}),
    )


def with_query(request: HttpRequest, **changes: str) -> str:
    """This page's query string with some values changed. An empty value is left out."""
    query = request.GET.copy()
    for name, value in changes.items():
        query.setlist(name, [value] if value else [])
    return f"?{query.urlencode()}"
