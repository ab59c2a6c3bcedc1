"""A council's events, as lines of progress."""

from typing import Any

from django.utils.translation import gettext as _

from cli.terminal import tell
from core.models import Event
from core.phrases import render
from council.models import Council, Statement
from council.roles import Role


def tell_progress(event: Event) -> None:
    subject, _dot, what = event.kind.partition(".")
    data = event.data
    if subject != "council":
        return
    if what == "round_opened":
        tell(_round(data), bold=True)
    elif what == "statement":
        tell(f"  {data['role']} {Role(data['role']).label}: {_statement(data)}")
    elif what == "waiting":
        tell(f"  {data['role']}: {render(data['reason'])}", dim=True)
    elif what == "logged":
        tell("  " + _("Watchdog: %(text)s") % {"text": render(data["reason"])}, fg="yellow")
    elif what in Council.Status.values:
        tell(_("Outcome: %(outcome)s") % {"outcome": Council.Status(what).label}, bold=True)


def _round(data: dict[str, Any]) -> str:
    if data["chair_lost"]:
        return _("Round %(round)s, without the chair") % data
    return (
        _("Round %(round)s, on a new wording") if data["reworded"] else _("Round %(round)s")
    ) % data


def _statement(data: dict[str, Any]) -> str:
    said = str(Statement.Status(data["status"]).label)
    if data["supports"] is not None:
        said = _("For") if data["supports"] else _("Against")
    if not data["objections"]:
        return said
    return _("%(vote)s (objections: %(count)s)") % {"vote": said, "count": data["objections"]}
