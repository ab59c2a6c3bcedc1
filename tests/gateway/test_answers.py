import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from gateway.answers import MalformedAnswer, parse_json_answer
from gateway.reasoning import ReasoningFilter, drop_reasoning


class Note(BaseModel, extra="forbid"):
    text: str


WRAPPINGS = ["{}", "\n{}\n", "```json\n{}\n```", "```\n{}\n```", "<think>{{}}</think>\n{}"]
AWKWARD = st.lists(st.sampled_from(["```", "</think>", "<think>", "}", '"', "\n", " ", "中", "a"]))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(AWKWARD.map("".join), st.sampled_from([*WRAPPINGS, "musing\n</think>\n\n{}"]))
def test_one_object_is_read_whatever_its_strings_hold(text, wrapping):
    assert parse_json_answer(wrapping.format(json.dumps({"text": text})), Note).text == text


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        ('Sure! {"text": "a"}', "no text before"),
        ('{"text": "a"} Hope that helps.', "text after"),
        ('{"text": "a"}{"text": "b"}', "text after"),
        ('```json\n{"text": "a"}\n```\nDone.', "no text before"),
        ('```\n{"text": "a"}\n```\n```\n{"text": "b"}\n```', "text after"),
        ('[{"text": "a"}]', "one JSON object"),
        ('{"text": "a", "text": "b"}', "'text' appears twice"),
        ('{"text": NaN}', "NaN"),
        ('{"text": "a",}', "invalid"),
        ('{"text": ' + "[" * 100_000, "nested"),
        ('{"text": "a", "more": 1}', "more: Extra inputs"),
        ("{}", "text: Field required"),
        ('<think>{"text": "a"}', "one JSON object"),
    ],
    ids=lambda value: value[:30],
)
def test_anything_else_is_a_specific_error(answer, error):
    with pytest.raises(MalformedAnswer) as caught:
        parse_json_answer(answer, Note)
    assert error in caught.value.errors[0]


@pytest.mark.parametrize(
    "text",
    [
        "Models end their reasoning with `</think>`.",
        "Strip the </think> tag first.",
        "A block looks like <think>this</think> in the output.",
        "```\n</think>\n```",
    ],
)
def test_an_answer_about_reasoning_tags_stays_whole(text):
    assert drop_reasoning(text) == text


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize(
    ("text", "unopened"),
    [
        ("\n<think>a <b> c</think>\n\nThe answer", False),
        ("<thinking>a</thinking>The answer", False),
        ("musing</think> The answer", True),
        ("<table> is the answer", False),
    ],
)
def test_a_stream_shows_no_reasoning(text, unopened, size):
    stream = ReasoningFilter(unopened)
    shown = "".join(stream.feed(text[i : i + size]) for i in range(0, len(text), size))
    assert shown == drop_reasoning(text) and shown.endswith("he answer")
