"""Adding, testing and removing web chats. All of it may open a browser: call it outside write().

A seat starts as a draft, which can be signed in to. It becomes a channel by answering.
"""

import ipaddress
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from browser_bridge.messages import BridgeError, SeatSpec
from browser_bridge.profiles import Profile, load_site, parse_profile
from core import audit
from core.db import release_connection, write
from core.ids import new_id
from core.phrases import phrase
from core.problems import NotFound, Refused
from gateway import channels, validation
from gateway.models import Channel, SeatDraft
from gateway.seat_config import PROTOCOL_NAME, SeatConfig, bridge, bridge_problems, own_sites
from gateway.smoke import smoke


@dataclass(frozen=True)
class Seat:
    name: str
    url: str
    config: SeatConfig
    # None while the seat is a draft.
    channel: Channel | None = None

    @classmethod
    def of(cls, row: Channel | SeatDraft) -> "Seat":
        config = SeatConfig.model_validate(row.config)
        if isinstance(row, SeatDraft):
            return cls(row.name, row.url, config)
        return cls(row.name, row.base_url, config, row)

    @property
    def id(self) -> str:
        return self.config.id

    @property
    def spec(self) -> SeatSpec:
        return self.config.spec_at(self.url)


def all_seats() -> list[Seat]:
    tested = Channel.objects.filter(protocol=PROTOCOL_NAME, retired_at=None).order_by("id")
    drafts = SeatDraft.objects.order_by("id")
    return [*map(Seat.of, tested), *map(Seat.of, drafts)]


def find_seat(name_or_id: str) -> Seat:
    for seat in all_seats():
        if name_or_id in (seat.name, seat.id, seat.channel and seat.channel.id):
            return seat
    reason = phrase("There is no seat %(name)s. See `boss seat list`.", name=name_or_id[:80])
    raise NotFound("not_found", reason)


def draft_seat(
    name: str,
    *,
    actor: str,
    site: str = "",
    profile: bytes | None = None,
    url: str = "",
    headed: bool = False,
    cdp_url: str = "",
    share_links: bool = False,
    pace_seconds: float | None = None,
    **settings: Any,
) -> Seat:
    """Give a site, a profile file's bytes or only a URL; `url` also moves either of the first two.

    `settings` are channel fields, such as `vendor`. A draft of the same name is replaced.
    """
    start, own_fields = _starting_profile(site, profile, url.strip())
    url = url.strip() or start.url
    if pace_seconds is not None:
        own_fields["pace_seconds"] = pace_seconds
    if cdp_url and urlsplit(cdp_url).scheme not in ("http", "https", "ws", "wss"):
        raise Refused(
            "bad_url", phrase("Give the browser's address, such as http://127.0.0.1:9222.")
        )
    config = SeatConfig(
        id=new_id(),
        site=site,
        profile=own_fields,
        headed=headed,
        cdp_url=cdp_url,
        share_links=share_links,
    )
    config.profile_at(url)
    known = {
        "vendor": start.vendor,
        "family": start.family,
        "model": start.title or site or urlsplit(url).netloc,
    }
    settings = known | {key: value for key, value in settings.items() if value not in (None, "")}
    with write():
        name = _valid_name(name, url, config, settings)
        if earlier := SeatDraft.objects.filter(name=name).first():
            if urlsplit(earlier.url).netloc == urlsplit(url).netloc:
                config.id = earlier.config["id"]  # It keeps the sign-in.
            earlier.delete()
        draft = SeatDraft.objects.create(
            name=name, url=url, config=config.model_dump(), settings=settings
        )
        audit.record("seat.drafted", config.id, actor=actor, name=name, site=site)
    if earlier and earlier.config["id"] != config.id:
        _erase_sign_in(earlier.config["id"])
    return Seat.of(draft)


def try_seat(seat: Seat, *, actor: str, repair: bool = False) -> Seat:
    """Make a real call, and enable the seat if it answers. A draft then becomes a channel.

    The profile is first learned from the page if there is none, or with `repair`. Should the call
    fail, a channel keeps the profile that it had.
    """
    config = seat.config
    release_connection()
    if repair or not seat.spec.profile.answer:
        with bridge_problems():
            learned = bridge().learn(seat.spec)
        config = config.model_copy(update={"profile": _differences(learned, config, seat.url)})
    if seat.channel:
        return Seat.of(_retest(seat.channel, config, actor))
    draft = SeatDraft.objects.get(name=seat.name)
    channel = channels.add_channel(
        seat.name,
        PROTOCOL_NAME,
        actor=actor,
        base_url=seat.url,
        config=config.model_dump(),
        **draft.settings,
    )
    with write():
        draft.delete()
    return Seat.of(channel)


def import_sign_in(seat: Seat, storage_state: bytes, *, actor: str) -> None:
    try:
        bridge().import_state(seat.id, storage_state)
    except BridgeError as error:
        raise Refused("bad_storage_state", error.reason) from error
    with write():
        audit.record("seat.sign_in_imported", seat.id, actor=actor, name=seat.name)


def remove_seat(seat: Seat, *, actor: str) -> None:
    """Retire it, and erase its sign-in."""
    with write():
        if seat.channel:
            channels.retire_channel(seat.channel, actor=actor)
        else:
            SeatDraft.objects.filter(name=seat.name).delete()
        audit.record("seat.removed", seat.id, actor=actor, name=seat.name)
    _erase_sign_in(seat.id)


def _erase_sign_in(seat_id: str) -> None:
    if bridge().store.seat_folder(seat_id).exists() or bridge().health().running:
        with bridge_problems():
            bridge().reset(seat_id, sign_out=True)


def _starting_profile(site: str, file: bytes | None, url: str) -> tuple[Profile, dict[str, Any]]:
    """The profile, and the part of it that the seat itself has to keep."""
    if (site and file is not None) or not (site or file is not None or url):
        raise Refused("bad_seat", phrase("Give one of a site, a profile file and a URL."))
    if url:
        validation.require_url(url)
    with bridge_problems():
        if site:
            return load_site(site, own_sites()), {}
        if file is not None:
            profile = parse_profile(file)
            return profile, profile.model_dump(exclude_defaults=True, exclude={"url"})
    return Profile(url=url), {"pace_seconds": 0} if _is_own_machine(url) else {}


def _is_own_machine(url: str) -> bool:
    """A chat that the owner hosts has no vendor to be polite to."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_private
    return host == "localhost"


def _valid_name(name: str, url: str, config: SeatConfig, settings: dict[str, Any]) -> str:
    channel = Channel(protocol=PROTOCOL_NAME, base_url=url, config=config.model_dump())
    validation.assign(channel, {"name": name, **settings})
    validation.validate(channel)
    return channel.name


def _differences(learned: Profile, config: SeatConfig, url: str) -> dict[str, Any]:
    base = config.model_copy(update={"profile": {}}).profile_at(url).model_dump()
    return {key: value for key, value in learned.model_dump().items() if value != base[key]}


def _retest(channel: Channel, config: SeatConfig, actor: str) -> Channel:
    if config.model_dump() == channel.config:
        return channels.retest_channel(channel, actor=actor)
    channel.config = config.model_dump()
    smoke(channel)
    channel = channels.update_channel(channel, actor=actor, config=channel.config)
    return channel if channel.enabled else channels.retest_channel(channel, actor=actor)
