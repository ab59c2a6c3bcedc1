"""Takes a backup while work goes on."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.apps import apps
from django.conf import settings
from django.utils import timezone

from core import audit, blobs, schema
from core.db import release_connection, write
from core.phrases import Phrase, phrase
from ops import storage
from ops.backup import tables
from ops.backup.manifest import MANIFEST, SECRETS, SETTINGS, Manifest
from ops.files import written_whole


@dataclass(frozen=True)
class Backup:
    manifest: Manifest
    size: int

    @property
    def contents(self) -> Phrase:
        return phrase(
            "It holds the database and %(blobs)s stored files, in %(mb)s MB.",
            blobs=len(self.manifest.named("blobs")),
            mb=round(self.size / 1024**2, 1),
        )

    @property
    def shortfall(self) -> Phrase | None:
        if not self.manifest.lost:
            return None
        return phrase(
            "Stored files that were already altered or missing, and are not in it: %(count)s. "
            "Keep your older backups, and run `boss doctor`.",
            count=len(self.manifest.lost),
        )


def write_backup(
    path: Path, *, actor: str, with_keys: bool = False, overwrite: bool = False
) -> Backup:
    manifest = Manifest(
        created_at=timezone.now(),
        migrations=sorted(schema.applied_migrations()),
        with_keys=with_keys,
    )
    with (
        written_whole(path, overwrite=overwrite) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        # Records first: a blob is stored before any row names it, and never changes.
        with tables.one_instant():
            for label, model in tables.saved_models(apps).items():
                _add(archive, manifest, f"tables/{label}.jsonl", tables.dump(model))
            needed = storage.referenced()
        release_connection()
        _add_blobs(archive, manifest, needed)
        home = settings.BOSS_HOME
        for pattern in SETTINGS + SECRETS if with_keys else SETTINGS:
            for each in home.glob(pattern):
                _add(archive, manifest, f"home/{each.relative_to(home)}", [each.read_bytes()])
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    with write():
        audit.record("backup.taken", "backup", actor=actor, with_keys=with_keys)
    return Backup(manifest, path.stat().st_size)


def _add(archive: ZipFile, manifest: Manifest, name: str, chunks: Iterable[bytes]) -> None:
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as member:
        for chunk in chunks:
            digest.update(chunk)
            member.write(chunk)
    manifest.files[name] = digest.hexdigest()


def _add_blobs(archive: ZipFile, manifest: Manifest, needed: set[str]) -> None:
    areas = storage.stored()
    for sha256 in sorted(needed | areas.keys()):
        name = f"blobs/{areas.get(sha256, 'long-term')}/{sha256[:2]}/{sha256}"
        try:
            with blobs.read_back(sha256) as path:
                archive.write(path, name, ZIP_STORED)
            manifest.files[name] = sha256
        except blobs.BlobDamaged:
            if sha256 in needed:
                manifest.lost.append(sha256)
