"""What is kept of a turn besides its text: a hashed snapshot and, on request, a share link."""

import asyncio
import hashlib
import re
from pathlib import Path
from urllib.parse import urlsplit

from playwright.async_api import Error, Page

from browser_bridge.chat import Chat, PageLost, first_line
from browser_bridge.messages import Evidence
from browser_bridge.store import write_private

SCREENSHOT = "screenshot.jpg"
STEP_SECONDS = 10


class NoShareLink(Exception):
    pass


async def screenshot(page: Page) -> bytes:
    return await page.screenshot(type="jpeg", quality=70, caret="initial", timeout=20_000)


async def page_archive(page: Page) -> bytes:
    """MHTML, which unlike a screenshot holds what is scrolled out of view."""
    session = await page.context.new_cdp_session(page)
    try:
        archive: str = (await session.send("Page.captureSnapshot"))["data"]
    finally:
        await session.detach()
    return archive.encode()


async def gather_evidence(chat: Chat, text: str, folder: Path, share: bool) -> Evidence:
    """The answer is already delivered, so what fails here is noted and not raised."""
    evidence = Evidence()
    files = {"answer.md": text.encode()}
    for name, capture in ((SCREENSHOT, screenshot), ("page.mhtml", page_archive)):
        try:
            files[name] = await asyncio.wait_for(capture(chat.page), 30)
        except (Error, TimeoutError) as error:
            evidence.notes.append(f"No {name}: {first_line(error)}")
    for name, data in files.items():
        await asyncio.to_thread(write_private, folder / name, data)
        evidence.files[name] = hashlib.sha256(data).hexdigest()
    if share:
        try:
            evidence.share_url = await share_link(chat)
        except (NoShareLink, Error, PageLost, TimeoutError) as error:
            evidence.notes.append(f"No share link: {first_line(error)}")
    return evidence


async def share_link(chat: Chat) -> str:
    profile = chat.profile
    if not profile.share:
        raise NoShareLink("the profile has no share steps")
    await chat.call("emptyClipboard")
    for number, step in enumerate(profile.share, 1):
        clicked = await chat.click(step.click, 2 if step.optional else STEP_SECONDS)
        if not (clicked or step.optional):
            raise NoShareLink(f"the control of step {number} did not appear")
    copied = await chat.call("awaitClipboard", STEP_SECONDS * 1000, seconds=STEP_SECONDS)
    # Some sites copy a sentence around the link.
    if not (link := re.search(r"https?://[\w./:%?=&#~+-]+", copied or "", re.ASCII)):
        raise NoShareLink("the site copied no link")
    host = urlsplit(link[0]).hostname
    if host not in (profile.share_domains or [urlsplit(profile.url).hostname or ""]):
        raise NoShareLink(f"the link is on {host}, which is not one of the profile's share domains")
    return link[0].rstrip(".")
