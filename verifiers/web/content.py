"""Judge what a site serves: a page in the browser, anything else as a file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from sandbox.fetch import Fetched
from sandbox.guard import Guard
from verifiers.expectation import Expectation
from verifiers.judging import cannot_judge, judge
from verifiers.limits import LISTED
from verifiers.reading import Reading
from verifiers.report import Finding, Refused, finding
from verifiers.web.body import body_name, verify_body
from verifiers.web.browser import Page, Session, Visit, browse
from verifiers.web.expectation import SiteExpectation
from verifiers.web.problems import status_finding
from verifiers.web.sitechecks import judge_page

_PAGE_KEYS = ("steps", "title", "selectors", "absent_selectors")


@dataclass
class Outcome:
    """What the body or the browser added to the judgement of the response."""

    integrity: list[Finding] = field(default_factory=list)
    checks: dict[str, list[Finding]] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)
    evidence: dict[str, Any] = field(default_factory=dict)


def judge_as_file(fetched: Fetched, expectations: Mapping[str, Expectation]) -> Outcome:
    """An API's answer or a download: the file verifiers judge its body."""
    about_body = {
        key: expectation.model_copy(update={"site": None})
        for key, expectation in expectations.items()
        if expectation.asked().keys() != {"site"}
    }
    wants_json = any("json_schema" in each.asked() for each in about_body.values())
    report = verify_body(fetched, about_body, "response.json" if wants_json else body_name(fetched))
    outcome = Outcome(evidence={"text": report.text})
    for key, expectation in expectations.items():
        site = site_of(expectation)
        found = [cannot_judge(name, fetched.mime) for name in _PAGE_KEYS if getattr(site, name)]
        found = found or [*judge_page(site, Page(url=fetched.url, text=report.text or ""))]
        if key in about_body:
            found += [*report.integrity.findings, *report.checks[key].findings]
        outcome.checks[key] = found
    return outcome


def judge_in_browser(
    fetched: Fetched, expectations: Mapping[str, Expectation], guard: Guard, patience: float
) -> Outcome:
    """Expectations without steps share one visit. Each one with steps starts afresh."""
    stepped = [key for key, expectation in expectations.items() if site_of(expectation).steps]
    plain = [expectation for key, expectation in expectations.items() if key not in stepped]
    visits = [_visit(plain), *(_visit([expectations[key]]) for key in stepped)]
    try:
        session = browse(fetched, visits, guard, patience)
    except Refused as refused:
        session = Session([Page(problem=refused.finding)] * len(visits), {}, sandboxed=False)
    first, after_steps = session.pages[0], dict(zip(stepped, session.pages[1:], strict=True))
    return Outcome(
        integrity=[*_faults(first, fetched), *_warnings(session)],
        checks={
            key: _judge_visit(expectation, after_steps.get(key, first), fetched)
            for key, expectation in expectations.items()
        },
        facts={
            "title": first.title,
            "refused_requests": sorted(session.refused),
            "browser_sandboxed": session.sandboxed,
        },
        evidence={
            "text": first.text or None,
            "screenshot": first.screenshot,
            "step_screenshots": {k: p.screenshot for k, p in after_steps.items() if p.screenshot},
        },
    )


def _visit(expectations: list[Expectation]) -> Visit:
    visit = Visit(screenshot=True)
    for expectation in expectations:
        site = site_of(expectation)
        visit.steps.extend(step.model_dump() for step in site.steps)
        visit.phrases.extend([*site.text, *(expectation.contains or [])])
        visit.selectors.extend(site.selectors)
        visit.absent_selectors.extend(site.absent_selectors)
    return visit


def _judge_visit(expectation: Expectation, page: Page, fetched: Fetched) -> list[Finding]:
    if faults := [*_faults(page, fetched)]:
        return faults
    found = [*judge_page(site_of(expectation), page)]
    asked = expectation.asked()
    if asked.keys() != {"site"}:
        asked.pop("site", None)
        facts = {"mime": fetched.mime, "bytes": len(fetched.body), "sha256": fetched.sha256}
        found += judge(Reading(facts, text=lambda: page.text), asked)
    return found


def _faults(page: Page, fetched: Fetched) -> Iterator[Finding]:
    if page.problem:
        yield page.problem
    elif page.status and page.status >= 400 and page.status != fetched.status:
        yield status_finding(page.url, page.status)


def _warnings(session: Session) -> Iterator[Finding]:
    for reason in islice(session.refused.values(), LISTED):
        yield finding(
            "The URL guard refused one of the page's requests. %(reason)s",
            code="request-refused",
            severity="warning",
            reason=reason,
        )
    for error in dict.fromkeys(error for page in session.pages for error in page.script_errors):
        yield finding(
            "The page's script failed: %(error)s", "script-error", severity="warning", error=error
        )


def site_of(expectation: Expectation) -> SiteExpectation:
    return expectation.site or SiteExpectation()
