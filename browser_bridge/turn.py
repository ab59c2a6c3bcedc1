"""One turn on an open page: insert, send once, wait for the end, read."""

import asyncio
import re
import time
from collections.abc import Callable
from contextlib import suppress

from playwright.async_api import Error, Frame

from browser_bridge.chat import REPAIR, Banner, Chat, PageLost, same_words
from browser_bridge.ending import View, Wire, end_rule
from browser_bridge.markdown import Part, to_markdown
from browser_bridge.messages import Answer, BridgeError, EndRule, Receipt
from browser_bridge.traffic import Traffic
from browser_bridge.wording import phrase

IDLE_SECONDS = 30
SEND_BUTTON_SECONDS = 15
SEND_SECONDS = 8
# How long a page may show neither an answer nor any sign of work.
SILENCE_SECONDS = 180
MAX_RESUMES = 10

_LOOK_MS = 500
_REFUSALS = {401: "signed_out", 403: "challenge", 429: "limit"}


class TurnOnPage:
    def __init__(self, chat: Chat, traffic: Traffic, prompt: str) -> None:
        self.chat = chat
        self.traffic = traffic
        self.prompt = prompt
        self.profile = chat.profile
        self.insert_seconds = 0.0
        self._under_way = False
        self._notices: set[asyncio.Task[None]] = set()

    async def send(self, commit: Callable[[], None]) -> None:
        """`commit` is called at the last moment at which the prompt has certainly not left."""
        chat = self.chat
        if not await chat.call("idle", chat.site, IDLE_SECONDS * 1000, seconds=IDLE_SECONDS):
            raise BridgeError("not_sent", phrase("The page stays busy. %(advice)s", advice=REPAIR))
        self.insert_seconds = await chat.insert(self.prompt)
        button = None
        if self.profile.send and not (
            button := await chat.find(self.profile.send, SEND_BUTTON_SECONDS)
        ):
            if banner := await chat.call("banner", chat.site):
                raise Banner(**banner).error(self.profile)
            raise BridgeError(
                "not_sent",
                phrase("The send button is missing or disabled. %(advice)s", advice=REPAIR),
            )
        if await chat.call("hasAttachment", chat.site):
            raise BridgeError(
                "not_sent", phrase("The draft has an attachment. Remove it in the live view.")
            )
        # Sites restore a saved draft some time after loading.
        if not same_words(await chat.call("draft", chat.site), self.prompt):
            await chat.insert(self.prompt)
        await chat.call("watch", chat.site, self.prompt, False)
        commit()
        self.traffic.begin(self.profile.stream, self._tell_page_of_ending)
        await (chat.press(button) if button else chat.press_key(self.profile.send_key))

    def follow_address(self, found: Callable[[str], None]) -> Callable[[], None]:
        """Report the conversation's URL once the site shows it. Returns how to stop."""
        page, start = self.chat.page, self.chat.page.url
        pattern = self.profile.conversation

        def navigated(frame: Frame) -> None:
            url = frame.url
            known = re.search(pattern, url) if pattern else url != start
            if frame is page.main_frame and url.startswith("http") and known:
                found(url)

        page.on("framenavigated", navigated)
        navigated(page.main_frame)
        return lambda: page.remove_listener("framenavigated", navigated)

    async def answer(self, receipt: Receipt) -> Answer:
        await self._await_taken()
        rule, _ = await self._await_whole()
        return await self._read(receipt, rule)

    async def read_back(self, receipt: Receipt) -> Answer:
        assert receipt.conversation_url
        await self.chat.visit(receipt.conversation_url)
        await self.chat.call_across_redirects("watch", self.chat.site, self.prompt, True)
        self.traffic.begin([], lambda: None)
        rule, view = await self._await_whole(silence=30)
        # Many sites stop writing when the browser goes, and then show the stump like any answer.
        if not ((view.saw_busy and view.grew) or self.profile.finishes_unattended):
            raise BridgeError(
                "outcome_unknown",
                phrase(
                    "The browser stopped in mid-answer, and the conversation does not show "
                    "whether the answer was finished. The prompt was not sent again."
                ),
            )
        answer = await self._read(receipt, rule)
        return answer.model_copy(update={"recovered": True})

    async def _await_taken(self) -> None:
        started = time.monotonic()
        while not (view := await self._look(100)).taken:
            self._raise_trouble(view)
            if self.traffic.spoke:
                return
            if time.monotonic() - started > SEND_SECONDS:
                raise BridgeError(
                    "not_sent",
                    phrase("The site did not take the prompt. %(advice)s", advice=REPAIR),
                )

    async def _await_whole(self, silence: float = SILENCE_SECONDS) -> tuple[EndRule, View]:
        for _ in range(MAX_RESUMES + 1):
            rule, view = await self._await_end(silence)
            if not view.can_resume:
                return rule, view
            self.traffic.begin(self.profile.stream, self._tell_page_of_ending)
            await self.chat.call("requestEnded", 0)
            if not await self.chat.call("resume", 30_000, seconds=30):
                break
        raise BridgeError(
            "cut_off", phrase("The site stopped the answer, and would not finish it.")
        )

    async def _await_end(self, silence: float) -> tuple[EndRule, View]:
        while True:
            view = await self._look(_LOOK_MS)
            self._raise_trouble(view)
            wire = self._wire()
            if rule := end_rule(view, wire, self.profile):
                return rule, view
            working = view.busy or view.answered or wire.streams_open or wire.prompt_request_open
            patience = min(silence, 10) if view.saw_busy or wire.streams_ended else silence
            if not working and view.still_ms > patience * 1000:
                raise BridgeError(
                    "outcome_unknown",
                    phrase("No answer appeared on the page. %(advice)s", advice=REPAIR),
                )

    async def _look(self, ms: int) -> View:
        while (view := await self.chat.call_across_redirects("look", ms)) is None:
            if self._under_way:
                raise PageLost("the page reloaded in mid-answer")
            # Sending loaded another page, which holds the conversation.
            self.traffic.socket_lost = False
            await self.chat.call_across_redirects("watch", self.chat.site, self.prompt, True)
            self._tell_page_of_ending()
        seen = View.model_validate(view)
        self._under_way |= seen.saw_busy or seen.answered
        return seen

    def _wire(self) -> Wire:
        traffic = self.traffic
        return Wire(
            streams_open=len(traffic.streams) - traffic.streams_ended,
            streams_ended=traffic.streams_ended,
            prompt_request_open=any(e.ended is None for e in traffic.prompt_requests),
            reply_flowing=traffic.reply_flowing,
            endings=traffic.endings,
            loading_script=traffic.loading_script,
            silent_seconds=time.monotonic() - traffic.last_heard,
        )

    def _raise_trouble(self, view: View) -> None:
        streams = self.traffic.streams
        # An error shown while the answer still flows is about something else.
        stalled = view.still_ms > (1000 if streams and streams[-1].ended else 20_000)
        banner = view.banner
        # A limit notice beside an answer is about the next message.
        if banner and (banner.kind, banner.place) != ("limit", "beside"):
            urgent = banner.kind not in ("error", "limit")
            if urgent or stalled or not view.busy:
                raise banner.error(self.profile)
        if streams and streams[-1].status >= 400 and not view.busy:
            status = streams[-1].status
            refusal = Banner(kind=_REFUSALS.get(status, "error"), text=f"HTTP {status}")
            refusal.place = "within" if view.answered else "instead"
            raise refusal.error(self.profile)
        carriers = streams or [e for e in self.traffic.prompt_requests if e.status == 200]
        if (carriers and carriers[-1].broken) or (self.traffic.socket_lost and not streams):
            raise PageLost("the connection to the site broke")

    def _tell_page_of_ending(self) -> None:
        async def tell() -> None:
            with suppress(Error, PageLost):
                await self.chat.call("requestEnded", self.traffic.endings)

        notice = asyncio.create_task(tell())
        self._notices.add(notice)
        notice.add_done_callback(self._notices.discard)

    async def _read(self, receipt: Receipt, rule: EndRule) -> Answer:
        reading = await self.chat.call("read")
        parts = [to_markdown(Part(**part), reading["reasoning"]) for part in reading["parts"]]
        text = "\n\n".join(markdown for markdown, _ in parts if markdown)
        if not text:
            raise BridgeError(
                "outcome_unknown",
                phrase("The answer on the page is empty. %(advice)s", advice=REPAIR),
            )
        return Answer(
            text=text,
            receipt=receipt,
            ended_by=rule,
            read_from="copy-button" if all(copied for _, copied in parts) else "page",
            insert_seconds=self.insert_seconds,
        )
