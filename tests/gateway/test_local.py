"""The built-in model's process, with a stand-in for its engine."""

import json
import os

import psutil
import pytest

from gateway.local.setup import ENGINE
from tests.support.paths import ROOT
from tests.support.processes import wait_until

# It answers with its process id, and never stops on "forever".
STAND_IN = """
import os, time
from types import SimpleNamespace as Bag

class Which:
    Plain = Bag

def ChatCompletionRequest(messages, model, **options):
    return messages[-1]["content"]

class Runner:
    def __init__(self, which, **options):
        if os.path.exists(which.model_id + "/broken"):
            raise ValueError("unsupported architecture")

    def send_chat_completion_request(self, prompt):
        while prompt == "forever":
            time.sleep(0.01)
            yield chunk(None)
        yield chunk("stop")

def chunk(end):
    choice = Bag(delta=Bag(content=str(os.getpid())), finish_reason=end)
    return Bag(choices=[choice], usage=end and Bag(prompt_tokens=3, completion_tokens=1))
"""
CANCEL_THEN_ASK = """
import subprocess, sys
from core.db import write
from gateway.calls import cancel_calls
from gateway.local.setup import ensure_local_channel
from tests.gateway.asking import failure_of, say
channel = ensure_local_channel()
cancel = write()(lambda text: cancel_calls("s"))
kind = failure_of(channel, "forever", subject="s", on_text=cancel).kind
other = subprocess.check_output([sys.executable, "-m", "cli", "ask", "local"], input=b"Hi")
print(kind, other.decode(), say(channel).text)
"""


@pytest.fixture
def weights(boss, tmp_path):
    (tmp_path / "mistralrs.py").write_text(STAND_IN)
    folder = tmp_path / "tiny-model"
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps({"max_position_embeddings": 4096}))
    (folder / "model.safetensors").touch()
    boss.env["PYTHONPATH"] += f"{os.pathsep}{tmp_path}"
    boss.env["BOSS_LOCAL_MODEL"] = str(folder)
    return folder


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_one_process_serves_every_user_survives_a_cancel_and_ends_with_them(boss, weights):
    kind, first, second = boss.python(CANCEL_THEN_ASK).split()
    assert (kind, first) == ("cancelled", second)
    wait_until(lambda: has_ended(int(first)))


def test_a_model_that_cannot_load_says_why(boss, weights):
    (weights / "broken").touch()
    assert "unsupported architecture" in boss("channel", "local", status=1).stderr


def test_the_engine_that_is_installed_is_the_pinned_one():
    assert (ROOT / "requirements" / "local.txt").read_text().split() == [ENGINE]
