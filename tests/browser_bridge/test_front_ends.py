"""Real front ends, each learned from its URL alone."""

import pytest
from markdown_it import MarkdownIt

from browser_bridge.messages import SeatSpec
from browser_bridge.profiles import Profile
from tests.support.chat_sites import open_webui
from tests.support.chat_sites.front_ends import FRONT_ENDS, serve
from tests.support.chat_sites.model import Model, Reply
from tests.support.chat_sites.samples import CODE, LONG_PROMPT, RICH_ANSWER, lines_of

# The first use installs the front end.
pytestmark = pytest.mark.timeout(1800)
ALWAYS = ("gradio", "chainlit")


def outline(markdown):
    """What a reader sees: the same for any two spellings of one document."""
    tokens = MarkdownIt().enable("table").parse(markdown)
    return [(token.type, token.level, token.content.strip()) for token in tokens]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in ALWAYS else pytest.mark.slow) for n in FRONT_ENDS]
)
def test_thirty_turns_are_whole_fresh_and_sent_once(bridge, name, tmp_path):
    with Model() as model, serve(name, model, tmp_path) as url:
        seat = SeatSpec(id=name, profile=Profile(url=url, pace_seconds=0))
        if name == "open-webui":
            bridge.import_state(seat.id, open_webui.storage_state(url))
        model.script = Reply("The sea is wide, and it is never still. " * 3, interval=0.2)
        seat.profile = bridge.learn(seat)
        assert bool(seat.profile.busy) == (name != "nicegui")

        model.script = Reply(RICH_ANSWER, chunk=2000)
        uncopied = seat.profile.model_copy(update={"copy_button": []})
        for each in (seat, SeatSpec(id=name, profile=uncopied)):
            rich = bridge.say(each, LONG_PROMPT).text
            assert CODE in rich and outline(rich) == outline(RICH_ANSWER)

        # Panel can leave its stop button up for good when an answer ends at once.
        delay = 0.7 if name == "panel" else 0
        prompts = [f"Question {number}, 问题 {number}" for number in range(28)]
        for number, prompt in enumerate(prompts):
            text = f"Answer {number} begins here, 然后 it ends {number}."
            model.script = Reply(text, delay=delay, pause=6 if number in (3, 27) else 0)
            assert bridge.say(seat, prompt).text == text
        assert model.prompts[3:] == prompts
        assert lines_of(model.prompts[1]) == LONG_PROMPT.splitlines()
