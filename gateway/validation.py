"""What the owner may set on a channel, and the checks that come before any call."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from core import vault
from core.phrases import phrase
from core.problems import Conflict, Refused
from gateway.models import Channel
from gateway.protocols import protocol_named

_TEXTS = ("name", "protocol", "base_url", "model", "vendor", "family", "account")
_RANGES = {
    "window": (512, 100_000_000),
    "output_cap": (16, 10_000_000),
    "concurrency": (1, 1000),
    "timeout_seconds": (1, 86_400),
    "input_price": (0, 100_000),
    "output_price": (0, 100_000),
}
SETTABLE = (*_TEXTS, *_RANGES, "config", "small", "cleared_for_private", "trust_reviews")
_LONGEST_KEY = 8192


def assign(channel: Channel, fields: Mapping[str, Any]) -> None:
    for name, value in fields.items():
        if name not in SETTABLE:
            raise TypeError(f"{name} is not a setting of a channel")
        setattr(channel, name, value.strip() if isinstance(value, str) else value)
    channel.window_known |= "window" in fields


def sealed(api_key: str) -> str:
    key = api_key.strip()
    if not (key.isascii() and key.isprintable()) or len(key) > _LONGEST_KEY:
        reason = phrase("The key holds characters that no key has. Copy it again, on one line.")
        raise Refused("bad_key", reason)
    return vault.seal(key) if key else ""


def validate(channel: Channel) -> None:
    for name in ("name", *protocol_named(channel.protocol).required):
        if not getattr(channel, name):
            reason = phrase("A channel of this kind needs its %(field)s. Give one.", field=name)
            raise Refused("missing_setting", reason, field=name)
    for name in _TEXTS:
        if not getattr(channel, name).isprintable():
            reason = phrase("Write the %(field)s on one line, in plain text.", field=name)
            raise Refused("bad_setting", reason, field=name)
    _require_numbers(channel)
    try:
        channel.clean_fields()
    except ValidationError as error:
        name, messages = next(iter(error.message_dict.items()))
        reason = phrase("The %(field)s is not valid: %(why)s", field=name, why=messages[0])
        raise Refused("bad_setting", reason, field=name) from None
    if channel.base_url:
        require_url(channel.base_url)
    if Channel.objects.filter(name=channel.name, retired_at=None).exclude(id=channel.id).exists():
        reason = phrase(
            "A channel is already named %(name)s. Change that one, or pick a new name.",
            name=channel.name,
        )
        raise Conflict("name_taken", reason, field="name")


def require_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        usable = False
    if not usable or not url.isprintable() or " " in url:
        reason = phrase("Give a URL that starts with http:// or https://, and names a host.")
        raise Refused("bad_url", reason, field="base_url")
    if "@" in parts.netloc:
        reason = phrase("The URL is stored in the clear. Give the credential as the key instead.")
        raise Refused("bad_url", reason, field="base_url")


def in_range(name: str, value: float) -> bool:
    return _RANGES[name][0] <= value <= _RANGES[name][1]


def _require_numbers(channel: Channel) -> None:
    for name, (least, most) in _RANGES.items():
        value = getattr(channel, name)
        if value is not None and not in_range(name, value):
            reason = phrase(
                "Give a %(field)s from %(least)s to %(most)s.", field=name, least=least, most=most
            )
            raise Refused("bad_setting", reason, field=name)
    if (channel.input_price is None) != (channel.output_price is None):
        reason = phrase("Give both the input price and the output price, or neither.")
        raise Refused("bad_setting", reason, field="output_price")
