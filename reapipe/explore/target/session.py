"""A browser's saved session: Playwright's storage state, or a cookies.txt. No message quotes a value from it."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from reapipe import textfile
from reapipe.capture.credentials import Hint, could_be_secret, hint_of
from reapipe.capture.offers import GUARD
from reapipe.explore.target.access import HEADER_VALUE
from reapipe.jsontext import Json
from reapipe.model.values import leaves
from reapipe.model.words import listed, normal

_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|::1")
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_COOKIE_LINE = re.compile(
    r"(?:#HttpOnly_)?(\S+)\t(TRUE|FALSE)\t(/\S*)\t(TRUE|FALSE)\t(-?\d+(?:\.\d+)?|)\t([^\t]*)\t?(.*)", re.IGNORECASE
)


class Cookie(Struct):
    name: str
    value: str
    domain: str
    """With a leading dot, it is for subdomains too."""
    path: str = "/"
    expires: float | None = None
    secure: bool = False

    def is_for(self, host: str) -> bool:
        domain = self.domain.lower()
        return host == domain.removeprefix(".").strip("[]") or (domain.startswith(".") and host.endswith(domain))

    @property
    def has_expired(self) -> bool:
        return 0 < (self.expires or 0) < time.time()


class Item(Struct):
    name: str
    value: str


class Storage(Struct, rename="camel"):
    origin: str
    local_storage: list[Item] = []


class Session(Struct):
    cookies: list[Cookie] = []
    origins: list[Storage] = []

    def set_cookies(self, origin: str) -> list[str]:
        """The cookies that a browser would send to an origin, as `Set-Cookie` spells them."""
        host = urlsplit(origin).hostname or ""
        is_secure = origin.startswith("https:") or _LOOPBACK.fullmatch(host)
        return [
            f"{cookie.name}={cookie.value}; Path={cookie.path}"
            for cookie in self.cookies
            if cookie.is_for(host) and not cookie.has_expired and (is_secure or not cookie.secure)
        ]

    def token(self, origin: str, header: str) -> str | None:
        """The origin's stored token that best suits a header. Raises ValueError if several do equally."""
        items = (
            item for storage in self.origins if storage.origin.rstrip("/") == origin for item in storage.local_storage
        )
        tokens = {value: names for item in items for names, value in _tokens((item.name,), item.value)}

        def fitness(token: str) -> tuple[bool, ...]:
            name = normal(tokens[token][-1])
            return name == normal(header.removeprefix("x-")), "access" in name, bool(_JWT.fullmatch(token))

        best = [token for token in tokens if fitness(token) == max(map(fitness, tokens))]
        if len(best) > 1:
            names = listed(["/".join(tokens[token]) for token in best], 5)
            raise ValueError(f"Its localStorage holds several tokens that may be the one for {header}: {names}.")
        return best[0] if best else None

    def why_useless(self, origin: str) -> str:
        host = urlsplit(origin).hostname or ""
        if own := [cookie for cookie in self.cookies if cookie.is_for(host)]:
            is_expired = all(cookie.has_expired for cookie in own)
            return f"Its cookies for {host} " + ("have expired." if is_expired else "are only for https.")
        others = sorted({cookie.domain for cookie in self.cookies} | ({it.origin for it in self.origins} - {origin}))
        has = f" It has some for {listed(others, 5)}." if others else ""
        return f"It holds no cookie for {origin}, nor a token that the capture shows a header for.{has}"


def read_session(path: Path) -> Session:
    """Raises OSError, or ValueError with a sentence for the user."""
    try:
        text = textfile.decode(path.read_bytes())
    except UnicodeError:
        raise ValueError("It is not text.") from None
    if not text.strip():
        raise ValueError("It is empty.")
    session = _from_json(text) if text.lstrip().startswith(("{", "[")) else Session(list(_from_cookies_txt(text)))
    if not all(HEADER_VALUE.fullmatch(cookie.name + cookie.value + cookie.path) for cookie in session.cookies):
        raise ValueError("One of its cookies holds a line break or another control character.")
    return session


def _from_json(text: str) -> Session:
    """A list is one of cookies."""
    try:
        document = json.loads(text)
        return msgspec.convert({"cookies": document} if isinstance(document, list) else document, Session, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"It is not valid JSON: {error}.") from None
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(f"It is not a storage state as Playwright saves it: {error}.") from None


def _from_cookies_txt(text: str) -> Iterator[Cookie]:
    """The standard library's reader opens the file itself, and its errors quote the line."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if found := _COOKIE_LINE.fullmatch(line):
            domain, subdomains, path, secure, expires, name, value = found.groups()
            domain = "." * (subdomains.upper() == "TRUE") + domain.lstrip(".")
            yield Cookie(name, value, domain, path, float(expires or 0), secure.upper() == "TRUE")
        elif line and (not line.startswith("#") or line.startswith("#HttpOnly_")):
            raise ValueError(f"It is not JSON, and line {number} is not a cookie of seven fields between tabs.")


def _tokens(names: tuple[str, ...], text: str) -> Iterator[tuple[tuple[str, ...], str]]:
    """The tokens in a stored text, with the names that lead to each. Some stores hold JSON within JSON."""
    if (document := _parsed(text)) is not None:
        for pointer, leaf in leaves(document):
            if isinstance(leaf, str):
                yield from _tokens((*names, *map(str, pointer)), leaf)
    elif not (GUARD.search(names[-1]) or "refresh" in names[-1].lower()):
        token = text.removeprefix("Bearer ")
        hint = max(hint_of(names[-1]), min(max(map(hint_of, names)), Hint.MAYBE))
        if HEADER_VALUE.fullmatch(token) and (
            _JWT.fullmatch(token) or (hint <= Hint.TOKEN and could_be_secret(token, hint, typed=True))
        ):
            yield names, token


def _parsed(text: str) -> Json:
    with suppress(ValueError, RecursionError):
        return json.loads(text) if text.startswith(("{", "[", '"')) else None
    return None
