"""A Chromium whose calls are recorded."""

import asyncio
import os
import shutil
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from reapipe.record.address import origin_of
from reapipe.record.exchange import Exchange
from reapipe.record.recording import Recording
from reapipe.refusal import Refusal

try:
    from playwright.async_api import Error, Page, async_playwright
except ImportError as error:
    advice = "Install reapipe with its record extra (pip install '.[record]' in a clone), or record with --proxy."
    raise Refusal("record", "configuration_invalid", "A browser needs Playwright.", advice) from error

from reapipe.record.traffic import Traffic

SETTING = "REAPIPE_CHROMIUM"
PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
QUIET = ("--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic")


def find_chromium(named: str | None = None) -> str:
    named = named or os.environ.get(SETTING)
    for program in [named] if named else PROGRAMS:
        if found := shutil.which(program):
            return found
    cause = f"{named} is not a program." if named else "There is no Chromium on PATH."
    raise Refusal("record", "configuration_invalid", cause, f"Install one, or name it with --browser or {SETTING}.")


@asynccontextmanager
async def recorded_page(
    executable: str, recording: Recording, *, headless: bool, narrow: Callable[[Exchange], Exchange] | None = None
) -> AsyncIterator[tuple[Page, Traffic]]:
    """A page in a new, empty profile. `narrow` takes out of each exchange what should not be kept."""
    async with async_playwright() as playwright:
        try:
            browser = await playwright.chromium.launch(
                executable_path=executable,
                headless=headless,
                args=QUIET,
                chromium_sandbox=not (headless or _is_root()),
                handle_sigint=False,
            )
        except Error as error:
            advice = "" if headless else "A window needs a display. Without one, use a scenario or --proxy."
            cause = f"{executable} did not start: {first_line(error)}"
            raise Refusal("record", "configuration_invalid", cause, advice) from error
        try:
            traffic = Traffic(await browser.new_browser_cdp_session(), recording, narrow)
            await traffic.start()
            context = await browser.new_context(no_viewport=not headless)
            yield await context.new_page(), traffic
        finally:
            with suppress(Error):
                await browser.close()


async def record_by_hand(url: str, recording: Recording, executable: str, opened: Callable[[], None]) -> None:
    """Open a window on `url`, and record until its last tab closes or the task is cancelled."""
    origin_of(url)
    async with recorded_page(executable, recording, headless=False) as (page, traffic):
        # With a listener, Playwright leaves a confirm() to the person instead of dismissing it.
        page.context.on("dialog", lambda _: None)
        try:
            await page.goto(url, wait_until="commit")
        except Error as error:
            cause = recording.redactor.text(f"Cannot open the application: {first_line(error)}")
            raise Refusal("record", "invalid_request", cause, "Check that it is running.") from error
        opened()
        while page.context.pages:
            traffic.check()
            await traffic.note_session(page.context.pages[0])
            await asyncio.sleep(0.2)


def first_line(error: Exception | str) -> str:
    return str(error).partition("\n")[0].rstrip(". ") + "."


def _is_root() -> bool:
    """Chromium's sandbox does not start for root."""
    return hasattr(os, "geteuid") and os.geteuid() == 0
