"""The real product in front of a real browser."""

import json
from contextlib import ExitStack

from tests.console.audits import DESKTOP, forbid_outside_requests
from tests.support.browser import open_page


class Office(ExitStack):
    def __init__(self, boss, model, browser):
        super().__init__()
        self.boss, self.model, self.browser = boss, model, browser
        self.server = boss.up()
        self.url, self._cookies = self.server.url, []
        # For every page, unless it is opened with its own.
        self.options = {"viewport": DESKTOP}

    def visitor(self, **options):
        """A page that has not signed in. Script errors and outside requests fail the test."""
        page = self.enter_context(
            open_page(self.browser, base_url=self.url, **self.options | options)
        )
        forbid_outside_requests(page, self.url)
        self.callback(_assert_quiet, page)
        return page

    def page(self, **options):
        page = self.visitor(**options)
        if not self._cookies:
            page.goto(self.server.link)
            page.wait_for_url("**/password")
            self._cookies = page.context.cookies()
        page.context.add_cookies(self._cookies)
        return page

    def seed(self, *plans, name="scripted"):
        """Add a trusted channel if there is none, confirm the plans, and give their topics' ids."""
        code = f"""
import json
from gateway.models import Channel
from gateway.choices import ROLES
from tests.support.loop import confirm
if not Channel.objects.exists():
    channel = Channel.objects.create(
        name={name!r}, protocol="openai-chat", base_url={self.model.url!r}, model="scripted",
        json_mode="enforced", trust_reviews=True, input_price=2, output_price=8,
    )
    ROLES["default"].set(channel.id, actor="test")
for plan in json.loads({json.dumps(plans)!r}):
    print(confirm(plan).topic_id)
"""
        return self.boss.python(code).split()


def _assert_quiet(page):
    assert page.errors == []
