"""Note what the browser holds once its user has signed in, which a HAR does not show."""

from contextlib import suppress

from playwright.async_api import Error, Page

from reapipe.capture.credentials import is_credential_header
from reapipe.capture.offers import cookies_in
from reapipe.capture.storage import Storage
from reapipe.model import lexicon
from reapipe.model.words import normal
from reapipe.record.exchange import Exchange
from reapipe.record.recording import Recording

_STORES = "() => [location.origin, {...localStorage}, {...sessionStorage}]"


class SessionWatch:
    """The storage is noted at the start and after each sign of a sign-in, and so holds little of the later work."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._signs: set[str] = set()
        self._is_due = False

    def overhear(self, seen: Exchange) -> None:
        """A sign is a sign-in that succeeds, or the first use of a kind of credential."""
        names = [name.lower() for name, value in seen.request.headers if value.strip()]
        signs = {*filter(is_credential_header, names), *(name for name, _ in cookies_in(seen.request.header("cookie")))}
        is_sign_in = seen.method == "POST" and b"pass" in (seen.request.body or b"").lower() and seen.status < 400
        is_sign_in &= any(word in normal(seen.url.partition("?")[0]) for word in (*lexicon.SIGN_INS, "graphql"))
        self._is_due |= is_sign_in or not signs <= self._signs
        self._signs |= signs

    async def note(self, page: Page) -> None:
        """Call this when the page is at rest."""
        if self._is_due and page.url.startswith("http"):
            with suppress(Error):  # the page is on its way to another, so a later call will do
                origin, local, session = await page.evaluate(_STORES)
                cookies = await page.context.cookies(page.url)
                readable = {cookie["name"]: cookie["value"] for cookie in cookies if not cookie["httpOnly"]}
                self._is_due = False
                self._recording.note_storage(Storage(origin, readable, local, session))
