"""When a turn has ended. A pure function of what the page and the network show."""

from dataclasses import dataclass

from pydantic import BaseModel

from browser_bridge.chat import Banner
from browser_bridge.messages import EndRule
from browser_bridge.profiles import Profile

# Some sites send on their socket for ever; this many quiet periods of still text outweigh that.
_CHATTER_PERIODS = 6
# A placeholder or a script that takes longer than this is not going to add to the answer.
_DRAWING_MS = 30_000
# A reply that the profile does not name may be one that never closes.
_THINKING_MS = 120_000


class View(BaseModel):
    """The page, as js/watch.js reports it."""

    busy: bool = False
    saw_busy: bool = False
    still_ms: float = 0
    answered: bool = False
    taken: bool = False
    can_resume: bool = False
    grew: bool = False
    drawing: bool = False
    endings_heard: int = 0
    banner: Banner | None = None


@dataclass(frozen=True)
class Wire:
    streams_open: int = 0
    streams_ended: int = 0
    prompt_request_open: bool = False
    silent_seconds: float = 0
    endings: int = 0
    loading_script: bool = False
    reply_flowing: bool = False


def end_rule(view: View, wire: Wire, profile: Profile) -> EndRule | None:
    """The rule by which the answer is whole, or None while it may still grow."""
    if view.busy or not view.answered or view.still_ms < profile.settle_ms:
        return None
    # The page's stillness counts only from when it was told that the last request had ended.
    if wire.streams_open or view.endings_heard != wire.endings:
        return None
    if (view.drawing or wire.loading_script) and view.still_ms < _DRAWING_MS:
        return None
    if view.saw_busy:
        # A marker can go during long thinking, while the reply to the prompt is still open.
        thinking = wire.reply_flowing and not wire.streams_ended and view.still_ms < _THINKING_MS
        return None if thinking else "busy-marker"
    if wire.streams_ended:
        return "stream-end"
    still, quiet = view.still_ms / 1000, profile.quiet_seconds
    if wire.prompt_request_open or still < quiet:
        return None
    return "quiet" if wire.silent_seconds >= quiet or still >= quiet * _CHATTER_PERIODS else None
