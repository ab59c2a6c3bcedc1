"""Watching seats and the bridge, and putting them right. Looking never starts a browser."""

import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from browser_bridge.messages import Health
from browser_bridge.profiles import load_site, site_files
from core import audit
from core.db import release_connection, write
from core.models import Event
from core.phrases import render
from core.problems import Problem
from gateway.exchange import safe_reason
from gateway.models import Channel
from gateway.seat_config import PROTOCOL_NAME, bridge, bridge_problems, own_sites
from gateway.seats import Seat, all_seats

# A seat that has not been used for this long is opened, to see that it is still signed in.
PROBE_AFTER_SECONDS = 86_400


def known_sites() -> list[dict[str, Any]]:
    """The sites to choose from, and whether each was ever tried against the real thing."""
    with bridge_problems():
        profiles = {name: load_site(name, own_sites()) for name in site_files(own_sites())}
    shown = {"title", "url", "vendor", "family", "verified"}
    return [{"name": name, **each.model_dump(include=shown)} for name, each in profiles.items()]


def describe_seat(seat: Seat) -> dict[str, Any]:
    """`health` is `ok`, `unknown`, or the kind of the last failure."""
    status, profile, channel = bridge().status(seat.id), seat.spec.profile, seat.channel
    problem, checked = status.problem, status.checked_at
    return {
        "id": seat.id,
        "name": seat.name,
        "channel_id": channel and channel.id,
        "status": channel.status if channel else "draft",
        "url": seat.url,
        "site": seat.config.site,
        "vendor": channel.vendor if channel else profile.vendor,
        "family": channel.family if channel else profile.family,
        "verified": profile.verified,
        "has_busy_marker": bool(profile.busy),
        "share_links": seat.config.share_links,
        "share_domains": share_domains(seat),
        "health": problem.kind if problem else "ok" if checked else "unknown",
        "problem": render(safe_reason(problem.reason)) if problem else "",
        "checked_at": datetime.fromtimestamp(checked, UTC) if checked else None,
    }


def share_domains(seat: Seat) -> list[str]:
    return seat.spec.profile.share_domains or [urlsplit(seat.url).hostname or ""]


def last_screenshot(seat: Seat) -> bytes | None:
    """A JPEG."""
    return bridge().screenshot(seat.id)


def secret_hashes(seat: Seat) -> set[str]:
    """Two seats with a hash in common share a cookie or a token."""
    return set(bridge().status(seat.id).secret_hashes)


def bridge_health() -> Health:
    with bridge_problems():
        return bridge().health()


def probe_seat(seat: Seat) -> None:
    """Open the site and see whether it would take a prompt. The result is the seat's health."""
    release_connection()
    with bridge_problems():
        bridge().probe(seat.spec)


def reset_seat(seat: Seat, *, actor: str, sign_out: bool = False) -> None:
    """Stop its turns and give it a new page. `sign_out` also erases its cookies and storage."""
    with bridge_problems():
        bridge().reset(seat.id, sign_out)
    with write():
        audit.record("seat.reset", seat.id, actor=actor, name=seat.name, signed_out=sign_out)


def release_seats(seats: Iterable[Seat]) -> None:
    with bridge_problems():
        for seat in seats:
            bridge().release(seat.id)


def restart_bridge() -> None:
    """The next call starts a new one, which reads back any turn that was under way."""
    bridge().stop()


def watch_seats() -> None:
    """A chore: probe unused seats, and log `seat.sign_in_needed` once for each sign-out."""
    # A seat can also be retired as a plain channel, which knows nothing of its sign-in.
    for channel in Channel.objects.filter(protocol=PROTOCOL_NAME).exclude(retired_at=None):
        if bridge().store.seat_folder(seat_id := Seat.of(channel).id).exists():
            bridge().reset(seat_id, sign_out=True)
    for seat in all_seats():
        if not (seat.channel and seat.channel.enabled):
            continue
        if time.time() - (bridge().status(seat.id).checked_at or 0) > PROBE_AFTER_SECONDS:
            with suppress(Problem):
                probe_seat(seat)
        _log_sign_in_change(seat)


def _log_sign_in_change(seat: Seat) -> None:
    problem = bridge().status(seat.id).problem
    if problem and problem.kind != "sign_in_needed":
        return
    kinds = signed_in, needed = "seat.signed_in", "seat.sign_in_needed"
    logged = Event.objects.filter(subject=seat.id, kind__in=kinds).order_by("-id").first()
    if (kind := needed if problem else signed_in) != (logged.kind if logged else signed_in):
        with write():
            audit.record(kind, seat.id, name=seat.name)
