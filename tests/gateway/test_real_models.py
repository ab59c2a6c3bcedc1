"""Real models: Ollama over each API protocol, and the built-in one."""

import json

import pytest

from core.db import write
from core.problems import Refused
from gateway.calls import cancel_calls
from gateway.channels import add_channel, list_models
from gateway.failures import CallFailed
from gateway.local.setup import ensure_local_channel
from gateway.requests import Contract
from tests.gateway.asking import failure_of, say
from tests.support.ollama import Ollama

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]
SMALL_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
STORY = "Write a long story about a lighthouse."
PET = {
    "type": "object",
    "properties": {"pet": {"type": "string", "enum": ["axolotl"]}},
    "required": ["pet"],
    "additionalProperties": False,
}


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    with Ollama(tmp_path_factory.mktemp("ollama")) as running:
        yield running


def keeps_the_contract(channel):
    pieces = []
    answer = say(channel, "What is the capital of France?", temperature=0, on_text=pieces.append)
    assert "Paris" in answer.text and "".join(pieces) == answer.text and len(pieces) > 1
    assert answer.input_tokens > 0 and answer.output_tokens > 0 and not answer.estimated

    cut = failure_of(channel, STORY, max_output=16, temperature=0)
    assert cut.kind == "cut_off" and cut.text

    def cancel(text):
        with write():
            cancel_calls("story")

    assert failure_of(channel, STORY, subject="story", on_text=cancel).kind == "cancelled"
    with pytest.raises(Refused, match="window"):
        say(channel, "word " * channel.window)
    if channel.json_mode == "enforced":
        answer = say(channel, "Name a pet.", contract=Contract("pet", PET), max_output=64)
        assert json.loads(answer.text) == {"pet": "axolotl"}


@pytest.mark.parametrize(
    ("protocol", "json_mode"),
    [("openai-chat", "enforced"), ("openai-responses", "enforced"), ("anthropic", "schema")],
)
def test_ollama_keeps_the_contract(ollama, transactional_db, protocol, json_mode):
    with pytest.raises(CallFailed, match="404"):
        add_channel("wrong", protocol, actor="owner", base_url=ollama.url, model="absent")
    channel = add_channel("real", protocol, actor="owner", base_url=ollama.url, model=ollama.model)
    assert (channel.json_mode, channel.window, channel.small) == (json_mode, 4096, True)
    assert f"{ollama.model}:latest" in [each.id for each in list_models(channel)]
    keeps_the_contract(channel)


def test_the_built_in_model_keeps_the_contract(transactional_db, monkeypatch):
    monkeypatch.setenv("BOSS_LOCAL_MODEL", SMALL_MODEL)
    channel = ensure_local_channel()
    assert channel.json_mode == "enforced" and ensure_local_channel() == channel
    keeps_the_contract(channel)
