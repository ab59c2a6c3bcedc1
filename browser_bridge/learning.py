"""Learning a site's profile from one calibration turn. Repair is the same, from an old profile."""

import re
import secrets
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from playwright.async_api import Page
from pydantic import BaseModel

from browser_bridge.chat import Banner, Chat, same_words
from browser_bridge.messages import BridgeError
from browser_bridge.profiles import Insertion, Profile, common_markers
from browser_bridge.seat import Seat
from browser_bridge.traffic import Exchange, Traffic
from browser_bridge.wording import phrase

TAKEN_SECONDS = 5

_PROMPT = Path(__file__).with_name("calibration_prompt.txt")
# What editors are apt to change, and long enough for a site to make an attachment of it.
_SAMPLE = (
    '# Title\n\n- **bold** `code` <b>a_b_c</b> & "中文"\n    1. indented  twice\n' * 80 + "End"
)
_BY_HAND = phrase("Write a profile for this site instead: see docs/seats.md.")


class _Progress(BaseModel):
    taken: bool
    answered: bool
    marked: bool
    working: bool
    stoppable: bool
    still_ms: float
    banner: Banner | None


class _Calibration:
    def __init__(self, seat: Seat, page: Page, profile: Profile) -> None:
        self.seat = seat
        self.page = page
        self.profile = profile
        nonce = "".join(secrets.choice("bcdfghjkmnpqrstvwxz") for _ in range(8))
        self.prompt = _PROMPT.read_text("utf-8").strip().format(nonce=nonce)
        self.clues = {
            "prompt": self.prompt,
            "nonce": nonce,
            "codeWord": "moonriver",
            "reasoning": [
                *dict.fromkeys(profile.reasoning + common_markers()["likely"]["reasoning"])
            ],
        }

    @property
    def chat(self) -> Chat:
        return Chat(self.page, self.profile)

    def note(self, **fields: Any) -> None:
        self.profile = Profile.model_validate({**self.profile.model_dump(), **fields})

    async def find_composer(self) -> None:
        await self.chat.open_fresh("anyComposer")
        found = await self.chat.call("learnComposer")
        if not found["selectors"]:
            raise BridgeError(
                "not_sent",
                phrase("The message box has nothing to know it by. %(advice)s", advice=_BY_HAND),
            )
        self.note(composer=found["selectors"])
        if not found["field"]:
            self.note(insert=await self._rank_insertions())

    async def _rank_insertions(self) -> list[Insertion]:
        """The quickest way that keeps every line comes first."""
        exact: list[tuple[float, Insertion]] = []
        respaced: list[Insertion] = []
        methods: tuple[Insertion, ...] = ("paste", "paste-html", "set", "type")
        for method in methods:
            if method == "type" and exact:
                break
            started = time.monotonic()
            draft = await self.chat.call("insert", self.chat.site, _SAMPLE, method)
            if draft is None:
                continue
            if draft.strip() == _SAMPLE:
                # Editors understand a paste best, so setting the text must be far quicker to win.
                exact.append((time.monotonic() - started + (method == "set"), method))
            elif same_words(draft, _SAMPLE):
                respaced.append(method)
            await self.chat.call("clearDraft", self.chat.site)
            if not draft.strip():  # It may have become an attachment.
                await self.chat.open_fresh()
        if not (exact or respaced):
            raise BridgeError(
                "not_sent", phrase("The message box changes the text that is put into it.")
            )
        return [method for _, method in sorted(exact)] + respaced

    async def send(self) -> None:
        """Try each way to send until the site takes the prompt, so it leaves only once."""
        await self.chat.call("noteEmptyComposer")
        await self.chat.insert(self.prompt)
        button = await self.chat.call("learnSend", self.chat.site)
        keys = ("Enter", "Control+Enter", "Shift+Enter")
        ways: list[dict[str, Any]] = [{"send": [], "send_key": key} for key in keys]
        if button["selectors"]:
            ways.insert(0 if button["certain"] else 1, {"send": button["selectors"]})
        await self.seat.keep_pace(self.profile.pace_seconds)
        self.seat.note_send()
        for way in ways:
            self.note(**way)
            chat = self.chat
            await chat.insert(self.prompt)
            await chat.call("record", chat.site)
            self.seat.traffic.begin([], lambda: None)
            if self.profile.send:
                await chat.click(self.profile.send, seconds=5)
            else:
                await chat.press_key(self.profile.send_key)
            # Once something was posted, another way could send the prompt a second time.
            if await self._is_taken() or self.seat.traffic.prompt_requests:
                return
        raise BridgeError(
            "not_sent",
            phrase("Neither Enter nor a button sends the prompt. %(advice)s", advice=_BY_HAND),
        )

    async def _is_taken(self) -> bool:
        started = time.monotonic()
        while not (await self._progress()).taken:
            # Something left for the site, and a slow one clears its composer only on the reply.
            if time.monotonic() - started > TAKEN_SECONDS * (3 if self.seat.traffic.spoke else 1):
                return False
        return True

    async def _progress(self) -> _Progress:
        progress = await self.chat.call_across_redirects("calibration", self.clues)
        if progress is None:
            raise BridgeError(
                "outcome_unknown", phrase("Sending loads another page. %(advice)s", advice=_BY_HAND)
            )
        return _Progress.model_validate(progress)

    async def await_answer(self) -> None:
        while True:
            now = await self._progress()
            if now.banner and not now.stoppable:
                raise now.banner.error(self.profile)
            sending = any(e.ended is None for e in self.seat.traffic.prompt_requests)
            if now.marked:
                needed = 1.5
            else:
                needed = self.profile.quiet_seconds * (3 if now.working or sending else 1)
            if now.answered and not now.stoppable and now.still_ms > needed * 1000:
                return

    async def conclude(self) -> None:
        found = await self.chat.call("conclude", self.clues)
        if not found["fields"]["answer"]:
            raise BridgeError(
                "refused",
                phrase("The answer has nothing to know it by. %(advice)s", advice=_BY_HAND),
            )
        first, last = (time.monotonic() - ago / 1000 for ago in found["written_ms_ago"])
        self.note(**found["fields"], stream=_stream_patterns(self.seat.traffic, first, last))


def _stream_patterns(traffic: Traffic, first_word: float, last_word: float) -> list[str]:
    """The request that carried the answer: a stream, open from before its start until its end."""

    def carried(exchange: Exchange) -> bool:
        if exchange.ended is None or exchange.started > first_word:
            return False
        if exchange.streamed:
            return abs(exchange.ended - last_word) < 3
        # A mere acknowledgement ends before the first word; plain text can be streamed too.
        spanned = first_word + 0.2 < exchange.ended and abs(exchange.ended - last_word) < 0.5
        return exchange.posted and exchange.chunked and spanned

    return [*dict.fromkeys(_any_id(e.path) for e in traffic.exchanges if carried(e))]


def _any_id(path: str) -> str:
    """A pattern for `path` in which segments that look like ids may be anything."""
    segments = ("[^/]+" if re.search(r"\d.*\d|.{20}", s) else re.escape(s) for s in path.split("/"))
    return f"^{'/'.join(segments)}$"


async def learn_profile(seat: Seat, page: Page, old: Profile) -> Profile:
    """What calibration cannot see, such as share steps and limit banners, is kept from `old`."""
    calibration = _Calibration(seat, page, old)
    calibration.note(composer=[], send=[], verified=False)
    await calibration.find_composer()
    await calibration.send()
    await calibration.await_answer()
    await calibration.conclude()
    calibration.note(title=old.title or urlsplit(old.url).netloc)
    return calibration.profile
