"""The ways to reach a model. Each module defines PROTOCOL, and is imported on first use."""

from functools import cache
from importlib import import_module

from core.phrases import phrase
from core.problems import Refused
from gateway.protocols.base import Protocol

PROTOCOLS = {
    "openai-chat": "gateway.protocols.openai_chat",
    "openai-responses": "gateway.protocols.openai_responses",
    "anthropic": "gateway.protocols.anthropic_messages",
    "codex-cli": "gateway.protocols.coding.codex",
    "claude-cli": "gateway.protocols.coding.claude",
    "opencode-cli": "gateway.protocols.coding.opencode",
    "built-in": "gateway.local.protocol",
    "web-chat": "gateway.protocols.web_chat",
}
# The others have their own way in: --local, and `boss seat`.
TYPED_PROTOCOLS = [name for name in PROTOCOLS if name not in ("built-in", "web-chat")]


@cache
def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        reason = phrase("Choose a protocol from: %(all)s.", all=list(PROTOCOLS))
        raise Refused("unknown_protocol", reason)
    protocol: Protocol = import_module(PROTOCOLS[name]).PROTOCOL
    return protocol
