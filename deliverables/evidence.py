"""Making evidence, and reading it again. Both touch the store, so they run outside write()."""

import hashlib
from typing import Any

from core import blobs
from core.texts import storable
from deliverables.models import Evidence


def gather(
    kind: str, source: str, *, data: bytes | None = None, text: str | None = None, **fields: Any
) -> Evidence:
    """Unsaved evidence, with its bytes and its text already stored."""
    evidence = Evidence(kind=kind, source=storable(source)[:255], **fields)
    if data is not None:
        evidence.sha256 = blobs.put(data).sha256
    if text is not None:
        encoded = storable(text).encode()
        same = hashlib.sha256(encoded).hexdigest() == evidence.sha256
        evidence.text_sha256 = evidence.sha256 if same else blobs.put(encoded).sha256
        evidence.sha256 = evidence.sha256 or evidence.text_sha256
    return evidence


def text_of(evidence: Evidence) -> str:
    return blobs.read(evidence.text_sha256).decode()
