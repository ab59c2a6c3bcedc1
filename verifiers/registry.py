"""Every file verifier. Its module is imported only when a file of its kind arrives."""

from dataclasses import dataclass
from importlib.util import find_spec

from verifiers import limits
from verifiers.limits import Limit

ZIP = "application/zip"
APK = "application/vnd.android.package-archive"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Verifier:
    id: str
    version: str
    # Defines `read(file: Submitted) -> Reading`.
    module: str
    # File name extension to MIME type.
    formats: dict[str, str]
    deliverable_types: tuple[str, ...]
    limits: tuple[Limit, ...] = ()
    libraries: tuple[str, ...] = ()
    # The cap on its child process. Without one, it runs in the caller's thread.
    memory_mb: int | None = None
    queue: str = "verify"

    @property
    def unavailable_reason(self) -> str | None:
        missing = [name for name in self.libraries if find_spec(name) is None]
        return f"not installed: {', '.join(missing)}" if missing else None


_TEXT_TYPES = ("knowledge.answer", "document", "file", "model.output", "data.output")
_ARCHIVE_LIMITS = (
    limits.ARCHIVE_DEPTH,
    limits.ARCHIVE_ENTRIES,
    limits.EXPANDED_BYTES,
    limits.EXPANSION_RATIO,
)

STORED = Verifier("stored-file", "1", "verifiers.formats.stored", {}, ("file", "media", "other"))

VERIFIERS = (
    Verifier(
        "text",
        "1",
        "verifiers.formats.text",
        {
            **dict.fromkeys(("txt", "text", "log", "rst"), "text/plain"),
            **dict.fromkeys(("md", "markdown"), "text/markdown"),
        },
        _TEXT_TYPES,
        (limits.TEXT_BYTES, limits.CHARACTERS),
    ),
    Verifier(
        "json",
        "1",
        "verifiers.formats.json_file",
        {
            "json": "application/json",
            "geojson": "application/geo+json",
            **dict.fromkeys(("jsonl", "ndjson"), "application/jsonl"),
        },
        _TEXT_TYPES,
        (limits.TEXT_BYTES, limits.JSON_DEPTH),
        ("jsonschema_rs",),
    ),
    Verifier(
        "table",
        "1",
        "verifiers.formats.table",
        {
            "csv": "text/csv",
            **dict.fromkeys(("tsv", "tab"), "text/tab-separated-values"),
            "xlsx": XLSX,
            "xlsm": "application/vnd.ms-excel.sheet.macroenabled.12",
        },
        ("data.output", "file"),
        (limits.TABLE_BYTES, limits.COLUMNS, limits.CELLS, *_ARCHIVE_LIMITS),
        ("polars", "python_calamine"),
        memory_mb=limits.TABLE_MEMORY_MB,
    ),
    Verifier(
        "html",
        "1",
        "verifiers.formats.html_file",
        dict.fromkeys(("html", "htm"), "text/html"),
        _TEXT_TYPES,
        (limits.TEXT_BYTES,),
        memory_mb=2048,
    ),
    Verifier(
        "xml",
        "1",
        "verifiers.formats.xml_file",
        {"xml": "application/xml", "svg": "image/svg+xml"},
        ("file", "data.output", "code.change"),
        (limits.TEXT_BYTES,),
        ("defusedxml",),
        memory_mb=2048,
    ),
    Verifier(
        "pdf",
        "1",
        "verifiers.formats.pdf",
        {"pdf": "application/pdf"},
        ("document", "file"),
        (limits.PAGES, limits.CHARACTERS),
        ("pypdf",),
        memory_mb=1024,
    ),
    Verifier(
        "docx",
        "1",
        "verifiers.formats.docx",
        {"docx": DOCX, "docm": "application/vnd.ms-word.document.macroenabled.12"},
        ("document", "file"),
        (*_ARCHIVE_LIMITS, limits.CHARACTERS),
        ("defusedxml",),
        memory_mb=1024,
    ),
    Verifier(
        "image",
        "1",
        "verifiers.formats.image",
        {
            **{kind: f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp", "avif")},
            **dict.fromkeys(("jpg", "jfif"), "image/jpeg"),
            **dict.fromkeys(("tif", "tiff"), "image/tiff"),
        },
        ("media", "file"),
        (limits.PIXELS, limits.FRAME_PIXELS),
        ("PIL",),
        memory_mb=2048,
    ),
    Verifier(
        "zip",
        "1",
        "verifiers.formats.archive",
        dict.fromkeys(("zip", "jar", "whl"), ZIP),
        ("software.package", "file"),
        _ARCHIVE_LIMITS,
        memory_mb=512,
    ),
    Verifier(
        "apk",
        "1",
        "verifiers.formats.apk",
        {"apk": APK},
        ("software.package", "file"),
        _ARCHIVE_LIMITS,
        memory_mb=512,
    ),
    STORED,
)

_BY_MIME = {mime: verifier for verifier in VERIFIERS for mime in verifier.formats.values()}
MIME_BY_EXTENSION = {key: mime for verifier in VERIFIERS for key, mime in verifier.formats.items()}


def verifier_for(mime: str) -> Verifier:
    return _BY_MIME.get(mime, STORED)
