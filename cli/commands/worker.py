"""`boss worker`: a Celery worker alone."""

import click
from django.conf import settings
from django.utils.translation import gettext as _

from cli.serving import wait_for_signal
from core.jobs import QUEUES
from core.phrases import phrase
from core.problems import Refused
from core.redis_server import require_redis
from orchestrator.engine.shutdown import until_stopped
from orchestrator.engine.worker import working


@click.command("worker")
@click.option("--queues", "-Q", default=",".join(QUEUES), show_default=True)
@click.option(
    "--threads", type=click.IntRange(1, 1024), help="Jobs at once. By default, BOSS_THREADS."
)
def command(queues: str, threads: int | None) -> None:
    """Run the jobs of some queues. Needs BOSS_REDIS_URL."""
    names = sorted(set(queues.replace(",", " ").split()))
    if not names or not set(names) <= set(QUEUES):
        raise Refused("bad_queue", phrase("Choose queues from: %(all)s.", all=list(QUEUES)))
    require_redis()
    with until_stopped(), working(names, threads or settings.BOSS_THREADS):
        click.echo(_("Working on: %(queues)s.") % {"queues": ", ".join(names)}, err=True)
        wait_for_signal()
