"""What each seat is declared to be, and whether the seats are independent on paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import combinations
from urllib.parse import urlsplit

from django.utils import timezone

from core import audit
from core.db import write
from core.phrases import Phrase, phrase
from core.texts import accept_text
from council import web_seats
from council.history import QUORUM
from council.models import Declaration, Seat
from gateway.models import Channel

REVIEW_EVERY = timedelta(days=7)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Declared:
    name: str
    vendor: str
    model: str
    version: str
    family: str
    # The endpoint, and what it is entered with.
    access: list[str]
    account: str
    share_domains: list[str]
    web: bool
    reviewed_at: str
    review_due: bool


def declared(channel: Channel) -> Declared:
    return declarations_of([channel])[0]


def declarations_of(channels: Sequence[Channel]) -> list[Declared]:
    extras = Declaration.objects.in_bulk([channel.id for channel in channels])
    return [_declared(channel, extras.get(channel.id)) for channel in channels]


def _declared(channel: Channel, extra: Declaration | None) -> Declared:
    reviewed_at = extra.reviewed_at if extra else channel.created_at
    return Declared(
        name=channel.name,
        vendor=channel.vendor.strip(),
        model=channel.model,
        version=extra.version if extra else "",
        family=channel.family.strip() or channel.model,
        access=access_of(channel),
        account=channel.account.strip(),
        share_domains=web_seats.share_domains(channel),
        web=web_seats.is_web(channel),
        reviewed_at=reviewed_at.isoformat(),
        review_due=timezone.now() - reviewed_at >= REVIEW_EVERY,
    )


def access_of(channel: Channel) -> list[str]:
    """A key appears only as its fingerprint. On a web chat, the account is the key."""
    key = (
        channel.account.strip().casefold() if web_seats.is_web(channel) else channel.key_fingerprint
    )
    return [_endpoint(channel), key]


@write()
def review_declaration(channel: Channel, *, actor: str, version: str | None = None) -> Declared:
    """The owner confirms that the channel's vendor, model, family and account still hold."""
    changes: dict[str, object] = {"reviewed_at": timezone.now()}
    if version is not None:
        changes["version"] = accept_text(version, phrase("version"), limit=80, required=False)
    Declaration.objects.update_or_create(channel=channel, defaults=changes)
    audit.record("declaration.reviewed", channel.id, actor=actor)
    return declared(channel)


def due_for_review() -> list[Channel]:
    """Channels that have held a seat, and whose declaration is a week old."""
    seated = Channel.objects.filter(id__in=Seat.objects.values("channel"), retired_at=None)
    return [channel for channel in seated.order_by("name") if declared(channel).review_due]


def breaches(seats: Sequence[Declared]) -> list[Phrase]:
    """Every way in which these seats fall short of independence."""
    found = list(_too_few_vendors(seats))
    for shared in ("family", "access", "account"):
        groups: dict[str, list[str]] = {}
        for seat in seats:
            if value := _compared(seat)[shared]:
                groups.setdefault(value, []).append(seat.name)
        found += [_shares(shared, names) for names in groups.values() if len(names) > 1]
    return found


def shared_by(first: Declared, second: Declared) -> set[str]:
    """Which of `family`, `access` and `account` two seats are declared to share."""
    ours, theirs = _compared(first), _compared(second)
    return {name for name, value in ours.items() if value and value == theirs[name]}


def pairs_of(seats: Sequence[Seat]) -> Iterator[tuple[Seat, Seat, set[str]]]:
    for first, second in combinations(seats, 2):
        yield first, second, shared_by(*(Declared(**each.declaration) for each in (first, second)))


def _compared(seat: Declared) -> dict[str, str]:
    return {
        "family": seat.family.casefold(),
        "access": " ".join(seat.access),
        "account": seat.account.casefold(),
    }


def _too_few_vendors(seats: Sequence[Declared]) -> Iterator[Phrase]:
    vendors = {seat.vendor.casefold() for seat in seats} - {""}
    if len(vendors) < QUORUM:
        yield phrase("Declared vendors: %(count)s. At least three are needed.", count=len(vendors))


def _shares(shared: str, names: list[str]) -> Phrase:
    if shared == "family":
        return phrase("%(seats)s share a model family.", seats=names)
    if shared == "account":
        return phrase("%(seats)s share an account.", seats=names)
    return phrase("%(seats)s share an endpoint and its key.", seats=names)


def _endpoint(channel: Channel) -> str:
    """One spelling for one address, with no credential or query in it."""
    url = urlsplit(channel.base_url)
    if not url.hostname:
        return channel.protocol
    host = "localhost" if url.hostname in _LOOPBACK else url.hostname
    port = f":{url.port}" if url.port not in (None, _USUAL_PORTS.get(url.scheme)) else ""
    return f"{host}{port}{url.path.rstrip('/')}"
