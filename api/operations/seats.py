"""Web chats. Signing in needs a page to look at, so seats are added in the console."""

from datetime import datetime

from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, Sentence
from api.inputs import Body
from api.operation import Commit, reads, writes
from api.paging import Page, Paged, page_in_memory
from core.models import Scope
from gateway import seat_health
from gateway.seats import Seat, all_seats, find_seat, try_seat


class SeatTest(Body):
    repair: bool = Field(False, description="Learn the page again first, after a redesign.")


class SeatDocument(Document):
    id: str
    status: str
    name: str
    channel_id: str | None
    site: str
    vendor: str
    family: str
    verified: bool
    share_links: bool
    health: str = Field(description="`ok`, `unknown`, or the kind of its last failure.")
    problem: Sentence
    checked_at: datetime | None


def describe_seat(seat: Seat) -> SeatDocument:
    return SeatDocument(**seat_health.describe_seat(seat))


def shown_seat(id: str) -> SeatDocument:
    return describe_seat(find_seat(id))


@reads
def list_seats(query: Paged) -> Page[SeatDocument]:
    """List the web chats, with their health. This opens no browser."""
    return page_in_memory(map(describe_seat, all_seats()), query)


@reads
def get_seat(id: str) -> SeatDocument:
    """Read a web chat's health, by its id or its name."""
    return shown_seat(id)


@writes(Scope.OWNER, shown_seat)
def test_seat(caller: Caller, id: str, body: SeatTest) -> Commit:
    """Send a web chat a real prompt, and enable it if it answers."""
    seat = try_seat(find_seat(id), actor=caller.actor, repair=body.repair)
    return lambda: seat.id
