"""Signing a seat in through the live view, from a real browser to the bridge's."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.console.audits import PHONE, forbid_outside_requests
from tests.console.test_pages import Tour
from tests.council.web import CALIBRATION, stopping_the_bridge
from tests.support.chat_sites.fault_site import PASSWORD, FaultSite
from tests.support.chat_sites.front_ends import OPEN_WEBUI_ACCOUNT, serve
from tests.support.chat_sites.model import Model, Reply
from tests.support.processes import wait_until

SEAT_SCREEN = {"width": 1280, "height": 900}
TEST_MS = 240_000
NAME = "家里的聊天"


def open_live_view(page):
    page.locator("[name=name]").fill(NAME)
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("link", name="Sign in").click()
    expect(page.locator(".screen img")).to_be_visible(timeout=TEST_MS)


def click_in_view(page, x, y):
    picture = page.locator(".screen img")
    scale = picture.bounding_box()["width"] / SEAT_SCREEN["width"]
    picture.click(position={"x": x * scale, "y": y * scale})


def pass_the_test(page):
    page.get_by_role("button", name="I have signed in").click()
    expect(page.locator("h1 .badge.good, .notice.bad")).to_be_visible(timeout=TEST_MS)
    expect(page.locator("h1")).to_contain_text("Healthy", timeout=1)


@pytest.mark.timeout(600)
def test_a_seat_is_signed_in_by_mouse_keys_an_input_method_and_paste(office):
    with FaultSite() as site, stopping_the_bridge(office.boss):
        site.script = Reply(CALIBRATION, interval=0.1)
        page = office.page(viewport=PHONE, permissions=["clipboard-write"])
        tour = Tour(page, "seat")
        page.goto("/system/seats/new")
        page.locator("[value=url]").check()
        page.locator("[name=url]").fill(site.address("sign-in"))
        open_live_view(page)
        expect(page.locator("#screen-address")).to_have_text(site.address("sign-in"))
        tour.look("live")

        click_in_view(page, 200, 50)
        page.keyboard.type("Lix")
        page.keyboard.press("Backspace")
        method = page.context.new_cdp_session(page)
        method.send(
            "Input.imeSetComposition", {"text": "wa", "selectionStart": 2, "selectionEnd": 2}
        )
        method.send("Input.insertText", {"text": "王"})
        page.keyboard.press("Tab")
        page.evaluate("text => navigator.clipboard.writeText(text)", PASSWORD)
        page.keyboard.press("ControlOrMeta+v")
        page.keyboard.press("Enter")
        assert site.signed_in.wait(120)
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Back")).to_be_focused()

        pass_the_test(page)
        assert {each["account"] for each in site.visitors} == {"Li王"}
        page.set_viewport_size({"width": 1440, "height": 900})
        expect(page.locator(".picture")).to_have_js_property("naturalWidth", SEAT_SCREEN["width"])
        tour.look("healthy")
        tour.dialog("reset")
        page.locator('[hx-get$="/remove"]').dispatch_event("click")
        page.locator("#dialog .danger").click()
        expect(page.get_by_text("No seat yet")).to_be_visible()
        assert tour.faults == []


def middles_of_the_fields(browser, url):
    """Frames are only pictures, so the places come from the same page in another browser."""
    with browser.new_context(viewport=SEAT_SCREEN) as context:
        page = context.new_page()
        page.errors = []
        forbid_outside_requests(page, url.rstrip("/"))
        page.goto(f"{url}auth", timeout=TEST_MS)
        fields = [page.locator(f"input[type={kind}]") for kind in OPEN_WEBUI_ACCOUNT]
        boxes = [each.bounding_box(timeout=TEST_MS) for each in fields]
        return [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in boxes]


@pytest.mark.slow
@pytest.mark.timeout(1800)
def test_open_webui_signed_in_here_answers_with_a_share_link_after_a_restart(office, tmp_path):
    with Model() as model, stopping_the_bridge(office.boss):
        folder = tmp_path / "open-webui"
        with serve("open-webui", model, folder) as url:
            places = middles_of_the_fields(office.browser, url)
            page = office.page()
            page.goto("/system/seats/new")
            page.locator("#site").select_option("open-webui")
            page.locator("[name=url]").fill(url)
            page.locator(".fold > summary").click()
            page.locator("[name=share_links]").check()
            open_live_view(page)
            address = page.locator("#screen-address")
            expect(address).to_contain_text("/auth", timeout=TEST_MS)

            def signed_in():
                """Typing again is harmless, if the form had not been drawn yet."""
                for place, text in zip(places, OPEN_WEBUI_ACCOUNT.values(), strict=True):
                    click_in_view(page, *place)
                    page.keyboard.press("ControlOrMeta+a")
                    page.keyboard.insert_text(text)
                page.keyboard.press("Enter")
                with suppress(AssertionError):
                    expect(address).not_to_contain_text("/auth", timeout=30_000)
                return "/auth" not in address.inner_text()

            wait_until(signed_in, "the sign-in", timeout=240)
            Tour(page, "open-webui").look("live")
            pass_the_test(page)
            page.close()
            with stopping_the_bridge(office.boss):
                office.server.stop()

        with serve("open-webui", model, folder, port=urlsplit(url).port):
            office.boss.up()
            model.script = Reply("Still signed in.")
            answer = office.boss("ask", NAME, "--json", input="Hello?", timeout=400).stdout
        assert "Still signed in." in answer
        assert re.search(rf"{url}s/[\w-]+", answer)
