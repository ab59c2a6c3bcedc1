"""Leaving: running jobs get their time, and no child process stays behind."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil
from django.conf import settings
from django.utils.translation import gettext as _

from core import db
from orchestrator.engine.gate import gate

_CHILD_SECONDS = 3


@contextmanager
def finishing_jobs() -> Iterator[None]:
    """After the block, wait for the jobs running here: to their end, or the grace if interrupted.

    SIGTERM interrupts the block as Ctrl-C does. A second signal ends the grace.
    """
    with _sigterm_interrupts():
        try:
            yield
        except KeyboardInterrupt:
            finish_jobs(settings.BOSS_GRACE_SECONDS, status_if_cut=1)
            raise
        finally:
            finish_jobs(None, status_if_cut=1)


@contextmanager
def until_stopped() -> Iterator[None]:
    """For a service: Ctrl-C and SIGTERM are the ordinary way to end it."""
    with _sigterm_interrupts():
        try:
            with suppress(KeyboardInterrupt):
                yield
        finally:
            finish_jobs(settings.BOSS_GRACE_SECONDS, status_if_cut=0)
            _end_children()


def finish_jobs(seconds: float | None, *, status_if_cut: int) -> None:
    with suppress(KeyboardInterrupt):
        # The last job has usually committed already, and is only returning.
        if gate.wait_until_empty(0.5):
            return
        if seconds is None:
            notice = _("Finishing the steps that are running (%(count)s). Ctrl-C interrupts them.")
        else:
            notice = _("Stopping. Running steps (%(count)s) have %(seconds)g s to finish.")
        print(notice % {"count": gate.running, "seconds": seconds}, file=sys.stderr)
        if gate.wait_until_empty(seconds):
            return
    _abandon_jobs(status_if_cut)


def _abandon_jobs(status: int) -> NoReturn:
    """Threads cannot be cancelled, so leave as a crash would: the next engine recovers at once."""
    try:
        print(_("Steps were interrupted. The next start picks them up."), file=sys.stderr)
        # Or a job would record the death of a child, such as the built-in model, as its failure.
        db.stop_writing()
        _end_children()
        sys.stdout.flush()
    finally:
        os._exit(status)


def _end_children() -> None:
    children = psutil.Process().children(recursive=True)
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for child in children:
            with suppress(psutil.NoSuchProcess):
                stop(child)
        children = psutil.wait_procs(children, timeout=_CHILD_SECONDS)[1]


@contextmanager
def _sigterm_interrupts() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
