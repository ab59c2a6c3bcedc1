"""Prepares a checkout on a machine that has only Python. scripts/boss and scripts/test share it.

It runs before anything is installed, perhaps on an old Python: standard library and plain syntax.
Everything it prints goes to standard error, so that `--json` output stays clean.
"""

import fcntl
import os
import shutil
import subprocess
import sys
import zlib
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
BIN = VENV / "bin"
PIP = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
NEEDED = (3, 11)


def require_python():
    if sys.version_info >= NEEDED:
        return
    for minor in range(NEEDED[1], 20):
        newer = shutil.which(f"python3.{minor}")
        if newer:
            os.execv(newer, [newer, *sys.argv])
    sys.exit("AI BOSS needs Python 3.11 or newer. Install it, and run this again.")


def install(*groups):
    """Make .venv match requirements/GROUP.txt. When it already does, this reads a few files."""
    if all(map(_is_current, ("project", *groups))):
        return
    with _alone():
        if not _is_current("project"):
            _create_venv()
        for group in groups:
            if not _is_current(group):
                _say(f"Installing requirements/{group}.txt into .venv. This happens once.")
                _require([*PIP, "--no-deps", "-r", _source(group)], "Check the network.")
                _stamp(group).write_text(_fingerprint(group))


def install_chromium():
    probe = [BIN / "python", "-P", "-c", "import sandbox.chromium as c; c.find_chromium()"]
    with _alone():
        if subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True).returncode == 0:
            return
        _say("Installing Chromium. This happens once.")
        # Ubuntu's package is only a stub for a snap, so look again before trusting it.
        if not (apt_install("chromium") and _run(probe)):
            _run([BIN / "python", "-m", "playwright", "install", "chromium"])


def apt_install(*packages):
    """False where there is no apt, or it would have to ask for a password."""
    sudo = [] if os.geteuid() == 0 else ["sudo", "-n"]
    if not all(map(shutil.which, ["apt-get", *sudo[:1]])):
        return False
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One dead source fails the update, though the others may have what is needed.
    _run([*apt, "update"])
    return _run([*apt, "install", "-y", "--no-install-recommends", *packages])


def _create_venv():
    works = (BIN / "python").exists() and _run([BIN / "python", "-c", "import pip"])
    if not works:
        _say("Creating .venv.")
        advice = "On Debian or Ubuntu, install python3-venv."
        _require([sys.executable, "-m", "venv", "--clear", VENV], advice)
    _require([*PIP, "--no-deps", "--editable", ROOT], "Check the network.")
    _stamp("project").write_text(_fingerprint("project"))


def _is_current(group):
    stamp = _stamp(group)
    return (BIN / "python").exists() and stamp.exists() and stamp.read_text() == _fingerprint(group)


def _fingerprint(group):
    # The project is linked by its path, so a checkout that was moved is linked again.
    place = ROOT if group == "project" else ""
    return f"{zlib.crc32(_source(group).read_bytes())} {place}"


def _source(group):
    return ROOT / ("pyproject.toml" if group == "project" else f"requirements/{group}.txt")


def _stamp(group):
    return VENV / f"installed-{group}"


@contextmanager
def _alone():
    with Path(__file__).open() as this_file:
        fcntl.flock(this_file, fcntl.LOCK_EX)
        yield


def _run(command):
    # Standard input may hold a prompt that is meant for `boss ask`.
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode == 0


def _require(command, advice):
    if not _run(command):
        sys.exit(f"Setting up .venv failed: see above. {advice} Then run this again.")


def _say(text):
    print(text, file=sys.stderr, flush=True)
