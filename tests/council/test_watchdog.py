"""The watchdog runs in its own process in every one of these."""

import threading

import psutil

from core import jobs
from core.db import write
from council.models import Council, Round
from council.report.formats import Report
from council.watchdog.launcher import ensure_watchdog, is_running
from gateway.models import Call, Channel
from plans.models import Task
from plans.moves import move_task
from tests.council.cast import Cast, as_reply, holds_out
from tests.support.model_server import Reply
from tests.support.processes import wait_until


def watchdogs():
    children = psutil.Process().children()
    alive = [each for each in children if each.status() != psutil.STATUS_ZOMBIE]
    return [each for each in alive if "council.watchdog" in each.cmdline()]


def wait_for_abort(council):
    def aborted():
        ensure_watchdog()
        return Council.find(council.id).status == "aborted"

    wait_until(aborted)


def take_job(council):
    """As a worker that then does nothing more."""
    with write():
        lease = jobs.claim(f"task:{council.task_id}")
        move_task(Task.find(council.task_id), "running", lease=lease)
    return lease


def test_a_runaway_council_blows_the_token_fuse_and_its_calls_in_flight_are_cut(chamber):
    def glutton(asked, usual):
        if asked.round == 2:
            wait_until(lambda: chamber.cast.prompts("R2", 2))
            return as_reply(usual, usage=(900_000, 900_000))
        return None

    def endless(asked, usual):
        return Reply(hang=True) if asked.round == 2 else None

    council = chamber.hold(Cast(R1=glutton, R2=endless))
    assert (council.status, council.rounds.count()) == ("aborted", 2)
    assert council.log.last().kind == "fuse"
    assert Call.objects.get(key__contains=":2:R2:").status == "cancelled"
    assert not chamber.cast.prompts("R2", 3)
    assert Report.of(council).data["rules"]["H5"]["holds"]
    assert council.task.status == "owner_decision"


def test_a_call_that_would_pass_the_token_cap_is_never_sent(chamber):
    cast = Cast(R5=holds_out, everyone=lambda asked, usual: as_reply(usual, usage=(1500, 500)))
    council = chamber.hold(cast, max_tokens=30_000)
    assert council.status == "aborted"
    assert "token fuse" in council.reason_text
    assert 10_000 < Report.of(council).data["cost"]["tokens"] <= 30_000


def test_a_council_past_its_round_cap_is_stopped(chamber):
    council = chamber.start(max_rounds=5)
    take_job(council)
    Round.objects.bulk_create(Round(council=council, number=number) for number in range(1, 7))
    wait_for_abort(council)
    assert "cap of 5 rounds" in Council.find(council.id).reason_text


def test_a_hung_worker_loses_its_lease_and_the_council_still_ends_in_a_report(chamber):
    council = chamber.start(thresholds={"silence_seconds": 0.5})
    lease = take_job(council)
    wait_for_abort(council)
    assert not jobs.Job.objects.filter(lease=lease.token).exists()
    council = chamber.finish(council)
    assert council.task.status == "owner_decision"
    assert "no sign of life" in Report.of(council).markdown()
    assert chamber.cast.heard == []


def test_a_call_that_never_ends_counts_as_a_hang(chamber):
    cast = Cast(R2=lambda asked, usual: Reply(hang=True))
    council = chamber.hold(cast, thresholds={"silence_seconds": 1, "turn_seconds": 0.5})
    assert council.log.last().kind == "heartbeat"
    assert council.task.status == "owner_decision"


def test_no_council_passes_a_round_that_the_watchdog_has_not_examined(chamber):
    """A frozen watchdog holds the council back. Once it is dead, another takes its place."""
    frozen = []

    def freeze(asked, usual):
        if asked.round == 5:
            # While this holds the database's lock, the watchdog cannot be frozen holding it.
            with write():
                frozen.extend(watchdogs())
                frozen[0].suspend()
                wait_until(lambda: frozen[0].status() == psutil.STATUS_STOPPED)

    council = chamber.start(Cast(R1=freeze))
    worker = threading.Thread(target=chamber.finish, args=[council])
    worker.start()
    try:
        wait_until(council.rounds.filter(number=5).exclude(closed_at=None).exists)
        worker.join(1)
        assert Council.find(council.id).status == "sitting"
    finally:
        frozen[0].kill()
        worker.join()
    assert Council.find(council.id).status == "consensus"
    assert is_running()


def test_two_seats_that_one_endpoint_answers_with_one_model_are_downgraded(chamber):
    def rerouted(asked, usual):
        return as_reply(usual, model="model-1")

    council = chamber.hold(Cast(R2=rerouted))
    failed = {seat.role: seat.failed_probes for seat in council.seats.all() if seat.failed_probes}
    assert failed == {"R1": ["endpoint"], "R2": ["endpoint"]}
    probes = Report.of(council).data["probes"]
    assert probes == {
        "likeness": "passed",
        "endpoint": "failed",
        "cookies": "not_run",
        "share_links": "not_run",
    }


def test_a_server_that_puts_one_label_on_every_answer_leaves_the_probe_not_run(chamber):
    council = chamber.hold(Cast(everyone=lambda asked, usual: as_reply(usual, model="gateway")))
    assert council.status == "consensus"
    assert Report.of(council).data["probes"]["endpoint"] == "not_run"


def test_an_endpoint_that_begins_to_answer_every_seat_with_one_model_stops_the_council(chamber):
    def falls_back(asked, usual):
        return as_reply(usual, model="spare") if asked.round > 1 else None

    council = chamber.hold(Cast(everyone=falls_back))
    assert (council.status, council.rounds.count()) == ("aborted", 3)


def test_seats_moved_onto_one_key_after_they_were_declared_are_downgraded(chamber):
    council = chamber.start()
    key = Channel.objects.get(name="seat1").sealed_key
    Channel.objects.filter(name__in=["seat2", "seat4"]).update(sealed_key=key)
    council = chamber.finish(council)
    assert council.status == "aborted"
    assert [seat.role for seat in council.seats.all() if seat.failed_probes] == ["R1", "R2", "R4"]
