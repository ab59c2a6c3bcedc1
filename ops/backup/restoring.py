"""Brings a backup back, into either database and any store. Nothing changes until it is proven."""

import hashlib
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from browser_bridge.store import write_private
from core import audit, blobs, outages, schema
from core.db import write
from core.locks import lock
from core.models import Token
from core.phrases import phrase
from core.problems import Conflict, Problem, Refused
from core.stores import Area
from ops.backup import tables
from ops.backup.manifest import MANIFEST, Manifest
from ops.backup.replacing import replaced_database
from ops.status import known_workers

_CHUNK = 1024**2


def restore(path: Path, *, overwrite: bool, hold_work: Callable[[], object]) -> Manifest:
    """`hold_work` runs in the restored database before anything else can see it."""
    with _nothing_running(), lock("migrate"), _verified(path) as (archive, manifest):
        if _holds_data() and not overwrite:
            reason = phrase(
                "This installation already has data. Add --force to replace it, or restore "
                "into an empty data folder or database."
            )
            raise Conflict("data_exists", reason)
        revoked = _revoked_tokens()
        set_aside = (
            settings.BOSS_HOME / "backups" / f"before-restore-{timezone.now():%Y%m%d-%H%M%S}"
        )
        _put_blobs(archive, manifest)
        with replaced_database(set_aside):
            _load_tables(archive, manifest)
            with write():
                # Going back in time must not let a revoked token in again.
                revived = Token.objects.filter(id__in=revoked, revoked_at=None)
                revived.update(revoked_at=timezone.now())
                hold_work()
                taken = manifest.created_at.isoformat()
                audit.record("backup.restored", "backup", actor=audit.OWNER, taken_at=taken)
        _put_home_files(archive, manifest, set_aside)
    return manifest


@contextmanager
def _nothing_running() -> Iterator[None]:
    running = Conflict("running", phrase("AI BOSS is running here. Stop it, then restore."))
    try:
        engine = lock("engine", wait=False)
    except BlockingIOError:
        raise running from None
    with engine:
        if known_workers():
            raise running
        yield


@contextmanager
def _verified(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    with path.open("rb") as file:
        name = path.name
        try:
            archive = ZipFile(file)
            name = MANIFEST
            manifest = Manifest.model_validate_json(archive.read(name))
            for name, sha256 in manifest.files.items():
                with archive.open(name) as member:
                    found = hashlib.file_digest(member, "sha256").hexdigest()  # type: ignore[call-overload]
                if found != sha256 or (name.startswith("blobs/") and not name.endswith(found)):
                    raise BadZipFile
        except (BadZipFile, KeyError, ValueError, EOFError, RuntimeError, OSError, zlib.error):
            raise _damaged(name) from None
        schema.refuse_newer(set(manifest.migrations))
        yield archive, manifest


def _damaged(name: str) -> Problem:
    reason = phrase(
        "This is not a whole backup: %(name)s is damaged or missing. Nothing was restored. "
        "Use another copy.",
        name=name,
    )
    return Refused("backup_damaged", reason)


def _holds_data() -> bool:
    try:
        return bool(schema.applied_migrations()) and audit.last_event_id() > 0
    except DatabaseError as error:
        # A damaged database is still somebody's data. One that is out of reach stops the restore.
        problem = outages.explain(error)
        if problem and problem.code != "database_damaged":
            raise
        return True


def _revoked_tokens() -> list[str]:
    with suppress(DatabaseError):
        return list(Token.objects.exclude(revoked_at=None).values_list("id", flat=True))
    return []


def _put_blobs(archive: ZipFile, manifest: Manifest) -> None:
    for name in manifest.named("blobs"):
        area: Area = "temporary" if name.startswith("blobs/temporary/") else "long-term"
        with archive.open(name) as member:
            blobs.put(iter(partial(member.read, _CHUNK), b""), area)


def _load_tables(archive: ZipFile, manifest: Manifest) -> None:
    """Into the tables as they were at the time of the backup, which are then migrated."""
    executor, then = MigrationExecutor(connection), set(manifest.migrations)
    graph = executor.loader.graph
    everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    steps = [step for step in everything if (step[0].app_label, step[0].name) in then]
    models = tables.saved_models(executor.migrate(None, plan=steps).apps)
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            if connection.vendor == "postgresql":
                # A migration in the same transaction leaves the keys that it added immediate.
                cursor.execute("SET CONSTRAINTS ALL DEFERRED")
            for label, model in models.items():
                if (name := f"tables/{label}.jsonl") not in manifest.files:
                    raise _damaged(name)
                with archive.open(name) as member:
                    tables.load(model, member)
            connection.check_constraints()
            for statement in connection.ops.sequence_reset_sql(no_style(), [*models.values()]):
                cursor.execute(statement)
    except (DataError, IntegrityError) as error:
        reason = phrase(
            "The database refused a record of the backup (%(detail)s). Nothing was restored.",
            detail=str(error).partition("\n")[0],
        )
        raise Problem("backup_refused", reason) from error
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def _put_home_files(archive: ZipFile, manifest: Manifest, set_aside: Path) -> None:
    for name in manifest.named("home"):
        relative, data = name.removeprefix("home/"), archive.read(name)
        target = settings.BOSS_HOME / relative
        if target.exists() and target.read_bytes() != data:
            (set_aside / relative).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy2(target, set_aside / relative)
        write_private(target, data)
