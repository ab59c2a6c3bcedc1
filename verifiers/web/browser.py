"""The checking browser: a new Chromium for each use, whose only way out is the guarded proxy."""

import os
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

from sandbox import child
from sandbox.chromium import ChromiumMissing, find_chromium
from sandbox.fetch import Fetched
from sandbox.guard import Guard
from sandbox.proxy import MAX_TRAFFIC_BYTES, GuardedProxy
from verifiers.report import Finding, Refused, finding
from verifiers.web import limits
from verifiers.web.certificates import key_fingerprint


@dataclass(frozen=True)
class Visit:
    """Open the page as a first-time visitor, take the steps, and wait for what is expected."""

    steps: list[dict[str, Any]] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    selectors: list[str] = field(default_factory=list)
    absent_selectors: list[str] = field(default_factory=list)
    screenshot: bool = False
    html: bool = False


@dataclass(frozen=True)
class Page:
    """What a visit ended on."""

    url: str = ""
    status: int | None = None
    title: str = ""
    text: str = ""
    html: str = ""
    # Whether each selector matches something visible; None when it is not a valid selector.
    visible: dict[str, bool | None] = field(default_factory=dict)
    screenshot: bytes | None = None
    script_errors: list[str] = field(default_factory=list)
    # What stopped the visit, if anything did.
    problem: Finding | None = None


@dataclass(frozen=True)
class Session:
    pages: list[Page]
    refused: dict[str, str]  # host:port to the guard's reason
    sandboxed: bool


def browse(fetched: Fetched, visits: Sequence[Visit], guard: Guard, patience: float) -> Session:
    """Visit a page that has just been fetched. Raises Refused when the browser gives no result."""
    waits = sum(limits.LOAD_SECONDS + patience * (len(visit.steps) + 2) for visit in visits)
    caps = child.Caps(min(limits.START_SECONDS + waits, limits.BROWSER_SECONDS), limits.BROWSER_MB)
    with (
        GuardedProxy(guard) as proxy,
        TemporaryDirectory(prefix="boss-", ignore_cleanup_errors=True) as folder,
    ):
        job = {
            "url": fetched.url,
            "visits": [asdict(visit) for visit in visits],
            "patience": patience,
            "proxy": proxy.url,
            "trusted_key": fetched.certificate and key_fingerprint(fetched.certificate),
            # All that the browser gets: no credential, and a home that is deleted afterwards.
            "environment": {"PATH": os.environ.get("PATH", ""), "HOME": folder, "TMPDIR": folder},
        }
        result = _run(job, caps)
    if proxy.exhausted:
        raise Refused(
            finding(
                "The page moved more than the limit of %(megabytes)s MiB.",
                code="limit",
                megabytes=MAX_TRAFFIC_BYTES >> 20,
            )
        )
    return Session([_page(**page) for page in result["pages"]], proxy.refused, result["sandboxed"])


def _run(job: dict[str, Any], caps: child.Caps) -> Any:
    try:
        job["chromium"] = str(find_chromium())
        return child.run_capped("verifiers.web.visiting:run", job, caps)
    except child.OutOfTime:
        reason = finding(
            "The page was stopped at the browser's time limit of %(seconds)s s.",
            code="limit",
            seconds=round(caps.seconds),
        )
    except (ChromiumMissing, child.ChildError) as error:
        reason = finding(
            "The browser could not run, so the page was not seen. %(reason)s",
            code="no-browser",
            severity="inconclusive",
            reason=str(error),
        )
    raise Refused(reason)


def _page(screenshot: str = "", problem: dict[str, Any] | None = None, **seen: Any) -> Page:
    return Page(
        **seen,
        screenshot=b64decode(screenshot) or None,
        problem=Finding.from_json(problem) if problem else None,
    )
