"""What a server says of its models. None of this calls a model."""

from typing import Any

from core.db import release_connection
from gateway import validation
from gateway.exchange import safe_reason
from gateway.failures import CallFailed
from gateway.models import Channel
from gateway.protocols import protocol_named
from gateway.protocols.base import Failure, ListedModel
from gateway.redaction import load_keys

_SMALL_WINDOW = 8192


def list_models(
    channel: Channel | None = None, *, protocol: str = "", base_url: str = "", api_key: str = ""
) -> list[ListedModel]:
    """From `/models` under the URL as typed, for a saved channel or for a form's values."""
    if channel is None:
        key = validation.sealed(api_key)
        channel = Channel(name=base_url, protocol=protocol, base_url=base_url, sealed_key=key)
        validation.require_url(base_url)
    load_keys(channel.sealed_key)
    release_connection()
    try:
        return protocol_named(channel.protocol).list_models(channel)
    except Failure as failure:
        raise CallFailed(failure.kind, safe_reason(failure.reason)) from None


def served_traits(channel: Channel) -> dict[str, Any]:
    """The settings that the server states for the channel's model. Most state none."""
    release_connection()
    listed = protocol_named(channel.protocol).describe_model(channel)
    traits: dict[str, Any] = {}
    if listed.window and validation.in_range("window", listed.window):
        traits |= {"window": listed.window, "small": listed.window <= _SMALL_WINDOW}
    if listed.output_cap and validation.in_range("output_cap", listed.output_cap):
        traits["output_cap"] = listed.output_cap
    prices = {"input_price": listed.input_price, "output_price": listed.output_price}
    if all(
        price is not None and validation.in_range(name, price) for name, price in prices.items()
    ):
        traits |= prices
    return traits
