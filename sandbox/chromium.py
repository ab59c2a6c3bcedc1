"""Finding Chromium, and the flags that keep it from calling home."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

# Playwright adds its own switches, --no-sandbox among them unless `chromium_sandbox` is set.
QUIET_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--no-default-browser-check",
    "--no-first-run",
    "--no-pings",
)

_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")

_ASK_PLAYWRIGHT = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


class ChromiumMissing(RuntimeError):
    """No usable Chromium. The message says how to get one."""


def find_chromium() -> Path:
    """The browser named by BOSS_CHROMIUM, else one on PATH, else the one Playwright installed."""
    if configured := os.environ.get("BOSS_CHROMIUM"):
        if found := shutil.which(configured):
            return Path(found)
        raise ChromiumMissing(
            f"BOSS_CHROMIUM is {configured!r}, which is not a program. "
            "Point it at a Chromium or Chrome executable, or unset it."
        )
    for command in _COMMANDS:
        if found := shutil.which(command):
            return Path(found)
    if found := shutil.which(_playwright_location()):
        return Path(found)
    raise ChromiumMissing(
        "Chromium was not found. Install it with `sudo apt-get install chromium` (Debian) or "
        f"`{sys.executable} -m playwright install --with-deps chromium`, "
        "or set BOSS_CHROMIUM to a Chromium or Chrome executable."
    )


@cache
def _playwright_location() -> str:
    # Asked in a child, because Playwright's synchronous API cannot start under an event loop.
    child = subprocess.run(
        [sys.executable, "-c", _ASK_PLAYWRIGHT], capture_output=True, text=True, check=False
    )
    return child.stdout.strip()
