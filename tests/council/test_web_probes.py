"""The probes that only web seats can fail, on rounds put on record by the test."""

import pytest
from django.utils import timezone

from core.db import write
from council import contracts, ledger
from council.models import Council, Round
from council.report.contents import contents
from council.watchdog.examination import examine
from gateway.models import Channel
from gateway.seat_config import bridge
from tests.council.examples import BACKUPS
from tests.support.processes import wait_until


@pytest.fixture
def council(chamber):
    for name in chamber.seats:
        config = {"id": name, "profile": {"share_domains": [f"share.{name}.example"]}}
        web = {"protocol": "web-chat", "base_url": f"https://{name}.example/", "config": config}
        Channel.objects.filter(name=name).update(**web)
    return chamber.start(share_links=True)


def play(council, number, **links):
    with write():
        held = Round.objects.create(council=council, number=number, closed_at=timezone.now())
        for seat, position in zip(council.seats.all(), BACKUPS.blind, strict=True):
            ledger.enter(
                council,
                held,
                seat.role,
                contracts.Statement(position=position, supports=False),
                status="answered",
                access=seat.declaration["access"],
                replies=[{"text": position, "model": "", "share_link": links.get(seat.role)}],
            )
    examine(council, number)
    return {seat.role: seat.failed_probes for seat in council.seats.all() if seat.failed_probes}


def test_a_share_link_that_is_reused_or_on_another_domain_downgrades_its_seat(council):
    own = "https://share.seat1.example/a"
    assert play(council, 1, R1=own, R2="https://eu.share.seat2.example/b") == {}
    assert contents(council)["probes"]["share_links"] == "passed"
    failed = play(council, 2, R1=own, R2="https://share.seat2.example.org/c")
    assert failed == {"R1": ["share_links"], "R2": ["share_links"]}
    assert Council.find(council.id).status == "sitting"


def test_seats_with_a_cookie_in_common_are_downgraded_and_the_second_is_signed_out(council):
    store = bridge().store
    for name, hashes in {"seat1": ["aa"], "seat2": ["bb", "cc"], "seat4": ["cc"]}.items():
        store.update_status(name, secret_hashes=hashes)
    try:
        assert play(council, 1) == {"R2": ["cookies"], "R4": ["cookies"]}
        wait_until(lambda: not store.status("seat4").secret_hashes)
        assert store.status("seat2").secret_hashes
    finally:
        bridge().stop()
        for name in ("seat1", "seat2"):
            store.update_status(name, secret_hashes=[])
