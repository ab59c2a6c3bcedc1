"""Showing and handing over files that nobody has vouched for. None of them ever runs."""

import csv
import io
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, Any, Literal

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.http import FileResponse, HttpRequest

from core import blobs
from core.phrases import phrase
from core.problems import Conflict
from core.texts import storable
from deliverables.models import Deliverable, Evidence
from verifiers.filetypes import UNKNOWN, identify, sniff
from verifiers.registry import XLSX

MAX_CHARACTERS = 200_000
MAX_ROWS, MAX_COLUMNS = 200, 50
# Browsers draw these without running anything from them. SVG is not one: it is shown as text.
IMAGES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp", "image/avif")
PDF = "application/pdf"
_DELIMITERS = {"text/csv": ",", "text/tab-separated-values": "\t"}
_HEAD, _CHUNK = 4096, 256 * 1024

Kind = Literal["markdown", "json", "text", "table", "image", "pdf", "reference", "none"]
_KINDS: dict[str, Kind] = {
    "text/markdown": "markdown",
    "application/json": "json",
    PDF: "pdf",
    **dict.fromkeys([*_DELIMITERS, XLSX], "table"),
    **dict.fromkeys(IMAGES, "image"),
}


@dataclass(frozen=True)
class Preview:
    """Plain data: whoever puts `text` or `rows` in a page still escapes them."""

    kind: Kind
    mime: str = ""
    text: str = ""
    # A table's first rows, its header among them.
    rows: list[list[str]] = field(default_factory=list)
    truncated: bool = False


def preview_of(deliverable: Deliverable) -> Preview:
    """It reads the store, so call it outside write(). Raises BlobDamaged."""
    if not deliverable.sha256:
        return Preview("reference", deliverable.mime, deliverable.reference)
    with blobs.read_back(deliverable.sha256) as path, path.open("rb") as file:
        head = file.read(_HEAD)
        mime = deliverable.mime or identify(deliverable.name, head)[0]
        file.seek(0)
        is_text = mime != UNKNOWN and not sniff(head)
        text = _text_as_checked(deliverable) or (_beginning(file) if is_text else "")
    kind = _KINDS.get(mime, "text" if text else "none")
    truncated, text = len(text) > MAX_CHARACTERS, text[:MAX_CHARACTERS]
    if kind != "table":
        return Preview(kind, mime, text, truncated=truncated)
    run = deliverable.verifications.order_by("id").last()
    rows = _rows(text, mime, run.facts if run else {})
    truncated = truncated or len(rows) > MAX_ROWS or any(len(row) > MAX_COLUMNS for row in rows)
    shown = [row[:MAX_COLUMNS] for row in rows[:MAX_ROWS]]
    return Preview(kind if rows else "text" if text else "none", mime, text, shown, truncated)


def download_response(
    request: HttpRequest, sha256: str, name: str, *, inline: bool = False
) -> FileResponse:
    """A stored file, once its hash is checked. `inline` holds only for a real image or PDF."""
    if not sha256:
        raise Conflict("no_file", phrase("This is a reference, so there is no file to download."))
    with blobs.read_back(sha256) as path:
        # An open file outlives the temporary copy that a remote store makes.
        return file_response(request, path.open("rb"), name, inline=inline)


def file_response(
    request: HttpRequest, file: IO[bytes], name: str, *, inline: bool = False
) -> FileResponse:
    """The response closes the file."""
    file.seek(0)
    real = sniff(file.read(_HEAD))
    file.seek(0)
    shown = inline and real in (*IMAGES, PDF)
    response = FileResponse(
        file,
        as_attachment=not shown,
        filename="".join(filter(str.isprintable, name)) or "file",
        content_type=real or UNKNOWN,
    )
    if isinstance(request, ASGIRequest):
        # Django would read a plain file into memory whole before sending any of it.
        response.streaming_content = _chunks(file)
    # A browser's PDF viewer does not start in a sandbox.
    confinement = "" if shown and real == PDF else "sandbox; default-src 'none'; "
    response["Content-Security-Policy"] = f"{confinement}frame-ancestors 'self'"
    response["X-Frame-Options"] = "SAMEORIGIN"
    response["X-Content-Type-Options"] = "nosniff"
    response["Cache-Control"] = "private, no-cache"
    return response


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    while chunk := await sync_to_async(file.read)(_CHUNK):
        yield chunk


def _text_as_checked(deliverable: Deliverable) -> str:
    """What the verifier extracted and the reviewer quoted, so no parser runs here."""
    read = deliverable.evidence.filter(kind=Evidence.Kind.CONTENT).exclude(text_sha256="")
    if not (evidence := read.order_by("id").last()):
        return ""
    with blobs.read_back(evidence.text_sha256) as path, path.open("rb") as file:
        return _beginning(file)


def _beginning(file: IO[bytes]) -> str:
    text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
    return storable(text.read(MAX_CHARACTERS + 1))


def _rows(text: str, mime: str, facts: dict[str, Any]) -> list[list[str]]:
    lines = io.StringIO(text, newline="")
    if mime == XLSX:
        # A workbook's text is each sheet's name, and then its rows with tabs between the cells.
        reader = csv.reader(islice(lines, 1, None), delimiter="\t", quoting=csv.QUOTE_NONE)
    else:
        reader = csv.reader(lines, delimiter=facts.get("delimiter") or _DELIMITERS[mime])
    with suppress(csv.Error):
        return list(islice(reader, MAX_ROWS + 1))
    return []
