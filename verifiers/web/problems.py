"""Failures to reach a page, as findings. Only what shows the site to be at fault is an error."""

from urllib.parse import urlsplit

from sandbox import errors
from verifiers.report import Finding, finding

# The site is there but will not talk to us, which says nothing about what it shows to others.
_DENIALS = (401, 403, 429)


def fetch_finding(error: errors.FetchError) -> Finding:
    reason = str(error)
    match error:
        case errors.GuardRefused():
            return finding(
                "The URL guard refused this address, so it was not read. %(reason)s",
                code="refused-by-guard",
                severity="inconclusive",
                reason=reason,
            )
        case errors.OverLimit():
            return finding("A limit was passed. %(reason)s", code="limit", reason=reason)
        case errors.NameNotFound():
            return finding("The site's name was not found. %(reason)s", code="dns", reason=reason)
        case errors.TlsFailed():
            return finding("The connection is not secure. %(reason)s", code="tls", reason=reason)
    return finding("The site is unreachable. %(reason)s", code="unreachable", reason=reason)


def status_finding(url: str, status: int) -> Finding:
    host = urlsplit(url).hostname
    if status in _DENIALS:
        return finding(
            "%(host)s refused us with HTTP %(status)s, which proves nothing about the page. "
            "Open it yourself, or save it and attach the file.",
            code="refused-us",
            severity="inconclusive",
            host=host,
            status=status,
        )
    return finding(
        "%(host)s answered with HTTP %(status)s. Check the address and the server.",
        code="http-status",
        host=host,
        status=status,
    )
