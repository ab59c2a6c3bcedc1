"""A source, from a URL or a file, reduced to the text that a model reads and a citation quotes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from sandbox.errors import FetchError
from sandbox.fetch import Fetched, fetch
from sandbox.guard import Guard
from verifiers.capped import call_capped
from verifiers.engine import verify_file
from verifiers.filetypes import claimed_type, sniff
from verifiers.report import Finding, Refused, Report, finding
from verifiers.web import limits
from verifiers.web.body import HTML, is_page, saved, verify_body
from verifiers.web.browser import Visit, browse
from verifiers.web.problems import fetch_finding, status_finding

Kind = Literal["refused-by-guard", "refused-us", "unreachable", "unreadable"]

_KINDS: dict[str, Kind] = {
    "refused-by-guard": "refused-by-guard",
    "refused-us": "refused-us",
    **dict.fromkeys(("dns", "tls", "unreachable", "http-status"), "unreachable"),
}


class NotRead(Refused):
    """The source gave no text. `finding` says why, in a form that can be translated."""

    @property
    def kind(self) -> Kind:
        return _KINDS.get(self.finding.code, "unreadable")


@dataclass(frozen=True)
class SourceReading:
    text: str
    mime: str
    raw: bytes  # as served or saved, before any script ran
    fetched_at: datetime
    title: str = ""
    url: str | None = None  # where the redirects ended
    status: int | None = None
    rendered: bool = False
    # Why the text may be incomplete or wrong.
    caveats: tuple[Finding, ...] = ()


def read_url(url: str, guard: Guard | None = None) -> SourceReading:
    """Fetch a source through the guard. Raises NotRead."""
    with _reasons():
        guard = guard or Guard.from_environment()
        fetched = fetch(url, guard)
        if not 200 <= fetched.status < 300:
            raise Refused(status_finding(fetched.url, fetched.status))
        blank = SourceReading(
            "", HTML, fetched.body, fetched.fetched_at, url=fetched.url, status=fetched.status
        )
        if is_page(fetched):
            return _with_text(_read_page(blank, fetched, guard))
        return _with_text(_from_report(blank, verify_body(fetched, {})))


def read_file(path: Path, name: str | None = None) -> SourceReading:
    """Read an attached file, whose `name` claims its type. No script runs. Raises NotRead."""
    name = name or path.name
    with _reasons():
        is_html = claimed_type(name) == HTML
        (limits.HTML_BYTES if is_html else limits.SOURCE_BYTES).enforce(path.stat().st_size)
        blank = SourceReading("", HTML, path.read_bytes(), datetime.now(UTC))
        if not is_html or sniff(blank.raw[:4096]):
            report = verify_file(path, {}, name=name, want_text=True)
            return _with_text(_from_report(blank, report))
        page, needs_script = _reduce(blank, None)
        return _with_text(_unrendered(page) if needs_script else page)


def _read_page(blank: SourceReading, fetched: Fetched, guard: Guard) -> SourceReading:
    static, needs_script = _reduce(blank, fetched.charset)
    if not needs_script:
        return static
    try:
        [shown] = browse(fetched, [Visit(html=True)], guard, limits.PATIENCE_SECONDS).pages
        if shown.problem:
            raise Refused(shown.problem)
    except Refused as refused:
        return _unrendered(static, refused.finding)
    if shown.status and shown.status >= 400:
        raise Refused(status_finding(shown.url, shown.status))
    page, _ = _reduce(replace(blank, raw=shown.html.encode(errors="replace")), "utf-8")
    text = page.text or shown.text
    return replace(static, url=shown.url, title=shown.title, text=text, rendered=True)


def _reduce(blank: SourceReading, charset: str | None) -> tuple[SourceReading, bool]:
    """The reading with its main text, and whether script would add to it."""
    limits.HTML_BYTES.enforce(len(blank.raw))
    with saved(blank.raw) as path:
        page = call_capped(
            "verifiers.web.maintext:reduce",
            seconds=limits.REDUCE_SECONDS,
            memory_mb=limits.REDUCE_MB,
            path=str(path),
            charset=charset,
        )
    caveats = tuple(map(Finding.from_json, page["caveats"]))
    reading = replace(blank, title=page["title"], text=page["text"], caveats=caveats)
    return reading, page["needs_script"]


def _from_report(blank: SourceReading, report: Report) -> SourceReading:
    findings = report.integrity.findings
    if errors := [each for each in findings if each.severity == "error"]:
        raise Refused(errors[0])
    caveats = tuple(each for each in findings if each.severity != "info")
    return replace(blank, mime=report.facts["mime"], text=report.text or "", caveats=caveats)


def _with_text(reading: SourceReading) -> SourceReading:
    if reading.text.strip():
        return reading
    empty = finding(
        "No text was found in this %(mime)s. Attach a version whose text can be selected.",
        code="no-text",
        mime=reading.mime,
    )
    raise Refused(reading.caveats[0] if reading.caveats else empty)


def _unrendered(reading: SourceReading, *reasons: Finding) -> SourceReading:
    missing = finding(
        "The page's script was not run, so text that it would add is missing. "
        "Print the page to PDF and attach that.",
        code="not-rendered",
        severity="warning",
    )
    return replace(reading, caveats=(*reasons, missing, *reading.caveats))


@contextmanager
def _reasons() -> Iterator[None]:
    try:
        yield
    except FetchError as error:
        raise NotRead(fetch_finding(error)) from error
    except Refused as refused:
        raise NotRead(refused.finding) from refused
