"""For councils in real processes."""

import sqlite3
from contextlib import closing, suppress

import psutil

from tests.council.examples import BACKUPS

COUNCIL = ["council", BACKUPS.question, "--seats", "seat1,seat2,seat3,seat4,seat5"]


def add_channels(boss, server, seats=5):
    boss.python(
        "from tests.council.cast import seat_channels\n"
        "from tests.support.model_server import ModelServer\n"
        f"seat_channels(ModelServer(), {seats}, base_url={server.url!r})"
    )


def kill_everything(process, boss):
    """kill -9 for a command, this data folder's bridge, and all that they started."""
    bridge = boss.python("from gateway.seat_health import bridge_health as h; print(h().pid or '')")
    heads = [psutil.Process(int(pid)) for pid in (process.pid, bridge) if pid]
    for each in [*heads, *(child for head in heads for child in head.children(recursive=True))]:
        with suppress(psutil.NoSuchProcess):
            each.kill()
    process.wait()


def query(boss, sql):
    with closing(sqlite3.connect(boss.home / "boss.sqlite3", timeout=30)) as database:
        return database.execute(sql).fetchall()
