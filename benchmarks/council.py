"""A council's wall time against the ideal, and how its prompts grow.

Run it from the checkout, on a quiet machine: python -m benchmarks.council [--web]
Every answer takes two seconds, so the ideal round is four: the chair, then the slowest seat.
It runs `boss council` with its real watchdog. Start-up, up to the first call, is shown apart.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path

from tests.council.cast import ROLES, Cast, holds_out
from tests.council.commands import COUNCIL, add_channels, query
from tests.council.web import seated_on_the_web
from tests.support.chat_sites.model import Reply
from tests.support.model_server import ModelServer
from tests.support.processes import Boss

ANSWER_SECONDS = 2
ROUNDS = 10


def objecting(asked, usual):
    """Each seat raises a new objection in each round, and answers every one that it is shown."""
    text = f"Round {asked.round}: {usual['position']}"
    return holds_out(asked, usual) | {
        "supports": True,
        "objections": [{"severity": "major", "text": text}],
        "answers": [{"objection_id": each, "text": text} for each in asked.to_answer],
    }


def sit(cast, *, web):
    """Seconds from convening to the first call, and from there to the outcome."""
    arrivals = []

    def through_the_api(request):
        arrivals.append(time.time())
        time.sleep(ANSWER_SECONDS)
        return cast(request)

    def on_a_page(prompt):
        return Reply(cast.text(prompt), delay=ANSWER_SECONDS, chunk=400, interval=0)

    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        boss = stack.enter_context(Boss(folder / "home", folder))
        server = stack.enter_context(ModelServer(through_the_api))
        boss("token", "list")
        add_channels(boss, server, seats=0 if web else 5)
        if web:
            stack.enter_context(seated_on_the_web(boss, on_a_page))
        result = boss.json(*COUNCIL, status=3, timeout=1200)
        assert result["complete_rounds"] == ROUNDS, result["report"]
        assert not any(each["missing_in"] for each in result["seats"]), result["report"]
        (times,) = query(boss, "select created_at, ended_at from council_council")
    began, ended = (datetime.fromisoformat(f"{each}Z").timestamp() for each in times)
    return arrivals[0] - began, ended - arrivals[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--web", action="store_true", help="seat five real chat front ends")
    web = parser.parse_args().web
    cast = Cast(everyone=objecting)
    start_up, seconds = sit(cast, web=web)
    ideal = ROUNDS * 2 * ANSWER_SECONDS
    print(f"Start-up: {start_up:.2f} s")
    print(f"{'Web' if web else 'API'} seats, {ROUNDS} rounds: {seconds:.2f} s; ideal {ideal} s")
    print(
        f"Over the ideal: {seconds / ideal - 1:.1%}, or {(seconds - ideal) / ROUNDS:.2f} s a round"
    )
    for role in [*ROLES, "chair"]:
        second, last = (len(cast.prompts(role, number)[0]) for number in (2, ROUNDS))
        print(f"{role}: {second} characters in round 2, {last / second:.2f} times that at the end")


if __name__ == "__main__":
    main()
