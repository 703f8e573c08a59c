"""What a signed-in browser keeps: cookies, and its local and session storage."""

from collections.abc import Callable
from urllib.parse import quote, unquote

from msgspec import Struct

STORAGE = "_storage"
"""Our own member of a HAR entry, which holds a `Storage`."""


class Storage(Struct, frozen=True, omit_defaults=True):
    origin: str
    cookies: dict[str, str] = {}
    """Those that a script can read."""
    local: dict[str, str] = {}
    session: dict[str, str] = {}

    def values(self) -> list[tuple[str, str]]:
        """Each name with its value, as `changed` shows it."""
        cookies = ((name, unquote(value)) for name, value in self.cookies.items())
        return [*cookies, *self.local.items(), *self.session.items()]

    def changed(self, change: Callable[[str], str]) -> "Storage":
        """With each name and each value passed through `change`, which sees a cookie without its percent-encoding."""

        def in_cookie(text: str) -> str:
            new = change(plain := unquote(text))
            return text if new == plain else new if plain == text else quote(new, safe="")

        def each(store: dict[str, str], change: Callable[[str], str]) -> dict[str, str]:
            return {change(name): change(value) for name, value in store.items()}

        return Storage(self.origin, each(self.cookies, in_cookie), each(self.local, change), each(self.session, change))
