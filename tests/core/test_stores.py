"""One contract for every store, against real servers."""

import hashlib
import os
import tracemalloc
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from core import blobs
from core.problems import Refused, Unavailable
from core.stores.selection import open_store
from tests.support.storage import PASSWORD, SIGN_IN, USER, SeaweedFs, WebDav

S3 = pytest.param("s3", marks=pytest.mark.slow)
every_store = pytest.mark.parametrize("kind", ["folder", "webdav", "webdav-digest", S3])
remote_stores = pytest.mark.parametrize("kind", ["webdav", S3])


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    started = {}

    def running(kind):
        if kind not in started:
            folder = tmp_path_factory.mktemp(kind)
            server = SeaweedFs(folder) if kind == "s3" else WebDav(folder, "digest" in kind)
            server.start()
            started[kind] = server
        return started[kind]

    yield running
    for server in started.values():
        server.stop()


@pytest.fixture
def url(kind, servers):
    return "" if kind == "folder" else servers(kind).url.replace("boss", uuid.uuid4().hex)


@pytest.fixture
def store(url, settings, tmp_path):
    settings.BOSS_STORAGE_URL, settings.BOSS_HOME = url, tmp_path
    return blobs.store()


def listed(store, area):
    return [sha256 for sha256, _ in store.list(area)]


@every_store
@pytest.mark.parametrize("content", [b"", "报告\r\n".encode()])
def test_a_blob_is_read_back_from_its_own_area(store, content, tmp_path):
    assert listed(store, "temporary") == []
    blob = blobs.put(content)
    assert blobs.read(blob.sha256) == content
    [(sha256, stored_at)] = store.list("temporary")
    assert sha256 == hashlib.sha256(content).hexdigest()
    assert abs(datetime.now(UTC) - stored_at) < timedelta(minutes=10)
    assert listed(store, "long-term") == []
    with pytest.raises(FileNotFoundError), store.fetch("long-term", sha256):
        pass
    assert not any((tmp_path / "blobs" / "incoming").iterdir())


@every_store
def test_a_kept_blob_outlives_clean_up(store):
    kept, dropped = blobs.put(b"kept").sha256, blobs.put(b"dropped").sha256
    for _ in range(2):
        store.keep(kept)
        store.delete_temporary(kept)
        store.delete_temporary(dropped)
    assert (listed(store, "long-term"), listed(store, "temporary")) == ([kept], [])
    assert blobs.read(kept) == b"kept"
    with pytest.raises(FileNotFoundError):
        store.keep(dropped)
    with pytest.raises(blobs.BlobDamaged, match="missing"):
        blobs.read(dropped)


@every_store
def test_a_blob_altered_in_the_store_is_not_read_until_it_is_put_again(store, tmp_path):
    sha256 = blobs.put(b"total: 10").sha256
    (tmp_path / "other").write_bytes(b"total: 99")
    store.put("temporary", sha256, tmp_path / "other")
    with pytest.raises(blobs.BlobDamaged, match="altered"):
        blobs.read(sha256)
    blobs.put(b"total: 10")
    assert blobs.read(sha256) == b"total: 10"


@every_store
def test_workers_may_store_read_and_keep_the_same_blob_at_once(store):
    content = os.urandom(2**16)

    def work(_):
        sha256 = blobs.put(content).sha256
        first = blobs.read(sha256)
        store.keep(sha256)
        return first == blobs.read(sha256) == content

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


@remote_stores
def test_a_large_blob_is_streamed_both_ways(store):
    tracemalloc.start()
    try:
        blob = blobs.put(bytes([n]) * 2**20 for n in range(40))
        with blobs.read_back(blob.sha256) as path:
            assert path.stat().st_size == 40 * 2**20
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()


@remote_stores
def test_a_store_that_is_down_is_unavailable_and_loses_nothing(store, kind, servers):
    sha256 = blobs.put(b"safe").sha256
    servers(kind).stop()
    try:
        for attempt in (
            lambda: blobs.put(b"new"),
            lambda: blobs.read(sha256),
            lambda: store.keep(sha256),
            lambda: store.delete_temporary(sha256),
            lambda: listed(store, "temporary"),
        ):
            with pytest.raises(Unavailable, match=r"127\.0\.0\.1"):
                attempt()
    finally:
        servers(kind).start()
    assert blobs.read(sha256) == b"safe"


@remote_stores
@pytest.mark.parametrize("mistake", [(SIGN_IN, f"{USER}:wrong-s3cret"), ("dav/|blobs/", "gone/")])
def test_a_wrong_password_or_share_is_unavailable_and_not_a_lost_file(url, mistake, tmp_path):
    for old in mistake[0].split("|"):
        url = url.replace(old, mistake[1])
    with (
        pytest.raises(Unavailable) as problem,
        open_store(url, tmp_path).fetch("temporary", "a" * 64),
    ):
        pass
    assert "s3cret" not in str(problem.value)


@remote_stores
def test_access_gives_an_address_and_a_path_but_no_credential(store, url, tmp_path):
    access = store.access("long-term", "ab" * 32)
    assert access.address.startswith("http://127.0.0.1:")
    assert access.path.endswith(f"/long-term/ab/{'ab' * 32}")
    assert not any(secret in repr(access) for secret in (USER, PASSWORD, "s3cret"))
    public = url + ("&" if "?" in url else "?") + "public=https://files.test/"
    assert (
        open_store(public, tmp_path).access("temporary", "a" * 64).address == "https://files.test/"
    )


@pytest.mark.parametrize("kind", ["webdav"])
def test_the_path_in_access_is_where_the_file_really_is(store, servers):
    access = store.access("long-term", blobs.put(b"here", "long-term").sha256)
    assert (servers("webdav").folder / access.path.removeprefix("dav/")).read_bytes() == b"here"


@pytest.mark.parametrize("kind", ["webdav"])
def test_half_an_upload_never_replaces_a_whole_blob(store, servers, monkeypatch):
    server, content = servers("webdav"), b"whole" * 100
    sha256, app = blobs.put(content).sha256, server.app

    def filling_up(environ, start_response):
        if environ["REQUEST_METHOD"] != "PUT":
            return app(environ, start_response)
        path = environ["PATH_INFO"].encode("latin-1").decode().removeprefix("/dav/")
        (server.folder / path).write_bytes(environ["wsgi.input"].read()[:10])
        start_response("507 Insufficient Storage", [])
        return []

    monkeypatch.setattr(server, "app", filling_up)
    with pytest.raises(Unavailable, match="507"):
        blobs.put(content)
    assert blobs.read(sha256) == content
    assert not list(server.folder.glob("*/incoming/*"))


@pytest.mark.parametrize(
    "setting",
    [
        "ftp://me:s3cret@nas.test/boss",
        "/srv/s3cret",
        "https://me:s3cret/x@nas.test/dav",
        "https://me:12/s3cret@nas.test/dav",
        "https://me:a@b#s3cret@nas.test/dav",
        "https://nas.test/dav?password=s3cret",
        "s3://key:s3cret@bucket?endpoint=nas.test",
        "s3://key:s3cret@bucket?endpoint=http://nas.test&addressing=sideways",
    ],
)
def test_a_malformed_setting_is_refused_without_repeating_it(setting, tmp_path):
    with pytest.raises(Refused, match="BOSS_STORAGE_URL") as problem:
        open_store(setting, tmp_path)
    assert "s3cret" not in str(problem.value)
