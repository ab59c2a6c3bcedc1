"""Builds a data folder with every kind of record, through the product's own services.

    python -m tests.support.every_record FOLDER

Keep the folder, or its backup, to try a later version's migrations on. The models are scripted.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

import django

PLANTED_KEY = "sk-planted-0123456789abcdefghij"
PLANTED_SECRET = "planted-webhook-secret-0123456789"
PLANTED_TOKEN = "plantedhooktoken0123456789"


def fill(server):
    """In a process with Django set up. `server` is a running ModelServer."""
    from django.contrib.auth import get_user_model

    from core import audit, tokens
    from core.idempotency import Once
    from gateway.seats import draft_seat
    from ops.actions.running import start_action
    from ops.notifications.destinations import add_destination
    from tests.support.jobs import run_due_jobs

    get_user_model().objects.create_superuser("owner")
    tokens.create_token("agent", ["deliver"], actor=audit.OWNER)
    tokens.create_login_secret()
    Once("agent", "key", "request").run(lambda: (200, {"id": "1"}))
    server.channel("main", key=PLANTED_KEY)
    _work(server)
    _talk(server)
    _council(server)
    draft_seat("web", actor=audit.OWNER, url=server.url)
    start_action("diagnose", actor=audit.OWNER)
    run_due_jobs()
    hook = f"{server.url}/{PLANTED_TOKEN}"
    add_destination("hook", "webhook", hook, actor=audit.OWNER, secret=PLANTED_SECRET)
    _unfinished_work()


def empty_tables():
    from django.apps import apps

    from ops.backup.tables import saved_models

    return [name for name, model in saved_models(apps).items() if not model._base_manager.exists()]


def _work(server):
    from deliverables.decisions import decide
    from orchestrator.planner.services import confirm_draft, request_draft
    from tests.support import loop, plans
    from tests.support.jobs import run_due_jobs

    server.script = plans.Script(
        plan=plans.plan(plans.task("first"), plans.task("second", depends_on=["first"]))
    )
    draft = request_draft("为我的 NAS 写一份备份指南", actor="owner")
    run_due_jobs()
    confirm_draft(draft.id, actor="owner")
    run_due_jobs()
    server.script.work = "Too short."
    loop.run(plans.plan(plans.task("corrected"), plans.task("rejected"), plans.outside_task()))
    server.script.work = plans.GUIDE
    decide(loop.task_named("corrected").id, "rework", actor="owner", note="Say more.")
    decide(loop.task_named("rejected").id, "reject", actor="owner", note="Not needed.")
    run_due_jobs()


def _talk(server):
    from conversations.sources import stage_upload
    from conversations.topics import named_topic
    from core.db import write
    from memory.imports import import_conversation
    from memory.memories import remember
    from memory.retrieval.shelves import index_new_messages
    from memory.summaries import EVERY, summarise_if_due
    from orchestrator.chat.messages import send_message
    from tests.memory.talk import chatter
    from tests.support.jobs import run_due_jobs

    notes = {"notes": [{"section": "decisions", "text": "Use the garage.", "messages": [0]}]}
    server.script = lambda request: notes if request.contract else "Keep one copy in the garage."
    lines = (
        {"id": n, "speaker": "A", "time": "2025-01-01T10:00:00Z", "text": f"Disk {n} is for photos"}
        for n in range(3)
    )
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "talk.jsonl"
        file.write_text("\n".join(map(json.dumps, lines)))
        import_conversation(file, "Disks", actor="owner")
    remember("The second NAS is in the garage.", "fact", actor="owner")
    attachment = stage_upload("disks.txt", "两块 4 TB 硬盘".encode())
    send_message(named_topic("Disks"), "Where is the second NAS?", [attachment], actor="owner")
    run_due_jobs()
    topic = named_topic("Disks")
    chatter(topic, EVERY)
    index_new_messages([topic.id])
    with write():
        summarise_if_due(topic.id)
    run_due_jobs()


def _council(server):
    from core.phrases import phrase
    from council.declarations import review_declaration
    from council.watchdog.stopping import stop
    from gateway.choices import find_channel
    from orchestrator.councils import start_council
    from tests.council.cast import Cast, seat_channels
    from tests.support.jobs import run_due_jobs, skip_delays

    server.script = cast = Cast()
    options = {"seats": seat_channels(server)}
    start_council(cast.debate.question, options, actor="owner")
    stop(start_council("Which disk is best?", options, actor="owner"), "fuse", phrase("No room."))
    review_declaration(find_channel("seat1"), actor="owner")
    run_due_jobs()
    while skip_delays():
        run_due_jobs()


def _unfinished_work():
    from tests.support import loop, plans

    loop.confirm(plans.plan(plans.task("unfinished")))


def main(folder):
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty. Name a new folder.")
    for name in ("BOSS_DATABASE_URL", "BOSS_REDIS_URL", "BOSS_STORAGE_URL"):
        os.environ.pop(name, None)
    os.environ |= {"BOSS_HOME": str(folder), "DJANGO_SETTINGS_MODULE": "boss_project.settings"}
    django.setup()
    from core.schema import migrate_if_needed
    from tests.support.model_server import ModelServer

    migrate_if_needed()
    with ModelServer() as server:
        fill(server)
    if empty := empty_tables():
        sys.exit(f"Add a record of each of these to {__file__}: {', '.join(empty)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__))
