"""Call a function in a fresh process with capped memory and time, and none of our environment.

Arguments and results cross as JSON, never as pickles: the child reads untrusted bytes, so nothing
that it says may become code here.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sandbox import child_main

# Bounds what native thread pools reserve on a machine with many cores. It holds no secret.
_ENVIRONMENT = {"POLARS_MAX_THREADS": str(min(os.cpu_count() or 1, 4))}
_early: dict[int, subprocess.Popen[bytes]] = {}


@dataclass(frozen=True)
class Caps:
    seconds: float
    memory_mb: int


class ChildError(Exception):
    """The child gave no result."""


class OutOfTime(ChildError):
    pass


class OutOfMemory(ChildError):
    pass


def _start(memory_mb: int, preload: str | None = None) -> subprocess.Popen[bytes]:
    setup = {
        # The child skips site and PYTHON* variables, so it is told where our code is.
        "path": [str(Path(__file__).parents[1]), *(os.path.realpath(p) for p in sys.path if p)],
        "memory_mb": memory_mb,
        "preload": preload,
    }
    return subprocess.Popen(
        [sys.executable, "-I", "-S", "-X", "utf8", child_main.__file__, json.dumps(setup)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=_ENVIRONMENT,
        cwd="/",
        start_new_session=True,
    )


@contextlib.contextmanager
def started_early(module: str, memory_mb: int) -> Iterator[None]:
    """Have a child import `module` while we do other work. The next call with this cap takes it."""
    _early[memory_mb] = _start(memory_mb, module)
    try:
        yield
    finally:
        if unused := _early.pop(memory_mb, None):
            with unused:
                unused.kill()


def run_capped(target: str, arguments: dict[str, Any], caps: Caps) -> Any:
    """Return `module:function(**arguments)`, or raise ChildError. Safe to call from any thread."""
    request = {"target": target, "arguments": arguments, "seconds": caps.seconds}
    with _early.pop(caps.memory_mb, None) or _start(caps.memory_mb) as child:
        try:
            output, errors = child.communicate(json.dumps(request).encode(), caps.seconds)
        except subprocess.TimeoutExpired:
            raise OutOfTime(f"stopped after {caps.seconds:g} s") from None
        finally:
            if child.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)
    if child.returncode == 0:
        return json.loads(output)
    raise _failure(child.returncode, errors.decode(errors="replace"), caps)


def _failure(status: int, errors: str, caps: Caps) -> ChildError:
    if status in (-signal.SIGXCPU, -signal.SIGALRM):
        return OutOfTime(f"stopped after {caps.seconds:g} s")
    # Rust libraries abort with this sentence instead of raising MemoryError.
    if status == child_main.OUT_OF_MEMORY or "memory allocation of" in errors:
        return OutOfMemory(f"needed more than {caps.memory_mb} MB")
    last_line = errors.strip().rpartition("\n")[2]
    return ChildError(last_line[:300] or f"ended with status {status}")
