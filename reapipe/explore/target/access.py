"""What the user gave for reaching the application."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from reapipe.record.address import origin_of
from reapipe.refusal import Refusal

HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
HEADER_VALUE = re.compile(r"[^\x00-\x08\x0a-\x1f\x7f]*")


class Secret:
    """A text that no repr shows."""

    def __init__(self, value: str) -> None:
        self.value = value

    def __repr__(self) -> str:
        return "Secret(...)"


class Access(Struct, frozen=True):
    """Raises ValueError for what cannot be sent, in words that quote no credential."""

    url: str
    calls: int = 200
    rate: float = 5
    """Calls a second."""
    headers: dict[str, Secret] = {}
    parameters: dict[str, Secret] = {}
    """Credentials that travel in the query or the body."""
    session: Path | None = None
    user: str | None = None
    """Which of the capture's users the credentials belong to."""
    timeout: float = 30
    """Seconds to wait for an answer."""

    def __post_init__(self) -> None:
        _check_url(self.url)
        if not (self.rate > 0 and self.timeout > 0):
            raise ValueError("The rate and the timeout must be numbers above 0.")
        for name, secret in self.headers.items():
            if not HEADER_NAME.fullmatch(name):
                raise ValueError("A header's name may hold only letters, digits and signs such as '-'.")
            if not HEADER_VALUE.fullmatch(secret.value):
                raise ValueError(f"The value for {name} holds a line break or another control character.")


def _check_url(url: str) -> None:
    if "@" in url:
        raise ValueError("The target's URL holds a user name. Give credentials with --header-env or --session.")
    if "?" in url or "#" in url:
        raise ValueError("The target's URL may have a path, but no query or fragment. For a token, use --param-env.")
    try:
        origin_of(url)
        (urlsplit(url).hostname or "").encode("idna")
    except (Refusal, UnicodeError):
        raise ValueError("Give the target's URL in full, as in http://localhost:3000.") from None
    if re.search(r"[\s\\]|/\.\.?(/|$)", url):
        raise ValueError("The target's URL holds a space, a backslash or a segment of dots.")
