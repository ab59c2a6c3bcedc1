"""What the long-running commands share: the web server on a thread, and waiting for a signal."""

import errno
import gc
import resource
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click
import uvicorn
from django.conf import settings
from django.urls import get_resolver
from django.utils.module_loading import import_string

from core import address
from core.db import release_connection
from core.phrases import phrase
from core.problems import Problem, Refused

_OPEN_FILES = 8192


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option(
        "--host",
        default="127.0.0.1",
        show_default=True,
        help="The address to listen on. 0.0.0.0 lets other devices in.",
    )
    port = click.option(
        "--port",
        type=click.IntRange(0, 65535),
        default=address.DEFAULT_PORT,
        show_default=True,
        help="0 picks a free port.",
    )
    return host(port(command))


def open_port(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            reason = phrase(
                "Port %(port)s is in use. Stop what uses it, or choose another with --port.",
                port=port,
            )
            raise Problem("port_busy", reason) from error
        reason = phrase(
            "Cannot listen on %(host)s, port %(port)s (%(why)s). Choose another --host or --port.",
            host=host,
            port=port,
            why=str(error).partition(" (")[0],
        )
        raise Refused("bad_address", reason) from error
    # Accepted sockets inherit this. Without it, each reply waits 40 ms for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    address.remember(host, listener.getsockname()[1])
    return listener


@contextmanager
def serving(listener: socket.socket) -> Iterator[None]:
    """Uvicorn runs beside the main thread, which stays free to act on a signal at once."""
    config = uvicorn.Config(
        import_string(settings.ASGI_APPLICATION),
        lifespan="off",
        log_config=None,
        server_header=False,
        ws_max_size=1024**2,
        # Event streams never end by themselves.
        timeout_graceful_shutdown=1,
    )
    get_resolver().check()
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=[[listener]], name="web", daemon=True)
    thread.start()
    try:
        while not server.started:
            thread.join(0.005)
            if not thread.is_alive():
                raise Problem("web_failed", phrase("The web server did not start. See the log."))
        yield
    finally:
        server.should_exit = True
        thread.join(5)


def wait_for_signal() -> NoReturn:
    release_connection()
    # Each worker thread holds the database's files and a socket; some systems allow only 256.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
    # What start-up built lives for good, so later collections need not walk it.
    gc.freeze()
    while True:
        time.sleep(1)
