"""Which channel does what. The owner chooses; nothing ever falls back to another on failure."""

from core.db import write
from core.phrases import phrase
from core.preferences import Preference
from core.problems import Conflict, NotFound, Refused
from gateway.models import Channel

CLI_PROTOCOLS = ("codex-cli", "claude-cli", "opencode-cli")
# Each holds a channel's id, or nothing.
ROLES = {
    role: Preference(f"channel.{role}", "")
    for role in ("default", "boss", "worker", "reviewer", *CLI_PROTOCOLS)
}


def channels_in_use() -> list[Channel]:
    return list(Channel.objects.filter(retired_at=None).order_by("id"))


def find_channel(name: str) -> Channel:
    """By name or id, whether or not it is enabled."""
    channels = channels_in_use()
    for channel in channels:
        if name in (channel.name, channel.id):
            return channel
    if not channels:
        raise _none_yet()
    reason = phrase(
        "No channel is named %(name)s. Choose from: %(all)s.",
        name=name[:80],
        all=[channel.name for channel in channels],
    )
    raise NotFound("no_such_channel", reason)


def require_usable(channel: Channel) -> Channel:
    if channel.retired_at:
        reason = phrase("The channel %(name)s was removed. Use another.", name=channel.name)
        raise Conflict("channel_retired", reason)
    if not channel.enabled:
        reason = phrase(
            "The channel %(name)s is disabled. Test it to enable it, or use another.",
            name=channel.name,
        )
        raise Conflict("channel_disabled", reason)
    return channel


def default_channel() -> Channel:
    return _first_chosen("default")


def boss_channel() -> Channel:
    return _first_chosen("boss", "default")


def worker_channel() -> Channel:
    return _first_chosen("worker", "default")


def reviewer_channel() -> Channel:
    return _first_chosen("reviewer", "boss", "default")


def cli_channel(protocol: str) -> Channel:
    return _first_chosen(protocol)


def chosen_ids() -> dict[str, str]:
    """Each role that has a channel of its own, and that channel's id."""
    return {role: channel_id for role, choice in ROLES.items() if (channel_id := choice.get())}


@write()
def choose_channel(role: str, channel: Channel | None, *, actor: str) -> None:
    """With None, the role follows the default again."""
    if role not in ROLES:
        raise Refused("bad_role", phrase("Choose a role from: %(all)s.", all=list(ROLES)))
    if channel:
        require_usable(Channel.find(channel.id))
        if role in CLI_PROTOCOLS and channel.protocol != role:
            reason = phrase("Choose a channel whose protocol is %(protocol)s.", protocol=role)
            raise Refused("wrong_protocol", reason)
    ROLES[role].set(channel.id if channel else "", actor=actor)


def _first_chosen(*roles: str) -> Channel:
    for role in roles:
        if channel_id := ROLES[role].get():
            return require_usable(Channel.find(channel_id))
    if not channels_in_use():
        raise _none_yet()
    reason = phrase(
        "No channel is chosen as %(role)s. Choose one in the channel list, or with "
        "`boss channel use NAME --as %(role)s`.",
        role=roles[-1],
    )
    raise Conflict("no_channel", reason)


def _none_yet() -> Conflict:
    reason = phrase(
        "There is no model channel yet. Add one in the console or with `boss channel add`, or "
        "try the built-in model with --local."
    )
    return Conflict("no_channel", reason)
