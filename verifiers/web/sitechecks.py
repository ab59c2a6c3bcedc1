"""Judge one `site` expectation: first on the HTTP response, then on what the browser showed."""

import json
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

import jsonschema_rs

from sandbox.fetch import Fetched
from verifiers.decoding import decode
from verifiers.jsontext import load_json
from verifiers.report import Finding, Refused, excerpt, finding
from verifiers.textchecks import contains
from verifiers.web import certificates
from verifiers.web.browser import Page
from verifiers.web.expectation import SiteExpectation


def judge_response(site: SiteExpectation, fetched: Fetched) -> Iterator[Finding]:
    if site.status not in (None, fetched.status):
        yield _differs("HTTP status", fetched.status, site.status)
    for name, wanted in site.headers.items():
        found = fetched.headers.get(name.lower())
        if found is None or wanted.casefold() not in found.casefold():
            yield _lacks(name, found or "", wanted)
    if site.https or site.min_certificate_days is not None:
        yield from _judge_tls(fetched, site.min_certificate_days or 0)
    if site.json_values:
        yield from _judge_json(fetched.body, site.json_values)


def judge_page(site: SiteExpectation, page: Page) -> Iterator[Finding]:
    if site.url_contains and site.url_contains not in unquote(page.url) + " " + page.url:
        yield _lacks("URL", page.url, site.url_contains)
    if site.title and any(contains(page.title, [site.title])):
        yield _lacks("<title>", page.title, site.title)
    yield from contains(page.text, site.text)
    for selector in site.selectors:
        if page.visible[selector] is False:
            yield finding("Nothing visible matches %(selector)s", "selector", selector=selector)
    for selector in site.absent_selectors:
        if page.visible[selector]:
            yield finding(
                "Nothing may match %(selector)s, but it is shown.", "selector", selector=selector
            )
    for selector in (*site.selectors, *site.absent_selectors):
        if page.visible[selector] is None:
            yield finding(
                "%(selector)s is not a valid selector. Correct the criterion.",
                code="bad-selector",
                severity="inconclusive",
                selector=selector,
            )


def _judge_tls(fetched: Fetched, days: int) -> Iterator[Finding]:
    if fetched.certificate is None:
        yield finding("%(url)s is not served over HTTPS.", code="tls", url=fetched.url)
    elif (left := certificates.describe(fetched.certificate)["days_left"]) < days:
        yield finding(
            "The certificate expires in %(left)s days, and at least %(days)s are required.",
            code="tls",
            left=left,
            days=days,
        )


def _judge_json(body: bytes, wanted: dict[str, Any]) -> Iterator[Finding]:
    try:
        document = load_json(decode(body).text)
    except Refused as refused:
        yield refused.finding
        return
    for pointer, value in wanted.items():
        try:
            found = _point(document, pointer)
        except KeyError:
            yield finding("The JSON has nothing at %(pointer)s", "json-value", pointer=pointer)
            continue
        if not jsonschema_rs.is_valid({"const": value}, found):  # to Python, True is 1
            shown = (excerpt(json.dumps(each, ensure_ascii=False)) for each in (found, value))
            yield _differs(pointer or "JSON", *shown)


def _point(value: Any, pointer: str) -> Any:
    """Follow a JSON Pointer (RFC 6901), or raise KeyError."""
    for token in pointer.split("/")[1:]:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        if not isinstance(value, dict):
            raise KeyError(token)
        value = value[token.replace("~1", "/").replace("~0", "~")]
    return value


def _differs(subject: str, found: object, wanted: object) -> Finding:
    return finding(
        "%(subject)s is %(found)s, but must be %(wanted)s.",
        code="site-differs",
        subject=subject,
        found=found,
        wanted=wanted,
    )


def _lacks(subject: str, found: str, wanted: str) -> Finding:
    return finding(
        "%(subject)s is “%(found)s”, but must contain “%(wanted)s”.",
        code="site-differs",
        subject=subject,
        found=excerpt(found, 200),
        wanted=wanted,
    )
