"""One seat: its own browser context, its page, and the queue for them."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import BrowserContext, Dialog, Error, Page

from browser_bridge.browsers import Browsers
from browser_bridge.chat import Chat, first_line, page_script
from browser_bridge.evidence import screenshot
from browser_bridge.messages import BridgeError, SeatSpec
from browser_bridge.storage_state import secret_hashes
from browser_bridge.store import Store, write_private
from browser_bridge.traffic import Traffic

log = logging.getLogger(__name__)

WIDTH, HEIGHT = 1280, 900
# Reloading frees a page's objects, but not all that its renderer and Playwright have gathered.
TURNS_PER_PAGE = 20
# After a sign-in wall or an error banner, the site is left alone for this long.
REST_SECONDS = {"sign_in_needed": 60, "refused": 15}


class Seat:
    def __init__(self, seat_id: str, store: Store, browsers: Browsers) -> None:
        self.id = seat_id
        self.store = store
        self.browsers = browsers
        self.page: Page | None = None
        self.traffic: Traffic
        self.last_used = time.monotonic()
        self.users: set[asyncio.Task[object]] = set()
        self._queue = asyncio.Lock()
        self._own_context: BrowserContext | None = None
        self._spec: SeatSpec | None = None
        self._uses = 0

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        """Sole use of the seat, in order of arrival."""
        user = asyncio.current_task()
        assert user
        self.users.add(user)
        try:
            async with self._queue:
                yield
        finally:
            self.users.discard(user)
            self.last_used = time.monotonic()

    async def open(self, spec: SeatSpec) -> Chat:
        """The seat's page; a new one if the old is worn, stuck or for another browser."""
        old = self._spec
        moved = old and (old.headed, old.cdp_url) != (spec.headed, spec.cdp_url)
        if moved or self._uses >= TURNS_PER_PAGE or not await self._has_heartbeat():
            await self.close()
        self._spec = spec
        if self.page is None:
            self.page = await self._new_page(spec)
            self.page.on("dialog", _answer_dialog)
            self.traffic = Traffic(self.page)
        self._uses += 1
        self.traffic.begin([], lambda: None)
        return Chat(self.page, spec.profile)

    async def close(self) -> None:
        opened = self._own_context or self.page
        self.page, self._own_context, self._uses = None, None, 0
        if opened:
            with suppress(Exception):
                await asyncio.wait_for(opened.close(), 10)

    async def close_if_unused(self) -> None:
        if not self.users:
            async with self._queue:
                await self.close()

    def wear_out(self) -> None:
        """Have the next turn start on a new page."""
        self._uses = TURNS_PER_PAGE

    async def save_sign_in(self) -> None:
        """Sites rotate their tokens, so this follows every use."""
        if not (self.page and self._spec):
            return
        try:
            async with asyncio.timeout(20):
                if self._own_context:
                    state = dict(await self._own_context.storage_state(indexed_db=True))
                    write_private(self.store.sign_in(self.id), json.dumps(state).encode())
                else:  # The owner's own browser keeps its sign-ins, and we read only this site's.
                    state = {"cookies": await self.page.context.cookies(self._spec.profile.url)}
        except (Error, TimeoutError) as error:
            log.warning("The sign-in of seat %s was not saved: %s", self.id, first_line(error))
            return
        if (hashes := secret_hashes(state)) != self.store.status(self.id).secret_hashes:
            self.store.update_status(self.id, secret_hashes=hashes)

    async def save_screenshot(self) -> None:
        if self.page:
            with suppress(Error):
                write_private(self.store.screenshot(self.id), await screenshot(self.page))

    def note_outcome(self, error: BridgeError | None) -> None:
        rest = (error.retry_after or REST_SECONDS.get(error.kind, 0)) if error else 0
        self.store.update_status(
            self.id,
            checked_at=time.time(),
            problem=error.problem if error else None,
            resting_until=time.time() + rest,
        )

    def refuse_if_resting(self) -> None:
        """Repeat a limit or a sign-in wall without troubling the site again."""
        status = self.store.status(self.id)
        left = status.resting_until - time.time()
        if left > 0 and status.problem and status.problem.kind != "refused":
            wait = left if status.problem.kind == "rate_limited" else None
            raise BridgeError(status.problem.kind, status.problem.reason, wait)

    async def keep_pace(self, seconds: float) -> None:
        status = self.store.status(self.id)
        wait = max(status.last_sent_at + seconds, status.resting_until) - time.time()
        # The bound is for a clock that was set back.
        await asyncio.sleep(min(wait, max(seconds, REST_SECONDS["refused"])))

    def note_send(self) -> None:
        self.store.update_status(self.id, last_sent_at=time.time())

    async def _has_heartbeat(self) -> bool:
        with suppress(Exception):
            return bool(self.page and await asyncio.wait_for(self.page.evaluate("true"), 5))
        return False

    async def _new_page(self, spec: SeatSpec) -> Page:
        browser = await self.browsers.get(spec)
        if spec.cdp_url:
            page = await browser.contexts[0].new_page()
            await page.add_init_script(page_script())
            return page
        saved = self.store.sign_in(self.id)
        self._own_context = await browser.new_context(
            storage_state=saved if saved.exists() else None,
            viewport={"width": WIDTH, "height": HEIGHT},
            accept_downloads=False,
            reduced_motion="reduce",
        )
        await self._own_context.add_init_script(page_script())
        return await self._own_context.new_page()


async def _answer_dialog(dialog: Dialog) -> None:
    with suppress(Error):
        await (dialog.accept() if dialog.type == "beforeunload" else dialog.dismiss())
