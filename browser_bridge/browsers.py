"""The browsers behind the seats: one headless, one headed, and any that the owner attached."""

import asyncio
import logging
import os
import shutil
import sys
from contextlib import suppress

import psutil
from playwright.async_api import Browser, Error, Playwright, async_playwright

from browser_bridge.launcher import is_alive
from browser_bridge.messages import BridgeError, SeatSpec
from browser_bridge.wording import phrase
from sandbox.chromium import QUIET_FLAGS, ChromiumMissing, find_chromium

log = logging.getLogger(__name__)

# Pages have no use for the API keys in the bridge's environment.
_BROWSER_VARIABLES = ("PATH", "HOME", "TMPDIR", "TZ", "LANG", "LC_", "XDG_", "LD_", "FONTCONFIG_")
_DISPLAY_VARIABLES = ("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")


class Browsers:
    def __init__(self) -> None:
        self._playwright: Playwright | None = None
        self._driver: psutil.Process | None = None
        self._open: dict[str, Browser] = {}
        self._screen: asyncio.subprocess.Process | None = None
        self._lock = asyncio.Lock()

    async def get(self, seat: SeatSpec) -> Browser:
        key = seat.cdp_url or ("headed" if seat.headed else "headless")
        async with self._lock:
            if self._driver and not is_alive(self._driver):
                self._forget()
            if key not in self._open or not self._open[key].is_connected():
                self._open[key] = await self._start(seat)
            return self._open[key]

    async def close(self) -> None:
        """An attached browser is only disconnected."""
        async with self._lock:
            with suppress(Exception):
                async with asyncio.timeout(10):
                    await asyncio.gather(*(browser.close() for browser in self._open.values()))
                    if self._playwright:
                        await self._playwright.stop()
            self._forget()
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    child.terminate() if child.name() == "Xvfb" else child.kill()

    def _forget(self) -> None:
        self._open, self._playwright, self._driver, self._screen = {}, None, None, None

    async def _start(self, seat: SeatSpec) -> Browser:
        if self._playwright is None:
            self._playwright = await async_playwright().start()
            self._driver = max(psutil.Process().children(), key=psutil.Process.create_time)
        try:
            if seat.cdp_url:
                return await self._playwright.chromium.connect_over_cdp(seat.cdp_url)
            return await self._launch(self._playwright, seat.headed)
        except ChromiumMissing as error:
            raise BridgeError("not_sent", phrase("%(why)s", why=str(error))) from error
        except Error as error:
            log.warning("No browser for seat %s: %s", seat.id, error)
            raise BridgeError(
                "not_sent",
                phrase("Your browser could not be attached. Start it with --remote-debugging-port.")
                if seat.cdp_url
                else phrase("Chromium did not start. The bridge's log has its output."),
            ) from error

    async def _launch(self, playwright: Playwright, headed: bool) -> Browser:
        executable = await asyncio.to_thread(find_chromium)
        environment: dict[str, str | float | bool] = {
            name: value
            for name, value in os.environ.items()
            if name.startswith(_BROWSER_VARIABLES + _DISPLAY_VARIABLES)
            or name.lower().endswith("_proxy")
        }
        if (
            headed
            and sys.platform == "linux"
            and not {"DISPLAY", "WAYLAND_DISPLAY"} & {*environment}
        ):
            environment["DISPLAY"] = await self._virtual_screen()

        async def launch(sandboxed: bool) -> Browser:
            return await playwright.chromium.launch(
                executable_path=executable,
                args=[*QUIET_FLAGS, "--disable-gpu"],  # Emulating one costs more than it gives.
                headless=not headed,
                env=environment,
                chromium_sandbox=sandboxed,
            )

        if os.geteuid() != 0:
            try:
                return await launch(sandboxed=True)
            except Error as error:
                if "sandbox" not in str(error).lower():
                    raise
        log.warning("Chromium's sandbox cannot run as root or without user namespaces: it is off")
        return await launch(sandboxed=False)

    async def _virtual_screen(self) -> str:
        if not (xvfb := shutil.which("Xvfb")):
            raise BridgeError(
                "not_sent",
                phrase("Headed mode needs a screen. Set DISPLAY, or `apt-get install xvfb`."),
            )
        # -terminate: it leaves with the browser, even when the bridge is killed.
        options = ["-displayfd", "1", "-screen", "0", "1440x1000x24", "-terminate", "5"]
        self._screen = await asyncio.create_subprocess_exec(
            xvfb, *options, "-nolisten", "tcp", stdout=asyncio.subprocess.PIPE
        )
        assert self._screen.stdout
        return f":{(await self._screen.stdout.readline()).decode().strip()}"


def browser_memory() -> tuple[int, int]:
    """How many processes the bridge has started, and their bytes, shared pages counted once."""
    count = total = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            try:
                memory = child.memory_full_info()
                total += getattr(memory, "pss", memory.uss)
            except psutil.AccessDenied:  # A sandboxed renderer hides its memory map.
                total += child.memory_info().rss
            count += 1
    return count, total
