"""The owner's journeys, in real Chromium against `boss up` and a scripted model."""

import re
import threading

import pytest
from django.utils import translation
from django.utils.translation import gettext as say
from playwright.sync_api import expect

from tests.console.audits import SETTINGS, audit
from tests.support.model_server import Reply
from tests.support.plans import GUIDE, outside_task, plan, review, task

FOR_THE_OWNER = [{"id": "tone", "text": "Reads kindly", "method": "owner"}]


@pytest.fixture(
    autouse=True,
    params=[
        pytest.param(each.values, id=each.id, marks=() if each is SETTINGS[0] else pytest.mark.slow)
        for each in SETTINGS
    ],
)
def setting(request, office):
    """Each journey at each size and in each language. `say` gives the words that are on show."""
    viewport, locale, scheme = request.param
    office.options = {"viewport": viewport, "locale": locale, "color_scheme": scheme}
    with translation.override(translation.get_supported_language_variant(locale.lower())):
        yield


def button(within, name):
    return within.get_by_role("button", name=say(name), exact=True)


def field(within, label):
    return within.get_by_label(say(label), exact=True)


def pane(page, name):
    """A phone shows the chat or the result. A desktop shows both, and has no such tabs."""
    if (tab := page.locator(f"[data-show={name}]")).is_visible():
        press(page, tab)


def card(page, key):
    return page.locator("article.task", has=page.locator(f"h4 > a:text-is('Write {key}')"))


def expect_status(page, key, status):
    expect(card(page, key).locator("> header > .badge")).to_have_text(say(status))


def press(page, target, key="Enter"):
    """Reach a control by Tab alone, and use it."""
    expect(target).to_be_visible()
    for _ in range(100):
        if target.evaluate("each => each === document.activeElement"):
            return page.keyboard.press(key) if key else None
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


def write(page, target, text):
    press(page, target, key=None)
    page.keyboard.insert_text(text)


def test_from_the_sign_in_link_to_an_accepted_result_by_keyboard_alone(office):
    page, script = office.visitor(), office.model.script
    page.goto(office.server.link)
    write(page, field(page, "New password"), "a long pass phrase")
    write(page, field(page, "The same again"), "a long pass phrase")
    page.keyboard.press("Enter")

    press(page, page.get_by_role("link", name=say("Use an API key")))
    write(page, field(page, "Base URL"), office.model.url)
    write(page, field(page, "API key"), "sk-loopback-only")
    press(page, button(page, "List models"))
    press(page, button(page, "scripted"))
    press(page, page.get_by_text(say("Protocol, limits, prices and trust")))
    press(page, field(page, "Trust its reviews without the exam"), "Space")
    press(page, button(page, "Test and save"))
    press(page, page.get_by_role("link", name=say("Write a short guide to backing up a home NAS")))
    press(page, button(page, "Draft a plan"))

    press(page, button(page, "Ask for changes"))
    script.plan = plan(task(), task("summary", depends_on=["guide"]))
    write(page, field(page, "What to change"), "Add a summary")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".node")).to_have_count(2)

    may_finish = threading.Event()
    script.work = lambda request: may_finish.wait(120) and GUIDE
    press(page, button(page, "Confirm"))
    expect(page.locator(".node.busy")).to_contain_text("Write guide")
    may_finish.set()
    expect(page.locator(".node.good")).to_have_count(2)
    expect(card(page, "summary")).to_contain_text(say("Accepted automatically."))

    pane(page, "chat")
    press(page, page.locator("#messages").get_by_role("link", name="summary.md"))
    expect(page.locator("h1")).to_contain_text(say("Accepted"))
    expect(page.locator(".preview mark").first).to_have_text("Backing up a home NAS")


def test_the_owner_accepts_corrects_rejects_reopens_and_delivers(office):
    def reviewer(request):
        first_try = "(weak)" in request.prompt and "Run a drill" not in request.prompt
        return review(request, "rework" if first_try else "accept")

    office.model.script.review = reviewer
    judged = [task(key, criteria=FOR_THE_OWNER) for key in ("good", "bad")]
    others = task("weak"), task("child", depends_on=["good"]), outside_task("outside")
    (topic,) = office.seed(plan(*judged, *others))
    page = office.page()
    page.goto(f"/topics/{topic}")
    dialog = page.get_by_role("dialog")
    for key, status in {
        "good": "Needs your decision",
        "bad": "Needs your decision",
        "weak": "Needs a correction",
    }.items():
        expect_status(page, key, status)

    button(card(page, "good"), "Accept").click()
    expect_status(page, "child", "Done")

    button(card(page, "bad"), "Reject").click()
    button(dialog, "Reject").click()
    expect_status(page, "bad", "Rejected")

    office.model.script.work = f"{GUIDE} Run a drill."
    button(card(page, "weak"), "Correct").click()
    expect(field(dialog, "What to change")).to_have_value(re.compile("Add a restore drill"))
    button(dialog, "Run the correction").click()
    expect_status(page, "weak", "Done")

    button(card(page, "outside"), "Deliver").click()
    dialog.locator("[name=file0]").set_input_files(
        {"name": "a.md", "mimeType": "text/plain", "buffer": GUIDE.encode()}
    )
    button(dialog, "Deliver").click()
    expect_status(page, "outside", "Done")

    card(page, "good").get_by_text(say("History")).click()
    button(card(page, "good"), "Reopen").click()
    button(dialog, "Reopen").click()
    expect(card(page, "good")).to_contain_text("Later tasks may be out of date.")
    expect_status(page, "child", "Its input changed")
    audit(page)


