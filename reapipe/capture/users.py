"""Who made each call, told from its credentials before those are dropped."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.capture import credentials
from reapipe.capture.credentials import Hint
from reapipe.model import lexicon
from reapipe.model.exchange import USER, Pairs, Record
from reapipe.model.inputs import name_of
from reapipe.model.values import leaves, scalars, text
from reapipe.model.words import normal

UNNAMED = re.compile(r"user-\d+")

_SESSION_COOKIE = re.compile(r"sess|sid|auth|token|jwt|login|logged", re.IGNORECASE)
_FORGERY_GUARD = re.compile(r"[cx]srf", re.IGNORECASE)
_SIGNING_KEY = re.compile(r"Credential=([^/,\s]+)")
_SHORTEST_ISSUED = 12


class Users:
    """Follows credentials through a recording. One that an answer issued belongs to whoever got that answer."""

    def __init__(self) -> None:
        self._holders: dict[str, str] = {}
        self._calls: list[Record] = []
        self._claimed: set[str] = set()
        """The names that only a credential gave. One of them might be a key, so each must be shown by an answer too."""

    def attributed(self, record: Record, sent: Pairs, received: Pairs) -> Record:
        """The record with its user as a header, if it has one. `sent` and `received` are all of its headers."""
        held, stated = list(_credentials(sent)), dict(sent).get(USER)
        user = stated or _signing_in(record) or next(filter(None, map(self._holder, held)), None)
        if user is None and held:
            user = _name_in(held[0]) or f"user-{len(set(self._holders.values())) + 1}"
            self._claimed.add(user)
        if user is None:
            return record
        self._holders |= dict.fromkeys([*held, *_cookies(received, "set-cookie")], user)
        headers = (*(pair for pair in record.request.headers if pair[0] != USER), (USER, user))
        self._calls.append(record := replace(record, request=replace(record.request, headers=headers)))
        return record

    def finished(self, records: tuple[Record, ...]) -> tuple[Record, ...]:
        """The records with a number in place of each name that no answer shows."""
        unshown = {name for name in self._claimed if not UNNAMED.fullmatch(name)}
        for record in records:
            if unshown:
                unshown -= set(map(text, scalars(record.response.body.value)))
        users = dict.fromkeys(self._holders.values())
        numbers = {(USER, name): (USER, f"user-{n}") for n, name in enumerate(users, 1) if name in unshown}
        if not numbers:
            return records
        renamed = (tuple(numbers.get(pair, pair) for pair in record.request.headers) for record in records)
        return tuple(replace(r, request=replace(r.request, headers=h)) for r, h in zip(records, renamed, strict=True))

    def _holder(self, credential: str) -> str | None:
        if credential in self._holders or len(credential) < _SHORTEST_ISSUED or _name_in(credential) in self._claimed:
            return self._holders.get(credential)
        issuing = (call for call in reversed(self._calls) if call.request.method != "GET")
        found = (call for call in issuing if credential in scalars(call.response.body.value))
        return next((dict(call.request.headers)[USER] for call in found), None)


def sign_in_member(record: Record) -> tuple[str | int, ...] | None:
    """Where a successful sign-in names its user: beside a password, on a route that makes no account."""
    request = record.request
    called = normal(f"{request.path} {request.procedure.name if request.procedure else ''}")
    if request.method != "POST" or record.response.status >= 400 or not any(w in called for w in lexicon.SIGN_INS):
        return None
    sent = {pointer: name_of(pointer) for pointer, value in leaves(request.body.value) if isinstance(value, str)}
    if not any(credentials.hint_of(name) is Hint.PASSWORD for name in sent.values()):
        return None
    return next((pointer for pointer, name in sent.items() if normal(name) in lexicon.SIGN_IN_NAMES), None)


def _signing_in(record: Record) -> str | None:
    pointer = sign_in_member(record)
    return dict(leaves(record.request.body.value))[pointer] if pointer else None


def _credentials(headers: Pairs) -> Iterator[str]:
    """Those of a request, the most telling first. A signature differs in each call, so its key stands for it."""
    for name, value in headers:
        if name.endswith("authorization"):
            yield key[1] if (key := _SIGNING_KEY.search(value)) else value.strip().rpartition(" ")[2]
        elif value and credentials.is_credential_header(name) and not _FORGERY_GUARD.search(name):
            yield value
    yield from _cookies(headers, "cookie")


def _cookies(headers: Pairs, header: str) -> Iterator[str]:
    for line in (line for name, value in headers if name == header for line in value.split("\n")):
        for assignment in line.split(";")[: None if header == "cookie" else 1]:
            name, _, value = assignment.strip().partition("=")
            if value and _SESSION_COOKIE.search(name) and not _FORGERY_GUARD.search(name):
                yield unquote(value)


def _name_in(credential: str) -> str | None:
    """The user of a Basic credential, or the subject of a JSON web token."""
    with suppress(ValueError, AttributeError):
        if credential.count(".") == 2:
            claims = jsontext.loads(base64.urlsafe_b64decode(credential.split(".")[1] + "=="))
            return next((text(claims.get(name)) for name in lexicon.USER_CLAIMS if claims.get(name)), None)
        user, colon, password = base64.b64decode(credential, validate=True).decode().partition(":")
        return user if colon and password and user.isprintable() else None
    return None
