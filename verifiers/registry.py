"""Every file verifier. Its module is imported only when a file of its kind arrives."""

from dataclasses import dataclass
from importlib.util import find_spec

from verifiers import limits
from verifiers.limits import Limit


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
    STORED,
)

_BY_MIME = {mime: verifier for verifier in VERIFIERS for mime in verifier.formats.values()}
MIME_BY_EXTENSION = {key: mime for verifier in VERIFIERS for key, mime in verifier.formats.items()}


def verifier_for(mime: str) -> Verifier:
    return _BY_MIME.get(mime, STORED)
