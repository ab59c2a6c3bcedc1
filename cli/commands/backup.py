"""`boss backup`."""

from pathlib import Path

import click
from django.utils.translation import gettext as _

from cli.bootstrap import print_json
from cli.terminal import json_option, say, tell
from core import audit
from core.phrases import render
from ops.backup.writing import write_backup


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--with-keys", is_flag=True, help="Add the key files and the web chats' sign-ins.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
@json_option
def command(file: Path, with_keys: bool, force: bool, as_json: bool) -> None:
    """Write the database and every stored file into FILE, while work goes on."""
    backup = write_backup(file, actor=audit.OWNER, with_keys=with_keys, overwrite=force)
    lost = backup.manifest.lost
    if as_json:
        print_json({"file": str(file), "size": backup.size, "with_keys": with_keys, "lost": lost})
    else:
        say(f"{file}: {render(backup.contents)}")
    if with_keys:
        tell(_("It holds your keys and sign-ins, and is not encrypted. Keep it private."))
    else:
        tell(_("Keys and sign-ins were left out. Add --with-keys to include them."))
    if backup.shortfall:
        tell(render(backup.shortfall))
        raise click.exceptions.Exit(1)
