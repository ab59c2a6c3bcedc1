import pytest

from core import blobs
from core.problems import Refused


@pytest.fixture(autouse=True)
def own_home(settings, tmp_path):
    settings.BOSS_HOME = tmp_path


def test_an_altered_or_missing_blob_is_never_read_back():
    blob = blobs.put([b"the ", b"result"])
    assert (blobs.read(blob.sha256), blob.size) == (b"the result", 10)
    with blobs.fetch(blob.sha256) as path:
        path.write_bytes(b"the rezult")
    with pytest.raises(blobs.BlobDamaged, match="altered"):
        blobs.read(blob.sha256)
    path.unlink()
    with pytest.raises(blobs.BlobDamaged, match="missing"):
        blobs.read(blob.sha256)


def test_delivering_a_damaged_blob_again_repairs_it():
    blob = blobs.put(b"the result")
    blobs.store().keep(blob.sha256)
    with blobs.fetch(blob.sha256) as path:
        path.write_bytes(b"the rezult")
    blobs.put(b"the result")
    assert blobs.read(blob.sha256) == b"the result"
    blobs.store().keep(blob.sha256)
    blobs.store().delete_temporary(blob.sha256)
    assert blobs.read(blob.sha256) == b"the result"


def test_a_stream_past_the_limit_is_refused_and_leaves_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(blobs, "MAX_BYTES", 100)
    with pytest.raises(Refused):
        blobs.put(iter(lambda: b"endless", None))
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]
