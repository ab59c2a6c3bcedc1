"""Each URL leads to a server that the test started, so a faulty guard reaches nothing else."""

import gzip
import socket
import threading
import time
import tracemalloc

import pytest

from sandbox.errors import GuardRefused, NameNotFound, OverLimit, TimedOut, TlsFailed, Unreachable
from sandbox.fetch import check_url, fetch
from sandbox.guard import Guard
from tests.support.sites import Site, certificate, fake_guard


@pytest.fixture
def site():
    with Site() as site:
        site.serve("/", "open")
        yield site


@pytest.fixture
def private():
    with Site() as site:
        site.serve("/", "secret")
        yield site


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "127.0.0.1.", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0x7f.0.0.1",
     "[::ffff:127.0.0.1]", "[::ffff:7f00:1]", "127。0。0。1",
     "localhost", "LOCALHOST.", "inside.test"],
)  # fmt: skip
def test_loopback_is_refused_in_every_spelling(private, host):
    guard = fake_guard(names={"localhost": ["127.0.0.1"], "inside.test": ["127.0.0.1"]})
    with pytest.raises(GuardRefused):
        fetch(private.url(name=host), guard)
    assert private.connections == 0


def test_a_refusal_says_how_to_allow_the_host(private):
    with pytest.raises(GuardRefused, match=f"add {private.host} to BOSS_ALLOW_PRIVATE_HOSTS"):
        fetch(private.url(), fake_guard())


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://a.test/", "data:text/plain,hi", "javascript:1", "a.test/page", "",
     "http://", "http://me:secret@a.test/", "http://a.test:99999/", "http://a.test/\r\nHost: b"],
)  # fmt: skip
def test_only_plain_http_urls_are_accepted(url):
    with pytest.raises(GuardRefused) as refusal:
        check_url(url)
    assert "secret" not in str(refusal.value)


def test_a_local_file_is_not_read_directly_or_by_redirect(site, tmp_path):
    (tmp_path / "notes.txt").write_text("secret")
    target = (tmp_path / "notes.txt").as_uri()
    for url in (target, site.serve("/go", status=302, Location=target)):
        with pytest.raises(GuardRefused, match="http"):
            fetch(url, site.guard())


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_each_redirect_is_checked_again(site, private, status):
    site.serve("/second", status=status, Location=private.url())
    with pytest.raises(GuardRefused):
        fetch(site.serve("/first", status=status, Location="/second"), site.guard())
    assert private.connections == 0


def test_a_rebinding_name_is_reached_only_at_the_address_that_was_checked(site):
    site.serve("/again", status=302, Location="/")
    with Site("127.0.0.2", site.port) as private:

        def rebinding():
            answers = iter([["127.0.0.1"]])
            return Guard.allowing(site.host, lambda host: next(answers, ["127.0.0.2"]))

        assert fetch(site.url(name="flip.test"), rebinding()).body == b"open"
        with pytest.raises(GuardRefused, match=r"127\.0\.0\.2"):
            fetch(site.url("/again", name="flip.test"), rebinding())
        assert private.connections == 0
    assert site.requests[0][1]["Host"] == f"flip.test:{site.port}"


def test_one_private_address_in_an_answer_refuses_the_name():
    guard = fake_guard(names={"mixed.test": ["11.0.0.0", "127.0.0.1"], "ok.test": ["11.0.0.0"]})
    assert [str(address) for address in guard.addresses("ok.test", 80)] == ["11.0.0.0"]
    with pytest.raises(GuardRefused):
        guard.addresses("mixed.test", 80)


@pytest.mark.parametrize(
    ("entries", "allowed"),
    [
        ("nas.test", True),
        ("other.test, NAS.test.", True),
        ("other.test nas.test:8080", True),
        ("other.test，127.0.0.5", True),
        ("127.0.0.0/24", True),
        ("::1 [::1]:80 fd00::/8 127.0.0.5:8080", True),
        ("", False),
        ("nas.test:80", False),
        ("test as.test", False),
        ("127.0.1.0/24 127.0.0.5:80", False),
    ],
)
def test_the_owner_names_exceptions_by_host_port_or_block(entries, allowed):
    guard = fake_guard(entries, {"nas.test": ["127.0.0.5"]})
    if allowed:
        assert [str(address) for address in guard.addresses("nas.test", 8080)] == ["127.0.0.5"]
    else:
        with pytest.raises(GuardRefused):
            guard.addresses("nas.test", 8080)


