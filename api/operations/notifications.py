from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from api.callers import Caller
from api.documents.base import RecordDocument, Sentence
from api.inputs import Body, one_of
from api.operation import Commit, reads, writes
from api.paging import Filters, Page, one_by_one, page_of
from core.models import Scope
from core.phrases import phrase
from core.problems import Refused
from ops.models import Destination, Occasion
from ops.notifications import destinations

Occasions = list[Annotated[str, one_of(Occasion.values)]]


class DestinationDocument(RecordDocument):
    name: str
    kind: str
    shown_url: str
    events: list[str]
    language: str
    last_sent_at: datetime | None
    last_error: Sentence


class NewDestination(Body):
    name: str
    kind: Annotated[str, one_of(Destination.Kind.values)] = "apprise"
    url: str
    secret: str = Field("", description="A webhook's signing secret. It is never sent back.")
    events: Occasions = Field([], description="Empty means all.")
    language: Literal["en", "zh-hans"] = "en"


class DestinationChanges(Body):
    enabled: bool | None = None
    events: Occasions | None = None


def shown_destination(id: str) -> DestinationDocument:
    return DestinationDocument.of(Destination.find(id))


def shown_as_it_was(receipt: dict[str, object]) -> DestinationDocument:
    return DestinationDocument.model_validate(receipt | {"status": "removed"})


@reads
def list_destinations(query: Filters) -> Page[DestinationDocument]:
    """List where notifications and webhooks go."""
    return page_of(Destination.objects.all(), query, one_by_one(DestinationDocument.of))


@writes(Scope.OWNER, shown_destination, 201)
def add_destination(caller: Caller, body: NewDestination) -> Commit:
    """Add an Apprise address or a signed webhook."""
    if body.kind == Destination.Kind.WEBHOOK and not body.secret.strip():
        raise Refused("bad_secret", phrase("Give the secret that the receiver will check with."))
    destination, _ = destinations.prepare_destination(
        body.name, body.kind, body.url, body.events, body.secret, body.language
    )

    def commit() -> str:
        destinations.save_destination(destination, actor=caller.actor)
        return destination.id

    return commit


@writes(Scope.OWNER, shown_destination)
def change_destination(caller: Caller, id: str, body: DestinationChanges) -> Commit:
    """Switch a destination on or off, or choose what it hears of."""

    def commit() -> str:
        destinations.change_destination(
            Destination.find(id), actor=caller.actor, enabled=body.enabled, events=body.events
        )
        return id

    return commit


@writes(Scope.OWNER, shown_as_it_was)
def remove_destination(caller: Caller, id: str) -> Commit:
    """Remove a destination, with its address and secret."""

    def commit() -> dict[str, object]:
        destination = Destination.find(id)
        destinations.remove_destination(destination, actor=caller.actor)
        return DestinationDocument.of(destination).as_json()

    return commit


@writes(Scope.OWNER, shown_destination)
def test_destination(caller: Caller, id: str) -> Commit:
    """Send a test message now."""
    destinations.send_test(Destination.find(id), actor=caller.actor)
    return lambda: id
