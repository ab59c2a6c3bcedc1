"""Reads a deployed site or API through the URL guard."""

import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from conversations.models import Source
from conversations.sources import load_sources
from core import switches
from core.db import release_connection
from deliverables.casefile import CaseFile
from deliverables.evidence import gather
from deliverables.models import Deliverable, Evidence
from deliverables.readers import Reading, unread, with_checks
from verifiers.expectation import Expectation
from verifiers.report import Check, finding

if TYPE_CHECKING:
    from verifiers.web.site import SiteReport

Kind = Evidence.Kind


def read(
    deliverable: Deliverable, expectations: Mapping[str, Expectation], case: CaseFile
) -> Reading:
    from verifiers.web.site import verify_site  # The HTTP client is slow to import.

    if not switches.WEB_VERIFIER.get():
        return unread(finding("The web verifier is switched off.", "switched-off", "inconclusive"))
    sources = load_sources(case.task.sources).values()
    listed = {_origin(each.location) for each in sources if each.kind == Source.Kind.URL}
    is_listed = _origin(deliverable.reference) in listed
    if listed and not is_listed:
        return unread(finding("The address is not on a site that the owner listed.", "unlisted"))
    # Steps click and submit, so they run only where the owner pointed, never where a deliverer did.
    withheld = {key for key, each in expectations.items() if each.site and each.site.steps}
    withheld = set() if is_listed else withheld
    release_connection()
    allowed = {key: each for key, each in expectations.items() if key not in withheld}
    report = verify_site(deliverable.reference, allowed)
    not_run = finding(
        "Its steps were not run, because the owner did not list this site as a source.",
        "steps-unlisted",
        "inconclusive",
    )
    reading = Reading(report, list(_evidence(deliverable, report)))
    return with_checks(reading, dict.fromkeys(withheld, Check.of([not_run])))


def _evidence(deliverable: Deliverable, report: "SiteReport") -> Iterator[Evidence]:
    name = deliverable.name
    if report.text:
        yield gather(Kind.CONTENT, name, text=report.text, mime="text/plain")
    if report.response:
        # Cookies would let a reader act as our visit did, and prove nothing.
        headers = {k: v for k, v in report.response["headers"].items() if "cookie" not in k.lower()}
        record = json.dumps(report.response | {"headers": headers}, indent=1, ensure_ascii=False)
        yield gather(Kind.HTTP, name, text=record, mime="application/json")
    shots = {"": report.screenshot, **report.step_screenshots}
    for criterion, png in shots.items():
        if png:
            yield gather(Kind.SCREENSHOT, name, data=png, mime="image/png", criterion=criterion)


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url.lower())
    return parts.scheme, parts.netloc.removesuffix({"http": ":80"}.get(parts.scheme, ":443"))
