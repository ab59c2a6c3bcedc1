"""Checks of what is stored: the database, the audit chain, the blobs and the sealed keys."""

from collections.abc import Iterator

from django.conf import settings
from django.db import connection

from core import audit, schema, vault
from core.phrases import phrase
from core.problems import Problem
from gateway.choices import channels_in_use
from ops import storage
from ops.health.findings import Finding
from ops.models import Destination

_RESTORE = phrase("Stop AI BOSS, and run `boss restore` with a backup from before the damage.")
_MOST_NAMED = 20


def check_schema() -> Iterator[Finding]:
    applied = schema.applied_migrations()
    schema.refuse_newer(applied)
    if applied == schema.shipped_migrations():
        yield Finding("database", "ok", phrase("The database answers, and is up to date."))
    else:
        yield Finding(
            "database",
            "error",
            phrase("The database is older than this version of AI BOSS."),
            phrase("Run `boss up`, which migrates it."),
        )


def check_pages() -> Iterator[Finding]:
    """PostgreSQL has no such check built in."""
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        [(verdict,)] = cursor.execute("PRAGMA integrity_check(1)").fetchall()
        if verdict == "ok" and (orphan := cursor.execute("PRAGMA foreign_key_check").fetchone()):
            verdict = f"{orphan[0]} → {orphan[2]}"
    if verdict == "ok":
        yield Finding("database", "ok", phrase("Every page of the database is sound."))
    else:
        text = phrase("The database is damaged (%(detail)s).", detail=" ".join(verdict.split()))
        yield Finding("database", "error", text, _RESTORE)


def check_audit_chain() -> Iterator[Finding]:
    if (broken := audit.first_broken_link()) is None:
        text = phrase("The audit chain is whole (%(rows)s rows).", rows=audit.last_event_id())
        yield Finding("audit", "ok", text)
    else:
        text = phrase("Audit row %(id)s was altered, or follows a removed row.", id=broken)
        yield Finding("audit", "error", text, _RESTORE)


def check_blobs() -> Iterator[Finding]:
    found = storage.rehash()
    fix = phrase("Copy it back from the blobs folder of a backup, or deliver it again.")
    for sha256 in found.altered[:_MOST_NAMED]:
        text = phrase("The stored file %(file)s was altered.", file=storage.describe(sha256))
        yield Finding("blobs", "error", text, fix)
    for sha256 in found.missing[:_MOST_NAMED]:
        text = phrase("The stored file %(file)s is missing.", file=storage.describe(sha256))
        yield Finding("blobs", "error", text, fix)
    text = phrase(
        "Stored files read again: %(sound)s sound, %(altered)s altered, %(missing)s missing.",
        sound=found.sound,
        altered=len(found.altered),
        missing=len(found.missing),
    )
    yield Finding("blobs", "error" if found.altered or found.missing else "ok", text)


def check_sealed_keys() -> Iterator[Finding]:
    sealed = [(each.name, each.sealed_key) for each in channels_in_use() if each.sealed_key]
    sealed += Destination.objects.values_list("name", "sealed_url")
    if names := [name for name, secret in sealed if not _opens(secret)]:
        yield Finding(
            "keys",
            "error",
            phrase("The keys of %(names)s were sealed with another key file.", names=names),
            phrase(
                "Enter them again, or put the old %(file)s back in the data folder.",
                file=str(settings.BOSS_KEY_FILE.relative_to(settings.BOSS_HOME)),
            ),
        )
    else:
        yield Finding("keys", "ok", phrase("Every stored key can be read."))


def _opens(sealed: str) -> bool:
    try:
        vault.unseal(sealed)
    except Problem:
        return False
    return True
