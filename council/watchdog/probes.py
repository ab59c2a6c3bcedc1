"""The independence probes. Each gives its failures, or None when it had nothing to look at."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from urllib.parse import urlsplit

from core.phrases import Phrase, phrase
from council import web_seats
from council.declarations import pairs_of
from council.history import QUORUM
from council.measures.likeness import likeness
from council.models import Round, Seat, Statement
from council.records import Proceedings


@dataclass(frozen=True)
class Failure:
    probe: str
    seats: list[Seat]
    why: Phrase


def run_probes(past: Proceedings, held: Round) -> tuple[dict[str, str], list[Failure]]:
    """Each probe's result (`passed`, `failed` or `not_run`), and the failures."""
    # A link is checked in its own round, or the last rounds' links might never be.
    names = _PROBES if held.is_probed else ["share_links"]
    found = {name: _PROBES[name](past, held) for name in names}
    results = {
        name: "not_run" if failures is None else "failed" if failures else "passed"
        for name, failures in found.items()
    }
    return results, [failure for failures in found.values() for failure in failures or ()]


def _likeness(past: Proceedings, held: Round) -> list[Failure] | None:
    said = {each.role: each.content for each in past.said_in(held.number)}
    measured = [
        (first, second, measure)
        for first, second, _ in pairs_of([seat for seat in past.seats if seat.role in said])
        for part in ("position", "aside")
        if (
            measure := likeness(
                said[first.role][part], said[second.role][part], given=held.conclusion
            )
        )
    ]
    failures = [
        Failure(
            "likeness",
            [first, second],
            phrase(
                "Their answers are nearly the same text (edit distance %(edit).2f, divergence "
                "%(divergence).2f).",
                edit=measure.edit_distance,
                divergence=measure.divergence,
            ),
        )
        for first, second, measure in measured
        if past.council.thresholds.too_alike(measure)
    ]
    return failures if measured else None


def _endpoint(past: Proceedings, held: Round) -> list[Failure] | None:
    """How the seats were really reached, and which model really answered, against the paper."""
    said = {each.role: each for each in past.said_in(held.number)}
    labels = _server_labels(past, said.values())
    failures = []
    for first, second, allowed in pairs_of([seat for seat in past.seats if seat.role in said]):
        ours, theirs = said[first.role], said[second.role]
        model = ours.replies[-1]["model"]
        same_model = model not in {"", *labels} and model == theirs.replies[-1]["model"]
        # A model that both declare is a name in common, not a substitution.
        declared_alike = first.declaration["model"] == second.declaration["model"]
        if ours.access == theirs.access and "access" not in allowed:
            why = phrase("They were reached through one endpoint with one key.")
        elif ours.access[0] == theirs.access[0] and same_model and not declared_alike:
            if "family" in allowed:
                continue
            why = phrase("One endpoint answered for both with the model %(model)s.", model=model)
        else:
            continue
        failures.append(Failure("endpoint", [first, second], why))
    return failures or (None if labels or len(said) < 2 else [])


def _server_labels(past: Proceedings, said: Iterable[Statement]) -> set[str]:
    """Names that an endpoint has put on every answer to three seats or more, and none declared.

    Such a server does not say which model answered, so the probe cannot pass or fail on it.
    """
    declared = {seat.declaration["model"] for seat in past.seats}
    seats = Counter(each.access[0] for each in said)
    names: defaultdict[str, set[str]] = defaultdict(set)
    for held in past.rounds:
        for each in past.said_in(held.number):
            names[each.access[0]].add(each.replies[-1]["model"])
    constant = (found for at, found in names.items() if len(found) == 1 and seats[at] >= QUORUM)
    return set[str]().union(*constant) - declared


def _cookies(past: Proceedings, held: Round) -> list[Failure] | None:
    web = [seat for seat in past.seats if seat.declaration["web"]]
    secrets = {seat.role: web_seats.secret_hashes(seat.channel) for seat in web}
    why = phrase("They hold the same cookie or token. The second was signed out and reset.")
    failures = [
        Failure("cookies", [first, second], why)
        for first, second, allowed in pairs_of(web)
        if secrets[first.role] & secrets[second.role] and not allowed & {"account", "access"}
    ]
    return failures if sum(map(bool, secrets.values())) > 1 else None


def _share_links(past: Proceedings, held: Round) -> list[Failure] | None:
    seats = {seat.role: seat for seat in past.seats}
    links = [
        (each.number, seats[statement.role], reply["share_link"])
        for each in past.rounds[: held.number]
        for statement in each.statements.all()
        for reply in statement.replies
        if reply.get("share_link")
    ]
    fresh = [(seat, link) for number, seat, link in links if number == held.number]
    failures = []
    for seat, link in fresh:
        users = [user for _, user, other in links if other == link]
        if len(users) > 1:
            why = phrase("One share link was given for more than one answer.")
            failures.append(Failure("share_links", list(dict.fromkeys(users)), why))
        elif not _on_domain(link, seat.declaration["share_domains"]):
            why = phrase("Its share link is not on a domain that it declared.")
            failures.append(Failure("share_links", [seat], why))
    return failures if fresh else None


def _on_domain(link: str, domains: list[str]) -> bool:
    host = f".{urlsplit(link).hostname}"
    return any(host.endswith(f".{domain.lower()}") for domain in domains)


_PROBES: dict[str, Callable[[Proceedings, Round], list[Failure] | None]] = {
    "likeness": _likeness,
    "endpoint": _endpoint,
    "cookies": _cookies,
    "share_links": _share_links,
}
PROBES = tuple(_PROBES)
