"""`python -m tests.report.screenshot` takes docs/report.png again."""

from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from tests.support.commands import reapipe
from tests.support.paths import ROOT

WIDTH = 1200

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    reapipe("report", "gitea", "--out", page := Path(folder, "report.html"), "--cache", folder, cwd=ROOT)
    browser = playwright.chromium.launch(executable_path=which("chromium"))
    tab = browser.new_page(viewport={"width": WIDTH, "height": 1200}, device_scale_factor=1.5)
    tab.goto(page.as_uri())
    diagram = tab.locator(".canvas").bounding_box()
    clip = {"x": 0, "y": 0, "width": WIDTH, "height": diagram["y"] + diagram["height"] + 13}
    tab.screenshot(path=ROOT / "docs" / "report.png", clip=clip)
