"""Finding the bridge's process, and starting it when there is none."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock, Timeout

from browser_bridge.messages import MAX_MESSAGE_BYTES, BridgeError
from browser_bridge.store import Endpoint, Store, load
from browser_bridge.wording import phrase

START_SECONDS = 60
MAX_LOG_BYTES = 1 << 20


def find(store: Store) -> Endpoint | None:
    """The running bridge. A killed one leaves its file, and its port may be anyone's by now."""
    endpoint = load(store.endpoint, Endpoint)
    return endpoint if endpoint and _is_locked(store) else None


def find_or_start(store: Store) -> Endpoint:
    if endpoint := find(store):
        return endpoint
    store.create()
    with FileLock(store.root / "start.lock"):
        deadline = time.monotonic() + START_SECONDS
        child = None
        while not (endpoint := find(store)):
            # A bridge that is going to sleep holds the lock for a moment longer.
            if child is None and not _is_locked(store):
                store.endpoint.unlink(missing_ok=True)
                child = _spawn(store)
            if (child and child.poll()) or time.monotonic() > deadline:
                raise BridgeError(
                    "not_sent",
                    phrase(
                        "The browser bridge did not start. See bridge/%(name)s in the data folder, "
                        "or run `boss bridge` to watch it start.",
                        name=store.log.name,
                    ),
                )
            time.sleep(0.02)
        return endpoint


def connection_options(endpoint: Endpoint) -> dict[str, Any]:
    """Arguments for either of the `websockets` clients."""
    return {
        "uri": f"ws://127.0.0.1:{endpoint.port}/",
        "additional_headers": {"Authorization": f"Bearer {endpoint.token}"},
        "proxy": None,
        "compression": None,
        "max_size": MAX_MESSAGE_BYTES,
        "open_timeout": 30,
        "ping_timeout": 60,
    }


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _is_locked(store: Store) -> bool:
    try:
        with FileLock(store.lock, blocking=False):
            return False
    except Timeout:
        return True


def _spawn(store: Store) -> subprocess.Popen[bytes]:
    packages = str(Path(__file__).resolve().parents[1])
    path = os.pathsep.join(filter(None, [packages, os.environ.get("PYTHONPATH")]))
    too_long = store.log.exists() and store.log.stat().st_size > MAX_LOG_BYTES
    with store.log.open("wb" if too_long else "ab") as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "browser_bridge", str(store.root)],
            env={**os.environ, "PYTHONPATH": path},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,  # A turn outlives a caller that is interrupted.
        )
    threading.Thread(target=child.wait, name="bridge-reaper", daemon=True).start()
    return child
