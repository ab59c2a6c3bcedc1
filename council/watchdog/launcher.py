"""Starting the watchdog when a council needs one and the data folder has none."""

import atexit
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from django.conf import settings

from core.locks import lock, run_folder

LOCK = "watchdog"
_RESTART_SECONDS = 1
_keeper = threading.Lock()


def ensure_watchdog() -> None:
    if _keeper.locked() or is_running():
        return
    if _keeper.acquire(blocking=False):
        threading.Thread(target=_keep, name="watchdog-keeper", daemon=True).start()


def is_running() -> bool:
    try:
        lock(LOCK, wait=False).close()
    except BlockingIOError:
        return True
    return False


def _keep() -> None:
    """Restart it until it leaves of its own accord. This must not depend on a council's thread."""
    try:
        while _run_child() != 0:
            time.sleep(_RESTART_SECONDS)
    finally:
        _keeper.release()


def _run_child() -> int:
    packages = str(Path(__file__).resolve().parents[2])
    environment = {
        **os.environ,
        "BOSS_HOME": str(settings.BOSS_HOME),
        "DJANGO_SETTINGS_MODULE": "boss_project.settings",
        "PYTHONPATH": os.pathsep.join(filter(None, [packages, os.environ.get("PYTHONPATH")])),
    }
    with (run_folder() / "watchdog.log").open("wb") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "council.watchdog", str(os.getpid())],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # Ctrl-C or Ctrl-Z at the worker's terminal must not reach it.
            start_new_session=True,
        )
    atexit.register(child.terminate)
    try:
        return child.wait()
    finally:
        atexit.unregister(child.terminate)
