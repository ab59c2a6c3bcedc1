import pytest

from council.models import Council
from orchestrator.councils import start_council
from tests.council.cast import Cast, seat_channels
from tests.support.jobs import run_due_jobs, skip_delays
from tests.support.model_server import ModelServer


class Chamber:
    """Councils run in the test's process, under the real watchdog in a process of its own."""

    def __init__(self, server):
        self.server, self.seats = server, seat_channels(server)

    def start(self, cast=None, question=None, thresholds=None, sources=None, **options):
        self.cast = self.server.script = cast or self.server.script
        question = question or self.cast.debate.question
        options = {"seats": self.seats} | options
        council = start_council(question, options, actor="owner", sources=sources)
        limits = council.frozen_thresholds | (thresholds or {})
        Council.objects.filter(id=council.id).update(frozen_thresholds=limits)
        return council

    def finish(self, council):
        run_due_jobs()
        while skip_delays():
            run_due_jobs()
        return Council.find(council.id)

    def hold(self, *arguments, **options):
        return self.finish(self.start(*arguments, **options))


@pytest.fixture
def chamber(transactional_db):
    with ModelServer(Cast()) as server:
        yield Chamber(server)
