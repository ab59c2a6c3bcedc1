"""Real Chromium, for the console's tests."""

import os
from contextlib import contextmanager
from unittest import mock

from playwright.sync_api import expect, sync_playwright

from sandbox.chromium import QUIET_FLAGS, find_chromium

PATIENCE_MS = 45_000


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    # Playwright keeps an event loop on this thread, which Django would take for async code.
    with mock.patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=find_chromium(), args=list(QUIET_FLAGS))
        yield browser
        browser.close()


@contextmanager
def open_page(browser, **options):
    """A page in a fresh profile. `page.errors` collects script errors and policy violations."""

    def note_violation(message):
        if "Content Security Policy" in message.text:
            page.errors.append(message.text)

    with browser.new_context(**{"locale": "en-US", **options}) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", note_violation)
        yield page
