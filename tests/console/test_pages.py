"""Every page, in a real browser. Set BOSS_SCREENSHOTS to a folder to keep a picture of each."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.console import scene
from tests.console.audits import SETTINGS, faults_of


class Tour:
    def __init__(self, page, name):
        self.page, self.name, self.faults = page, name, []

    def look(self, what, path=None):
        if path:
            self.page.goto(path)
        self.faults += faults_of(self.page)
        if folder := os.environ.get("BOSS_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{self.name}-{what}.png"))

    def dialog(self, action):
        self.page.locator(f'[hx-get$="/{action}"]').first.dispatch_event("click")
        expect(self.page.locator("#dialog h2")).to_be_visible()
        self.look(action)
        self.page.keyboard.press("Escape")

    def pane(self, name):
        self.page.locator(f"[data-show={name}]").dispatch_event("click")


@pytest.mark.parametrize(("viewport", "locale", "scheme"), SETTINGS)
def test_no_page_overflows_covers_a_control_or_fails_axe(office, request, viewport, locale, scheme):
    office.model.script = scene.script()
    options = {"viewport": viewport, "locale": locale, "color_scheme": scheme}
    page = office.page(**options)
    tour = Tour(page, request.node.callspec.id)
    tour.look("password")
    for what, path in {
        "start": "/",
        "channel": "/channels/new",
        "no-files": "/deliverables",
    }.items():
        tour.look(what, path)

    _, awkward, backup = office.seed(scene.SIMPLE, scene.AWKWARD, scene.BACKUP, name="home-server")
    tour.look("new", "/topics/new")
    page.locator("[name=text]").fill(scene.BACKUP["goal"])
    page.locator("[value=goal]").click()
    expect(page.locator("#confirm")).to_be_visible()
    tour.look("draft")

    page.goto(f"/topics/{awkward}")
    expect(page.locator('[hx-get$="/rework"]')).to_be_visible()
    expect(page.locator('[hx-post$="/retry"]')).to_be_visible()
    tour.look("awkward")
    tour.dialog("rework")
    tour.dialog("deliver")

    page.goto(f"/topics/{backup}")
    tour.pane("chat")
    page.locator("[name=text]").fill("The NAS has RAID already. Is that not enough?")
    page.locator("[value=message]").click()
    expect(page.locator(".from-boss .prose")).to_be_visible()
    tour.look("chat")
    tour.pane("result")
    expect(page.locator(".attention mark").first).to_be_visible()
    tour.look("decision")

    task, deliverable, plan = (
        page.locator(f'{where} a[href^="/{kind}/"]').first.get_attribute("href")
        for where, kind in (
            (".attention", "tasks"),
            (".attention", "deliverables"),
            ("#result", "plans"),
        )
    )
    pages = {
        "topics": "/topics",
        "plans": "/tasks",
        "plan": plan,
        "task": task,
        "deliverable": deliverable,
        "missing": "/tasks/none",
    }
    for what, path in pages.items():
        tour.look(what, path)
    page.goto(f"/topics/{awkward}")
    page.locator('[hx-get$="/rework"]').click()
    office.model.script.work = (
        scene.CHINESE + "\n\n" + "每月核对一次账单，并且记下恢复所用的时间。" * 30
    )
    page.locator("#dialog .primary").click()
    expect(page.locator('[hx-get$="/reopen"]')).to_be_attached()
    page.goto(page.locator('#result a[href^="/deliverables/"]').first.get_attribute("href"))
    page.locator(".changes > summary").click()
    page.locator(".diff").scroll_into_view_if_needed()
    tour.look("versions")
    page.context.clear_cookies()
    tour.look("sign-in", "/login")
    assert tour.faults == []


def test_the_audit_notices_overflow_a_covered_control_and_a_missing_label(page):
    page.set_content('<p style="width: 200vw"><input><i style="position: fixed; inset: 0"></i>')
    found = " ".join(faults_of(page))
    assert all(each in found for each in ("overflows: <html", "covered: <input", "label: <input"))
