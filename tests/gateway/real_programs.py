"""The contract, on the real coding programs. test_coding_programs.py runs this file in a network
namespace with only loopback; its name keeps it from being collected anywhere else."""

import json

import pytest

from gateway.ask import ask
from gateway.models import Channel
from gateway.requests import Request, Turn
from tests.gateway.asking import say
from tests.gateway.contract import KEY, ProtocolContract
from tests.support.coding_programs import PROGRAMS


class TestRealPrograms(ProtocolContract):
    @pytest.fixture(params=PROGRAMS)
    def channel(self, request, model, transactional_db):
        self.streams = self.names_the_model = request.param == "claude-cli"
        config = {"program": str(PROGRAMS[request.param])}
        return model.channel(protocol=request.param, key=KEY, config=config, json_mode="none")

    def test_a_prompt_stays_text(self, model, channel, tmp_path):
        note = tmp_path / "note.txt"
        note.write_text("words in a file")
        text = f"/help @{note} {{file:{note}}} {{env:OPENAI_API_KEY}} !`cat {note}`"
        ask(Request(channel, [Turn("system", text), Turn("user", text)], "test"))
        (sent,) = model.requests
        assert sent.prompt.count(text) == 2
        assert "words in a file" not in sent.prompt and KEY not in sent.prompt

    def test_a_long_prompt_arrives_whole(self, model, channel):
        text = "".join(f"line {number} of the input\n" for number in range(10_000))
        say(channel, text)
        assert text.strip() in model.requests[0].prompt

    def test_a_model_that_the_program_knows_gets_its_effort_and_no_tools(self, model, channel):
        name = "claude-sonnet-4-6" if channel.protocol == "claude-cli" else "gpt-5.4"
        Channel.objects.update(model=name, effort=True)
        say(channel, effort="high")
        body = json.dumps(model.requests[0].body)
        assert 'effort": "high"' in body and '"tools"' not in body
        assert len(model.requests[0].prompt) < 1000
