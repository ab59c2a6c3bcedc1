"""What every command does before and after its own work."""

import json
import socket
import sqlite3
from contextlib import closing

import pytest

from tests.support.processes import Boss


def sql(database, statement):
    with closing(sqlite3.connect(database)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_first_commands_at_once_share_one_private_data_folder(tmp_path):
    (tmp_path / "home").mkdir(mode=0o755)
    with Boss(tmp_path / "home", tmp_path) as boss:
        started = [boss.start("token", "create", name, "--scope", "read") for name in "abc"]
        assert [process.wait(90) for process in started] == [0, 0, 0]
        assert [token["name"] for token in boss.json("token", "list")] == ["a", "b", "c"]
    assert boss.home.stat().st_mode & 0o777 == 0o700
    assert sql(boss.home / "boss.sqlite3", "PRAGMA journal_mode") == [("wal",)]
    assert not (boss.home / "backups").exists()


def test_an_older_database_is_backed_up_and_then_migrated(boss):
    database = boss.home / "boss.sqlite3"
    sql(database, "DROP TABLE django_session")
    sql(database, "DELETE FROM django_migrations WHERE app = 'sessions'")
    boss("token", "list")
    [backup] = (boss.home / "backups").iterdir()
    tables = "SELECT count(*) FROM sqlite_master WHERE name IN ('django_session', 'core_job')"
    assert (sql(backup, tables), sql(database, tables)) == ([(1,)], [(2,)])


def test_a_newer_database_is_refused(boss):
    future = "INSERT INTO django_migrations (app, name, applied) VALUES ('core', '0999_new', '')"
    sql(boss.home / "boss.sqlite3", future)
    assert boss.json("token", "list", status=1)["error"]["code"] == "database_newer"


def test_a_damaged_database_is_named(boss):
    (boss.home / "boss.sqlite3").write_bytes(b"not a database" * 100)
    assert boss.json("token", "list", status=1)["error"]["code"] == "database_damaged"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("BOSS_DATABASE_URL", "mysql://me:hunter2@db/boss"),
        ("BOSS_DATABASE_URL", "postgresql://me:hunter2#@db/boss"),
        ("BOSS_REDIS_URL", "localhost:6379"),
        ("BOSS_PUBLIC_URL", "https://example.org/boss"),
        ("BOSS_THREADS", "many"),
        ("BOSS_HOME", "/dev/null/boss"),
    ],
)
def test_a_bad_setting_is_refused_by_name(boss, name, value):
    done = boss("token", "list", "--json", status=2, env={name: value})
    assert name in json.loads(done.stdout)["error"]["message"]
    assert "Traceback" not in done.stderr and "hunter2" not in done.stderr


@pytest.mark.parametrize(
    ("name", "url"),
    [("BOSS_DATABASE_URL", "postgresql://me:hunter2@{}/x"), ("BOSS_REDIS_URL", "redis://{}")],
)
def test_a_server_that_is_down_is_named(boss, name, url):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        env = {name: url.format(f"127.0.0.1:{deaf.getsockname()[1]}")}
        done = boss("up", "--port", "0", status=1, env=env)
    assert name in done.stderr and "refused" in done.stderr
    assert "Traceback" not in done.stderr and "hunter2" not in done.stderr


def test_a_busy_port_is_named(boss):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in boss("up", "--port", taken.getsockname()[1], status=1).stderr


def test_wrong_use_is_json_too(boss):
    assert boss.json("token", "create", "a", status=2)["error"]["code"] == "wrong_use"


def test_a_worker_without_redis_points_to_boss_up(boss):
    assert "boss up" in boss("worker", status=2).stderr
