"""Named points where the crash tests kill the process.

BOSS_FAULT=NAME[:N] kills it the Nth time that it passes the point of that name.
"""

import itertools
import os
import signal

_name, _, _count = os.environ.get("BOSS_FAULT", "").partition(":")
_passes = itertools.count(1)


def fault_point(name: str) -> None:
    if name == _name and next(_passes) == int(_count or 1):
        os.kill(os.getpid(), signal.SIGKILL)
