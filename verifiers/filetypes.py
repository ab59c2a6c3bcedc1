"""A file's real type, from its first bytes, against the type that its name claims."""

import re
from pathlib import Path

from verifiers.registry import APK, DOCX, MIME_BY_EXTENSION, XLSX, ZIP
from verifiers.report import Finding, finding

UNKNOWN = "application/octet-stream"
OLE = "application/x-ole-storage"

# Each signature is strict enough that no sentence or table header begins with it.
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a.{0,8}?[\x00-\x08\x80-\xff]",
    "image/webp": rb"RIFF....WEBP",
    "image/bmp": rb"BM....\0\0\0\0..\0\0",
    "image/tiff": rb"II[*+]\0|MM\0[*+]",
    "image/avif": rb"\0...ftypavi[fs]",
    "image/heic": rb"\0...ftyp(?:hei[cx]|mif1)",
    "video/mp4": rb"\0...ftyp",
    "video/webm": rb"\x1a\x45\xdf\xa3",
    "audio/wav": rb"RIFF....WAVE",
    "audio/mpeg": rb"ID3[\x02-\x04]",
    "audio/ogg": rb"OggS\0",
    "application/pdf": rb"(?:\xef\xbb\xbf)?\s*%PDF-\d",
    ZIP: rb"PK\x03\x04|PK\x05\x06|PK\x07\x08",
    OLE: rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
    "application/gzip": rb"\x1f\x8b\x08",
    "application/x-xz": rb"\xfd7zXZ\0",
    "application/x-bzip2": rb"BZh[1-9]1AY&SY",
    "application/x-7z-compressed": rb"7z\xbc\xaf\x27\x1c",
    "application/vnd.rar": rb"Rar!\x1a\x07",
    "application/x-tar": rb".{257}ustar(?:\0|  \0)",
    "application/x-executable": rb"\x7fELF|MZ.\0",
    "application/vnd.sqlite3": rb"SQLite format 3\0",
}
_SIGNATURE = re.compile(b"|".join(b"(%b)" % each for each in _SIGNATURES.values()), re.DOTALL)
_SIGNED = tuple(_SIGNATURES)
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html[\s>])", re.IGNORECASE)
_MAY_HOLD_HTML = ("text/html", "text/plain", "application/xml")
_CONTROL = re.compile(rb"[\x00-\x07\x0e-\x19\x1c-\x1f]")

# Types that no verifier reads, but that a name can still claim falsely.
_CLAIMED = {
    "mp4": "video/mp4",
    "webm": "video/webm",
    "wav": "audio/wav",
    "ogg": "audio/ogg",
    "heic": "image/heic",
    "gz": "application/gzip",
    "tgz": "application/gzip",
    "xz": "application/x-xz",
    "bz2": "application/x-bzip2",
    "7z": "application/x-7z-compressed",
    "rar": "application/vnd.rar",
    "pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    **MIME_BY_EXTENSION,
}
_ZIP_PARTS = {"AndroidManifest.xml": APK, "word/document.xml": DOCX, "xl/workbook.xml": XLSX}


def sniff(head: bytes) -> str | None:
    """The binary type that these first bytes announce."""
    match = _SIGNATURE.match(head)
    return _SIGNED[match.lastindex - 1] if match and match.lastindex else None


def zip_type(names: list[str]) -> str:
    return next((mime for part, mime in _ZIP_PARTS.items() if part in names), ZIP)


def claimed_type(name: str) -> str | None:
    return _CLAIMED.get(Path(name).suffix[1:].lower())


def identify(name: str, head: bytes) -> tuple[str, Finding | None]:
    """The type to read the file as, and a finding when its name is untrue."""
    claimed, real = claimed_type(name), sniff(head)
    is_text = head.startswith((b"\xff\xfe", b"\xfe\xff")) or not _CONTROL.search(head)
    plain = "text/plain" if head and is_text else UNKNOWN
    if claimed is None:
        return real or plain, None
    # A failed download leaves the server's error page under the wanted file's name.
    if real is None and _WEB_PAGE.match(head) and claimed not in _MAY_HOLD_HTML:
        real = "text/html"
    if real == _container(claimed):
        return claimed, None
    if real == OLE and _container(claimed) == ZIP:
        return real, finding(
            "“%(name)s” is protected by a password, or is an old Office file that was renamed. "
            "Save it again in the current format, without a password.",
            code="wrong-type",
            name=name,
        )
    return real or plain, wrong_type(name, real or plain)


def wrong_type(name: str, real: str) -> Finding:
    return finding(
        "The content of “%(name)s” is %(real)s, not what its extension claims. "
        "Deliver the real file, or correct the name.",
        code="wrong-type",
        name=name,
        real=real,
    )


def _container(mime: str) -> str | None:
    """The signature that a file of this type begins with. Text has none."""
    if mime in _SIGNATURES:
        return mime
    return ZIP if mime.startswith("application/vnd.") else None
