"""`boss inbox`: what waits for the owner."""

import click
from django.utils.translation import gettext as _

from api.documents import task_document
from cli.bootstrap import print_json
from cli.showing import task_lines
from cli.terminal import json_option, say, tell
from deliverables.actions import inbox


@click.command("inbox")
@click.option("--limit", type=click.IntRange(1), default=100, help="Show the newest N.")
@json_option
def command(limit: int, as_json: bool) -> None:
    """List the tasks that wait for you, with why, and what you can do."""
    tasks = list(inbox().select_related("plan").order_by("-id")[:limit])[::-1]
    if as_json:
        print_json([task_document(task) for task in tasks])
    elif tasks:
        say("\n\n".join("\n".join(task_lines(task)) for task in tasks))
    else:
        tell(_("Nothing waits for you."))
    if len(tasks) == limit and (more := inbox().count() - limit):
        tell(_("…and %(count)s more.") % {"count": more})
