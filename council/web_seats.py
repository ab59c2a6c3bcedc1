"""What a council asks of the browser bridge. A bridge that is down never stops a council here."""

from collections.abc import Iterable
from contextlib import suppress

from browser_bridge.messages import BridgeError
from core.problems import Problem
from council.models import Statement
from gateway import seat_health
from gateway.models import Channel
from gateway.protocols.web_chat import stored_evidence
from gateway.seat_config import PROTOCOL_NAME
from gateway.seats import Seat


def is_web(channel: Channel) -> bool:
    return channel.protocol == PROTOCOL_NAME


def share_domains(channel: Channel) -> list[str]:
    return seat_health.share_domains(Seat.of(channel)) if is_web(channel) else []


def keep_snapshots(statement: Statement) -> None:
    """Add each web reply's stored page files and share link to the statement, without saving it."""
    for reply in statement.replies:
        with suppress(BridgeError, FileNotFoundError):
            if evidence := reply.get("turn") and stored_evidence(reply["turn"]):
                reply |= {
                    "files": evidence["snapshot"]["files"],
                    "share_link": evidence["share_url"],
                }


def release(channels: Iterable[Channel]) -> None:
    """Close the pages that are not in use. The next turn builds a new one, still signed in."""
    if seats := [Seat.of(channel) for channel in channels if is_web(channel)]:
        with suppress(Problem):
            seat_health.release_seats(seats)


def isolate(channel: Channel, *, actor: str) -> None:
    with suppress(Problem):
        seat_health.reset_seat(Seat.of(channel), actor=actor, sign_out=True)


def secret_hashes(channel: Channel) -> set[str]:
    return seat_health.secret_hashes(Seat.of(channel))


def browser_megabytes() -> int:
    return seat_health.bridge_health().browser_bytes // 1024**2
