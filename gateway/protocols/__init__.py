"""The ways to reach a model. Each module defines PROTOCOL, and is imported on first use."""

from functools import cache
from importlib import import_module

from core.phrases import phrase
from core.problems import Refused
from gateway.protocols.base import Protocol

PROTOCOLS = {
    "openai-chat": "gateway.protocols.openai_chat",
    "web-chat": "gateway.protocols.web_chat",
}


@cache
def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        reason = phrase("Choose a protocol from: %(all)s.", all=list(PROTOCOLS))
        raise Refused("unknown_protocol", reason)
    protocol: Protocol = import_module(PROTOCOLS[name]).PROTOCOL
    return protocol
