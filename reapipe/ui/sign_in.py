"""When the recorded user signed in, and what their browser held from then on."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from reapipe.capture import credentials
from reapipe.capture.credentials import Hint
from reapipe.capture.entry import Entry
from reapipe.capture.offers import GUARD, cookies_in
from reapipe.capture.storage import Storage
from reapipe.capture.users import sign_in_member
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.model.inputs import name_of
from reapipe.model.values import leaves, text
from reapipe.model.words import normal

_HTTP_ONLY = re.compile(r"^\s*([^=;\s]+)=.*;\s*httponly", re.IGNORECASE | re.MULTILINE)


class SignIn:
    def __init__(self) -> None:
        self._noted: dict[str, Storage] = {}
        self._cookies: dict[tuple[str, str, str], float] = {}
        """When each origin was first sent each name with each value."""
        self._hidden: set[str] = set()
        self._tokens: list[str] = []

    def overhear(self, entry: Entry) -> None:
        if storage := entry.storage:
            self._noted[storage.origin] = storage
        for name, value in entry.request_headers if entry.origin.startswith("http") else ():
            if name == "cookie":
                for cookie in cookies_in(value):
                    self._cookies.setdefault((entry.origin, *cookie), entry.started or 0)
            elif not self._tokens and credentials.is_credential_header(name) and not GUARD.search(name):
                scheme, _, token = value.rpartition(" ")
                self._tokens += [token] * (scheme.lower() != "basic" and _is_token(token))
        for line in (value for name, value in entry.response_headers if name == "set-cookie"):
            self._hidden.update(_HTTP_ONLY.findall(line))

    def found(self, records: Sequence[Record]) -> tuple[float, list[Storage], str]:
        """The time of the first sign-in; each origin's storage; and, if no storage was noted, the user's token."""
        first = next(filter(sign_in_member, records), None)
        moment = -math.inf if first is None or first.started is None else first.started
        if any(storage.values() for storage in self._noted.values()):
            return moment, list(self._noted.values()), ""
        tokens = [*self._tokens, *(_issued_by(first) if first else ())]
        return moment, self._jars(moment), tokens[0] if tokens else ""

    def _jars(self, signed_in_at: float) -> list[Storage]:
        """Each cookie has the first value that it had after the sign-in, or else the last that it had before."""
        jars: dict[str, dict[str, str]] = defaultdict(dict)
        ranked = sorted(
            self._cookies.items(), key=lambda at: (at[1] <= signed_in_at, abs(at[1] - max(signed_in_at, 0)))
        )
        for (origin, name, value), _ in ranked:
            if name not in self._hidden:
                jars[origin].setdefault(name, value)
        return [Storage(origin, cookies) for origin, cookies in jars.items()]


def told_at_sign_in(records: Sequence[Record]) -> dict[str, str]:
    """What a page may have stored beside its token: each member of the first sign-in's answer, by its letters."""
    answer = first.response.body.value if (first := next(filter(sign_in_member, records), None)) else None
    if isinstance(answer, dict) and isinstance(answer.get("data"), dict):
        answer = answer["data"]
    members = answer.items() if isinstance(answer, dict) else ()
    return {
        re.sub("[^a-z]", "", name.lower()): text(value)
        for name, value in members
        if normal(name) not in lexicon.ACKNOWLEDGEMENTS
    }


def _issued_by(sign_in: Record) -> Iterator[str]:
    for pointer, value in leaves(sign_in.response.body.value):
        name = name_of(pointer)
        if credentials.hint_of(name) is Hint.TOKEN and "refresh" not in name.lower() and _is_token(value):
            yield value


def _is_token(value: object) -> bool:
    return isinstance(value, str) and credentials.could_be_secret(value, Hint.TOKEN, typed=True)
