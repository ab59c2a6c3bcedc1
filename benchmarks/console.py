"""How much slower the console's pages get as the database fills.

Run it from the checkout:
    python -m benchmarks.console [--rows 100000]
"""

import argparse
import copy
import os
import tempfile
import time

import django

PLAN_SIZE = 1000


def measure(client, paths):
    """Each page's least CPU time in milliseconds, and its queries."""
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    for path in paths.values():
        times = []
        for _ in range(4):
            with CaptureQueriesContext(connection) as queries:
                started = time.process_time()
                assert client.get(path).status_code == 200, path
                times.append(1000 * (time.process_time() - started))
        yield min(times), len(queries)


def pages_of(plan):
    task = plan.tasks.earliest("id")
    return {
        "conversation": f"/topics/{plan.topic_id}",
        "topics": "/topics",
        "plans": "/tasks",
        "plan": f"/plans/{plan.id}",
        "task": f"/tasks/{task.id}",
        "deliverables": "/deliverables",
        "needs me": "/deliverables?mine=1",
    }


def multiply(record, count, **changes):
    """Copies of a real row. A change is a function of the copy's number."""
    from core.ids import new_id

    copies = [copy.copy(record) for _ in range(count)]
    for number, each in enumerate(copies):
        each.id = new_id()
        for name, value in changes.items():
            setattr(each, name, value(number))
    return type(record).objects.bulk_create(copies, batch_size=500)


def fill(small, rows):
    """`rows` each of messages, finished tasks and deliverables; then a large plan under way."""
    from tests.support.loop import confirm
    from tests.support.plans import plan, task

    done = small.tasks.earliest("id")
    topics = multiply(small.topic, rows // 10)
    plans = multiply(small, rows // 10, topic=topics.__getitem__)
    tasks = multiply(
        done, rows, plan=lambda n: plans[n // 10], topic=lambda n: topics[n // 10], key=str
    )
    multiply(done.deliverables.get(), rows, task=tasks.__getitem__)
    large = confirm(plan(*(task(f"t{n}", risk_tags=["publish"]) for n in range(PLAN_SIZE))))
    multiply(large.topic.messages.get(), rows)
    return large


def main(rows):
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.test import Client

    from tests.support.loop import run
    from tests.support.model_server import ModelServer
    from tests.support.plans import Script, plan, task

    call_command("migrate", verbosity=0)
    client = Client()
    client.force_login(User.objects.create_user("owner"))
    with ModelServer(Script()) as model:
        model.channel()
        small = run(plan(task("a"), task("b"), task("c")))
    before = list(measure(client, pages_of(small)))
    pages = pages_of(fill(small, rows))
    print(f"One plan of 3 tasks, against one of {PLAN_SIZE:,} among {rows:,} rows of each kind")
    for name, few, many in zip(pages, before, measure(client, pages), strict=True):
        times = f"{few[0]:5.0f} ms {many[0]:5.0f} ms {many[0] / few[0]:5.1f}x"
        print(f"{name:13} {times}   queries {few[1]} and {many[1]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=lambda text: int(text) // 10 * 10, default=100_000)
    wanted = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as home:
        # Never a deployment's own database or store.
        for name in [each for each in os.environ if each.startswith("BOSS_")]:
            del os.environ[name]
        os.environ.update(BOSS_HOME=home, DJANGO_SETTINGS_MODULE="boss_project.settings")
        django.setup()
        main(wanted)
