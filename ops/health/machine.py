"""Checks of the machine and the data folder. None needs the database."""

import sqlite3
import stat
from collections.abc import Iterator

from django.conf import settings
from django.db import connection

from core.phrases import phrase
from ops.health.findings import Finding
from ops.status import machine
from sandbox.chromium import ChromiumMissing, find_chromium

_GB = 1024**3


def check_resources() -> Iterator[Finding]:
    now = machine()
    free, available = now["disk_free_bytes"], now["memory_available_bytes"]
    disk = phrase("The data folder's disk has %(gb)s GB free.", gb=round(free / _GB, 1))
    if free < 2 * _GB:
        fix = phrase("Free some space. Old files in the data folder's backups/ can go.")
        yield Finding("disk", "error" if free < _GB / 10 else "warning", disk, fix)
    else:
        yield Finding("disk", "ok", disk)

    memory = phrase("%(gb)s GB of memory is available.", gb=round(available / _GB, 1))
    if available < _GB / 2:
        fix = phrase("A browser needs more. Stop another program, or restart the bridge.")
        yield Finding("memory", "warning", memory, fix)
    else:
        yield Finding("memory", "ok", memory)

    load = phrase("The load is %(load)s on %(cores)s cores.", load=now["load"], cores=now["cores"])
    if now["load"] > 2 * now["cores"]:
        yield Finding("load", "warning", load, phrase("See what else is using this machine."))
    else:
        yield Finding("load", "ok", load)


def check_file_modes() -> Iterator[Finding]:
    home = settings.BOSS_HOME
    private = [home, *home.glob("keys"), *home.glob("keys/*")]
    private += home.glob("bridge/seats/*/storage-state.json")
    exposed = [path for path in private if stat.S_IMODE(path.stat().st_mode) & 0o077]
    for path in exposed:
        name = "$BOSS_HOME" + str(path).removeprefix(str(home))
        yield Finding(
            "file-modes",
            "error",
            phrase("Other users of this machine have access to %(name)s.", name=name),
            phrase('Run: chmod %(mode)s "%(name)s"', mode=700 if path.is_dir() else 600, name=name),
        )
    if not exposed:
        yield Finding("file-modes", "ok", phrase("The data folder and its keys are private."))


def check_chromium() -> Iterator[Finding]:
    try:
        find_chromium()
    except ChromiumMissing:
        yield Finding(
            "chromium",
            "warning",
            phrase("Chromium was not found, so web chats and checks of sites cannot run."),
            phrase("Install Chromium or Chrome, or point BOSS_CHROMIUM at it."),
        )
    else:
        yield Finding("chromium", "ok", phrase("Chromium is installed."))


def check_sqlite_version() -> Iterator[Finding]:
    if connection.vendor != "sqlite":
        return
    text = phrase("SQLite is version %(version)s.", version=sqlite3.sqlite_version)
    if has_wal_reset_fix(sqlite3.sqlite_version_info):
        yield Finding("sqlite", "ok", text)
    else:
        fix = phrase(
            "It has a rare fault that can damage a database when several connections write at "
            "once. Use a Python with SQLite 3.51.3 or newer, and keep backups."
        )
        yield Finding("sqlite", "warning", text, fix)


def has_wal_reset_fix(version: tuple[int, int, int]) -> bool:
    """SQLite calls it the WAL-reset bug. Two older series got the fix too."""
    backports = {(3, 44): 6, (3, 50): 7}
    return version >= (3, 51, 3) or version[2] >= backports.get(version[:2], 1000)
