"""One open page of a site, driven through the scripts in js/."""

import asyncio
import time
from functools import cache
from pathlib import Path
from typing import Any, Literal

from playwright.async_api import Error, JSHandle, Page
from pydantic import BaseModel

from browser_bridge.messages import BridgeError, Failure
from browser_bridge.profiles import Profile, common_markers
from browser_bridge.wording import Phrase, phrase

# Five heavy pages may be loading at once, on a small machine.
LOAD_SECONDS = 120
COMPOSER_SECONDS = 60
# A page that cannot run a line of script for this long is stuck.
HEARTBEAT_SECONDS = 60

REPAIR = phrase("If the site has changed, run `boss seat check NAME --repair`.")

_SCRIPTS = Path(__file__).with_name("js")
_CALL = "([name, ...values]) => window.__boss[name](...values)"
_BANNERS: dict[str, tuple[Failure, Phrase]] = {
    "challenge": (
        "sign_in_needed",
        phrase("The site sets a challenge. Solve it in the seat's live view."),
    ),
    "signed_out": (
        "sign_in_needed",
        phrase("The seat is signed out. Sign in through its live view."),
    ),
    "limit": ("rate_limited", phrase("The site's usage limit was reached.")),
    "error": ("refused", phrase("The site showed an error.")),
}


class PageLost(Exception):
    """The page crashed, hung or lost its connection."""


class Banner(BaseModel):
    kind: str
    text: str = ""
    place: Literal["instead", "within", "beside"] = "instead"

    def error(self, profile: Profile) -> BridgeError:
        failure, reason = _BANNERS[self.kind]
        if self.text:
            reason = phrase("%(reason)s It said: %(text)s", reason=reason, text=self.text[:300])
        if self.place != "instead":  # The site did work, so the gateway must not try again.
            return BridgeError("outcome_unknown", reason)
        wait = profile.limit_seconds if failure == "rate_limited" else None
        return BridgeError(failure, reason, wait)


@cache
def page_script() -> str:
    """Frames get only the private clipboard; the page itself gets everything."""
    sources = {path.name: path.read_text("utf-8") for path in sorted(_SCRIPTS.glob("*.js"))}
    everywhere = sources.pop("clipboard.js")
    return (
        f"(() => {{ const api = {{}};\n{everywhere}\nif (window !== top) return;\n"
        + "\n".join(sources.values())
        + '\nObject.defineProperty(window, "__boss", { value: api }); })();'
    )


def first_line(error: BaseException) -> str:
    """Playwright appends a call log, which can quote the prompt."""
    return str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__


class Chat:
    def __init__(self, page: Page, profile: Profile) -> None:
        self.page = page
        self.profile = profile.with_common_markers()
        self.site = self.profile.model_dump()

    async def call(self, name: str, *values: Any, seconds: float = 0) -> Any:
        """Run `api[name]` in the page, which may wait there for `seconds`."""
        try:
            async with asyncio.timeout(seconds + HEARTBEAT_SECONDS):
                return await self.page.evaluate(_CALL, [name, *values])
        except TimeoutError as error:
            raise PageLost("the page stopped responding") from error

    async def call_across_redirects(self, name: str, *values: Any, seconds: float = 0) -> Any:
        for _ in range(10):
            try:
                return await self.call(name, *values, seconds=seconds)
            except Error as error:
                if "context was destroyed" not in str(error):
                    raise
                await self.page.wait_for_load_state("domcontentloaded")
        raise PageLost("the page keeps reloading")

    async def visit(self, url: str) -> None:
        if "#" in url:  # Going to a fragment of the page that is open would not load it anew.
            await self.page.goto("about:blank")
        reply = await self.page.goto(url, wait_until="commit", timeout=LOAD_SECONDS * 1000)
        await self.page.wait_for_load_state("domcontentloaded", timeout=LOAD_SECONDS * 1000)
        if reply and reply.status == 429:
            raise Banner(kind="limit", text="HTTP 429").error(self.profile)
        if reply and (reply.status in (404, 410) or reply.status >= 500):
            raise BridgeError(
                "not_sent", phrase("The site answered HTTP %(status)s.", status=reply.status)
            )

    async def open_fresh(self, readiness: str = "ready") -> None:
        """Load a new chat and wait until it would take a prompt."""
        await self.visit(self.profile.url)
        if bad := await self.call_across_redirects("invalidSelector", self.profile.selectors()):
            raise BridgeError(
                "not_sent", phrase("The profile's selector %(bad)s is not valid.", bad=bad)
            )
        await self._await_composer(readiness)
        if self.profile.new_chat and await self.click(self.profile.new_chat, seconds=2):
            await self._await_composer(readiness)

    async def _await_composer(self, readiness: str) -> None:
        state = await self.call_across_redirects(
            readiness, self.site, COMPOSER_SECONDS * 1000, seconds=COMPOSER_SECONDS
        )
        if state["banner"]:
            raise Banner(**state["banner"]).error(self.profile)
        if not state["ready"]:
            if await self.find(common_markers()["likely"]["signed_out"], seconds=0):
                raise Banner(kind="signed_out").error(self.profile)
            raise BridgeError(
                "not_sent",
                phrase(
                    "The page shows no message box. Sign in, if it needs that. %(advice)s",
                    advice=REPAIR,
                ),
            )

    async def insert(self, prompt: str) -> float:
        """Make the composer hold `prompt`, or raise. Returns the seconds the insertion took."""
        prompt = prompt.replace("\r\n", "\n").replace("\r", "\n")
        mismatches = 0
        for method in [*self.profile.insert, self.profile.insert[-1]]:
            started = time.monotonic()
            draft = await self.call("insert", self.site, prompt, method)
            if draft is None:
                continue
            if same_words(draft, prompt):
                return time.monotonic() - started
            if (mismatches := mismatches + 1) == 2:
                break
            # What the editor swallowed may now be an attachment, which a new page does not have.
            await self.open_fresh()
        raise BridgeError(
            "not_sent",
            phrase(
                "The message box would not hold the prompt, so it was not sent. %(advice)s",
                advice=REPAIR,
            ),
        )

    async def find(self, selectors: list[str], seconds: float) -> JSHandle | None:
        """The enabled control that `selectors` name, once there is one."""
        async with asyncio.timeout(seconds + HEARTBEAT_SECONDS):
            handle = await self.page.evaluate_handle(_CALL, ["control", selectors, seconds * 1000])
        return handle.as_element()

    async def press(self, control: JSHandle) -> None:
        element = control.as_element()
        assert element
        if await self.call("reachable", element):
            await element.click(force=True, no_wait_after=True)
        else:
            await element.dispatch_event("click")

    async def click(self, selectors: list[str], seconds: float) -> bool:
        if control := await self.find(selectors, seconds):
            await self.press(control)
        return control is not None

    async def press_key(self, key: str) -> None:
        await self.call("focusComposer", self.site)
        await self.page.keyboard.press(key)


def same_words(draft: str, prompt: str) -> bool:
    return "".join(draft.split()) == "".join(prompt.split())
