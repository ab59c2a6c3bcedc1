import pytest

from orchestrator.chat.messages import send_message
from tests.memory.conftest import channel, topic  # noqa: F401
from tests.support.jobs import run_due_jobs


@pytest.fixture
def chat(topic, model, channel):  # noqa: F811
    """Send a message, have the model give these replies in turn, and return the answer."""

    def chat(text, *replies, **options):
        waiting = list(replies or ["Fine."])
        model.script = lambda request: waiting.pop(0)
        answer = send_message(topic, text, actor="owner", **options)
        run_due_jobs("answer")
        answer.refresh_from_db()
        return answer

    return chat
