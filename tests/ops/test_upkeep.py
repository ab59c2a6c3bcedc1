import os
import time
from datetime import timedelta

import pytest
from django.conf import settings

from conversations.topics import add_message, open_topic
from core import blobs
from core.models import Event
from council.models import Declaration
from deliverables.models import Deliverable
from gateway.models import Channel
from ops import cleanup, storage, upkeep
from ops.health.checks import diagnose
from ops.health.machine import has_wal_reset_fix
from orchestrator.councils import start_council
from tests.council.cast import seat_channels
from tests.ops.damage import alter_blob
from tests.support import loop, plans
from tests.support.model_server import ModelServer

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def own_store(settings, tmp_path):
    settings.BOSS_HOME = tmp_path


def temporary():
    return {name for name, _ in blobs.store().list("temporary")}


def kinds(prefix):
    return [
        *Event.objects.filter(kind__startswith=prefix).order_by("id").values_list("kind", flat=True)
    ]


def test_clean_up_removes_only_old_blobs_that_nothing_mentions(model, monkeypatch):
    model.script.work = lambda request: "Too short." if "(open)" in request.prompt else plans.GUIDE
    loop.run(plans.plan(plans.task("accepted"), plans.task("open")))
    orphan, mentioned, foreign = (blobs.put(word).sha256 for word in (b"a", b"b", b"c"))
    kept = blobs.put(b"d", "long-term").sha256
    add_message(open_topic("Notes", actor="owner").id, "owner", "See this", file=mentioned)
    os.utime(next(settings.BOSS_HOME.glob(f"blobs/temporary/*/{foreign}")), (1, 1))
    spool = settings.BOSS_HOME / "blobs" / "incoming" / "tmpleft"
    spool.touch()
    before = temporary()
    cleanup.clean_up()
    assert temporary() == before and spool.exists()

    monkeypatch.setattr(cleanup, "GRACE", timedelta())
    cleanup.clean_up()

    waiting = Deliverable.objects.get(name="open.md").sha256
    assert temporary() == {waiting, mentioned, foreign}
    assert orphan not in storage.stored() and not spool.exists()
    assert blobs.read(kept) == b"d"
    assert storage.rehash() == storage.Rehashed(sound=5)


def test_a_blob_that_is_delivered_again_during_clean_up_stays(monkeypatch):
    open_topic("First", actor="owner")
    time.sleep(0.02)
    sha256 = blobs.put(b"again").sha256

    def delivered_meanwhile():
        time.sleep(0.02)
        blobs.put(b"again")
        return set()

    monkeypatch.setattr(cleanup, "GRACE", timedelta())
    monkeypatch.setattr(cleanup, "referenced", delivered_meanwhile)
    cleanup.clean_up()
    assert temporary() == {sha256}


def test_rehashing_logs_an_altered_or_missing_file(model):
    loop.run(plans.plan())
    sha256 = Deliverable.objects.get().sha256
    upkeep.rehash_storage()
    alter_blob(settings.BOSS_HOME, sha256)
    upkeep.rehash_storage()
    assert kinds("storage.") == ["storage.checked", "storage.damaged"]
    for path in list(settings.BOSS_HOME.glob(f"blobs/*/*/{sha256}")):
        path.unlink()
    assert storage.rehash().missing == [sha256]


def test_a_channel_is_watched_without_a_model_call_and_each_change_is_logged_once():
    with ModelServer() as server:
        server.channel("listed")
        server.channel("no list", base_url=f"{server.url}/other")
        upkeep.watch_channels()
    assert (kinds("channel."), server.requests) == ([], [])
    Channel.objects.filter(name="no list").update(enabled=False)

    with ModelServer() as gone:
        Channel.objects.update(base_url=gone.url)
    upkeep.watch_channels()
    upkeep.watch_channels()
    assert any(each.component == "channels" and each.level == "warning" for each in diagnose())
    with ModelServer(port=gone.server_port):
        upkeep.watch_channels()
    assert kinds("channel.") == ["channel.unreachable", "channel.reachable"]


def test_the_weekly_reminder_names_the_seats_whose_declaration_is_old(model):
    council = start_council("Which disk?", {"seats": seat_channels(model)}, actor="owner")
    upkeep.remind_of_declarations()
    old = council.created_at - timedelta(days=8)
    Declaration.objects.create(channel=Channel.objects.get(name="seat2"), reviewed_at=old)
    upkeep.remind_of_declarations()
    assert Event.objects.get(kind="declaration.review_due").data == {"names": ["seat2"]}


def test_only_sqlite_versions_with_the_wal_fix_pass():
    assert all(map(has_wal_reset_fix, [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]))
    assert not any(map(has_wal_reset_fix, [(3, 40, 1), (3, 45, 9), (3, 50, 6), (3, 51, 2)]))