def test_a_refresh_keeps_what_is_being_typed_and_a_stale_dialog_changes_nothing(office):
    (topic,) = office.seed(plan(task(criteria=FOR_THE_OWNER)))
    page, elsewhere = office.page(), office.page()
    for each in (page, elsewhere):
        each.goto(f"/topics/{topic}")
        expect_status(each, "guide", "Needs your decision")
    pane(page, "chat")
    field(page, "Message").fill("Half a thought")
    pane(page, "result")
    button(page, "Reject").click()
    field(page, "Note (optional)").fill("Not what I")

    button(elsewhere, "Accept").click()
    expect(page.locator("#plan-head .badge")).to_have_text(say("Done"))
    page.keyboard.type(" meant")
    button(page.get_by_role("dialog"), "Reject").click()
    expect(page.get_by_role("dialog")).to_contain_text(
        say("This changed in the meantime. Reload, and try again.")
    )
    expect(field(page, "Note (optional)")).to_have_value("Not what I meant")

    page.reload()
    expect_status(page, "guide", "Done")
    expect(field(page, "Message")).to_have_value("Half a thought")


def test_an_answer_streams_stops_and_is_retried_with_its_attachments(office):
    office.seed()
    office.model.script.work = Reply("Three 🗄 copies, and\n", hang=True)
    page = office.page()
    page.goto("/topics/new")
    with page.expect_file_chooser() as picker:
        button(page, "Attach").click()
    picker.value.set_files({"name": "picked.txt", "mimeType": "text/plain", "buffer": b"Two disks"})
    field(page, "Message").evaluate(
        """(box) => {
          const holding = (name) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([`Inside ${name}`], name));
            return transfer;
          };
          box.dispatchEvent(new ClipboardEvent("paste", { clipboardData: holding("pasted.txt") }));
          for (const name of ["dropped.txt", "unwanted.txt"]) {
            const dataTransfer = holding(name);
            box.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
          }
        }"""
    )
    page.locator("#attached button", has_text="unwanted.txt").click()
    field(page, "Message").fill("How many copies?")
    page.keyboard.press("Enter")
    expect(page.locator(".streaming")).to_contain_text("Three 🗄 copies, and")
    prompt = office.model.requests[0].prompt
    assert all(each in prompt for each in ("Two disks", "Inside pasted", "Inside dropped"))
    assert "unwanted" not in prompt

    button(page, "Stop").click()
    expect(page.locator(".from-boss .prose")).to_have_text("Three 🗄 copies, and")
    office.model.script.work = Reply(pieces=["Keep ", "🗄 ", "three."], pause=0.05, hang=True)
    button(page, "Retry").click()
    expect(page.locator(".streaming")).to_have_text("Keep 🗄 three.")
    field(page, "Message").fill("Thanks")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble").last).to_have_text("Thanks")
    expect(field(page, "Message")).to_have_value("")


def test_a_page_shows_a_lost_connection_and_catches_up_after_a_restart(office):
    (topic,) = office.seed(plan(task(criteria=FOR_THE_OWNER)))
    page = office.page()
    page.goto(f"/topics/{topic}")
    expect_status(page, "guide", "Needs your decision")
    task_id = card(page, "guide").get_attribute("id").removeprefix("task-")
    office.server.crash()
    expect(page.locator("#offline")).to_be_visible()
    pane(page, "chat")
    field(page, "Message").fill("Still here?")
    page.keyboard.press("Enter")
    expect(page.locator("#composer [role=alert]")).to_be_visible()

    office.boss("decide", task_id, "accept")
    office.boss.up(port=office.url.rpartition(":")[2])
    expect_status(page, "guide", "Done")
    expect(page.locator("#offline")).to_be_hidden()
    expect(field(page, "Message")).to_have_value("Still here?")


def test_a_preview_says_that_its_file_is_missing_and_loads_once_it_is_back(office):
    (topic,) = office.seed(plan())
    page = office.page()
    page.goto(f"/topics/{topic}")
    expect_status(page, "guide", "Done")
    blobs = office.boss.home / "blobs"
    away = blobs.rename(office.boss.home / "unmounted")
    pane(page, "result")
    page.get_by_role("link", name=say("Open with its evidence")).click()
    expect(page.locator("#detail .preview .notice")).to_be_visible()
    expect(page.locator("#detail .lines")).to_contain_text(say("Reviewer accepts"))
    away.replace(blobs)
    button(page, "Retry").click()
    expect(page.locator(".preview mark").first).to_be_visible()


def test_language_and_theme_are_kept_and_signing_out_reaches_other_tabs(office):
    page = office.page()
    page.goto("/tasks")
    other = page.context.new_page()
    other.goto("/tasks")
    for choice, attribute in (("dark", "data-theme"), ("zh-hans", "lang")):
        page.locator(".account > summary").click()
        page.locator(f"button[value={choice}]").click()
        expect(page.locator("html")).to_have_attribute(attribute, choice)
    page.locator(".account > summary").click()
    page.locator(".account form button").click()
    other.wait_for_url(re.compile("/login"))
