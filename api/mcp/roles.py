"""A caller's roles: which web chat each sits in, and what became of its latest prompt.

Each send is a gateway call, so budgets, redaction and the audit apply. The roles and their calls
are in the database, so a finished answer can be read from any process, and after a restart.
"""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from django.db import connection

from api.callers import Caller
from core.db import after_commit
from core.phrases import Phrase, phrase
from core.preferences import Preference
from core.problems import NotFound, Problem
from gateway.ask import ask
from gateway.exchange import safe_reason
from gateway.failures import CallFailed
from gateway.models import Call, Channel
from gateway.requests import Request
from gateway.seat_config import bridge
from gateway.seat_health import probe_seat
from gateway.seats import Seat


@dataclass(frozen=True)
class Tab:
    role: str
    channel_id: str
    call_id: str | None = None
    # Why it could not be opened, or why its latest prompt was not sent.
    refusal: Phrase = field(default_factory=dict)


def tabs_of(caller: Caller, roles: Sequence[str] = ()) -> list[Tab]:
    """With no roles named, all of them."""
    known = {each["role"]: Tab(**each) for each in _stored(caller).get()}
    if not known or not set(roles) <= known.keys():
        reason = phrase(
            "Use the roles that spawn_role_tabs has opened: %(roles)s.", roles=list(known) or "–"
        )
        raise NotFound("no_such_role", reason)
    return [known[role] for role in dict.fromkeys(roles or known)]


def save_tabs(caller: Caller, tabs: Iterable[Tab]) -> None:
    _stored(caller).set([asdict(tab) for tab in tabs], actor=caller.actor)


def open_tab(role: str, channel: Channel) -> Tab:
    """For a thread of its own."""
    try:
        probe_seat(seat := Seat.of(channel))
        if unwell := bridge().status(seat.id).problem:
            return Tab(role, channel.id, refusal=safe_reason(unwell.reason))
    except Problem as problem:
        return Tab(role, channel.id, refusal=problem.reason)
    finally:
        connection.close()
    return Tab(role, channel.id)


def send(caller: Caller, tab: Tab, request: Request) -> Future[Tab]:
    """Settles once the call is stored or refused. The answer arrives in the call's row."""
    sent: Future[Tab] = Future()

    def settle(call_id: str | None, refusal: Phrase | None = None) -> None:
        if not sent.done():
            sent.set_result(replace(tab, call_id=call_id, refusal=refusal or {}))

    def on_reserved(call: Call) -> None:
        # With the call itself, or after a crash the role would still show its previous answer.
        asked = Tab(tab.role, tab.channel_id, call.id)
        save_tabs(caller, [asked if each.role == tab.role else each for each in tabs_of(caller)])
        after_commit(lambda: settle(call.id))

    def run() -> None:
        try:
            settle(ask(replace(request, on_reserved=on_reserved)).call_id)
        except CallFailed as failure:
            settle(failure.call_id)
        except Problem as problem:
            settle(None, problem.reason)
        finally:
            settle(
                None, phrase("Something went wrong in AI BOSS. The server's log has the details.")
            )
            connection.close()

    threading.Thread(target=run, name="role-tab", daemon=True).start()
    return sent


def _stored(caller: Caller) -> Preference[list[dict[str, Any]]]:
    return Preference(f"role_tabs.{caller.token.id}", [])
