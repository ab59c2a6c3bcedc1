"""`boss bridge`: the browser bridge in the foreground."""

import logging

import click

from browser_bridge.server import AlreadyRunning, run_bridge
from browser_bridge.store import Store
from cli.bootstrap import print_json
from core.phrases import phrase
from core.problems import Conflict
from gateway.seat_config import bridge_folder
from gateway.seat_health import bridge_health, restart_bridge


@click.command("bridge")
@click.option("--status", is_flag=True, help="Print the running bridge's health, as JSON.")
@click.option("--stop", is_flag=True, help="Stop the running bridge and its browsers.")
def command(status: bool, stop: bool) -> None:
    """Run the browser bridge. Without this, it starts when a seat is used and ends when idle."""
    if status:
        print_json(bridge_health().model_dump())
    elif stop:
        restart_bridge()
    else:
        logging.getLogger("browser_bridge").setLevel(logging.INFO)
        try:
            run_bridge(Store(bridge_folder()), stay=True)
        except AlreadyRunning as error:
            reason = phrase("A bridge is already running. End it with `boss bridge --stop`.")
            raise Conflict("bridge_running", reason) from error
