"""Whole runs on real small models. They are poor reviewers, so the owner has the last word."""

import json
import re

import pytest

from tests.support.ollama import Ollama
from tests.support.paths import ROOT
from tests.support.processes import Boss

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]
# Each goal, and words of which a sensible deliverable has at least two.
GOALS = {
    "Write a short guide to backing up a home NAS": "backup|drive|cloud|schedule|restore",
    "Write a polite email asking my landlord to fix a leaking kitchen tap": "leak|tap|kitchen|dear",
    "Explain the difference between TCP and UDP to a beginner": "tcp|udp|reliab|packet|connection",
    "Make a packing list for a three-day winter hike": "jacket|boots|gloves|water|sleeping|layer",
    "Write a recipe for tomato soup for four people": "tomato|onion|simmer|salt|garlic",
}


def check_run(boss, goal, *options):
    out = boss.workdir / str(list(GOALS).index(goal))
    done = boss("run", goal, *options, "--yes", "--out", out, "--json", status=None, timeout=1800)
    print(done.stderr)
    assert done.returncode in (0, 3), done.stdout
    task = json.loads(done.stdout)["tasks"][0]
    text = "\n".join(path.read_text() for path in out.iterdir())
    print(task["status"], task["reason"], text, sep="\n")
    assert task["status"] in ("completed", "owner_decision")
    assert all(each["check"]["status"] == "passed" for each in task["criteria"] if each["check"])
    lines = [re.sub(r"^\W*\d*\W*", "", line) for line in text.splitlines() if line.strip()]
    assert len(set(lines)) > len(lines) / 2
    assert len(set(re.findall(GOALS[goal], text.lower()))) >= 2


def test_five_goals_on_the_built_in_model_from_the_checkouts_script(tmp_path):
    with Boss(tmp_path / "home", tmp_path, [ROOT / "scripts/boss"]) as boss:
        # While a server runs, the model stays loaded between the goals.
        boss.up()
        for goal in GOALS:
            check_run(boss, goal, "--local")
        reviews = boss.python(
            "from gateway.models import Call\n"
            "print(Call.objects.filter(purpose='review', status='answered').count())"
        )
    assert int(reviews) == len(GOALS)


def test_the_same_flow_through_a_real_ollama(boss, tmp_path):
    with Ollama(tmp_path, "HuggingFaceTB/SmolLM2-1.7B-Instruct") as ollama:
        where = ["--protocol", "openai-chat", "--base-url", ollama.url, "--model", ollama.model]
        boss("channel", "add", "ollama", *where, timeout=1800)
        check_run(boss, next(iter(GOALS)))
