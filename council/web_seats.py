"""What a council asks of the browser bridge, beside the answers that come through the gateway."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from django.conf import settings

from browser_bridge.messages import BridgeError
from core import blobs
from council.models import Statement
from gateway.models import Channel

if TYPE_CHECKING:
    from browser_bridge.client import Bridge


def bridge() -> "Bridge":
    from browser_bridge.client import Bridge

    return Bridge(settings.BOSS_HOME / "bridge")


def is_web(channel: Channel) -> bool:
    return channel.queue == "browser"


def share_domains(channel: Channel) -> list[str]:
    return []


def keep_snapshots(statement: Statement) -> None:
    """Add each reply's stored page files and share link to the statement, without saving it."""
    for reply in statement.replies:
        with suppress(BridgeError, FileNotFoundError):
            if evidence := bridge().evidence(reply["call"]):
                reply["share_link"] = evidence.share_url
                reply["files"] = {
                    name: blobs.put_file(
                        bridge().snapshot_file(reply["call"], name), "long-term"
                    ).sha256
                    for name in evidence.files
                }


def rebuild(channel: Channel) -> None:
    """A fresh page with the same sign-in. Other councils' turns on it are left alone."""
    release([channel])


def release(channels: Iterable[Channel]) -> None:
    """Close the pages that are not in use."""
    for channel in filter(is_web, channels):
        with suppress(BridgeError):
            bridge().release(channel.id)


def isolate(channel: Channel) -> None:
    with suppress(BridgeError):
        bridge().reset(channel.id, sign_out=True)


def secret_hashes(channel: Channel) -> set[str]:
    return set(bridge().status(channel.id).secret_hashes)


def browser_megabytes() -> int:
    return bridge().health().browser_bytes // 1024**2
