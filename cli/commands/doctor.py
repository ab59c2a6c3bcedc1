"""`boss doctor`."""

from contextlib import suppress

import click
from django.db import DatabaseError

from cli.bootstrap import print_json
from cli.terminal import json_option, say
from core import schema
from core.phrases import render
from core.problems import Problem
from ops.health.checks import examine


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Check the installation, and say how to fix each finding. Only an error makes it exit 1."""
    # A database that cannot be migrated is one of the findings.
    with suppress(Problem, DatabaseError):
        schema.migrate_if_needed()
    findings = []
    for finding in examine():
        findings.append(finding)
        if not as_json:
            say(f"{finding.level:8}{finding.component:14}{render(finding.sentence)}")
    failed = any(finding.level == "error" for finding in findings)
    if as_json:
        status = "failed" if failed else "passed"
        print_json({"status": status, "findings": [each.as_json() for each in findings]})
    raise click.exceptions.Exit(int(failed))
