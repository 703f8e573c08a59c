"""Running a tour in Chromium."""

import importlib
import re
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


class Troubles:
    """The errors that a tour's pages raise or log, and the requests that get out of its origin."""

    def __init__(self, tour):
        self.errors, self.escapes, self._url = set(), set(), tour.url
        context = tour.page.context
        context.on("weberror", lambda raised: self._error(raised.error.message))
        context.on("console", self._logged)
        context.on("requestfinished", self._sent)
        context.on("requestfailed", self._sent)

    def _logged(self, message):
        """A file of another host that the application could not load either is the same error, however it is worded."""
        if message.type == "error":
            is_about_a_file = message.text.startswith("Failed to load")
            text = f"{message.text} {message.location['url'] * is_about_a_file}"
            elsewhere = (url for url in re.findall(r"https?://[\w.:-]+", text) if url != self._url)
            is_unreached = re.search("net::ERR_|Content Security Policy", text) and (host := next(elsewhere, None))
            self._error(f"Cannot reach {host}" if is_unreached else text)

    def _error(self, text):
        """Without what differs from run to run: origins, ids and queries."""
        line = re.sub(r"\?\S*", "", text.partition("\n")[0].replace(self._url.partition("://")[2], "HERE"))
        self.errors.add(re.sub(r"(?<=/)([\w-]*\d[\w-]*|[A-Za-z]{16})(?=[/\s]|$)", "ID", line).strip()[:300])

    def _sent(self, request):
        is_elsewhere = request.url.startswith("http") and not request.url.startswith(f"{self._url}/")
        if is_elsewhere and request.failure != "csp":
            self.escapes.add(request.url)


def record(kind, browser, url, har):
    with touring(kind, browser, url, har.parent, record_har_path=har, record_har_content="embed") as tour:
        tour.sign_in()
        tour.record()


def work_through(tour):
    tour.expect_seed()
    tour.work()
    tour.expect_work()
