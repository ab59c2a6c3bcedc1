"""What a web-chat channel keeps in its `config`, and the bridge that it is used with."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.conf import settings
from pydantic import BaseModel

from browser_bridge.client import Bridge
from browser_bridge.messages import BridgeError, SeatSpec
from browser_bridge.profiles import BadProfile, Profile, load_site, make_profile
from core.problems import Refused
from gateway.exchange import safe_reason
from gateway.failures import CallFailed

PROTOCOL_NAME = "web-chat"


class SeatConfig(BaseModel):
    # Names the seat's folder in the bridge. It is older than the channel, and outlasts a renaming.
    id: str
    site: str = ""
    # Laid over the site's file, which is read at each use so that an edit takes effect.
    profile: dict[str, Any] = {}
    headed: bool = False
    cdp_url: str = ""
    share_links: bool = False

    def profile_at(self, url: str) -> Profile:
        with bridge_problems():
            base = load_site(self.site, own_sites()).model_dump() if self.site else {}
            return make_profile({**base, **self.profile, "url": url})

    def spec_at(self, url: str) -> SeatSpec:
        profile = self.profile_at(url)
        return SeatSpec(id=self.id, profile=profile, headed=self.headed, cdp_url=self.cdp_url)


def bridge_folder() -> Path:
    return Path(settings.BOSS_HOME) / "bridge"


def own_sites() -> Path:
    return Path(settings.BOSS_HOME) / "sites"


def bridge() -> Bridge:
    return Bridge(bridge_folder())


@contextmanager
def bridge_problems() -> Iterator[None]:
    """Raise the bridge's errors as the Problems that every interface understands."""
    try:
        yield
    except BadProfile as error:
        raise Refused("bad_profile", error.reason) from error
    except BridgeError as error:
        raise CallFailed(error.kind, safe_reason(error.reason)) from error
