"""Councils, Memory and System in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.console.audits import SETTINGS
from tests.console.test_pages import Tour
from tests.council.cast import Cast
from tests.council.examples import BACKUPS
from tests.support.model_server import Reply

_SEED = """
from datetime import timedelta
from django.utils import timezone
from conversations.topics import add_message, open_topic
from core.db import write
from core.vault import seal
from gateway.choices import ROLES
from gateway.models import Budget, Channel
from gateway.seats import draft_seat
from memory.memories import Origin, propose, remember
from ops.notifications.destinations import add_destination, change_destination

names = ["home-server", "通义千问（公司账号，用于长文档的分析与总结）", "deepseek", "kimi", "glm"]
for n, name in enumerate(names):
    channel = Channel.objects.create(
        name=name, protocol="openai-chat", base_url=url, sealed_key=seal(f"key-of-seat-{n}"),
        model=f"model-{n}", vendor=f"Vendor {n}", family=f"family-{n}", json_mode="enforced",
        trust_reviews=not n, input_price=2, output_price=8,
        created_at=timezone.now() - timedelta(days=2 * n),
    )
    if not n:
        ROLES["default"].set(channel.id, actor="test")
for ago in range(1, 24):
    spent = ago**3 * 7919 % 900_000
    day = f"day:{timezone.localdate() - timedelta(ago)}"
    Budget.objects.create(name=day, spent=spent, spent_micros=3 * spent)
draft_seat("书房里的 Open WebUI", site="open-webui", url=url, actor="owner")
change_destination(add_destination("Home", "webhook", url, actor="o")[0], actor="o", enabled=False)
with write():
    topic = open_topic("家庭照片的备份方案", actor="owner")
    said = add_message(topic.id, "owner", "From now on the photo backup runs on Friday night.")
remember("The photo backup runs on Monday night", "decision", actor="owner")
remember("回答请用简体中文，先给结论，再给理由。", "preference", actor="owner")
remember("The backup key is in the safe", actor="owner", origin=Origin(data_class="private"))
text = "The photo backup runs on Friday night"
print(topic.id, propose(text, "decision", actor="boss", origin=Origin.of(said)).id)
"""


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(("viewport", "locale", "scheme"), SETTINGS)
def test_no_page_overflows_covers_a_control_or_fails_axe(office, request, viewport, locale, scheme):
    page = office.page(viewport=viewport, locale=locale, color_scheme=scheme)
    tour = Tour(page, request.node.callspec.id)
    tour.look("no-councils", "/councils")
    topic, memory = office.boss.python(f"url = {office.model.url!r}\n{_SEED}").split()

    office.model.script = Cast()
    page.goto("/councils/new")
    page.locator("#question").fill(BACKUPS.question)
    page.locator("[name=R2]").select_option(index=0)
    expect(page.locator("[name=allow_sharing]")).to_be_visible()
    tour.look("ask-a-council")
    page.locator("[name=R2]").select_option(index=1)
    expect(page.locator("#seating .good")).to_be_visible()
    page.locator("footer .primary").click()
    report = page.locator('a[href$="/report"]')
    expect(report).to_be_visible(timeout=180_000)
    expect(page.locator("button.cell")).to_have_count(25)
    tour.look("council")
    page.locator("#ledger").scroll_into_view_if_needed()
    tour.look("ledger")
    page.locator("#round-2 .cell").last.click()
    expect(page.locator("#dialog h2")).to_be_visible()
    tour.look("statement")
    tour.look("report", report.get_attribute("href"))

    office.model.script = lambda request: Reply("On Monday night.")
    page.goto(f"/topics/{topic}")
    tour.pane("chat")
    page.locator("[name=text]").fill("When does the photo backup run?")
    page.locator("[value=message]").click()
    tour.look("manifest", page.locator('a[href^="/memory/manifests/"]').get_attribute("href"))
    tour.look("memory", f"/memory/{memory}")
    tour.look("said", f"/memory/history/{topic}")
    for path in ("councils", "memory", "memory/history", "memory/manifests", "system"):
        tour.look(f"all-{path.rpartition('/')[2]}", f"/{path}")
    for tab in ("channels", "declarations", "limits", "seats", "seats/new", "notifications"):
        tour.look(tab.replace("/", "-"), f"/system/{tab}")
    tour.dialog("new")

    page.goto("/system?action=diagnose")
    page.locator("#dialog .primary").click()
    expect(page.locator("#runs .fold")).to_be_visible()
    tour.look("actions")
    page.goto("/system/tokens")
    page.locator("#panel .primary").click()
    page.locator("#token-name").fill("coding-agent")
    page.keyboard.press("Enter")
    expect(page.locator("#secret")).to_contain_text("boss_")
    expect(page.locator("#panel .row")).to_be_visible()
    tour.look("token")
    assert tour.faults == []
