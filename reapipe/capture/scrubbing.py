"""Finding the secrets of a capture, and replacing each with its stand-in wherever it occurs."""

import base64
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import count
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.capture import credentials
from reapipe.capture.credentials import Hint
from reapipe.capture.document import Capture, Notice
from reapipe.capture.entry import Entry
from reapipe.capture.occurrences import Finder, substituted
from reapipe.capture.places import Place, rewritten
from reapipe.capture.standins import stand_in
from reapipe.capture.suspects import Suspects
from reapipe.model import files, lexicon

_LISTED = 20
_ATTEMPTS = 100


class Scrubber:
    """Hears the credentials that entries carry in their headers, then scrubs the capture made of those entries."""

    def __init__(self, secret: Collection[str], not_secret: Collection[str]) -> None:
        self._suspects = Suspects(secret, not_secret)
        self._secrets: set[str] = set()
        self._unless_ids: set[str] = set()
        self._ids: set[str] = set()
        self._unremarkable: set[tuple[str, str]] = set()
        self._finder = Finder(())
        self._stand_ins: dict[str, str] = {}
        self._taken: set[str] = set()
        self._places: dict[str, None] = {}

    def overhear(self, entry: Entry) -> None:
        """Note the credentials in the parts of an entry that are dropped, since a body may repeat them."""
        cookies = list(entry.cookies)
        for name, value in entry.request_headers + entry.response_headers:
            if name in ("cookie", "set-cookie"):
                cookies += _cookies(
                    value.split(";") if name == "cookie" else (v.split(";")[0] for v in value.split("\n"))
                )
            elif hint := self._suspects.hint_of(name):
                for credential in _credentials(value) if name.endswith("authorization") else (value,):
                    self._overheard(credential, hint)
        for name, value in cookies:
            if self._suspects.declared(name) is not Hint.NONE:
                hint = self._suspects.hint_of(name)  # a cookie called `session` is a credential, whatever else it is
                self._overheard(unquote(value.strip('"')), max(hint, Hint.TOKEN) if hint else Hint.MAYBE)
        self._overheard(unquote(entry.url.password or ""), Hint.PASSWORD)
        self._overheard(unquote(entry.url.username or ""), Hint.MAYBE)

    def scrub(self, capture: Capture, *, keep_secrets: bool) -> Capture:
        """The capture with stand-ins, and a warning that lists their places. `keep_secrets` leaves only the warning."""
        for record in capture.records:
            rewritten(record, self._survey, self._unremarkable)
        self._secrets |= self._unless_ids - self._ids
        self._finder = Finder(sorted(filter(credentials.is_distinctive, self._secrets)))
        clean = {(name, text) for name, text in self._unremarkable if not any(self._finder.find(text))}
        records = capture.records
        if self._secrets:
            records = tuple(rewritten(record, self._replace, clean) for record in records)
        capture = replace(capture, warnings=capture.warnings + self._warnings(capture, keep_secrets))
        return capture if keep_secrets else replace(capture, records=records, stand_ins=tuple(self._stand_ins.values()))

    def _overheard(self, value: str, hint: Hint) -> None:
        if credentials.is_distinctive(value):
            self._judge(value, hint, typed=True)

    def _judge(self, value: str, hint: Hint, *, typed: bool) -> None:
        if value not in self._secrets and credentials.could_be_secret(value, hint, typed=typed):
            (self._unless_ids if hint is Hint.MAYBE else self._secrets).add(value)

    def _survey(self, place: Place, text: str) -> str:
        """Note the secrets and the ids."""
        suspects = self._suspects.at(place, text)
        if place.name in lexicon.ROW_IDS or (place.part == "path" and not suspects):
            self._ids.add(text)
        if not suspects and self._suspects.is_ordinary(place.name):
            self._unremarkable.add((place.name, text))
        for found, hint in suspects:
            # In an error, {"password": "required"} is a message.
            is_message = not place.is_sent and place.record.response.status >= 400 and hint is not Hint.DECLARED
            self._judge(found.value, Hint.MAYBE if is_message else hint, typed=place.is_sent)
        return text

    def _replace(self, place: Place, text: str) -> str:
        named = [
            found
            for found, hint in self._suspects.at(place, text)
            if found.value in self._secrets and (hint >= Hint.TOKEN or credentials.is_distinctive(found.value))
        ]
        if not (occurrences := [*named, *self._finder.find(text)]):
            return text
        self._places[str(place)] = None
        return substituted(text, occurrences, self._stand_in)

    def _stand_in(self, secret: str) -> str:
        if secret not in self._stand_ins:
            self._stand_ins[secret] = unused_stand_in(secret, self._taken)
        return self._stand_ins[secret]

    def _warnings(self, capture: Capture, kept: bool) -> tuple[Notice, ...]:
        fate = "were KEPT and will ship in the bundle" if kept else "were replaced by stand-ins"
        binary = [
            f"record {record.ordinal} {part}"
            for record in capture.records
            for part, body in (("request", record.request.body), ("response", record.response.body))
            if body.kind == "binary" or any(files.is_bytes(file.get("content", "")) for file in files.files_in(body))
        ]
        found = (
            ("credential-named-members", f"Values that look like credentials {fate}", list(self._places)),
            ("credential-scan-incomplete", "Binary bodies could be searched only for plain text", binary),
        )
        return tuple(Notice(code, f"{what}: {_listed(places)}.") for code, what, places in found if places)


def unused_stand_in(secret: str, taken: set[str]) -> str:
    """The next stand-in in order, which is added to those taken. Only very short numbers can run out and repeat."""
    for attempt, number in enumerate(count(len(taken))):
        if (new := stand_in(secret, number)) != secret and (new not in taken or attempt > _ATTEMPTS):
            break
    taken.add(new)
    return new


def _listed(places: Sequence[str]) -> str:
    more = f" and {len(places) - _LISTED} more" if len(places) > _LISTED else ""
    return ", ".join(place if place.isprintable() else ascii(place) for place in places[:_LISTED]) + more


def _cookies(assignments: Iterable[str]) -> list[tuple[str, str]]:
    return [(name.strip(), value.strip()) for name, _, value in (text.partition("=") for text in assignments)]


def _credentials(authorization: str) -> list[str]:
    """What follows the scheme, and for Basic also the password in it."""
    scheme, _, credential = authorization.strip().rpartition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            user, _, password = base64.b64decode(credential).decode().partition(":")
            return [credential, password or user]
    return [credential]
