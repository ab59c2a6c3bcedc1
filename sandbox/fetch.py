"""One HTTP GET through the guard, within limits on size, redirects and total time."""

import hashlib
import os
import socket
import ssl
import threading
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any

import httpx2

from sandbox.errors import FetchError, GuardRefused, OverLimit, TimedOut, TlsFailed, Unreachable
from sandbox.guard import Guard

MAX_BYTES = 50 * 2**20
MAX_SECONDS = 60.0
MAX_REDIRECTS = 10
CONNECT_SECONDS = 10.0

_PORTS = {"http": 80, "https": 443}
_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; ai-boss)",
    "Accept": "text/html,application/json;q=0.9,*/*;q=0.8",
}


@dataclass(frozen=True)
class Fetched:
    """A complete answer, whatever its status."""

    url: str
    status: int
    headers: dict[str, str]  # lower-case names, and no cookies: this is kept as evidence
    body: bytes
    charset: str | None
    redirects: tuple[str, ...]  # the URLs passed on the way, the first one included
    address: str
    certificate: bytes | None  # DER, already verified for the host
    fetched_at: datetime
    seconds: float

    @property
    def mime(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.body).hexdigest()


def check_url(url: str) -> httpx2.URL:
    """Refuse what can be told from the text of a URL. Its address is checked on connecting."""
    try:
        parsed = httpx2.URL(url.strip())
        host = parsed.host
    except (httpx2.InvalidURL, UnicodeError) as error:
        raise GuardRefused(f"This is not a valid URL: {error}") from None
    if parsed.scheme not in _PORTS or not host:
        raise GuardRefused("Only http:// and https:// URLs are read. Attach a local file instead.")
    if parsed.userinfo:
        raise GuardRefused("A URL with a user name or password is not read. Remove them.")
    if parsed.port is not None and not 0 < parsed.port < 2**16:
        raise GuardRefused(f"This is not a valid URL: there is no port {parsed.port}.")
    return parsed


def fetch(
    url: str,
    guard: Guard | None = None,
    *,
    max_bytes: int = MAX_BYTES,
    seconds: float = MAX_SECONDS,
) -> Fetched:
    """GET `url` and follow its redirects, or raise a FetchError. No proxy variable is read."""
    target = check_url(url)
    transport = _GuardedTransport(guard or Guard.from_environment(), seconds)
    late = TimedOut(f"{target.host} gave no complete answer within the limit of {seconds:g} s.")
    try:
        with httpx2.Client(transport=transport, headers=_HEADERS, trust_env=False) as client:
            fetched = _follow(client, target, max_bytes, transport)
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise (late if transport.expired else _explain(error, transport.host)) from error
    if transport.expired:  # a body that ends by closing looks complete when it is cut
        raise late
    return fetched


def _follow(
    client: httpx2.Client, url: httpx2.URL, max_bytes: int, transport: "_GuardedTransport"
) -> Fetched:
    # Followed here, because the client would read each redirect's body without a limit.
    request, passed = client.build_request("GET", url), list[str]()
    while len(passed) <= MAX_REDIRECTS:
        with closing(client.send(request, stream=True)) as response:
            if response.next_request is None:
                tls = response.extensions["network_stream"].get_extra_info("ssl_object")
                certificate = tls.getpeercert(True) if tls else None
                return Fetched(
                    url=str(request.url),
                    status=response.status_code,
                    headers={k: v for k, v in response.headers.items() if k != "set-cookie"},
                    body=_read(response, max_bytes),
                    charset=response.charset_encoding,
                    redirects=tuple(passed),
                    address=transport.address,
                    certificate=certificate,
                    fetched_at=datetime.now(UTC),
                    seconds=time.monotonic() - transport.started,
                )
        passed.append(str(request.url))
        request = response.next_request
    raise OverLimit(f"{url.host} redirected more than the limit of {MAX_REDIRECTS} times.")


def _read(response: httpx2.Response, max_bytes: int) -> bytes:
    too_large = OverLimit(f"The answer is larger than the limit of {max_bytes / 2**20:g} MiB.")
    declared = response.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > max_bytes:
        raise too_large
    # Inner layers could expand for hours to nothing, where neither limit would see them.
    if len(layers := response.headers.get_list("content-encoding", split_commas=True)) > 1:
        raise OverLimit(f"The answer has {len(layers)} layers of compression; the limit is 1.")
    body = bytearray()
    for chunk in response.iter_bytes():  # decompressed a megabyte at a time
        body += chunk
        if len(body) > max_bytes:
            raise too_large
    return bytes(body)


def _explain(error: BaseException, host: str) -> FetchError:
    cause: BaseException | None = error
    while isinstance(error, httpx2.ConnectError) and cause:
        if isinstance(cause, ssl.SSLError):
            reason = getattr(cause, "verify_message", None) or cause.reason or cause
            return TlsFailed(f"TLS with {host} failed: {reason}")
        cause = cause.__cause__ or cause.__context__
    return Unreachable(f"{host} could not be read: {error}")


@cache
def _tls_context(*trust_settings: str | None) -> ssl.SSLContext:
    """Loading the roots is slow, so it is done once for each setting of the variables."""
    return httpx2.create_ssl_context()


class _GuardedTransport(httpx2.HTTPTransport):
    """Sends each request to an address that the guard has just checked, until time runs out."""

    def __init__(self, guard: Guard, seconds: float) -> None:
        super().__init__(
            verify=_tls_context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR")),
            # Kept connections are found by address, so one could serve an unverified name.
            limits=httpx2.Limits(max_keepalive_connections=0),
        )
        self.started = time.monotonic()
        self.host = self.address = ""
        self._guard = guard
        self._deadline = self.started + seconds
        self._watches = ExitStack()

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    def __exit__(self, *error: Any) -> None:
        self._watches.close()
        super().__exit__(*error)

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        url = check_url(str(request.url))
        self.host = url.raw_host.decode("ascii")
        *first, last = self._guard.addresses(
            self.host, url.port or _PORTS[url.scheme], self._left()
        )
        for address in first:
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return self._send(request, str(address))
        return self._send(request, str(last))

    def _send(self, request: httpx2.Request, address: str) -> httpx2.Response:
        self.address = address
        timeout = httpx2.Timeout(self._left(), connect=min(self._left(), CONNECT_SECONDS))
        pinned = httpx2.Request(
            request.method,
            request.url.copy_with(host=address),
            headers=request.headers,
            extensions={
                "sni_hostname": self.host.removesuffix("."),
                "timeout": timeout.as_dict(),
                "trace": self._watch,
            },
        )
        return super().handle_request(pinned)

    def _left(self) -> float:
        return max(self._deadline - time.monotonic(), 0.001)

    def _watch(self, event: str, info: dict[str, Any]) -> None:
        """Cut each connection at the deadline: a slow drip of bytes resets any read time-out."""
        if event != "connection.connect_tcp.complete":
            return
        # A duplicate, because TLS takes over the original socket object.
        connection = self._watches.enter_context(
            info["return_value"].get_extra_info("socket").dup()
        )
        timer = threading.Timer(self._left(), hang_up, [connection])
        timer.daemon = True
        timer.start()
        self._watches.callback(timer.cancel)


def hang_up(connection: socket.socket) -> None:
    """End a connection so that a thread blocked on it wakes."""
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
