"""The report with every raw answer and page snapshot, as a ZIP that can be checked offline."""

import hashlib
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from core import blobs
from council.models import Council
from council.records import Proceedings
from council.report.contents import evidence, snapshot_listing
from council.report.formats import Report

BUNDLE_NAME = "evidence.zip"


def write_bundle(council: Council, report: Report, target: IO[bytes]) -> None:
    """Unpacked, `sha256sum -c SHA256SUMS` checks it. A damaged snapshot is listed and left out."""
    hashes = {}
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in _texts(council, report):
            hashes[name] = hashlib.sha256(text.encode()).hexdigest()
            archive.writestr(name, text)
        for _, reply in evidence(Proceedings.of(council)):
            for file, sha256 in reply.get("files", {}).items():
                name = f"{reply['folder']}/page/{file}"
                hashes[name] = sha256
                with suppress(blobs.BlobDamaged):
                    archive.writestr(name, blobs.read(sha256))
        archive.writestr("SHA256SUMS", snapshot_listing({"files": hashes}))


def _texts(council: Council, report: Report) -> Iterator[tuple[str, str]]:
    yield from report.files().items()
    for entry, reply in evidence(Proceedings.of(council)):
        yield f"{reply['folder']}/answer.txt", reply["text"]
        if listing := snapshot_listing(reply):
            yield entry["file"], listing
