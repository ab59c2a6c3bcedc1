"""Lists are paged by id, so a record that is added meanwhile shifts no page."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from django.db.models import QuerySet
from pydantic import AwareDatetime, Field

from api.documents.base import Document
from api.inputs import Id, Query, named

MAX_PAGE = 100
D = TypeVar("D", bound=Document)
Moment = Annotated[
    AwareDatetime, Field(ge=datetime(1970, 1, 1, tzinfo=UTC), le=datetime(9999, 1, 1, tzinfo=UTC))
]


class Page(Document, Generic[D]):
    results: list[D]
    has_more: bool
    next_cursor: str | None
    next: str | None = Field(None, description="The address of the next page.")

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        return f"{params[0].__name__}Page"


class Paged(Query):
    limit: Annotated[
        int, named("limit", "page_size", ge=1, description=f"At most {MAX_PAGE} are returned.")
    ] = 50
    cursor: Id | None = Field(None, description="The `next_cursor` of the page before.")


class Filters(Paged):
    """Each field that a subclass adds is a filter on the column of that name."""

    # The lookups that are not simply a field's name. An empty one is left to the operation.
    LOOKUPS: ClassVar[dict[str, str]] = {}

    order: Literal["newest", "oldest"] = "newest"
    since: Moment | None = None
    until: Moment | None = None

    def lookups(self) -> dict[str, Any]:
        renamed = _LOOKUPS | self.LOOKUPS
        given = self.model_dump(exclude={"limit", "cursor", "order"}, exclude_none=True)
        return {key: value for name, value in given.items() if (key := renamed.get(name, name))}


_LOOKUPS = {"since": "created_at__gte", "until": "created_at__lt", "conversation_id": "topic_id"}


def page_of(
    rows: QuerySet[Any], query: Filters, describe: Callable[[list[Any]], Iterable[D]]
) -> Page[D]:
    newest = query.order == "newest"
    rows = rows.filter(**query.lookups()).order_by("-id" if newest else "id")
    if query.cursor:
        rows = rows.filter(id__lt=query.cursor) if newest else rows.filter(id__gt=query.cursor)
    return page_from(rows, query, describe)


def page_in_memory(documents: Iterable[D], query: Paged) -> Page[D]:
    """For the short lists that are not rows of one table."""
    rest = sorted((each for each in documents if _id(each) > (query.cursor or "")), key=_id)
    return page_from(rest, query, list)


def page_from(rest: Any, query: Paged, describe: Callable[[list[Any]], Iterable[D]]) -> Page[D]:
    """`rest` is all that follows the cursor, in order."""
    size = min(query.limit, MAX_PAGE)
    found = list(rest[: size + 1])
    results, has_more = list(describe(found[:size])), len(found) > size
    cursor = _id(results[-1]) if has_more else None
    return Page.model_construct(results=results, has_more=has_more, next_cursor=cursor)


def one_by_one(describe: Callable[[Any], D]) -> Callable[[list[Any]], Iterable[D]]:
    return lambda rows: map(describe, rows)


def _id(document: Any) -> str:
    return str(document.id)
