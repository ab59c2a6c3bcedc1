"""Removes temporary files that nothing needs. The long-term area is never touched."""

from contextlib import suppress
from datetime import timedelta

from django.apps import apps
from django.conf import settings
from django.db import models
from django.db.models.functions import Cast
from django.utils import timezone

from core import audit, blobs
from core.db import write
from core.models import Event
from ops.storage import SHA256, referenced, stored

# A blob is stored before the row that names it, and a step may be paused between the two.
GRACE = timedelta(days=7)


def clean_up() -> None:
    """A chore."""
    spools, removed = _remove_spools(), _remove_temporary_blobs()
    if spools or removed:
        with write():
            audit.record("storage.cleaned", "storage", spools=spools, blobs=removed)


def _remove_spools() -> int:
    """What a process was writing when it died."""
    home, cutoff = settings.BOSS_HOME, (timezone.now() - GRACE).timestamp()
    removed = 0
    for path in [*home.glob("blobs/incoming/tmp*"), *home.glob("backups/*.partial")]:
        with suppress(FileNotFoundError):
            if path.is_file() and path.stat().st_mtime < cutoff:
                path.unlink()
                removed += 1
    return removed


def _remove_temporary_blobs() -> int:
    first, store = Event.objects.order_by("id").first(), blobs.store()
    if first is None:
        return 0
    # A blob that is older than this database belongs to another one, perhaps set aside for now.
    since, until = first.at, timezone.now() - GRACE
    old = {
        name
        for name, at in store.list("temporary")
        if since < at < until and SHA256.fullmatch(name)
    }
    kept = {name for name, area in stored().items() if area == "long-term"}
    unneeded = _unmentioned(old - kept - referenced()) | set(filter(_is_sound, old & kept))
    removed = 0
    # Listed again: the same bytes may have been delivered anew while the records were read.
    for name, at in store.list("temporary"):
        if name in unneeded and at < until:
            store.delete_temporary(name)
            removed += 1
    return removed


def _unmentioned(hashes: set[str]) -> set[str]:
    """Deleting cannot be undone, so any mention in any column, known or not, saves a blob."""
    for model in apps.get_models():
        for column in model._meta.concrete_fields:
            if hashes and _can_hold_a_hash(column):
                texts = model._base_manager.values_list(Cast(column.name, models.TextField()))
                for (text,) in texts.iterator():
                    hashes.difference_update(SHA256.findall(text or ""))
    return hashes


def _can_hold_a_hash(column: object) -> bool:
    if isinstance(column, models.CharField):
        return (column.max_length or 64) >= 64
    return isinstance(column, models.TextField | models.JSONField)


def _is_sound(sha256: str) -> bool:
    try:
        with blobs.read_back(sha256):
            return True
    except blobs.BlobDamaged:
        return False
