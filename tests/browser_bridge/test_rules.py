"""The parts that need no browser: profiles, Markdown, and when a turn has ended."""

import html
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from browser_bridge.ending import View, Wire, end_rule
from browser_bridge.markdown import Part, from_html, to_markdown
from browser_bridge.messages import BridgeError
from browser_bridge.profiles import BadProfile, Profile, load_site, parse_profile, site_files

seeded = settings(derandomize=True, max_examples=150, deadline=None)
PROFILE = Profile(url="http://127.0.0.1/")
MINIMAL = {"url": "https://chat.example", "composer": ["textarea"], "answer": [".bot"]}


def test_only_a_profile_that_the_tests_try_is_marked_verified():
    assert [name for name in site_files() if load_site(name).verified] == ["open-webui"]


def test_every_built_in_selector_is_valid_in_a_browser(bridge, site):
    selectors = [one for name in site_files() for one in load_site(name).selectors()]
    assert bridge.probe(site.seat(choice=selectors)).problem is None


def test_the_owners_file_overrides_a_built_in_site(tmp_path):
    (tmp_path / "kimi.json").write_text(json.dumps(MINIMAL), encoding="utf-8-sig")
    assert load_site("kimi", tmp_path).answer == [".bot"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"url": "file:///etc/hostname"}, "url"),
        ({"bussy": ["#stop"]}, "bussy"),
        ({"conversation": "("}, "conversation"),
        ({"answer": []}, "answer"),
    ],
)
def test_a_bad_profile_names_its_fault(change, named):
    with pytest.raises(BadProfile, match=named):
        parse_profile(json.dumps({**MINIMAL, **change}).encode())


@seeded
@given(st.text(" \n\t`~*_<>&\\#|a文", min_size=1).filter(str.strip))
def test_code_comes_back_character_for_character(code):
    markdown = from_html(f'<p>Before</p><pre data-language="c">{html.escape(code)}\n</pre>')
    (fence,) = [token for token in MarkdownIt().parse(markdown) if token.type == "fence"]
    assert (fence.info, fence.content) == ("c", f"{code}\n")


def test_tables_and_maths_are_written_as_markdown():
    page = (
        "<table><tr><th>a|b</th></tr><tr><td><tex>x_1</tex></td></tr></table><tex display>y</tex>"
    )
    assert from_html(page) == "| a\\|b |\n| --- |\n| $x_1$ |\n\n$$\ny\n$$"


@pytest.mark.parametrize(
    ("copied", "trusted"),
    [
        ("__Big__ news for everyone today.", True),
        ("<think>I wonder what they want</think>\n__Big__ news for everyone today.", True),
        ("I wonder what they want\n\n__Big__ news for everyone today.", False),
        ("Big news for everyone today.", False),
        ("__Big__ news", False),
        ("**Another** message.", False),
    ],
)
def test_a_copy_is_used_only_if_it_is_this_whole_answer_and_no_more(copied, trusted):
    part = Part(html="<p><strong>Big</strong> news for everyone today.</p>", copied=copied)
    mark = "__" if trusted else "**"
    expected = (f"{mark}Big{mark} news for everyone today.", trusted)
    assert to_markdown(part, ["I wonder what they want"]) == expected


def test_a_copy_may_lack_a_label_of_the_page_but_not_the_last_words():
    body = "A long enough answer. " * 20
    labelled = Part(html=f"<div>Snippet</div><p>{body}</p>", copied=body)
    short = Part(html=f"<p>{body}</p><p>End.</p>", copied=body)
    assert [to_markdown(part, [])[1] for part in (labelled, short)] == [True, False]


def test_a_code_block_that_is_only_partly_drawn_is_an_error():
    with pytest.raises(BridgeError, match="only part of a code block"):
        to_markdown(Part(html="<pre></pre>", whole=False), [])


counts, seconds = st.integers(0, 2), st.floats(0, 100)
flags = {name: st.booleans() for name in ("busy", "saw_busy", "answered", "drawing")}
views = st.builds(View, **flags, still_ms=st.floats(0, 1e5), endings_heard=counts)


@seeded
@given(views, st.builds(Wire, counts, counts, st.booleans(), seconds, counts, st.booleans()))
def test_a_turn_ends_only_on_a_signal_or_after_the_whole_quiet_period(view, wire):
    if rule := end_rule(view, wire, PROFILE):
        assert view.answered and not view.busy and not wire.streams_open
        assert view.still_ms >= (PROFILE.quiet_seconds * 1000 if rule == "quiet" else 150)
        assert (rule == "quiet") == (not view.saw_busy and not wire.streams_ended)
