import json

import pytest

from core.models import Event
from core.problems import Conflict, Problem, Refused
from gateway import channels
from gateway.failures import CallFailed
from gateway.models import Call, Channel
from tests.gateway.asking import failure_of, say, today
from tests.support.model_server import Reply

KEY = "channel-key-0123456789"


@pytest.fixture
def add(model, transactional_db):
    def add_channel(name="main", **settings):
        usual = {"protocol": "openai-chat", "base_url": model.url, "model": "scripted"}
        return channels.add_channel(name, actor="owner", **usual | settings)

    return add_channel


def refusing(parameter, message):
    return lambda sent: Reply(message, status=400) if parameter in sent.body else "Ready."


def test_a_channel_that_fails_its_smoke_test_is_not_saved(model, add):
    model.replies(Reply(f"Incorrect key {KEY}", status=401))
    with pytest.raises(CallFailed, match="valid key") as caught:
        add(api_key=KEY)
    assert not Channel.objects.exists() and KEY not in str(caught.value)


def test_the_smoke_call_is_counted_and_the_key_is_never_shown(add):
    channel = add(api_key=f" {KEY}\n", model="deepseek-chat")
    assert (channel.api_key, channel.vendor, today().spent) == (KEY, "deepseek", 25)
    assert Call.objects.get().channel == channel
    shown = [*Channel.objects.values(), *Event.objects.values(), channels.describe_channel(channel)]
    assert KEY not in str(shown)


def test_roles_follow_the_first_channel_until_they_are_chosen(add):
    with pytest.raises(Conflict, match="boss channel add"):
        channels.boss_channel()
    first, second = add("first"), add("second")
    assert channels.reviewer_channel() == channels.worker_channel() == first
    channels.choose_channel("boss", second, actor="owner")
    assert (channels.reviewer_channel(), channels.worker_channel()) == (second, first)
    channels.disable_channel(second, actor="owner")
    with pytest.raises(Conflict, match="second is disabled"):
        channels.reviewer_channel()


@pytest.mark.parametrize(
    ("change", "exam_stands"), [({"model": "other"}, False), ({"api_key": KEY}, True)]
)
def test_a_new_model_or_key_disables_a_channel_until_it_is_tested(add, change, exam_stands):
    channel = add()
    channels.record_exam(channel, {"right": 9}, True, actor="owner")
    assert channels.update_channel(channel, actor="owner", concurrency=3).enabled
    channels.update_channel(channel, actor="owner", **change)
    with pytest.raises(Conflict, match="disabled"):
        say(channel)
    assert channels.retest_channel(channel, actor="owner").reviews_trusted == exam_stands
    assert say(channel).text


def test_an_exam_sat_by_the_old_model_does_not_count_for_the_new(add):
    channel = add()
    channels.update_channel(channel, actor="owner", model="other")
    channels.record_exam(channel, {}, True, actor="owner")
    assert not Channel.objects.get().exam_passed


def test_retiring_keeps_history_erases_the_key_and_frees_the_name(add):
    old = add(api_key=KEY)
    channels.retire_channel(old, actor="owner")
    assert Call.objects.get().channel.sealed_key == ""
    assert add() == channels.default_channel() == channels.find_channel("main") != old


@pytest.mark.parametrize(
    "bad",
    [
        {"name": " "},
        {"name": "x" * 81},
        {"name": "two\nlines"},
        {"protocol": "telnet"},
        {"preset": "nobody"},
        {"model": ""},
        {"base_url": "example.test/v1"},
        {"base_url": "http://[::1"},
        {"base_url": "http://me:secret@127.0.0.1/v1"},
        {"api_key": "密钥"},
        {"concurrency": 0},
        {"input_price": 1},
        {"input_price": float("nan"), "output_price": 1},
    ],
    ids=str,
)
def test_bad_settings_are_refused_before_any_call(model, add, bad):
    with pytest.raises(Refused):
        add(**bad)
    assert not model.requests


def test_a_server_without_schemas_gets_json_mode_and_the_schema_in_the_prompt(model, add):
    refusal = Reply("This response_format type is unavailable now", status=400)
    model.script = lambda sent: refusal if sent.schema else "{}"
    assert add().json_mode == "object" and len(model.requests) == 2
    assert "JSON" in model.requests[1].prompt


def test_a_server_that_refuses_max_tokens_gets_the_new_name(model, add):
    model.script = refusing("max_tokens", "Use 'max_completion_tokens' instead of 'max_tokens'.")
    say(add(), max_output=77)
    assert model.requests[-1].body["max_completion_tokens"] == 77


def test_a_lower_output_cap_is_learned_from_its_refusal(model, add):
    refusal = Reply("max_tokens is too large: 8192. At most 4096 are supported.", status=400)
    model.script = lambda sent: refusal if sent.body["max_tokens"] > 4096 else "Ready."
    assert add().output_cap == 4096


def test_a_refusal_that_names_nothing_is_narrowed_down(model, add):
    model.script = refusing("response_format", "Bad request")
    assert add().json_mode == "none"
    model.replies(Reply("Bad request", status=400))
    with pytest.raises(CallFailed, match="Bad request"):
        add("hopeless")


def test_a_model_that_sends_only_the_closing_tag_streams_no_reasoning(model, add):
    model.replies(Reply(pieces=["musing", "</think>", "Ready."]))
    streamed = []
    say(add(), on_text=streamed.append)
    assert streamed == ["Ready."]


def test_a_stream_with_no_reason_for_ending_is_believed_only_if_it_was_always_so(model, add):
    usual = add("usual")
    body = b'data: {"choices": [{"delta": {"content": "Ready."}}]}\n\ndata: [DONE]\n\n'
    model.replies(Reply(raw=body, headers={"Content-Type": "text/event-stream"}))
    assert failure_of(usual).kind == "outcome_unknown"
    assert say(add("terse")).text == "Ready."


def test_a_key_from_another_key_file_costs_nothing_and_says_what_to_do(model, channel):
    Channel.objects.update(sealed_key="sealed elsewhere")
    with pytest.raises(Problem, match="Enter the key again"):
        say(channel)
    assert not Call.objects.exists()


def test_limits_and_prices_come_from_the_model_list_unless_typed(model, add):
    assert not add("unlisted").window_known
    pricing = {"prompt": "0.000003", "completion": "0.000015"}
    model.models = [{"id": "scripted", "context_length": 200_000, "pricing": pricing}]
    listed = add("listed")
    assert (listed.window, listed.window_known, listed.output_price) == (200_000, True, 15)
    assert add("typed", window=50_000).window == 50_000


def test_the_commands_add_a_channel_that_fails_the_exam_and_ask_it(boss, model):
    options = ["--protocol", "openai-chat", "--base-url", model.url, "--model", "scripted"]
    options += ["--api-key-env", "MY_KEY"]
    assert "not set" in boss("channel", "add", "main", *options, status=2).stderr
    added = boss.json("channel", "add", "main", *options, env={"MY_KEY": KEY})
    assert (added["roles"], added["reviews_trusted"]) == (["default"], False)
    assert added["exam"]["asked"] and KEY not in json.dumps(added)
    model.script = lambda sent: sent.prompt
    assert boss.json("ask", "main", input="你好")["text"] == "你好"
    model.replies(Reply("Half", finish_reason="length"))
    failed = boss("ask", "main", input="Hi", status=1)
    assert failed.stdout == "" and "cut off" in failed.stderr
