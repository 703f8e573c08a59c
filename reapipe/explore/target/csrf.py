"""Send CSRF tokens as the recorded client did."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from reapipe.capture.credentials import Hint, could_be_secret
from reapipe.capture.echoes import Echo
from reapipe.capture.offers import GUARD, Offer, is_token_route, offers_in
from reapipe.capture.randomness import looks_random
from reapipe.explore.target.access import HEADER_VALUE
from reapipe.explore.target.connection import READS
from reapipe.explore.target.credentials import Credentials
from reapipe.explore.target.habits import Habits
from reapipe.explore.target.slots import Slot
from reapipe.model.exchange import Request
from reapipe.model.values import ABSENT, pick, steps_of
from reapipe.model.words import normal
from reapipe.record.exchange import Exchange

_NAME = rb"([cx]srf|authenticity|forgery)"
_FAULT = rb"(invalid|missing|incorrect|mismatch|not match|not set|expired|failed|required)"
_COMPLAINT = re.compile(rb"%s[\w '-]{0,40}%s|%s[\w '-]{0,20}%s" % (_NAME, _FAULT, _FAULT, _NAME), re.IGNORECASE)
_OPENS_WITH_ERROR = re.compile(rb'\s*\{\s*"errors?"\s*:\s*\[?\s*\{')
_SOURCES = ("cookie", "raw-cookie", "header", "member", "page", "constant", "unknown")
"""The easiest to follow first."""
_PAGE = (("accept", "text/html"),)


class Tokens:
    def __init__(self, habits: Habits, credentials: Credentials) -> None:
        self._habits, self._credentials = habits, credentials
        requests = (record.request for record in habits.answered)
        shown = {(echo, request.method in READS) for request in requests for echo in Echo.all_in(request.headers)}
        self._shown = sorted(
            (pair for pair in shown if pair[0].source in _SOURCES),
            key=lambda pair: (_SOURCES.index(pair[0].source), not pair[0].path, len(pair[0].path), pair),
        )
        """Each echo of the capture, and whether a read made it."""
        self._held: dict[tuple[str, str], str] = {}
        """The latest value from each source and key."""

    @property
    def are_used(self) -> bool:
        return bool(self._shown)

    @property
    def hidden(self) -> list[Echo]:
        """Those that only an answer gives. Until one is known, it could be recorded under any name."""
        return list({echo[2:4]: echo for echo, _ in self._shown if echo.source in ("member", "page")}.values())

    def echoes(self, request: Request) -> list[Echo]:
        """One for each place in which a request should send a token."""
        if not self._shown:
            return []
        like = Echo.all_in(self._habits.nearest(request).headers)
        places = {echo[:2] for echo in like}
        alike = (
            echo
            for echo, by_read in self._shown
            if echo[:2] in places or (echo.place == "header" and by_read == (request.method in READS))
        )
        chosen: dict[tuple[str, str], Echo] = {}
        for echo in (*(echo for echo in like if echo.source != "unknown"), *alike):
            chosen.setdefault((echo.place, echo.name), echo)
        return [echo for place, echo in chosen.items() if not self._credentials.covers(*place)]

    def value(self, echo: Echo) -> str | None:
        if echo.source == "constant":
            return echo.key
        cookie = self._cookie(echo) if echo.source in ("cookie", "raw-cookie", "unknown") else None
        value = cookie or self._held.get((echo.source, echo.key))
        return value if value and HEADER_VALUE.fullmatch(value) else None

    def filled(self, request: Request) -> Request:
        for echo in self.echoes(request):
            if value := self.value(echo):
                request = Slot(echo.place, echo.name).filled(request, value)
        return request

    def sources(self, echo: Echo) -> Iterator[Request]:
        """The reads that may give a token, likeliest first. A page's token is often on the first page too."""
        paths = dict.fromkeys(other.path for other, _ in self._shown if other[2:4] == echo[2:4] and other.path)
        if echo.source == "unknown":
            reads = (record.request for record in self._habits.answered if record.request.method in READS)
            paths = dict.fromkeys(request.path for request in reads if is_token_route(request.path))
        for path in list(paths)[:2]:
            yield self._recorded_read(path, echo) or Request("GET", path, headers=_PAGE)
        if "/" not in paths and echo.source not in ("member", "header", "constant"):
            yield Request("GET", "/", headers=_PAGE)

    def hear(self, request: Request, seen: Exchange) -> None:
        for offer in offers_in(seen.response.headers, seen.response.body or b"") if self._shown else ():
            if offer.source != "cookie" and could_be_secret(offer.value, Hint.TOKEN, typed=True):
                for key in {echo[2:4] for echo, _ in self._shown if _is_source(offer, request.path, echo)}:
                    self._held[key] = offer.value
                    self._credentials.secrets.add(offer.value)

    def _cookie(self, echo: Echo) -> str | None:
        """A cookie's name may differ from one instance to the next."""
        held = self._credentials.cookies.held()
        guards = sorted(filter(GUARD.search, held), key=lambda name: normal(name) not in normal(echo.name))
        if (name := next((name for name in (echo.key, *guards) if name in held), None)) is None:
            return None
        self._credentials.secrets.add(plain := unquote(held[name].strip('"')))
        return held[name] if echo.source == "raw-cookie" else plain

    def _recorded_read(self, path: str, echo: Echo) -> Request | None:
        for record in self._habits.answered:
            gives = echo.source != "member" or pick(record.response.body.value, steps_of(echo.key)) is not ABSENT
            if record.request.method in READS and record.request.path == path and gives and echo.source != "page":
                return self._habits.completed(record.request)
        return None


def blames_token(seen: Exchange) -> bool:
    """Whether an answer says that the token was wrong, and so that nothing was done. MediaWiki says so with a 200."""
    body = seen.response.body or b""
    is_refusal = seen.status in (400, 401, 403, 409, 412, 422) or _OPENS_WITH_ERROR.match(body)
    return seen.status == 419 or bool(is_refusal and _COMPLAINT.search(body))


def _is_source(offer: Offer, path: str, echo: Echo) -> bool:
    """A member with a name such as `result` holds a token only on its own route."""
    is_guard = bool(GUARD.search(offer.key))
    if echo.source == "unknown":
        is_marked = is_guard or (offer.source == "member" and is_token_route(path))
        return is_marked and looks_random(offer.value)
    return offer[:2] == echo[2:4] and (is_guard or offer.source != "member" or path == echo.path)
