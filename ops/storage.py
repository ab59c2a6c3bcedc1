"""Which blobs the records refer to, and whether the store still holds them unchanged."""

import re
from dataclasses import dataclass, field

from django.db.models import Q

from conversations.models import Source
from core import blobs
from core.db import release_connection
from core.models import DataClass
from core.stores import Area
from council.models import Statement
from deliverables.models import Deliverable, Evidence
from gateway.models import Call

SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass
class Rehashed:
    sound: int = 0
    altered: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)


def referenced() -> set[str]:
    """Every blob that must exist. A new column that names one belongs here."""
    hashes: set[str] = set()
    for model, column in (
        (Deliverable, "sha256"),
        (Evidence, "sha256"),
        (Evidence, "text_sha256"),
        (Source, "sha256"),
    ):
        hashes.update(model._default_manager.values_list(column, flat=True).iterator())
    for replies in Statement.objects.values_list("replies", flat=True).iterator():
        for reply in replies:
            hashes.update((reply.get("files") or {}).values())
    for extras in Call.objects.filter(extras__has_key="snapshot").values_list("extras", flat=True):
        hashes.update((extras["snapshot"] or {}).get("files", {}).values())
    return hashes - {""}


def stored() -> dict[str, Area]:
    """Each blob in the store. Files that a NAS or a desktop has left there are not blobs."""
    # In this order, so that a blob which is being kept meanwhile is seen in one of the two.
    areas: tuple[Area, ...] = ("temporary", "long-term")
    return {
        name: area
        for area in areas
        for name, _ in blobs.store().list(area)
        if SHA256.fullmatch(name)
    }


def rehash() -> Rehashed:
    needed, found = referenced(), Rehashed()
    release_connection()
    for sha256 in sorted(needed | stored().keys()):
        try:
            with blobs.read_back(sha256):
                found.sound += 1
        except blobs.BlobDamaged as damaged:
            if damaged.code == "blob_altered":
                found.altered.append(sha256)
            elif sha256 in needed:
                found.missing.append(sha256)
    return found


def describe(sha256: str) -> str:
    """Its hash, and its name unless that is private: a reviewer may read the report."""
    nameable = Q(sha256=sha256) & ~Q(data_class=DataClass.PRIVATE)
    name = (
        Deliverable.objects.filter(nameable).values_list("name", flat=True).first()
        or Source.objects.filter(nameable).values_list("label", flat=True).first()
    )
    return f"{sha256} ({name})" if name else sha256
