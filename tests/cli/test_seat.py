"""`boss seat`, and work done with a web chat as the only channel."""

import json
import signal
from types import SimpleNamespace

import pytest

from browser_bridge.client import Bridge
from tests.support import plans
from tests.support.chat_sites.fault_site import FaultSite
from tests.support.chat_sites.model import Reply

ASK_WITH_A_KEY = """
from gateway.ask import ask_patiently
from gateway.choices import find_channel
from gateway.requests import Request, Turn
print(ask_patiently(Request(find_channel("web"), [Turn("user", "Once")], "test", key="k")).text)
"""


@pytest.fixture
def site(boss):
    with FaultSite() as running:
        yield running
    Bridge(boss.home / "bridge").stop()


def add_from_a_file(boss, site, *faults, status=0):
    profile = boss.workdir / "site.json"
    profile.write_text(site.seat(*faults).profile.model_dump_json())
    return boss("seat", "add", "web", "--profile", profile, "--trust-reviews", status=status)


def test_a_seat_learned_from_a_url_takes_a_plan_from_goal_to_result(boss, site):
    added = boss.json("seat", "add", "web", "--url", site.address(), "--trust-reviews")
    assert (added["status"], added["health"], added["verified"]) == ("enabled", "ok", False)

    def script(prompt):
        if '"verdicts"' in prompt:
            contract = plans.review(SimpleNamespace(prompt=prompt))
        else:
            contract = plans.plan() if '"tasks"' in prompt else None
        text = f"```json\n{json.dumps(contract)}\n```" if contract else plans.GUIDE
        return Reply(text, chunk=500)

    site.script = script
    boss("run", "A backup guide for my NAS", "--yes", "--out", "out")
    assert (boss.workdir / "out" / "guide.md").read_text().strip() == plans.GUIDE


def test_a_seat_that_needs_a_sign_in_waits_for_the_owner(boss, site):
    assert "boss seat check web" in add_from_a_file(boss, site, "sign-in", status=3).stderr
    assert [seat["status"] for seat in boss.json("seat", "list")] == ["draft"]
    (boss.workdir / "state.json").write_bytes(site.storage_state("owner"))
    seat = boss.json("seat", "check", "web", "--storage-state", "state.json")
    assert boss.json("ask", "web", input="Hello?")["text"] == site.script.text
    boss("seat", "remove", "web")
    assert not (boss.home / "bridge" / "seats" / seat["id"]).exists()


@pytest.mark.slow
def test_a_site_that_is_not_there_leaves_no_seat(boss, site):
    site.__exit__()
    failed = boss("seat", "add", "web", "--url", site.url, status=1)
    assert "ERR_CONNECTION_REFUSED" in failed.stderr and boss.json("seat", "list") == []


@pytest.mark.slow
def test_a_caller_that_is_killed_gets_its_answer_without_asking_again(boss, site):
    add_from_a_file(boss, site)
    boss.python(ASK_WITH_A_KEY, status=-signal.SIGKILL, env={"BOSS_FAULT": "call.before_settle"})
    assert boss.python(ASK_WITH_A_KEY) == site.script.text
    assert site.prompts.count("Once") == 1
