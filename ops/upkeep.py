"""Beat's chores. They spend no tokens, and log what the owner should be told of."""

from contextlib import suppress

from core import audit
from core.db import write
from core.problems import Problem
from council.declarations import due_for_review
from gateway.choices import channels_in_use
from gateway.failures import CallFailed
from gateway.listings import list_models
from gateway.models import Channel, FailureKind
from ops.health.checks import check_storage
from ops.health.components import REACHABLE, UNREACHABLE, is_unreachable


def watch_channels() -> None:
    """Ask each API for its list of models, and log each change in whether it answers."""
    for channel in channels_in_use():
        if channel.enabled and (down := _is_down(channel)) != is_unreachable(channel.id):
            with write():
                audit.record(UNREACHABLE if down else REACHABLE, channel.id, name=channel.name)


def remind_of_declarations() -> None:
    if names := [channel.name for channel in due_for_review()]:
        with write():
            audit.record("declaration.review_due", "seats", names=names)


def rehash_storage() -> None:
    errors = [finding.text for finding in check_storage() if finding.level == "error"]
    with write():
        audit.record("storage.damaged" if errors else "storage.checked", "storage", errors=errors)


def _is_down(channel: Channel) -> bool:
    # Many servers have no such list. Any answer but a demand for a key shows that one is there.
    with suppress(Problem):
        try:
            list_models(channel)
        except CallFailed as failed:
            return failed.kind in (FailureKind.NOT_SENT, FailureKind.SIGN_IN_NEEDED)
    return False
