"""A council's contents, as its page words and draws them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import gettext_lazy as _

from console.charts import Bar, Chart
from console.templatetags.ui import tone
from council.models import Council, Objection, Round, Statement
from council.report.contents import Json, contents
from council.roles import Role

RULES = {
    "H1": _("Five complete rounds"),
    "H2": _("A majority that survived attack"),
    "H3": _("Audited, with no fatal objection"),
    "H4": _("On the question"),
    "H5": _("Absent and downgraded seats marked"),
}
UNMET = {
    "five_rounds": _("Fewer than five rounds are complete."),
    "majority": _("No majority has held for two rounds."),
    "no_major_open": _("A major objection is open."),
    "survived_attack": _("No attack on this wording was answered and resolved."),
    "audited": _("The last round has no independent audit."),
    "no_fatal_open": _("A fatal objection is open."),
    "examined": _("The last round has not been examined."),
    "on_topic": _("The last rounds have not passed the drift check."),
    "all_marked": _("A seat is unaccounted for."),
}
PROBES = {
    "likeness": _("Near-identical answers"),
    "endpoint": _("A shared endpoint"),
    "cookies": _("A shared cookie or token"),
    "share_links": _("Reused or foreign share links"),
}
_PROBE_RESULTS = {"passed": _("Passed"), "failed": _("Failed"), "not_run": _("Not run")}
_DRIFT_TONES = {Round.Drift.MILD: "warn", Round.Drift.SEVERE: "bad"}


def state_of(council: Council) -> tuple[Any, str]:
    """A label and a tone."""
    state = council.state
    if state == "superseded":
        return _("Superseded"), "plain"
    if state == Council.Status.SITTING:
        return council.get_status_display(), "busy"
    label = council if state == council.status else council.task
    return label.get_status_display(), tone(state)


@dataclass
class Sitting:
    council: Council

    @cached_property
    def data(self) -> Json:
        return contents(self.council)

    def seats(self) -> list[Json]:
        return [seat | {"title": Role(seat["role"]).label} for seat in self.data["seats"]]

    def grid(self) -> list[Json]:
        said = Statement.objects.filter(round__council=self.council)
        ids = {(n, role): pk for n, role, pk in said.values_list("round__number", "role", "id")}
        return [
            held | {"cells": [self._cell(held, seat["role"], ids) for seat in self.data["seats"]]}
            for held in self.data["timeline"]
        ]

    def ledger(self) -> list[Json]:
        """The open objections first, and the gravest of them first."""
        severities = Objection.Severity.values
        return sorted(
            map(_objection, self.data["objections"]),
            key=lambda each: (bool(each["resolved_in"]), severities.index(each["severity"])),
        )

    def rules(self) -> list[tuple[str, Any, list[Any]]]:
        return [
            (name, RULES[name], [UNMET[code] for code in rule["unmet"]])
            for name, rule in self.data["rules"].items()
        ]

    def probes(self) -> list[tuple[Any, Any, str]]:
        results = self.data["probes"].items()
        return [(PROBES[name], _PROBE_RESULTS[result], tone(result)) for name, result in results]

    def charts(self) -> list[Chart]:
        rounds, seats = self.data["timeline"], len(self.data["seats"])
        limits, majority = self.council.thresholds, seats // 2 + 1
        support = [
            Bar(str(each["number"]), each["support"], f"{each['support']} / {seats}")
            for each in rounds
        ]
        drift = [
            Bar(
                str(each["number"]),
                each["drift"],
                str(each["drift"]),
                _DRIFT_TONES.get(each["drift_level"], "plain"),
            )
            for each in rounds
        ]
        levels = [
            (limits.mild_drift, Round.Drift.MILD.label),
            (limits.severe_drift, Round.Drift.SEVERE.label),
        ]
        return [
            Chart(_("Support by round"), support, seats, str(seats), [(majority, _("Majority"))]),
            Chart(_("Drift by round"), drift, 1, "1", levels),
        ]

    def _cell(self, held: Json, role: str, ids: dict[tuple[int, str], str]) -> Json:
        if not (said := held["statements"].get(role)):
            asking = self.council.state == Council.Status.SITTING
            return {"label": _("Thinking") if asking else _("No answer"), "tone": "plain"}
        if said["status"] != Statement.Status.ANSWERED:
            label, colour = Statement.Status(said["status"]).label, "warn"
        elif not held["conclusion"]:
            label, colour = _("Position"), "busy"
        else:
            label, colour = (_("For"), "good") if said["supports"] else (_("Against"), "bad")
        return {
            "id": ids.get((held["number"], role)),
            "label": label,
            "tone": colour,
            "text": said.get("position") or said["reason"],
            "objections": len(said.get("objections", [])),
        }


def _objection(objection: Json) -> Json:
    thread = [
        (each["round"], Role(each["role"]).label, each["text"]) for each in objection["answers"]
    ]
    for ruling in objection["rulings"]:
        who = _("Its author resolved it") if ruling["resolved"] else _("Its author upheld it")
        thread.append((ruling["round"], who, ruling["reason"]))
    return objection | {
        "author": Role(objection["seat"]).label,
        "gravity": Objection.Severity(objection["severity"]).label,
        "thread": sorted(thread, key=lambda entry: entry[0]),
    }
