"""Verify a live site or API: DNS, TLS and status by a guarded fetch, the rest in a browser."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sandbox.errors import FetchError
from sandbox.fetch import Fetched, fetch
from sandbox.guard import Guard
from verifiers.expectation import Expectation
from verifiers.report import Check, Finding, Report
from verifiers.web import certificates, limits
from verifiers.web.body import is_page
from verifiers.web.content import judge_as_file, judge_in_browser, site_of
from verifiers.web.problems import fetch_finding, status_finding
from verifiers.web.sitechecks import judge_response

VERIFIER, VERSION = "site", "1"


@dataclass(frozen=True)
class SiteReport(Report):
    """`text` is what a first-time visitor sees, or an API's body."""

    response: dict[str, Any] | None = None  # JSON values; None when no answer came
    screenshot: bytes | None = None  # PNG
    # For each expectation with steps, a PNG of the page that they left.
    step_screenshots: dict[str, bytes] = field(default_factory=dict)


def verify_site(
    url: str,
    expectations: Mapping[str, Expectation],
    *,
    guard: Guard | None = None,
    patience: float = limits.PATIENCE_SECONDS,
) -> SiteReport:
    """Judge each expectation on the live address. A site that is down is a report, not an error."""
    try:
        guard = guard or Guard.from_environment()
        fetched = fetch(url, guard)
    except FetchError as error:
        return _unjudged(
            fetch_finding(error), expectations, dict.fromkeys(("mime", "size", "sha256"))
        )
    response = _record(fetched)
    facts = {key: value for key, value in response.items() if key != "headers"}
    sites = {key: site_of(expectation) for key, expectation in expectations.items()}
    if not 200 <= fetched.status < 300 and all(s.status != fetched.status for s in sites.values()):
        report = _unjudged(status_finding(fetched.url, fetched.status), expectations, facts)
        return replace(report, response=response)
    if fetched.body and is_page(fetched):
        outcome = judge_in_browser(fetched, expectations, guard, patience)
    else:
        outcome = judge_as_file(fetched, expectations)
    checks = {
        key: Check.of([*judge_response(site, fetched), *outcome.checks[key]])
        for key, site in sites.items()
    }
    integrity = Check.of(outcome.integrity)
    report = SiteReport.of(VERIFIER, VERSION, facts | outcome.facts, integrity, checks)
    return replace(report, response=response, **outcome.evidence)


def _unjudged(reason: Finding, keys: Mapping[str, object], facts: dict[str, Any]) -> SiteReport:
    integrity = Check.of([reason])
    checks = dict.fromkeys(keys, Check(integrity.status, []))
    return SiteReport.of(VERIFIER, VERSION, facts, integrity, checks)


def _record(fetched: Fetched) -> dict[str, Any]:
    return {
        "url": fetched.url,
        "redirects": list(fetched.redirects),
        "address": fetched.address,
        "tls": fetched.certificate and certificates.describe(fetched.certificate),
        "status": fetched.status,
        "headers": fetched.headers,
        "mime": fetched.mime,
        "size": len(fetched.body),
        "sha256": fetched.sha256,
        "fetched_at": fetched.fetched_at.isoformat(),
        "seconds": round(fetched.seconds, 3),
    }
