"""The bridge's four tools, which drive the owner's web chats by role: open, send, wait, read."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from itertools import islice
from typing import Annotated, Any

from pydantic import Field

from api.callers import Caller
from api.documents.base import Document, Sentence
from api.inputs import Body, Classified, Id, Query, Seconds, named
from api.mcp.roles import Tab, open_tab, save_tabs, send, tabs_of
from api.operation import Commit, Operation, writes
from api.waiting import wait_until
from core.db import release_connection
from core.models import Scope
from core.phrases import phrase
from core.problems import Conflict, Refused
from gateway.calls import interrupt_abandoned_calls, is_abandoned
from gateway.choices import find_channel, require_usable
from gateway.models import Call, CallStatus, Channel
from gateway.requests import Request, Turn
from gateway.seat_config import PROTOCOL_NAME

MAX_ROLES = 12
Role = Annotated[str, Field(min_length=1, max_length=80)]
Roles = Annotated[list[Role], Field(max_length=MAX_ROLES, description="With none, every role.")]
Prompt = Annotated[str, Field(min_length=1)]


class Seating(Body):
    roles: Annotated[
        dict[Role, Id] | list[Role],
        named(
            "roles",
            "seats",
            description="Each role and the name of its seat; or seat names, each its own role.",
        ),
    ]


class Distribution(Body):
    prompt: Prompt | None = Field(None, description="The same prompt for each of `roles`.")
    roles: Roles = []
    prompts: dict[Role, Prompt] = Field({}, max_length=MAX_ROLES, description="Or one by role.")
    data_class: Classified = "internal"


class Patience(Query):
    roles: Roles = []
    wait: Annotated[Seconds, named("wait", "timeout", "timeout_seconds")] = 50


class OneRole(Query):
    role: Role


class TabDocument(Document):
    role: str
    seat: str
    status: str
    call_id: str | None
    failure: str
    reason: Sentence


class TabsDocument(Document):
    complete: bool = Field(description="No role is still generating.")
    roles: list[TabDocument]


class ResultDocument(TabDocument):
    text: str | None = Field(description="The whole answer in Markdown. Never a part of one.")
    receipt: dict[str, Any] | None
    snapshot_sha256: str | None


def shown_tabs(tabs: list[dict[str, Any]]) -> TabsDocument:
    roles = [_describe(Tab(**each)) for each in tabs]
    return TabsDocument(complete=all(each.status != "generating" for each in roles), roles=roles)


@writes(Scope.SUBMIT, shown_tabs)
def spawn_role_tabs(caller: Caller, body: Seating) -> Commit:
    """Give each role one of the owner's web chats, open it, and see that it is signed in.

    Nothing is sent. The roles replace those of your last call. list_seats names the seats.
    """
    names = body.roles if isinstance(body.roles, dict) else {name: name for name in body.roles}
    channels = {role: _web_chat(name) for role, name in islice(names.items(), MAX_ROLES + 1)}
    if not 0 < len(set(channels.values())) == len(channels) <= MAX_ROLES:
        reason = phrase("Give 1 to %(most)s roles, each with its own seat.", most=MAX_ROLES)
        raise Refused("bad_roles", reason)
    release_connection()
    with ThreadPoolExecutor(len(channels)) as pool:
        tabs = list(pool.map(open_tab, channels, channels.values()))

    def commit() -> list[dict[str, Any]]:
        save_tabs(caller, tabs)
        return [asdict(tab) for tab in tabs]

    return commit


@writes(Scope.SUBMIT, shown_tabs)
def distribute_prompt(caller: Caller, body: Distribution, once: str | None) -> Commit:
    """Send a prompt to each role, once, in a fresh chat. It does not wait for the answers.

    Give `prompt` for all the roles or for those in `roles`, or `prompts` with one for each role.
    """
    if (body.prompt is None) == (not body.prompts):
        raise Refused("bad_request", phrase("Give either prompt or prompts."))
    tabs = tabs_of(caller, [*body.prompts] or body.roles)
    if _generating(tabs):
        raise Conflict("busy", phrase("A role is still answering. Wait for it, then send."))
    sending = [send(caller, tab, _request(caller, tab, body, once)) for tab in tabs]
    release_connection()
    sent = {tab.role: tab for tab in (each.result() for each in sending)}

    def commit() -> list[dict[str, Any]]:
        save_tabs(caller, [sent.get(tab.role, tab) for tab in tabs_of(caller)])
        return [asdict(tab) for tab in sent.values()]

    return commit


@partial(Operation, scope=Scope.SUBMIT)
def wait_generation_complete(caller: Caller, query: Patience) -> TabsDocument:
    """Wait until the roles have answered or failed. If `complete` is false, call it again."""
    tabs = tabs_of(caller, query.roles)
    wait_until(lambda: not _generating(tabs), query.wait)
    return shown_tabs([asdict(tab) for tab in tabs])


@partial(Operation, scope=Scope.SUBMIT)
def fetch_role_result(caller: Caller, query: OneRole) -> ResultDocument:
    """Read a role's answer to its latest prompt, with its receipt and its snapshot's hash."""
    [tab] = tabs_of(caller, [query.role])
    state = _describe(tab)
    call = Call.find(tab.call_id or "") if state.status == CallStatus.ANSWERED else None
    extras = call.extras if call else {}
    return ResultDocument.of(
        state,
        text=call and call.text,
        receipt=extras.get("receipt"),
        snapshot_sha256=extras.get("snapshot", {}).get("sha256"),
    )


def _web_chat(name: str) -> Channel:
    channel = require_usable(find_channel(name))
    if channel.protocol != PROTOCOL_NAME:
        reason = phrase("%(name)s is not a web chat. list_seats names those.", name=channel.name)
        raise Refused("not_a_seat", reason)
    return channel


def _request(caller: Caller, tab: Tab, body: Distribution, once: str | None) -> Request:
    return Request(
        Channel.find(tab.channel_id),
        [Turn("user", body.prompt or body.prompts[tab.role])],
        "role-tab",
        key=once and f"{once}:{tab.channel_id}",
        subject=caller.actor,
        data_class=body.data_class,
        # Publishing a chat is the owner's choice, never an agent's.
        options={"snapshot": True, "share_link": False},
    )


def _generating(tabs: list[Tab]) -> bool:
    calls = Call.objects.filter(id__in=[tab.call_id for tab in tabs if tab.call_id])
    sending = list(calls.filter(status=CallStatus.SENDING))
    # Its process may have died, with no engine running to notice.
    if any(map(is_abandoned, sending)):
        interrupt_abandoned_calls()
        return calls.filter(status=CallStatus.SENDING).exists()
    return bool(sending)


def _describe(tab: Tab) -> TabDocument:
    seat = Channel.find(tab.channel_id).name
    if tab.call_id is None:
        status = "not_sent" if tab.refusal else "ready"
        return TabDocument.of(tab, seat=seat, status=status, failure="", reason=tab.refusal)
    call = Call.find(tab.call_id)
    status = "generating" if call.status == CallStatus.SENDING else call.status
    return TabDocument.of(tab, seat=seat, status=status, failure=call.failure, reason=call.reason)
