import os
import sys
import time

import psutil
import pytest

from sandbox.child import Caps, ChildError, OutOfMemory, OutOfTime, run_capped, started_early

ROOMY = Caps(seconds=120, memory_mb=300)


def environment():
    print("noise from a library")
    return dict(os.environ)


def allocate(megabytes):
    return len(bytearray(megabytes << 20)) >> 20


def sleep():
    time.sleep(600)


def crash():
    os.abort()


def test_the_child_sees_none_of_our_environment(monkeypatch):
    monkeypatch.setenv("BOSS_SECRET", "hunter2")
    seen = run_capped(f"{__name__}:environment", {}, ROOMY)
    assert not {"BOSS_SECRET", "HOME", "PATH"} & set(seen)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_the_child_cannot_outgrow_its_memory():
    assert run_capped(f"{__name__}:allocate", {"megabytes": 20}, ROOMY) == 20
    with pytest.raises(OutOfMemory, match="300 MB"):
        run_capped(f"{__name__}:allocate", {"megabytes": 400}, ROOMY)


def test_the_child_is_stopped_at_its_time_limit():
    with pytest.raises(OutOfTime):
        run_capped(f"{__name__}:sleep", {}, Caps(seconds=0.5, memory_mb=300))


def test_a_crash_in_the_child_is_an_error_here():
    with pytest.raises(ChildError, match="status -6"):
        run_capped(f"{__name__}:crash", {}, ROOMY)


def test_a_child_started_early_serves_one_call_and_is_ended_if_unused():
    before = set(psutil.Process().children())
    with started_early("json", ROOMY.memory_mb):
        [early] = set(psutil.Process().children()) - before
        assert run_capped("os:getpid", {}, ROOMY) == early.pid
        assert run_capped("os:getpid", {}, ROOMY) != early.pid
    with started_early("json", ROOMY.memory_mb):
        pass
    assert set(psutil.Process().children()) <= before