@pytest.mark.parametrize("entry", ["http://nas.test", "*", "10.0.0.0/33", "nas.test:http"])
def test_a_malformed_exception_is_named(entry):
    with pytest.raises(GuardRefused, match="not a host, host:port or CIDR"):
        Guard.allowing(entry)


def test_the_environment_sets_exceptions_but_never_a_proxy(site, private, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, private.url())
    for name in ("no_proxy", "NO_PROXY", "BOSS_ALLOW_PRIVATE_HOSTS"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(GuardRefused):
        fetch(site.url())
    monkeypatch.setenv("BOSS_ALLOW_PRIVATE_HOSTS", site.host)
    assert fetch(site.url()).body == b"open"
    assert private.connections == 0


def test_redirects_carry_their_own_cookies_and_none_is_kept(site):
    site.serve("/end", "done", Set_Cookie="session=secret")
    start = site.serve("/start", status=302, Location="/end", Set_Cookie="seen=1")
    fetched = fetch(start, site.guard())
    assert (fetched.url, fetched.redirects) == (site.url("/end"), (start,))
    assert site.requests[-1][1]["Cookie"] == "seen=1"
    assert "set-cookie" not in fetched.headers
    fetch(site.url(), site.guard())
    assert site.requests[-1][1]["Cookie"] is None


def test_a_chinese_name_and_path_are_encoded_and_a_dead_address_is_passed_over(site):
    site.serve("/%E6%8A%A5%E5%91%8A", gzip.compress(b"found"), Content_Encoding="gzip")
    guard = fake_guard("例子.test", {"xn--fsqu00a.test": ["127.0.0.2", "127.0.0.1"]})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.2", site.port))
        assert fetch(site.url("/报告", name="例子.test"), guard).body == b"found"


def test_a_redirect_loop_is_stopped(site):
    with pytest.raises(OverLimit, match="10 times"):
        fetch(site.serve("/loop", status=302, Location="/loop"), site.guard())


def stream(start, chunk, pause=0.0):
    def answer(handler):
        handler.wfile.write(start)
        while True:
            handler.wfile.write(chunk)
            time.sleep(pause)

    return answer


def test_an_endless_or_oversized_body_is_refused(site):
    site.serve("/endless", stream(b"HTTP/1.0 200 OK\r\n\r\n", b"x" * 2**16))
    site.serve("/declared", "x", Content_Length=2**40)
    for path in ("/endless", "/declared"):
        with pytest.raises(OverLimit, match="1 MiB"):
            fetch(site.url(path), site.guard(), max_bytes=2**20)


def test_a_compression_bomb_is_refused_before_it_is_expanded(site):
    bomb = gzip.compress(bytes(64 * 2**20))
    with pytest.raises(OverLimit, match="2 layers"):
        fetch(site.serve("/two", gzip.compress(bomb), Content_Encoding="gzip, gzip"), site.guard())
    url = site.serve("/bomb", bomb, Content_Encoding="gzip")
    tracemalloc.start()
    try:
        with pytest.raises(OverLimit):
            fetch(url, site.guard(), max_bytes=2**20)
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("start", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_slow_drip_of_headers_or_body_ends_at_the_time_limit(site, start):
    with pytest.raises(TimedOut, match=r"0\.3 s"):
        fetch(site.serve("/drip", stream(start, b"x", 0.05)), site.guard(), seconds=0.3)


def test_a_silent_resolver_ends_at_the_time_limit():
    released = threading.Event()
    guard = Guard(resolver=lambda host: released.wait() and [])
    with pytest.raises(TimedOut):
        fetch("http://silent.test/", guard, seconds=0.1)
    released.set()


def test_an_unknown_name_and_a_cut_body_are_unreachable(site):
    with pytest.raises(NameNotFound):
        fetch("http://unknown.test/", fake_guard())
    with pytest.raises(Unreachable):
        fetch(site.serve("/cut", "half", Content_Length=100), site.guard())


def test_the_certificate_is_verified_for_the_name_not_the_address(tmp_path, monkeypatch):
    pem = certificate(tmp_path, "shop.test")
    with Site(certificate=pem) as site:
        site.serve("/", "open")
        guard = site.guard(shop="127.0.0.1", other="127.0.0.1")
        with pytest.raises(TlsFailed, match=r"self.signed"):
            fetch(site.url(name="shop.test"), guard)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert fetch(site.url(name="shop.test"), guard).certificate
        site.serve("/away", status=302, Location=site.url(name="other.test"))
        with pytest.raises(TlsFailed, match="mismatch"):
            fetch(site.url("/away", name="shop.test"), guard)
