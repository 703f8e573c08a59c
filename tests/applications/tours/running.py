"""Running a tour in Chromium."""

import importlib
from contextlib import contextmanager

from tests.applications.tours.tour import WINDOW
from tests.support.recording import need_chromium

NAMES = ("mailpit", "mlflow", "n8n", "keystone")


def tour_of(name):
    return importlib.import_module(f"tests.applications.tours.{name}").TOUR


@contextmanager
def chromium():
    executable = need_chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=executable) as browser:
        yield browser


@contextmanager
def touring(kind, browser, url, folder, **options):
    """A tour in a browser context of its own. If it fails, `folder` gets a picture of the page."""
    with browser.new_context(**WINDOW, **options) as context:
        tour = kind(context.new_page(), url.rstrip("/"))
        try:
            yield tour
        except Exception as error:
            tour.page.screenshot(path=folder / "failed.png")
            error.add_note(f"The page is shown in {folder / 'failed.png'}")
            raise


def record(kind, browser, url, har):
    with touring(kind, browser, url, har.parent, record_har_path=har, record_har_content="embed") as tour:
        tour.sign_in()
        tour.record()


def work_through(tour):
    tour.expect_seed()
    tour.work()
    tour.expect_work()
