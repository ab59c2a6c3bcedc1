"""`boss backup`, `restore` and `doctor`, as real commands."""

import json
import resource
import sqlite3
from contextlib import closing
from zipfile import ZipFile

import pytest
from django.utils import timezone

from core.problems import Problem
from ops.backup.restoring import restore
from tests.council.commands import query
from tests.ops.damage import alter_blob, rewrite_zip
from tests.support import every_record
from tests.support.processes import Boss

# What a restore changes on purpose.
CHANGED = ("core.event", "core.job", "plans.task", "plans.plan", "ops.destination")


@pytest.fixture
def backup(full_home):
    return full_home.parent / "backup.zip"


def tables_of(path):
    with ZipFile(path) as archive:
        return {
            name[7:-6]: sorted(
                json.dumps(json.loads(line), sort_keys=True) for line in archive.open(name)
            )
            for name in archive.namelist()
            if name.startswith("tables/")
        }


def assert_same_records(original, restored):
    before, after = tables_of(original), tables_of(restored)
    assert set(before["core.event"]) < set(after["core.event"])
    for label in before.keys() - CHANGED:
        assert before[label] == after[label], label


def errors(boss):
    report = boss.json("doctor", status=None)
    found = [each for each in report["findings"] if each["level"] == "error"]
    assert (report["status"] == "failed") == bool(found)
    return found


def test_every_record_comes_back_and_unfinished_work_is_paused(backup, tmp_path):
    boss = Boss(tmp_path / "new", tmp_path)

    said = boss("restore", backup)
    boss("backup", "again.zip")

    assert_same_records(backup, tmp_path / "again.zip")
    paused = query(boss, "SELECT key FROM plans_task WHERE status = 'paused' ORDER BY key")
    assert paused == [("guide",), ("unfinished",)]
    assert query(boss, "SELECT id FROM core_job") == []
    assert "Enter them again" in said.stderr
    assert [each["component"] for each in errors(boss)] == ["keys"]


def test_a_default_backup_holds_no_key_and_is_private(backup, full_home):
    with ZipFile(backup) as archive:
        everything = b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    keys = [path.read_text() for path in full_home.glob("keys/*")]
    planted = every_record.PLANTED_KEY, every_record.PLANTED_SECRET, every_record.PLANTED_TOKEN

    assert len(keys) == 2 and "another address" in everything
    assert not [secret for secret in (*keys, *planted) if secret in everything]
    assert backup.stat().st_mode & 0o077 == 0


@pytest.mark.django_db(transaction=True)
def test_a_damaged_foreign_or_newer_backup_changes_nothing(backup, tmp_path):
    def manifest(edit):
        def change(members):
            edit(content := json.loads(members["manifest.json"]), members)
            members["manifest.json"] = json.dumps(content)

        return change

    def blob(members):
        return next(name for name in members if name.startswith("blobs/"))

    def escape(content, members):
        name = "home/sites/../../outside.json"
        members[name], content["files"][name] = members[blob(members)], blob(members)[-64:]

    changes = [
        (lambda members: members.update({blob(members): b"x"}), "backup_damaged"),
        (lambda members: members.pop("tables/plans.task.jsonl"), "backup_damaged"),
        (lambda members: members.pop("manifest.json"), "backup_damaged"),
        (manifest(escape), "backup_damaged"),
        (manifest(lambda c, _: c["migrations"].append(["core", "9999_later"])), "database_newer"),
    ]
    for change, code in changes:
        with pytest.raises(Problem) as refused:
            changed = rewrite_zip(backup, tmp_path / "changed.zip", change)
            restore(changed, overwrite=True, hold_work=pytest.fail)
        assert refused.value.code == code


def test_data_is_replaced_only_when_told_and_is_then_set_aside(full_boss, backup):
    with closing(sqlite3.connect(full_boss.home / "boss.sqlite3")) as database, database:
        database.execute("UPDATE core_token SET revoked_at = ?", [str(timezone.now())[:19]])

    assert "--force" in full_boss("restore", backup, status=2).stderr
    full_boss("restore", backup, "--force")

    assert query(full_boss, "SELECT name FROM core_token WHERE revoked_at IS NULL") == []
    assert list(full_boss.home.glob("backups/before-restore-*/boss.sqlite3"))


