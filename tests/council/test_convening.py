"""Who may sit, and the task's controls over a council."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.sources import stage_upload
from core.problems import Refused
from council.convening import save_default_seats, seating
from council.declarations import due_for_review, review_declaration
from council.models import Council
from council.report.formats import Report
from deliverables.decisions import decide
from gateway.models import Call, Channel
from orchestrator.engine.runner import run_job
from plans.control import cancel_task, pause_task, resume_task
from plans.models import Plan
from tests.council.cast import CONCLUSION, Cast, holds_out
from tests.council.examples import BACKUPS, DATABASE
from tests.support import loop, plans
from tests.support.model_server import Reply


def change(names, **fields):
    Channel.objects.filter(name__in=names).update(**fields)


@pytest.mark.parametrize(
    ("names", "fields", "why"),
    [
        (["seat1", "seat2", "seat3", "seat4"], {"vendor": "Acme"}, "Declared vendors: 2"),
        (["seat1", "seat2", "seat3"], {"vendor": ""}, "Declared vendors: 2"),
        (["seat2"], {"family": "F1 "}, "seat1, seat2 share a model family"),
        (["seat1", "seat5"], {"account": "acme:me"}, "seat1, seat5 share an account"),
        (["seat2", "seat3"], {"sealed_key": ""}, "seat2, seat3 share an endpoint and its key"),
    ],
)
def test_seats_that_are_not_independent_are_refused_before_anything_is_stored(
    chamber, names, fields, why
):
    change(names, **fields)
    with pytest.raises(Refused, match=why):
        chamber.start()
    assert not Plan.objects.exists()


def test_one_address_spelled_two_ways_is_one_endpoint(chamber):
    change(["seat1"], sealed_key="", base_url="https://Router.example:443/v1/")
    change(["seat2"], sealed_key="", base_url="https://router.example/v1")
    assert len(seating({"seats": chamber.seats}).breaches) == 1


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"seats": ["seat1", "seat2"]}, "needs five seats"),
        ({"seats": ["seat1", "seat2", "seat3", "seat4", "nobody"]}, "No channel is named nobody"),
        ({"max_rounds": 4}, "max_rounds"),
        ({"max_tokens": 0}, "max_tokens"),
        ({"question": " "}, "The question is empty"),
        ({"question": "x" * 20_001}, "the limit is 20000"),
    ],
)
def test_bad_options_are_refused_by_name(chamber, options, why):
    with pytest.raises(Refused, match=why):
        chamber.start(**options)


def test_allowed_sharing_downgrades_nobody_but_the_report_says_so_and_goes_to_the_owner(chamber):
    change(chamber.seats, sealed_key="", vendor="Router")
    council = chamber.hold(allow_sharing=True)
    assert council.status == "consensus"
    assert (
        Report.of(council).markdown().startswith("# Council report: consensus · not independent\n")
    )
    assert council.task.status == "owner_decision"


def test_a_declaration_is_frozen_with_its_council_and_due_for_review_after_a_week(chamber):
    Channel.objects.update(created_at=timezone.now() - timedelta(days=8))
    review_declaration(Channel.objects.get(name="seat1"), actor="owner", version="2026-05")
    council = chamber.start()
    change(["seat1"], vendor="Renamed")
    frozen = council.seats.first().declaration
    assert (frozen["vendor"], frozen["version"], frozen["review_due"]) == ("v1", "2026-05", False)
    assert [each.name for each in due_for_review()] == chamber.seats[1:]
    assert seating({"seats": chamber.seats}).expected_calls == (30, 60)


def test_private_material_is_refused_unless_every_seat_is_cleared(chamber):
    change(["chair", *chamber.seats[1:]], cleared_for_private=True)
    with pytest.raises(Refused, match="not cleared for that: seat1"):
        chamber.start(sources={"s1": stage_upload("notes.txt", [b"Ours."], "private")})


def test_material_too_long_for_a_seat_is_refused_and_never_cut(chamber):
    change(["seat3"], window=8000)
    council = chamber.hold(sources={"s1": stage_upload("notes.txt", [b"many words " * 5000])})
    assert council.state == "failed"
    assert "seat3 has room for" in council.task.reason_text
    assert chamber.cast.heard == []


def test_a_plan_can_hold_a_council_of_six_default_seats_that_reads_its_inputs(chamber, tmp_path):
    sixth = chamber.server.channel("seat6", key="key-of-seat-6", vendor="v6", model="model-6")
    task = plans.task(
        "ask", capability="council/v1", goal=BACKUPS.question, depends_on=["guide"], sources=["s1"]
    )
    (tmp_path / "line.txt").write_text("Our upload runs at 20 Mbit.")
    content = plans.plan(plans.task(), task, sources={"s1": "line.txt"})
    with pytest.raises(Refused, match="needs five seats"):
        loop.confirm(content, tmp_path)

    save_default_seats([*chamber.seats, sixth.name], actor="owner")
    cast = Cast()
    chamber.server.script = lambda request: cast(request) if request.contract else plans.GUIDE
    assert loop.run(content, tmp_path, run="all").status == "completed"
    assert Council.objects.get().status == "consensus"
    for prompt in cast.prompts("R6", 5) + cast.prompts("chair", 5):
        assert "Our upload runs at 20 Mbit." in prompt
        assert plans.GUIDE in prompt
    assert len(cast.prompts("R6")) == 5


def test_a_paused_council_resumes_in_the_same_round_and_asks_no_seat_twice(chamber):
    def pausing(asked, usual):
        if asked.round == 3:
            pause_task(council.task_id, actor="owner")

    council = chamber.start(Cast(R2=pausing))
    council = chamber.finish(council)
    assert (council.state, council.rounds.count()) == ("paused", 3)
    resume_task(council.task_id, actor="owner")
    council = chamber.finish(council)
    assert council.status == "consensus"
    asked = [(each.role, each.round) for each in chamber.cast.heard]
    assert len(asked) == len(set(asked)) == 30
    assert not council.log.exists()


def test_cancelling_the_task_stops_the_calls_in_flight(chamber):
    def cancelling(asked, usual):
        cancel_task(council.task_id, actor="owner")
        return Reply(hang=True)

    council = chamber.start(Cast(R2=cancelling))
    council = chamber.finish(council)
    assert (council.state, council.rounds.count()) == ("cancelled", 1)
    assert Call.objects.get(key__contains=":1:R2:").status == "cancelled"


def test_a_correction_sits_a_new_council_with_the_owners_note(chamber):
    first = chamber.hold(Cast(R5=holds_out), max_rounds=5)
    chamber.server.script = Cast()
    decide(first.task_id, "rework", note="The photos' key is kept at the bank.", actor="owner")
    chamber.finish(first)
    second = Council.objects.latest("attempt")
    assert (Council.find(first.id).status, second.status) == ("dissent", "consensus")
    assert second.question.endswith("kept at the bank.")
    assert Report.of(second).data["cost"]["calls"] == 30


def test_two_councils_share_seats_without_mixing_turns(chamber):
    change(chamber.seats, concurrency=1)
    casts = [Cast(), Cast(DATABASE, "Use Postgres for the booking app.")]
    councils = [chamber.start(cast) for cast in casts]
    chamber.server.script = lambda request: casts[DATABASE.question in request.prompt](request)
    with ThreadPoolExecutor() as pool:
        list(pool.map(run_job, [f"task:{each.task_id}" for each in councils]))
    backups, database = [Report.of(chamber.finish(each)) for each in councils]
    assert backups.data["outcome"] == database.data["outcome"] == "consensus"
    assert "Postgres" not in backups.json()
    assert CONCLUSION not in database.json()
    assert [len(cast.heard) for cast in casts] == [30, 30]
