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

    def changed(self, change: Callable[[str, str], str]) -> "Storage":
        """With each value replaced by `change(name, value)`. That sees a cookie without its percent-encoding."""

        def cookie(name: str, value: str) -> str:
            new = change(name, plain := unquote(value))
            return value if new == plain else new if plain == value else quote(new, safe="")

        stores = ({name: change(name, value) for name, value in store.items()} for store in (self.local, self.session))
        return Storage(self.origin, {name: cookie(name, value) for name, value in self.cookies.items()}, *stores)
