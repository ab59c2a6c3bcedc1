"""Whole conversations through real processes."""

import json

from tests.support.model_server import ModelServer, Reply
from tests.support.processes import wait_until

KEY = "sk-proj-Zq81mPlantedKey7Xw04Lr52Tt69Bn"
PRELUDE = """
from conversations.models import Message
from conversations.topics import named_topic
from gateway.choices import find_channel
from memory import memories
from memory.models import Memory
from orchestrator.chat.messages import send_message
from tests.memory.talk import chatter
topic = named_topic("Home", create_as="owner")
def send(text, channel):
    send_message(topic, text, channel=find_channel(channel), actor="owner")
"""


def add_channels(boss, model):
    boss.python(
        "from gateway.models import Channel\n"
        "for name, kind in (('first', 'openai-chat'), ('second', 'openai-responses')):\n"
        f"    Channel.objects.create(name=name, protocol=kind, base_url='{model.url}', model='m')"
    )


def answers(boss):
    rows = "Message.objects.exclude(reply_to=None).order_by('id').values_list('status', 'text')"
    return json.loads(boss.python(f"{PRELUDE}import json; print(json.dumps(list({rows})))"))


def test_a_conversation_outlives_a_crash_a_change_of_channel_and_500_messages(boss):
    def script(request):
        if request.prompt.endswith("Tell me a story."):
            return Reply(pieces=["Once ", "upon"], pause=1.1, hang=True)
        return "Fine."

    with ModelServer(script) as model:
        add_channels(boss, model)
        boss.python(
            f"""{PRELUDE}
send("Remember that the photo archive is stored in PostgreSQL.", "first")
send("Remember that the archive's off-site copy is in Lisbon.", "first")
send("We settled on ZFS under the archive. Its key is {KEY}", "first")
send("Tell me a story.", "first")"""
        )
        first = boss.up()
        begun = [["done", "Fine."]] * 3 + [["pending", "Once upon"]]
        wait_until(lambda: answers(boss) == begun)
        first.crash()

        boss.python(
            f"""{PRELUDE}
stored, copy = Memory.objects.order_by("id")
memories.supersede(stored, "The photo archive is stored in SQLite.", actor="owner")
memories.delete(copy, actor="owner")
chatter(topic, 500)
send("What did we decide about the photo archive?", "second")"""
        )
        second = boss.up()
        ended = [["interrupted", "Once upon"], ["done", "Fine."]]
        wait_until(lambda: answers(boss)[3:] == ended)

    [last] = [each.prompt for each in model.requests if each.path == "/v1/responses"]
    assert [word in last for word in ("SQLite", "ZFS", "PostgreSQL", "Lisbon")] == [
        True,
        True,
        False,
        False,
    ]
    assert sum(each.prompt.endswith("Tell me a story.") for each in model.requests) == 1
    records = "from core.models import Event; from memory.models import Manifest\n"
    records += "print(list(Event.objects.values()), list(Manifest.objects.values()))"
    seen = [str(each.body) for each in model.requests] + [
        first.err,
        second.err,
        boss.python(records),
    ]
    assert "plantedkey" not in " ".join(seen).lower()
