"""The checking browser's only way out: a SOCKS5 proxy on loopback that asks the guard.

With SOCKS5 the browser sends names rather than resolving them, and pages, redirects, workers and
WebSockets all become the same thing, a TCP connection, so there is no kind of request to forget.
"""

import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from ipaddress import ip_address
from socketserver import BaseRequestHandler, ThreadingTCPServer

from sandbox.errors import FetchError, GuardRefused, Unreachable
from sandbox.fetch import CONNECT_SECONDS, hang_up
from sandbox.guard import Guard

MAX_TRAFFIC_BYTES = 200 * 2**20

# RFC 1928
_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT = b"\x05\x01\x00"
_NAME, _ADDRESS_SIZES = 3, {1: 4, 4: 16}
_SUCCEEDED, _NOT_ALLOWED, _UNREACHABLE = 0, 2, 4


class GuardedProxy(ThreadingTCPServer):
    """Serves while it is open as a context manager. `refused` says what the guard kept out."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, guard: Guard, max_bytes: int = MAX_TRAFFIC_BYTES) -> None:
        super().__init__(("127.0.0.1", 0), _Tunnel)
        self.guard = guard
        self.refused: dict[str, str] = {}  # host:port to the guard's reason
        self._bytes_left = max_bytes
        self._open: set[socket.socket] = set()
        self._closed = False
        self._lock = threading.Lock()

    @property
    def url(self) -> str:
        return f"socks5://127.0.0.1:{self.server_address[1]}"

    @property
    def exhausted(self) -> bool:
        return self._bytes_left < 0

    def __enter__(self) -> "GuardedProxy":
        threading.Thread(target=self.serve_forever, args=[0.05], name="proxy", daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self.shutdown()
        with self._lock:
            self._closed = True
            for connection in self._open:
                hang_up(connection)
        self.server_close()

    @contextmanager
    def holding(self, connection: socket.socket) -> Iterator[socket.socket]:
        """Own a connection, so that closing the proxy ends it."""
        with self._lock:
            self._open.add(connection)
            if self._closed:
                hang_up(connection)
        try:
            yield connection
        finally:
            with self._lock:
                self._open.discard(connection)
            connection.close()

    def relay(self, source: socket.socket, sink: socket.socket) -> None:
        with suppress(OSError):
            while (data := source.recv(2**16)) and self._spend(len(data)):
                sink.sendall(data)
        hang_up(source)
        hang_up(sink)

    def _spend(self, size: int) -> bool:
        with self._lock:
            self._bytes_left -= size
        return not self.exhausted


class _Tunnel(BaseRequestHandler):
    server: GuardedProxy

    def handle(self) -> None:
        proxy = self.server
        with suppress(OSError, ValueError), ExitStack() as held:
            browser = held.enter_context(proxy.holding(self.request))
            host, port = self._destination()
            try:
                site = held.enter_context(proxy.holding(self._connect(host, port)))
            except FetchError as error:
                if isinstance(error, GuardRefused):
                    proxy.refused[f"{host}:{port}"] = str(error)
                self._reply(_NOT_ALLOWED if isinstance(error, GuardRefused) else _UNREACHABLE)
                return
            self._reply(_SUCCEEDED)
            upload = threading.Thread(target=proxy.relay, args=[browser, site], daemon=True)
            upload.start()
            proxy.relay(site, browser)
            upload.join()

    def _destination(self) -> tuple[str, int]:
        self._take(self._take(2)[1])  # the version, then the methods offered
        self.request.sendall(_NO_AUTHENTICATION)
        command, form = self._take(3), self._take(1)[0]
        if command != _CONNECT or form not in (_NAME, *_ADDRESS_SIZES):
            raise ValueError("only SOCKS5 CONNECT is served")
        if form == _NAME:
            host = self._take(self._take(1)[0]).decode("ascii")
        else:
            host = str(ip_address(self._take(_ADDRESS_SIZES[form])))
        return host, int.from_bytes(self._take(2))

    def _connect(self, host: str, port: int) -> socket.socket:
        for address in self.server.guard.addresses(host, port):
            with suppress(OSError):
                site = socket.create_connection((str(address), port), CONNECT_SECONDS)
                site.settimeout(None)
                return site
        raise Unreachable(host)

    def _take(self, size: int) -> bytes:
        data: bytes = self.request.recv(size, socket.MSG_WAITALL)
        if len(data) < size:
            raise ConnectionError("the request was cut short")
        return data

    def _reply(self, code: int) -> None:
        self.request.sendall(bytes([5, code, 0, 1]) + bytes(6))
