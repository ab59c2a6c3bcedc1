"""The watchdog as a worker starts it: it leaves when no council sits, or that worker is gone."""

import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

import django

IDLE_SECONDS = 10

# Being told to stop is not a death to be restarted from.
signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
django.setup()
worker = int(sys.argv[1])
with suppress(BlockingIOError):
    import_module("council.watchdog.patrol").watch(
        until=lambda idle: idle > IDLE_SECONDS or os.getppid() != worker, wait_for_turn=False
    )
