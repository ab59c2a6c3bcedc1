"""The live view: a seat's page as JPEG frames out, and the owner's mouse and keys in."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Annotated, Any, Literal

from playwright.async_api import CDPSession, Error, Page
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from websockets.asyncio.server import ServerConnection

from browser_bridge.chat import first_line
from browser_bridge.messages import BridgeError, SeatSpec
from browser_bridge.seat import HEIGHT, WIDTH, Seat
from browser_bridge.wording import phrase

# Turns wait while the view is open, so one that is forgotten must end.
UNATTENDED_SECONDS = 600
SAVE_SECONDS = 2

Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]


class Mouse(BaseModel):
    type: Literal["mouse"]
    action: Literal["move", "down", "up", "click"]
    x: Coordinate
    y: Coordinate
    button: Literal["left", "middle", "right"] = "left"
    clicks: int = Field(default=1, ge=1, le=3)

    async def apply(self, page: Page, home: str) -> None:
        await page.mouse.move(self.x, self.y)
        # The middle button would paste the selection that all seats share.
        if self.button != "middle" and self.action in ("down", "click"):
            await page.mouse.down(button=self.button, click_count=self.clicks)
        if self.button != "middle" and self.action in ("up", "click"):
            await page.mouse.up(button=self.button, click_count=self.clicks)


class Wheel(BaseModel):
    type: Literal["wheel"]
    x: Coordinate
    y: Coordinate
    dx: Coordinate = 0
    dy: Coordinate = 0

    async def apply(self, page: Page, home: str) -> None:
        await page.mouse.move(self.x, self.y)
        await page.mouse.wheel(self.dx, self.dy)


class Key(BaseModel):
    """One whole key press, named as in `KeyboardEvent.key`."""

    type: Literal["key"]
    key: str = Field(min_length=1, max_length=20)
    modifiers: list[Literal["Control", "Shift", "Alt", "Meta"]] = []

    async def apply(self, page: Page, home: str) -> None:
        command = {"Control", "Meta"} & set(self.modifiers)
        # The browser's own clipboard is shared by all seats. Pasted text comes as `Text`.
        if self.key == "Insert" or (command and self.key.lower() in ("c", "v", "x")):
            return
        if len(self.key) == 1 and not command:
            await page.keyboard.type(self.key)
            return
        held = ["ControlOrMeta" if name in command else name for name in self.modifiers]
        held = [name for name in held if (name, self.key) != ("Shift", "Delete")]
        await page.keyboard.press("+".join([*held, self.key]))


class Text(BaseModel):
    """Pasted text, or what an input method has composed."""

    type: Literal["text"]
    text: str = Field(max_length=100_000)

    async def apply(self, page: Page, home: str) -> None:
        await page.keyboard.insert_text(self.text)


class Go(BaseModel):
    type: Literal["go"]
    to: Literal["home", "back", "reload"]

    async def apply(self, page: Page, home: str) -> None:
        if self.to == "home":
            await page.goto(home, wait_until="commit")
        else:
            await (page.go_back if self.to == "back" else page.reload)(wait_until="commit")


_input = TypeAdapter[Mouse | Wheel | Key | Text | Go](
    Annotated[Mouse | Wheel | Key | Text | Go, Field(discriminator="type")]
)


class _Screen:
    """Casts the newest of a page and its pop-ups, which is where "sign in with…" happens."""

    def __init__(self, connection: ServerConnection, page: Page) -> None:
        self.connection = connection
        self.pages: list[Page] = []
        self._session: CDPSession | None = None
        self._first = page

    async def start(self) -> None:
        await self._add(self._first)

    async def stop(self) -> None:
        pages, self.pages = self.pages, []
        self._first.remove_listener("popup", self._add)
        self._first.remove_listener("close", self._remove)
        await self._cast()
        for popup in pages[1:]:
            await popup.close()

    async def _add(self, page: Page) -> None:
        self.pages.append(page)
        page.on("popup", self._add)
        page.on("close", self._remove)
        await self._cast()

    async def _remove(self, page: Page) -> None:
        if page in self.pages:
            self.pages.remove(page)
            await (self._cast() if self.pages else self.connection.close())

    async def _cast(self) -> None:
        if old := self._session:
            self._session = None
            with suppress(Error):
                await old.detach()
        if not self.pages:
            return
        page = self.pages[-1]
        session = self._session = await page.context.new_cdp_session(page)

        async def relay(frame: dict[str, Any]) -> None:
            message = {
                "type": "frame",
                "jpeg": frame["data"],
                "width": frame["metadata"]["deviceWidth"],
                "height": frame["metadata"]["deviceHeight"],
                "url": page.url,
            }
            with suppress(Exception):
                # Acknowledged only once sent, so a slow viewer gets fewer frames, not old ones.
                await self.connection.send(json.dumps(message))
                await session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

        session.on("Page.screencastFrame", relay)
        size = {"maxWidth": WIDTH, "maxHeight": HEIGHT}
        await session.send("Page.startScreencast", {"format": "jpeg", "quality": 70, **size})


async def show_live(connection: ServerConnection, seat: Seat, spec: SeatSpec) -> None:
    if seat.users:
        await connection.send(json.dumps({"type": "waiting"}))
    async with seat.held():
        try:
            page = (await seat.open(spec)).page
            await page.goto(spec.profile.url, wait_until="commit")
            screen = _Screen(connection, page)
            await screen.start()
        except Error as error:
            raise BridgeError(
                "not_sent", phrase("The site did not open: %(why)s", why=first_line(error))
            ) from error
        try:
            await _take_input(connection, seat, screen, spec.profile.url)
        finally:
            await seat.save_sign_in()
            await seat.save_screenshot()
            status = seat.store.status(seat.id)
            if status.problem and status.problem.kind == "sign_in_needed":
                seat.store.update_status(seat.id, resting_until=0)
            with suppress(Error):
                await screen.stop()


async def _take_input(connection: ServerConnection, seat: Seat, screen: _Screen, home: str) -> None:
    last_input = time.monotonic()
    while screen.pages and (unattended := time.monotonic() - last_input) < UNATTENDED_SECONDS:
        try:
            message = await asyncio.wait_for(connection.recv(), SAVE_SECONDS)
        except TimeoutError:
            if unattended < 30:  # A sign-in ends a little after the last click.
                await seat.save_sign_in()
            continue
        last_input = time.monotonic()
        # A key that Playwright has no name for, or a page in mid-navigation, ends nothing.
        with suppress(ValidationError, Error, IndexError):
            await _input.validate_json(message).apply(screen.pages[-1], home)
