import base64
import io
import json

import pytest
from PIL import Image as Picture

from core.problems import Refused
from gateway.ask import ask
from gateway.channels import list_models, retest_channel
from gateway.failures import CallFailed
from gateway.models import Channel
from gateway.requests import Contract, Image, Request, Turn
from tests.gateway.asking import failure_of, say
from tests.gateway.contract import KEY, ProtocolContract
from tests.support.model_server import Reply

PET = {
    "type": "object",
    "properties": {"whiskers": {"type": "integer"}},
    "required": ["whiskers"],
    "additionalProperties": False,
}
COLOURS = {(255, 0, 0): "red", (0, 170, 0): "green", (0, 0, 255): "blue", (0, 0, 0): "black"}


def look_at_image(sent):
    text = json.dumps(sent.body)
    if "iVBOR" not in text:
        return "Ready."
    data = text[text.index("iVBOR") :].partition('"')[0]
    picture = Picture.open(io.BytesIO(base64.b64decode(data)))
    return " and ".join(COLOURS.get(picture.getpixel((0, y)), "yellow") for y in (0, 255))


class TestApiProtocols(ProtocolContract):
    @pytest.fixture(params=["openai-chat", "openai-responses", "anthropic"])
    def channel(self, request, model, transactional_db):
        return model.channel(protocol=request.param, key=KEY)

    def test_a_server_that_does_not_stream_still_works(self, model, channel):
        model.replies(Reply("Hi", stream=False), Reply("H", stream=False, finish_reason="length"))
        answer = say(channel)
        assert (answer.text, answer.input_tokens) == ("Hi", 20)
        assert failure_of(channel).kind == "cut_off"

    @pytest.mark.parametrize(
        ("body", "mime"),
        [
            (b"<html>Welcome to nginx</html>", "text/html"),
            (b'{"error": {"message": "upstream is down"}}', "application/json"),
            (b'data: {"error": {"message": "upstream is down"}}\n\n', "text/event-stream"),
            (b"data: [DONE]\n\n", "text/event-stream"),
            (b"[]", "application/json"),
        ],
    )
    def test_a_200_that_is_no_answer_is_never_taken_for_one(self, model, channel, body, mime):
        model.replies(Reply(raw=body, headers={"Content-Type": mime}))
        assert failure_of(channel).kind == "outcome_unknown"

    def test_an_enforced_schema_stays_out_of_the_prompt(self, model, channel):
        say(channel, contract=Contract("pet", PET))
        (sent,) = model.requests
        assert (sent.contract, sent.schema["required"]) == ("pet", ["whiskers"])
        assert "whiskers" not in sent.prompt

    def test_a_loose_schema_is_never_sent_as_strict(self, model, channel):
        say(channel, contract=Contract("pet", {**PET, "required": []}))
        (sent,) = model.requests
        assert '"strict": true' not in json.dumps(sent.body)
        assert ("whiskers" in sent.prompt) == (channel.protocol == "anthropic")

    def test_smoke_tells_an_enforced_schema_from_an_ignored_one(self, model, channel):
        model.replies("Ready.", {"state": "channel-open"})
        assert retest_channel(channel, actor="owner").json_mode == "schema"
        assert retest_channel(channel, actor="owner").json_mode == "enforced"

    def test_what_the_server_refuses_in_smoke_is_not_sent_again(self, model, channel):
        def picky(sent):
            for refused in ("json_schema", "temperature", "effort"):
                if refused in json.dumps(sent.body):
                    return Reply(f"{refused} is not supported", status=400)
            return "Ready."

        model.script = picky
        channel = retest_channel(channel, actor="owner")
        assert say(channel, contract=Contract("pet", PET), temperature=0, effort="high").text
        assert "whiskers" in model.requests[-1].prompt
        assert len(model.requests) == 5

    def test_an_unknown_level_of_effort_gives_way_to_the_nearest(self, model, channel):
        Channel.objects.update(effort=True)
        model.replies("Hi", Reply("Unsupported reasoning effort", status=400), "Hi")
        assert say(channel).text == say(channel, effort="max").text
        assert '"medium"' in json.dumps(model.requests[0].body)
        assert '"high"' in json.dumps(model.requests[2].body)

    def test_images_need_a_smoke_test_that_sees_them(self, model, channel):
        with_image = Request(channel, [Turn("user", "What is it?", [Image(b"png")])], "test")
        with pytest.raises(CallFailed, match="colours"):
            retest_channel(channel, actor="owner", images=True)
        with pytest.raises(Refused, match="image test"):
            ask(with_image)
        model.script = look_at_image
        assert retest_channel(channel, actor="owner", images=True).images
        assert ask(with_image).text

    def test_models_are_listed_under_the_url_as_typed(self, model, channel):
        assert [each.id for each in list_models(channel)] == ["scripted"]
        with pytest.raises(CallFailed, match="404"):
            list_models(protocol=channel.protocol, base_url=model.url.removesuffix("/v1"))

    def test_the_machines_own_vendor_settings_are_never_sent(self, model, channel, monkeypatch):
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY", "ANTHROPIC_AUTH_TOKEN"):
            monkeypatch.setenv(name, "ambient")
        for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
            monkeypatch.setenv(name, "X-Mine: ambient")
        Channel.objects.update(sealed_key="")
        say(channel)
        assert "ambient" not in str(model.requests[0].headers)

    def test_calls_share_a_connection(self, model, channel):
        for _ in range(20):
            say(channel)
        assert model.connections <= 2
