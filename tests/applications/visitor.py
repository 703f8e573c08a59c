"""Clicking through a web interface at a person's pace, so that no page is left before its calls are answered."""

import time

QUIET_SECONDS = 0.6


class Visitor:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self._pending, self._busy_at = set(), 0.0
        page.set_default_timeout(60_000)
        page.on("request", self._pending_changes(self._pending.add))
        page.on("requestfinished", self._pending_changes(self._pending.discard))
        page.on("requestfailed", self._pending_changes(self._pending.discard))

    def _pending_changes(self, change):
        def note(request):
            change(request)
            self._busy_at = time.monotonic()

        return note

    def rest(self):
        """Wait until the page has been quiet for a moment. A call that takes very long is given up on."""
        self._busy_at = time.monotonic()
        while time.monotonic() - self._busy_at < (15 if self._pending else QUIET_SECONDS):
            self.page.wait_for_timeout(100)
            self.page.wait_for_function(
                "() => new Promise(done => requestIdleCallback(() => done(1), {timeout: 1000}))"
            )
        self._pending.clear()

    def go(self, path):
        self.page.goto(self.url + path)
        self.rest()

    def click(self, locator):
        locator.click()
        self.rest()

    def choose(self, role, name, within=None):
        self.click((within or self.page).get_by_role(role, name=name).last)

    def press(self, name, within=None):
        self.choose("button", name, within)

    def fill(self, name, text):
        self.page.get_by_role("textbox", name=name).last.fill(text)
        self.rest()

    def key(self, name):
        self.page.keyboard.press(name)
        self.rest()

    def row(self, text):
        return self.page.get_by_role("row").filter(has=self.page.get_by_text(text, exact=True)).first
