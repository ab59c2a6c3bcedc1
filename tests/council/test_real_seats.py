"""Councils on real chat front ends, and on a real model."""

import json
import threading
import zipfile
from collections import Counter

import pytest

from tests.council.cast import Asked, Cast
from tests.council.commands import COUNCIL, add_channels, kill_everything, query
from tests.council.web import seated_on_the_web, stopping_the_bridge
from tests.support.chat_sites.fault_site import PROFILE, FaultSite
from tests.support.chat_sites.model import Reply
from tests.support.model_server import ModelServer
from tests.support.processes import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]


def test_five_browser_seats_finish_after_kill_9_in_round_three_with_no_prompt_sent_twice(boss):
    cast, killed = Cast(), threading.Event()

    def answer(prompt):
        asked = Asked(prompt)
        held_back = asked.round == 3 and asked.role in ("R2", "R4")
        return Reply(cast.text(prompt), chunk=80, hold=killed if held_back else None)

    with ModelServer(cast) as chair, seated_on_the_web(boss, answer):
        add_channels(boss, chair, seats=0)
        process = boss.start(*COUNCIL, "--chair", "chair")
        settled = (
            "select s.role from council_statement s join council_round r on r.id = s.round_id "
            "where r.number = 3 and s.role not in ('R2', 'R4')"
        )
        wait_until(lambda: cast.prompts("R2", 3) and cast.prompts("R4", 3), timeout=900)
        wait_until(lambda: len(query(boss, settled)) == 3, timeout=600)
        kill_everything(process, boss)
        killed.set()
        boss.up()
        ended = "select id from council_council where status != 'sitting'"
        ((council,),) = wait_until(lambda: query(boss, ended), timeout=900)
        result = boss.json("council", "--follow", council, "--out", "out", status=None)

    assert result["outcome"] == "consensus"
    asked = Counter((each.role, each.round) for each in cast.heard)
    assert {turn: times for turn, times in asked.items() if times > 1} == {}
    # These front ends keep no conversation to reopen, so the two cut-off answers are lost.
    assert [each["missing_in"] for each in result["seats"]] == [[], [3], [], [3], []]
    with zipfile.ZipFile(boss.workdir / "out" / "evidence.zip") as bundle:
        pages = [name for name in bundle.namelist() if name.startswith("round-05/R3-1/page/")]
    assert len(pages) > 2


def test_after_kill_9_a_web_seats_answer_is_read_back_with_its_snapshot(boss):
    cast, killed = Cast(), threading.Event()

    def answer(prompt):
        if "council" not in prompt:
            return Reply()
        return Reply(cast.text(prompt), chunk=80, hold=killed if Asked(prompt).round == 3 else None)

    with ModelServer(cast) as server, FaultSite() as site, stopping_the_bridge(boss):
        site.script = answer
        profile = PROFILE | {"url": site.address(), "finishes_unattended": True}
        (boss.workdir / "site.json").write_text(json.dumps(profile))
        add_channels(boss, server, seats=4)
        boss("seat", "add", "seat5", "--profile", "site.json", timeout=300)
        process = boss.start(*COUNCIL, "--share-links")
        stored = "select count(*) from council_statement"
        wait_until(lambda: query(boss, stored) == [(14,)] and cast.prompts("R5", 3), timeout=300)
        turns = boss.home / "bridge" / "turns"
        wait_until(lambda: all("/c/" in path.read_text() for path in turns.glob("*/turn.json")))
        kill_everything(process, boss)
        killed.set()
        ((council,),) = query(boss, "select id from council_council")
        result = boss.json("council", "--follow", council, timeout=600)

    assert (result["outcome"], result["rounds"]) == ("consensus", 5)
    assert not any(each["missing_in"] for each in result["seats"])
    assert len(cast.prompts("R5")) == 5
    pages = [each for each in result["evidence"] if each["seat"] == "R5"]
    assert all(each["file"].endswith("page/SHA256SUMS") and each["share_link"] for each in pages)
    assert result["probes"]["share_links"] == "passed"


def test_a_council_of_one_small_model_ends_in_a_report_that_says_it_is_not_independent(boss):
    boss.env["BOSS_LOCAL_MODEL"] = "HuggingFaceTB/SmolLM2-360M-Instruct"
    boss("channel", "local", timeout=900)
    question = "Should a family keep its photos on a home NAS or in cloud storage?"
    sitting = ["council", question, "--seats", ",".join(["local"] * 5), "--max-rounds", 5]
    boss(*sitting, status=2)
    done = boss(*sitting, "--allow-sharing", "--json", status=None, timeout=1500)
    result = json.loads(done.stdout)
    print(result["report"])
    assert done.returncode in (1, 3)
    assert "not independent" in result["report"].splitlines()[0]
    assert sum(bool(each["first_position"]) for each in result["seats"]) >= 3
