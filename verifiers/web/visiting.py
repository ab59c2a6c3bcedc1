"""The child's side of `verifiers.web.browser`: drive Chromium, and say what it showed."""

import os
import time
from base64 import b64encode
from contextlib import suppress
from typing import Any

from playwright.sync_api import (
    Browser,
    BrowserType,
    Error,
    Locator,
    Page,
    Request,
    Response,
    sync_playwright,
)
from playwright.sync_api import TimeoutError as TookTooLong

from sandbox.chromium import QUIET_FLAGS
from verifiers import limits
from verifiers.report import Finding, excerpt, finding
from verifiers.textchecks import contains
from verifiers.web.limits import LOAD_SECONDS, MAX_SCREENSHOT_HEIGHT

WIDTH, HEIGHT = 1280, 800
QUIET_SECONDS = 0.5

_NO_WAY_AROUND_THE_PROXY = (
    # Chromium resolves nothing itself, so its own requests die at this proxy that does not exist.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--proxy-server=socks5://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    # WebRTC would send UDP directly. Full Chromium and the headless shell name the switch apart.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def run(
    url: str,
    visits: list[dict[str, Any]],
    patience: float,
    proxy: str,
    trusted_key: str | None,
    environment: dict[str, str],
    chromium: str,
) -> dict[str, Any]:
    os.environ.update(environment)
    flags = [*QUIET_FLAGS, *_NO_WAY_AROUND_THE_PROXY]
    if trusted_key:  # Verified by the fetch, perhaps with the owner's own authority.
        flags.append(f"--ignore-certificate-errors-spki-list={trusted_key}")
    with sync_playwright() as playwright:
        browser, sandboxed = _launch(playwright.chromium, chromium, flags)
        pages = []
        for visit in visits:
            with browser.new_context(
                # Without this rule Chromium reaches loopback and link-local addresses directly.
                proxy={"server": proxy, "bypass": "<-loopback>"},
                viewport={"width": WIDTH, "height": HEIGHT},
                accept_downloads=False,
            ) as context:
                context.set_default_timeout(patience * 1000)
                pages.append(_Visitor(context.new_page(), patience, visit).visit(url))
        browser.close()
    return {"pages": pages, "sandboxed": sandboxed}


def _launch(launcher: BrowserType, chromium: str, flags: list[str]) -> tuple[Browser, bool]:
    """Chromium's own sandbox does not start as root, or in a container without user namespaces."""
    if os.geteuid() != 0:
        with suppress(Error):
            return launcher.launch(
                executable_path=chromium, args=flags, chromium_sandbox=True
            ), True
    return launcher.launch(executable_path=chromium, args=flags), False


class _Visitor:
    def __init__(self, page: Page, patience: float, wanted: dict[str, Any]) -> None:
        self.page, self.patience, self.wanted = page, patience, wanted
        self.status: int | None = None
        self.failure = ""
        self.script_errors: list[str] = []
        self.pending: set[Request] = set()
        self.last_activity = time.monotonic()
        page.on("response", self._answered)
        page.on("pageerror", lambda error: self.script_errors.append(_brief(error)))
        page.context.on("request", self._requested)
        page.context.on("requestfinished", self._ended)
        page.context.on("requestfailed", self._ended)

    def visit(self, url: str) -> dict[str, Any]:
        try:
            self.page.goto(url, wait_until="domcontentloaded", timeout=LOAD_SECONDS * 1000)
            problem = self._take_steps()
            self._settle(expecting=problem is None)
            if self.page.url.startswith("chrome-error:"):
                raise Error(self.failure)
            return {**self._look(), "problem": problem and problem.as_json()}
        except Error as error:
            unloaded = finding(
                "The page did not load in the browser, or stopped answering: %(reason)s",
                code="not-loaded",
                reason=_brief(error),
            )
            return {"problem": unloaded.as_json()}

    def _requested(self, request: Request) -> None:
        if request.resource_type not in ("eventsource", "media"):  # these never end
            self.pending.add(request)

    def _ended(self, request: Request) -> None:
        self.pending.discard(request)
        self.last_activity = time.monotonic()
        if request.failure and request.is_navigation_request():
            self.failure = f"{request.failure} at {request.url}"

    def _answered(self, response: Response) -> None:
        if response.request.is_navigation_request() and response.frame == self.page.main_frame:
            self.status = response.status

    def _take_steps(self) -> Finding | None:
        for number, step in enumerate(self.wanted["steps"], 1):
            if number == 1:  # A button is often there before the script that makes it work.
                self._settle(expecting=False)
            try:
                self._take(**step)
            except Error as error:
                return _step_finding(number, step, error, self.patience)
        return None

    def _take(self, action: str, selector: str, value: str | None) -> None:
        element = self._shown(selector).first
        match action:
            case "click":
                element.click()
            case "fill":
                element.fill(value or "")
            case "select":
                element.select_option(value)
            case "press":
                element.press(value or "")
            case _:
                element.wait_for()

    def _settle(self, expecting: bool) -> None:
        """Wait until the page is still and shows what is expected, or patience runs out."""
        self.last_activity = started = time.monotonic()
        text = None
        while (now := time.monotonic()) < started + self.patience:
            previous, text = text, self._text()
            if self.pending or text != previous:
                self.last_activity = now
            elif now - self.last_activity >= QUIET_SECONDS and not (
                expecting and self._lacks(text)
            ):
                return
            self.page.wait_for_timeout(100)

    def _lacks(self, text: str) -> bool:
        return (
            any(contains(text, self.wanted["phrases"]))
            or any(self._is_visible(each) is False for each in self.wanted["selectors"])
            or any(self._is_visible(each) for each in self.wanted["absent_selectors"])
        )

    def _look(self) -> dict[str, Any]:
        selectors = [*self.wanted["selectors"], *self.wanted["absent_selectors"]]
        return {
            "url": self.page.url,
            "status": self.status,
            "text": self._text(),
            "title": self.page.title(),
            "visible": {selector: self._is_visible(selector) for selector in selectors},
            "script_errors": self.script_errors[: limits.LISTED],
            "screenshot": self._shoot() if self.wanted["screenshot"] else "",
            "html": self.page.content() if self.wanted["html"] else "",
        }

    def _text(self) -> str:
        # Unlike evaluate(), this has a time limit, and the page's script cannot answer for it.
        return self.page.locator("body, frameset").first.inner_text(timeout=LOAD_SECONDS * 1000)

    def _shoot(self) -> str:
        image = self.page.screenshot(
            full_page=True,
            clip={"x": 0, "y": 0, "width": WIDTH, "height": MAX_SCREENSHOT_HEIGHT},
            timeout=LOAD_SECONDS * 1000,
        )
        return b64encode(image).decode()

    def _shown(self, selector: str) -> Locator:
        return self.page.locator(selector).filter(visible=True)

    def _is_visible(self, selector: str) -> bool | None:
        try:
            return self._shown(selector).count() > 0
        except Error:
            return None


def _step_finding(number: int, step: dict[str, Any], error: Error, patience: float) -> Finding:
    named: dict[str, Any] = {"number": number, "step": f"{step['action']} {step['selector']}"}
    if isinstance(error, TookTooLong):
        return finding(
            "Step %(number)s (%(step)s) found nothing visible and usable within %(seconds)s s.",
            code="step-failed",
            seconds=f"{patience:g}",
            **named,
        )
    return finding(
        "Step %(number)s (%(step)s) failed: %(reason)s",
        code="step-failed",
        reason=_brief(error),
        **named,
    )


def _brief(error: Error) -> str:
    return excerpt(error.message.partition("\n")[0], 200)
