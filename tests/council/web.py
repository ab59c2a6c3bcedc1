"""Five seats on five real chat front ends, with one scripted model behind them all."""

from contextlib import ExitStack, contextmanager

from tests.support.chat_sites import front_ends
from tests.support.chat_sites.model import Model, Reply

SITES = ["gradio", "chainlit", "shiny", "nicegui", "streamlit"]
CALIBRATION = "moonriver\n\nThe sea is wide.\n\nIt is deep.\n\nIt is never still.\n\nmoonriver"


@contextmanager
def stopping_the_bridge(boss):
    try:
        yield
    finally:
        boss.python("from gateway.seat_config import bridge; bridge().stop()")


@contextmanager
def seated_on_the_web(boss, answer):
    """Adds the seats `seat1` to `seat5`. `answer` turns a council's prompt into a Reply."""

    def script(prompt):
        if "council" in prompt:
            return answer(prompt)
        return Reply(CALIBRATION, interval=0.1)

    with ExitStack() as stack:
        model = stack.enter_context(Model())
        model.script = script
        stack.enter_context(stopping_the_bridge(boss))
        for number, site in enumerate(SITES, 1):
            url = stack.enter_context(front_ends.serve(site, model, boss.workdir / site))
            declared = ["--vendor", site, "--family", site, "--pace", 0]
            boss("seat", "add", f"seat{number}", "--url", url, *declared, timeout=400)
        yield model
