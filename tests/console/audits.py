"""What must hold for every page in a real browser."""

import shutil
import subprocess
from functools import cache

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.support.paths import ROOT

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
# A size, a locale and a theme.
_SETTINGS = {
    "desktop-en": (DESKTOP, "en-US", "light"),
    "phone-zh": (PHONE, "zh-CN", "dark"),
    "desktop-zh": (DESKTOP, "zh-CN", "dark"),
    "phone-en": (PHONE, "en-US", "light"),
}
SETTINGS = [
    pytest.param(*setting, id=name, marks=() if name == "phone-zh" else pytest.mark.slow)
    for name, setting in _SETTINGS.items()
]
AXE = "axe-core@4.14.1"

_LAYOUT_FAULTS = """() => {
  const faults = [], name = (e) => e.outerHTML.slice(0, 140);
  const root = document.querySelector("dialog[open]") ?? document;
  for (const pane of root.querySelectorAll("html, .scroll, .dialog > .stack, nav, .tabs")) {
    if (pane.scrollWidth > pane.clientWidth + 1) faults.push("overflows: " + name(pane));
  }
  const scrolled = [...document.querySelectorAll("*")].map((e) => [e, e.scrollTop, e.scrollLeft]);
  for (const control of root.querySelectorAll("button,a[href],input,select,textarea,summary")) {
    if (!control.checkVisibility() || control.matches(".skip")) continue;
    control.scrollIntoView({ block: "center", inline: "nearest" });
    const box = control.getClientRects()[0];
    const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!control.contains(top)) faults.push("covered: " + name(control));
  }
  for (const [e, top, left] of scrolled) e.scrollTo(left, top);
  return faults;
}"""
_AXE_FAULTS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
  .filter(({ impact }) => impact === "serious" || impact === "critical")
  .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 160)} ${nodes[0].failureSummary}`)"""


@cache
def axe_source():
    folder = ROOT / ".tools" / AXE
    script = folder / "node_modules" / "axe-core" / "axe.min.js"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "lock"):
        if not script.exists():
            npm = shutil.which("npm") or pytest.skip("axe-core is installed with npm")
            install = [npm, "install", "--ignore-scripts", "--no-audit", "--prefix", folder, AXE]
            subprocess.run(install, check=True, capture_output=True)
    return script.read_text(encoding="utf-8")


def faults_of(page, *, axe=True):
    """Sideways overflow, covered controls, and what axe-core calls serious."""
    expect(page.locator(".htmx-request")).to_have_count(0)
    faults = page.evaluate(_LAYOUT_FAULTS)
    if axe:
        if not page.evaluate("'axe' in window"):
            page.evaluate(f"() => {{ {axe_source()} }}")
        faults += page.evaluate(_AXE_FAULTS)
    return [f"{page.url}: {each}" for each in faults]


def audit(page, *, axe=True):
    assert faults_of(page, axe=axe) == []


def forbid_outside_requests(page, url):
    """A request to anywhere but `url` is stopped, and lands in `page.errors`."""

    def stop(route):
        page.errors.append(f"outside request: {route.request.url}")
        route.abort()

    page.context.route(lambda wanted: not wanted.startswith(f"{url}/"), stop)