def test_doctor_finds_an_altered_blob_an_altered_audit_row_and_an_open_key(full_boss):
    [(sha256,)] = query(full_boss, "SELECT sha256 FROM conversations_source")
    alter_blob(full_boss.home, sha256)
    with closing(sqlite3.connect(full_boss.home / "boss.sqlite3")) as database, database:
        database.execute("UPDATE core_event SET actor = 'someone' WHERE id = 7")
    (full_boss.home / "keys" / "vault.key").chmod(0o644)

    found = errors(full_boss)

    said = " ".join(each["text"] + each["fix"] for each in found)
    assert {each["component"] for each in found} == {"blobs", "audit", "file-modes"}
    assert f"{sha256} (disks.txt) was altered" in said
    assert "Audit row 7 " in said and "chmod 600" in said
    assert full_boss.json("backup", "b.zip", status=1)["lost"] == [sha256]


@pytest.mark.slow
def test_a_ruined_database_is_diagnosed_and_restored(full_boss, backup):
    (full_boss.home / "boss.sqlite3").write_bytes(b"not a database" * 1000)
    assert "damaged" in errors(full_boss)[0]["text"]
    full_boss("restore", backup, "--force")
    assert errors(full_boss) == []


def test_a_backup_that_runs_out_of_room_keeps_the_old_file(full_boss, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    (tmp_path / "b.zip").write_text("the old backup")
    command = full_boss.start("backup", "b.zip", "--force", preexec_fn=little_room)

    assert command.wait(90) == 1 and "Free some space" in command.err
    assert (tmp_path / "b.zip").read_text() == "the old backup"
    assert not list(tmp_path.glob("*.partial"))


def test_an_installation_moves_from_sqlite_to_postgresql(full_boss, postgres, tmp_path):
    moved = Boss(tmp_path / "moved", tmp_path, BOSS_DATABASE_URL=postgres.new_database())

    full_boss("backup", "sqlite.zip", "--with-keys")
    moved("restore", "sqlite.zip")
    moved("backup", "postgresql.zip")

    assert_same_records(tmp_path / "sqlite.zip", tmp_path / "postgresql.zip")
    assert errors(moved) == []


@pytest.mark.slow
def test_postgresql_is_replaced_only_when_told_and_moves_back(backup, scaled_boss, tmp_path):
    scaled_boss.token()
    scaled_boss("restore", backup, status=2)
    scaled_boss("restore", backup, "--force")
    # New rows need the sequences to have moved on.
    scaled_boss.python("from memory.models import Postings as P; P(block=0, data=b'').save()")
    scaled_boss.python("from memory.models import Postings as P; P.objects.latest('id').delete()")
    scaled_boss("backup", "postgresql.zip")
    back = Boss(tmp_path / "back", tmp_path)
    back("restore", "postgresql.zip")
    back("backup", "sqlite.zip")
    assert_same_records(backup, tmp_path / "sqlite.zip")


@pytest.mark.slow
def test_a_backup_from_an_older_version_is_migrated(boss, tmp_path):
    boss.token()
    boss.python(
        "from django.core.management import call_command\n"
        "call_command('migrate', 'ops', 'zero', verbosity=0)\n"
        "from django.db import connection\n"
        "from django.db.migrations.executor import MigrationExecutor\n"
        "from pathlib import Path\n"
        "from ops.backup import writing\n"
        "writing.apps = MigrationExecutor(connection)._create_project_state(True).apps\n"
        "writing.write_backup(Path('old.zip'), actor='owner')"
    )
    new = Boss(tmp_path / "new", tmp_path)
    new("restore", "old.zip")
    assert query(new, "SELECT id FROM ops_destination") == []
    assert query(new, "SELECT COUNT(*) FROM core_token") == [(1,)]


def test_the_dossier_commands_export_a_plan_and_check_it_with_no_data_folder(full_boss, tmp_path):
    [(plan,)] = query(full_boss, "SELECT plan_id FROM plans_task WHERE key = 'second'")
    exported = full_boss.json("dossier", "export", plan, "d.zip")
    stranger = Boss(tmp_path / "none", tmp_path)

    checked = stranger.json("dossier", "check", "d.zip")

    assert (checked["status"], checked["fingerprint"]) == ("passed", exported["fingerprint"])
    assert not stranger.home.exists()
