"""Drives tests/orchestrator/probe.py."""

import sys

from tests.support.processes import wait_until

# So long that nothing in a test can be put down to a lease running out, or to the sweep.
NO_TIMERS = {"BOSS_LEASE_SECONDS": "3600", "BOSS_SWEEP_SECONDS": "60"}


class Probes:
    def __init__(self, boss, **env):
        boss.program = [sys.executable, "-m", "tests.orchestrator.probe"]
        boss.env |= env
        self._notes = boss.workdir / "notes"
        self._notes.touch()

    def noted(self, what, name=""):
        """The last word (usually a process id) of each such note on probes whose names start so."""
        lines = [line.split() for line in self._notes.read_text().splitlines()]
        words = [line[2] for line in lines if line[0] == what and line[1].startswith(name)]
        return [int(word) if word.isdigit() else word for word in words]

    def wait(self, what, name="", count=1):
        def enough():
            return len(self.noted(what, name)) >= count

        wait_until(enough, f"{count} of {what} {name}", timeout=50)
        return self.noted(what, name)

    def release(self):
        self._notes.with_name("release").touch()
