import socket
from contextlib import suppress

import pytest

from sandbox.proxy import GuardedProxy
from tests.support.sites import Site, fake_guard

CONNECT, UDP_ASSOCIATE = 1, 3
LOOPBACK_FORMS = [
    b"\x01\x7f\x00\x00\x01",
    b"\x04" + socket.inet_pton(socket.AF_INET6, "::ffff:127.0.0.1"),
    b"\x03\x09shop.test",
]


@pytest.fixture
def site():
    with Site() as site:
        site.serve("/", "x" * 2**20)
        yield site


def ask(proxy, destination, port, command=CONNECT):
    """The open connection, and the proxy's reply code if it gave one."""
    connection = socket.create_connection(proxy.server_address, 30)
    connection.sendall(b"\x05\x01\x00")
    assert connection.recv(2) == b"\x05\x00"
    connection.sendall(bytes([5, command, 0]) + destination + port.to_bytes(2))
    with suppress(ConnectionResetError):
        return connection, connection.recv(10, socket.MSG_WAITALL)[1:2]
    return connection, b""


def download(connection):
    with connection, connection.makefile("rb") as answer:
        connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
        return answer.read()


@pytest.mark.parametrize("destination", LOOPBACK_FORMS)
def test_the_proxy_connects_only_where_the_guard_allows(site, destination):
    with GuardedProxy(fake_guard(names={"shop.test": ["127.0.0.1"]})) as proxy:
        connection, reply = ask(proxy, destination, site.port)
        connection.close()
    assert (reply, site.connections, len(proxy.refused)) == (b"\x02", 0, 1)
    with GuardedProxy(site.guard(shop="127.0.0.1")) as proxy:
        assert download(ask(proxy, destination, site.port)[0]).endswith(b"x" * 2**20)


def test_the_proxy_carries_no_udp(site):
    with GuardedProxy(site.guard()) as proxy:
        connection, reply = ask(proxy, LOOPBACK_FORMS[0], site.port, UDP_ASSOCIATE)
        connection.close()
    assert reply == b""


def test_traffic_stops_at_its_limit(site):
    with GuardedProxy(site.guard(), max_bytes=2**17) as proxy:
        assert len(download(ask(proxy, LOOPBACK_FORMS[0], site.port)[0])) <= 2**17
    assert proxy.exhausted


def test_closing_the_proxy_ends_its_connections(site):
    with GuardedProxy(site.guard()) as proxy:
        connection, reply = ask(proxy, LOOPBACK_FORMS[0], site.port)
    with connection:
        assert (reply, connection.recv(1)) == (b"\x00", b"")
