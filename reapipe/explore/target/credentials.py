"""What lets a request in: the user's headers, parameters and cookies."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from reapipe.capture.credentials import Hint, hint_of
from reapipe.capture.har import credential_headers
from reapipe.capture.offers import GUARD, cookies_in
from reapipe.capture.randomness import looks_random
from reapipe.explore.target.access import Access
from reapipe.explore.target.address import Address
from reapipe.explore.target.cookies import Cookies
from reapipe.explore.target.habits import Habits
from reapipe.explore.target.secrets import Secrets
from reapipe.explore.target.session import Session
from reapipe.explore.target.slots import Slot, slots_named
from reapipe.model.exchange import Pairs, Request
from reapipe.refusal import Refusal

_NO_SECRETS = ("accept", "accept-language", "host", "origin", "referer", "user-agent", "x-requested-with")


class Credentials:
    def __init__(self, access: Access, address: Address, habits: Habits) -> None:
        self.secrets, self.cookies = Secrets(habits.shows), Cookies()
        self.settings: dict[str, str] = {}
        """The user's headers that the capture keeps, such as a tenant's. They are part of a call, and no secret."""
        self.has_session = bool(access.session) or "cookie" in map(str.lower, access.headers)
        self._address, self._habits = address, habits
        self._headers: dict[str, str] = {}
        for name, secret in access.headers.items():
            self._add_header(name.lower(), secret.value)
        self._parameters = {name: (secret.value, self._slots_for(name)) for name, secret in access.parameters.items()}
        for secret in access.parameters.values():
            self.secrets.declare(secret.value)

    def add_session(self, session: Session, captures: Sequence[Path]) -> None:
        """Take what a browser held for the target. Raises ValueError if that is nothing."""
        origin = self._address.origin
        self._store(origin, cookies := session.set_cookies(origin))
        headers = [pair for pair in self._token_headers(captures) if pair[0] not in self._headers]
        tokens = [(name, scheme, token) for name, scheme in headers[:1] if (token := session.token(origin, name))]
        for name, scheme, token in tokens:
            self._add_header(name, f"{scheme} {token}".lstrip())
        if not (cookies or tokens):
            raise ValueError(session.why_useless(origin))

    def covers(self, place: str, name: str) -> bool:
        """Whether the user gave the value of a header or a parameter."""
        return name in (self._headers if place == "header" else self._parameters)

    def signed(self, request: Request) -> Request:
        """The request with every credential in its place."""
        for value, slots in self._parameters.values():
            for slot in self._chosen(slots, request):
                request = slot.filled(request, value)
        cookie = self.cookies.header(self._address.url(request))
        for name, value in (self._headers | ({"cookie": cookie} if cookie else {})).items():
            request = Slot("header", name).filled(request, value)
        return request

    def hear(self, url: str, headers: Pairs) -> None:
        self._store(url, [value for name, value in headers if name == "set-cookie"])

    def _add_header(self, name: str, value: str) -> None:
        if name == "cookie":
            self._store(self._address.origin, [f"{key}={held}; Path=/" for key, held in cookies_in(value)])
        elif name in self._habits.header_names and not hint_of(name) and not looks_random(value):
            self.settings[name] = value
        else:
            self._headers[name] = value
            if hint_of(name) or looks_random(value.rpartition(" ")[2]):
                self.secrets.declare_header(value)
            elif name not in _NO_SECRETS:
                self.secrets.add(value)

    def _store(self, url: str, set_cookies: Sequence[str]) -> None:
        """A cookie may also hold a row's id or a user's name, which must stay as it is in answers."""
        self.cookies.store(url, set_cookies)
        for name, held in self.cookies.held().items() if set_cookies else ():
            value, hint = unquote(held.strip('"')), hint_of(name)
            if hint >= Hint.TOKEN or ((hint or looks_random(value)) and not self._habits.shows(value)):
                self.secrets.add(value)

    def _token_headers(self, captures: Sequence[Path]) -> list[tuple[str, str]]:
        """The headers and schemes in which the capture sent a token, commonest first.

        A bundle and a sanitised HAR show no credential at all. A session with no cookie to sign in by is then taken to
        hold a bearer token.
        """
        sent = Counter[tuple[str, str]]()
        for path in captures:
            with suppress(Refusal):  # a source that is no HAR
                sent += credential_headers(path, self._address.recorded)
        shown = [pair for pair, _ in sent.most_common() if not GUARD.search(pair[0])]
        if shown or any(hint_of(name) and not GUARD.search(name) for name in self.cookies.held()):
            return [(name, scheme) for name, scheme in shown if name != "cookie"]
        return [("authorization", "Bearer")]

    def _slots_for(self, name: str) -> list[Slot]:
        """Where the capture sent the commonest value of this name. Elsewhere the name means something else."""
        sent = [found for record in self._habits.answered for found in slots_named(name, record.request)]
        values = Counter(value for _, value in sent).most_common(1)
        slots = Counter(slot for slot, value in sent if value == values[0][0])
        return [slot for slot, _ in slots.most_common()] or [Slot("query", name)]

    def _chosen(self, slots: list[Slot], request: Request) -> list[Slot]:
        """Those that the request fills. If it fills none, the one that its like in the capture did."""
        if filled := [slot for slot in slots if slot.is_in(request)]:
            return filled
        nearest = self._habits.nearest(request)
        return sorted((slot for slot in slots if slot.fits(request.body)), key=lambda slot: not slot.is_in(nearest))[:1]
