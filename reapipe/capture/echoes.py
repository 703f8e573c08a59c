"""Which part of a request repeated a CSRF token, and where the client had it from.

The token is dropped or replaced. These names stay, in a `Reapipe-Echo` header of the request, so that a client of the
live application can do as the recorded one did:

    Reapipe-Echo: header,x-csrftoken,cookie,csrftoken,/login
"""

import re
from collections import deque
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from reapipe.capture import bodies, randomness
from reapipe.capture.credentials import Hint, could_be_secret, hint_of, is_distinctive
from reapipe.capture.entry import Entry
from reapipe.capture.headers import ECHO
from reapipe.capture.offers import GUARD, Offer, cookies_in, is_token_route, offers_in
from reapipe.model.exchange import Body, Pairs

_CONSTANT = re.compile(r"(?!null|undefined)[A-Za-z-]+|\d")
_SHORTEST_UNTRACED = 16
_ANSWER_BYTES, _PAGE_BYTES = 16 << 10, 512 << 10
_ANSWERS, _PAGES = 100, 8
"""How many are searched for a token: so many of the latest, and of answers also so many of the first."""


class Echo(NamedTuple):
    place: str
    """`header`, `query` or `body`."""
    name: str
    source: str = "unknown"
    """That of an `Offer`; or `raw-cookie` for one that is sent still percent-encoded, `constant` or `unknown`."""
    key: str = ""
    """That of an `Offer`, or the constant itself."""
    path: str = ""
    """Of a GET that gave the token."""

    @property
    def header(self) -> tuple[str, str]:
        return ECHO, ",".join(map(quote, self))

    @classmethod
    def all_in(cls, headers: Pairs) -> list[Self]:
        stated = (value.split(",") for name, value in headers if name == ECHO)
        return [cls(*map(unquote, fields)) for fields in stated if len(fields) == len(cls._fields)]


class _Answer(NamedTuple):
    path: str
    """Empty unless it is safe to keep, and to ask for again."""
    headers: Pairs
    opening: bytes


class Echoes:
    """Follows CSRF tokens through a recording."""

    def __init__(self) -> None:
        self._first: list[_Answer] = []
        self._latest, self._pages = deque[_Answer](maxlen=_ANSWERS), deque[_Answer](maxlen=_PAGES)
        self._traced: dict[tuple[str, str, str], Echo | None] = {}

    def overhear(self, entry: Entry) -> None:
        """Note an answer, which may be a page that is left out of the capture."""
        is_page = "html" in entry.answer.media_type
        if is_page or not entry.is_asset():
            path = entry.url.path if entry.method in ("GET", "HEAD") and _is_fit_to_keep(entry.url.path) else ""
            answer = _Answer(
                path, entry.response_headers, entry.answer.opening(_PAGE_BYTES if is_page else _ANSWER_BYTES)
            )
            (self._pages if is_page else self._first if len(self._first) < _ANSWERS else self._latest).append(answer)

    def headers_for(self, entry: Entry, sent: Body) -> Pairs:
        """A header for each token that a request sends, unless the recorder has written them."""
        if any(name == ECHO for name, _ in entry.request_headers):
            return ()
        for slot in (slots := list(_slots(entry, sent))):
            if slot not in self._traced:
                self._traced[slot] = self._trace(entry, *slot) or _untraced(*slot)
        return tuple(dict.fromkeys(echo.header for slot in slots if (echo := self._traced[slot])))

    def _trace(self, entry: Entry, place: str, name: str, token: str) -> Echo | None:
        """A cookie is the easiest source to follow, and then whatever the shortest path gives."""
        if not could_be_secret(token, Hint.TOKEN, typed=True):
            return None
        found = [
            Echo(place, name, _source(offer, token), offer.key, path)
            for path, offer in self._offers(entry, token)
            if token in (offer.value, unquote(offer.value.strip('"')))
            and (GUARD.search(name) or GUARD.search(offer.key) or is_token_route(path))
        ]
        return min(found, key=lambda echo: ("cookie" not in echo.source, not echo.path, len(echo.path)), default=None)

    def _offers(self, entry: Entry, token: str) -> Iterator[tuple[str, Offer]]:
        cookies = [cookie for name, line in entry.request_headers if name == "cookie" for cookie in cookies_in(line)]
        yield from (("", Offer("cookie", *cookie)) for cookie in (*cookies, *entry.cookies))
        run = max(re.findall(r"[A-Za-z0-9]*", token), key=len)  # which no escaping changes
        for answer in chain(self._first, self._latest, self._pages):
            body = answer.opening if run.encode() in answer.opening else b""
            if (headers := tuple(pair for pair in answer.headers if run in pair[1])) or body:
                yield from ((answer.path, offer) for offer in offers_in(headers, body))


def _slots(entry: Entry, sent: Body) -> Iterator[tuple[str, str, str]]:
    """What may hold a token. A plain `token` counts only if its source has a CSRF token's name, as in MediaWiki."""
    yield from (("header", name, value) for name, value in entry.request_headers if GUARD.search(name))
    members = sent.value.items() if isinstance(sent.value, dict) else ()
    for place, pairs in (("query", bodies.split_query(entry.url.query)), ("body", members)):
        for name, value in pairs:
            if isinstance(value, str) and (GUARD.search(name) or (name.endswith("oken") and hint_of(name))):
                yield place, name, value


def _source(offer: Offer, token: str) -> str:
    return "raw-cookie" if offer.source == "cookie" and offer.value == token != unquote(token) else offer.source


def _untraced(place: str, name: str, value: str) -> Echo | None:
    """Some headers guard by being there at all. And an export may have blanked the token, or dropped its cookie."""
    if place == "header":
        is_constant = _CONSTANT.fullmatch(value) and not is_distinctive(value)
        return Echo(place, name, "constant", value) if is_constant else Echo(place, name)
    is_token = len(value) >= _SHORTEST_UNTRACED and could_be_secret(value, Hint.TOKEN, typed=False)
    return Echo(place, name) if is_token and GUARD.search(name) and hint_of(name) >= Hint.TOKEN else None


def _is_fit_to_keep(path: str) -> bool:
    return not any(map(randomness.looks_random, re.split(r"[/;=]", path))) and not re.search(
        "(log|sign).?o(ut|ff)", path.lower()
    )
