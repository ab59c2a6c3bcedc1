"""A downloaded body handed to the file verifiers, under the name that its bytes bear out."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.message import Message
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from w3lib.encoding import resolve_encoding

from sandbox.fetch import Fetched
from verifiers.decoding import is_utf8
from verifiers.engine import verify_file
from verifiers.expectation import Expectation
from verifiers.filetypes import claimed_type, identify
from verifiers.registry import MIME_BY_EXTENSION, ZIP
from verifiers.report import Report

HTML = "text/html"

# What servers say when they do not know.
_VAGUE = ("text/plain", ZIP)


def body_name(fetched: Fetched) -> str:
    """Servers mislabel downloads, so each claim about the type is tried against the first bytes."""
    head = fetched.body[:4096]
    disposition = Message()
    disposition["Content-Disposition"] = fetched.headers.get("content-disposition", "")
    names = (disposition.get_filename(""), urlsplit(fetched.url).path)
    mime = "application/json" if fetched.mime.endswith("+json") else fetched.mime
    mime = HTML if mime == "application/xhtml+xml" else mime
    claims = [f".{end}" for end, known in MIME_BY_EXTENSION.items() if known == mime not in _VAGUE]
    if mime == HTML and head.lstrip().startswith((b"{", b"[")):  # PHP's default label, on an API
        claims = [".txt"]
    claims += [PurePosixPath(name).suffix for name in names]
    for name in (f"response{claim}" for claim in claims):
        if claimed_type(name) and identify(name, head)[1] is None:
            return name
    return "response.html" if not mime and head.lstrip().startswith(b"<") else "response"


def is_page(fetched: Fetched) -> bool:
    return claimed_type(body_name(fetched)) == HTML


def verify_body(
    fetched: Fetched, expectations: Mapping[str, Expectation], name: str | None = None
) -> Report:
    declared = None if is_utf8(fetched.body) else resolve_encoding(fetched.charset or "")
    with saved(fetched.body) as path:
        name = name or body_name(fetched)
        return verify_file(path, expectations, name=name, want_text=True, encoding=declared)


@contextmanager
def saved(data: bytes) -> Iterator[Path]:
    with TemporaryDirectory(prefix="boss-") as folder:
        path = Path(folder, "body")
        path.write_bytes(data)
        yield path
