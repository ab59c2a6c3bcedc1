"""Calls to the built-in model. Whichever process needs its host first starts it."""

import fcntl
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import IO, Any

from core import locks
from core.phrases import phrase
from gateway.local import host
from gateway.models import FailureKind, JsonMode
from gateway.protocols.base import Failure, Incoming, Outgoing, Protocol
from gateway.protocols.statuses import unknown_outcome

_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "HOME", "TMPDIR", "RAYON_NUM_THREADS")


class BuiltIn(Protocol):
    defaults = {
        "small": True,
        "concurrency": 1,
        "output_cap": 2048,
        "input_price": 0,
        "output_price": 0,
        # Nothing leaves the machine.
        "cleared_for_private": True,
    }
    required = ("model", "config")
    json_modes = (JsonMode.ENFORCED, JsonMode.NONE)

    def send(self, call: Outgoing, incoming: Incoming) -> None:
        started = False
        with (
            suppress(OSError, ValueError),
            _connect() as link,
            call.stop.aborting(partial(_hang_up, link)),
            link.makefile("rb") as lines,
        ):
            link.sendall(json.dumps(_message(call)).encode() + b"\n")
            for message in map(json.loads, lines):
                started |= "started" in message
                if _read(message, incoming):
                    return
        if started:
            raise unknown_outcome(phrase("the built-in model's process ended"))
        # Transient, because a host that was just stopping for idleness is simply started again.
        reason = phrase(
            "The built-in model stopped while loading. It needs about 6 GB of free memory: free "
            "some, or set BOSS_LOCAL_MODEL to a smaller model. See run/local-model.log in the "
            "data folder."
        )
        raise Failure(FailureKind.NOT_SENT, reason, transient=True)


def _message(call: Outgoing) -> dict[str, Any]:
    # `sampling` may name any of the engine's settings, such as repetition_penalty.
    sampling = dict(call.options.get("sampling", {}))
    if call.temperature is not None:
        sampling["temperature"] = call.temperature
    return {
        "folder": call.channel.config["folder"],
        "messages": [{"role": turn.role, "content": turn.text} for turn in call.turns],
        "max_tokens": call.max_output,
        "schema": call.contract and call.contract.schema,
        "sampling": sampling,
    }


def _read(message: dict[str, Any], incoming: Incoming) -> bool:
    if "error" in message:
        reason = phrase(
            "The built-in model failed (%(why)s). Retry, or use another channel.",
            why=message["error"],
        )
        raise Failure(FailureKind.REFUSED, reason)
    incoming.add(message.get("text"))
    if message.get("usage"):
        incoming.input_tokens, incoming.output_tokens = message["usage"]
    if (end := message.get("end")) not in (None, "stop", "length"):
        raise unknown_outcome(str(end))
    incoming.cut_off = end == "length"
    return end is not None


def _hang_up(link: socket.socket) -> None:
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)


def _connect() -> socket.socket:
    users = _join_users(locks.run_folder())
    address = _address(locks.run_folder())
    link = socket.socket(socket.AF_UNIX)
    with locks.lock("local-start"):
        if link.connect_ex(address):
            _start_host(address, users.name)
            link.connect(address)
    return link


@cache
def _join_users(folder: Path) -> IO[bytes]:
    """Held until this process ends."""
    file = (folder / "local-users.lock").open("ab")
    fcntl.flock(file, fcntl.LOCK_SH)
    return file


@cache
def _address(folder: Path) -> str:
    """A socket's path holds about a hundred bytes, so Linux reaches the folder by a descriptor."""
    if Path("/proc/self/fd").is_dir():
        folder = Path(f"/proc/self/fd/{os.open(folder, os.O_RDONLY)}")
    return str(folder / "local-model.sock")


def _start_host(address: str, users_file: str) -> None:
    """The socket listens before the host exists, so callers just queue while it starts."""
    Path(address).unlink(missing_ok=True)
    log_file = locks.run_folder() / "local-model.log"
    with socket.socket(socket.AF_UNIX) as listener, log_file.open("wb") as log:
        listener.bind(address)
        listener.listen()
        child = subprocess.Popen(
            [sys.executable, "-P", host.__file__, str(listener.fileno()), users_file],
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env={name: os.environ[name] for name in _PASSED_ON if name in os.environ}
            | {"HF_HUB_OFFLINE": "1"},
            start_new_session=True,
        )
    threading.Thread(target=child.wait, name="local-model-reaper", daemon=True).start()


PROTOCOL = BuiltIn()
