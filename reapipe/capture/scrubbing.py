"""Finding the secrets of a capture, and replacing each with its stand-in wherever it occurs."""

import base64
import html
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.capture import credentials, randomness
from reapipe.capture.credentials import Hint
from reapipe.capture.cursors import Cursors
from reapipe.capture.document import Capture, Notice
from reapipe.capture.entry import Entry
from reapipe.capture.leftovers import Leftovers
from reapipe.capture.occurrences import Finder, Occurrence, substituted
from reapipe.capture.places import Place, rewritten, visit_inside
from reapipe.capture.standins import stand_in
from reapipe.capture.suspects import Suspects, is_about_secrets, is_read_back
from reapipe.model import files
from reapipe.model.uuids import UUID
from reapipe.model.words import listed

_LISTED = 20
_ATTEMPTS = 100
_SHORTEST_IN_PATH = 8
"""The rest of a path marks no shorter segment as a secret, so one need not be judged again."""
_DEEPEST = 4
"""How many layers of JSON, percent-encoding and HTML escapes within one text are opened."""
_ESCAPED = re.compile(r"%(?:22|3[AD]|2F|40)|&(?:quot|lt|#34|#39|#x27);|\\/", re.IGNORECASE)
_NEXT_PAGE = re.compile(r"(next|prev|previous)[_-]?(page|link|url)?|link", re.IGNORECASE)
_PAGE_TOKEN = re.compile(r"[?&]_?(?:token|key)=([^&>\s]+)")


class Scrubber:
    """Hears the credentials that entries carry in their headers, then scrubs the capture made of those entries."""

    def __init__(self, secret: Collection[str], not_secret: Collection[str]) -> None:
        self.suspects = Suspects(secret, not_secret)
        self._secrets: dict[str, Hint] = {}
        """Each with the strongest of its hints."""
        self._unless_cursors: set[str] = set()
        self._unless_ids: set[str] = set()
        self._ids: set[str] = set()
        self._digests: dict[str, set[str]] = defaultdict(set)
        self._digests_read: set[str] = set()
        self._cursors = Cursors()
        self._page_tokens: set[str] = set()
        self._leftovers = Leftovers(self.suspects)
        self._heard: set[tuple[str, str]] = set()
        self._segments: set[tuple[str, str]] = set()
        self._texts: set[str] = set()
        self._suspected: set[str] = set()
        self._unremarkable: set[tuple[str, str]] = set()
        self._finder = Finder(())
        self._stand_ins: dict[str, str] = {}
        self._taken: set[str] = set()
        self._places: dict[Hashable, Place] = {}

    def overhear(self, entry: Entry) -> None:
        """Note the credentials in the parts of an entry that are dropped, since a body may repeat them."""
        cookies = list(entry.cookies)
        headers = set(entry.request_headers + entry.response_headers) - self._heard
        self._heard |= headers
        for name, value in headers:
            if name in ("cookie", "set-cookie"):
                cookies += _cookies(
                    value.split(";") if name == "cookie" else (v.split(";")[0] for v in value.split("\n"))
                )
            elif hint := self.suspects.hint_of(name):
                for credential in _credentials(value) if name.endswith("authorization") else (value,):
                    self._overheard(credential, hint)
        for name, value in cookies:
            if self.suspects.declared(name) is not Hint.NONE:
                hint = self.suspects.hint_of(name)  # a cookie called `session` is a credential, whatever else it is
                self._overheard(unquote(value.strip('"')), max(hint, Hint.TOKEN) if hint else Hint.MAYBE)
        self._overheard(unquote(entry.url.password or ""), Hint.PASSWORD)
        self._overheard(unquote(entry.url.username or ""), Hint.MAYBE)

    def scrub(self, capture: Capture, *, keep_secrets: bool) -> Capture:
        """The capture with stand-ins, and a warning that lists their places. `keep_secrets` leaves only the warning."""
        for record in capture.records:
            rewritten(record, self._survey, () if is_about_secrets(record.request) else self._unremarkable)
        self._ids.update(*(self._digests[name] for name in self._digests_read))
        cursors = self._cursors.found() | self._page_tokens
        self._adopt(((self._unless_ids - self._ids) | self._unless_cursors) - cursors)
        if keys := set(self._leftovers.keys(self._without_secrets, cursors)):
            self._adopt(keys)
        records = capture.records
        if self._shows_a_secret():
            clean = {pair for pair in self._unremarkable if self._is_clean(pair[1])}
            records = tuple(rewritten(record, self._replace, clean) for record in records)
        capture = replace(capture, warnings=capture.warnings + self._warnings(capture, keep_secrets))
        return capture if keep_secrets else replace(capture, records=records, stand_ins=tuple(self._stand_ins.values()))

    def add(self, secrets: Iterable[str]) -> None:
        """Take further values for secrets, once the capture is scrubbed. Its own stand-ins stay as they are."""
        self._secrets = dict.fromkeys(secrets, Hint.TOKEN) | self._secrets
        self._adopt(set())

    def is_id(self, value: str) -> bool:
        """Whether the capture shows a value as a row's id."""
        return value in self._ids

    def find(self, text: str) -> Iterator[Occurrence]:
        """The secrets that are recognisable anywhere."""
        return self._finder.find(text)

    def replaced(self, text: str, occurrences: Iterable[Occurrence]) -> str:
        return substituted(text, occurrences, self._stand_in)

    def _overheard(self, value: str, hint: Hint) -> None:
        if credentials.is_distinctive(value, hint):
            self._judge(value, hint, typed=True)

    def _judge(self, value: str, hint: Hint, *, typed: bool) -> None:
        is_cleared = self.suspects.is_cleared(value) or (value in self._page_tokens and hint is not Hint.DECLARED)
        is_known = self._secrets.get(value, Hint.NONE) >= hint
        if is_cleared or is_known or not credentials.could_be_secret(value, hint, typed=typed):
            return
        if hint is Hint.SIGNED:
            self._unless_cursors.add(value)
        elif hint <= Hint.LIKELY:
            self._unless_ids.add(value)
        else:
            self._secrets[value] = hint
            inside = randomness.TOKEN.findall(randomness.decoded(value) or "")
            self._unless_ids.update(filter(randomness.looks_random, inside))  # what it says in base64 is as secret

    def _adopt(self, secrets: set[str]) -> None:
        self._secrets = dict.fromkeys(secrets, Hint.MAYBE) | self._secrets
        self._finder = Finder(
            sorted(value for value, hint in self._secrets.items() if credentials.is_distinctive(value, hint))
        )

    def _without_secrets(self, text: str) -> str:
        return substituted(text, self._finder.find(text), lambda _: "*") if self._secrets else text

    def _shows_a_secret(self) -> bool:
        """Often the only secrets are those of the headers that were dropped."""
        return not self._suspected.isdisjoint(self._secrets) or any(self._finder.find("\n".join(self._texts)))

    def _is_clean(self, text: str) -> bool:
        return not any(self._finder.find(text)) and not randomness.encoded_in(text)

    def _survey(self, place: Place, text: str, depth: int = 0) -> str:
        """Note the secrets, the ids and the cursors."""
        if place.part == "path" and len(text) < _SHORTEST_IN_PATH:
            if (place.name, text) in self._segments:
                return text
            self._segments.add((place.name, text))
        suspects = self.suspects.at(place, text)
        self._texts.add(text)
        if place.part == "path":
            if not suspects:
                self._ids.add(text)
        elif credentials.is_id(place.name) or _is_listed_id(place, text):
            self._ids.add(text)
        elif credentials.is_digest(place.name) and not credentials.hint_of(place.name):
            self._digests[place.name].add(text)  # a new token may be called `sha1`, but then no read shows one
            if is_read_back(place):
                self._digests_read.add(place.name)
        if not (suspects or depth or place.part == "path") and self.suspects.is_ordinary(place.name):
            self._unremarkable.add((place.name, text))
        self._cursors.note(place, text)
        if suspects and not place.is_sent and _NEXT_PAGE.fullmatch(place.name):
            self._note_page_tokens(place, text)
        for found, hint in suspects:
            # In an error, {"password": "required"} is a message.
            is_message = not place.is_sent and place.record.response.status >= 400 and hint < Hint.DECLARED
            self._suspected.add(found.value)
            self._judge(found.value, Hint.MAYBE if is_message else hint, typed=place.is_sent)
        self._leftovers.note(place, text)
        if depth < _DEEPEST and not credentials.is_harmless(place.name):
            self._survey_inside(place, text, depth + 1)
        return text

    def _survey_inside(self, place: Place, text: str, depth: int) -> None:
        """A secret that shows only once a text is parsed or unescaped is later found in its escaped spelling."""
        if self.suspects.declared_at(place) is Hint.NONE:
            return
        if not visit_inside(text, place, lambda inner, held: self._survey(inner, held, depth)) and _ESCAPED.search(
            text
        ):
            self._survey(place._replace(name=""), html.unescape(unquote(text)).replace("\\/", "/"), depth)

    def _note_page_tokens(self, place: Place, link: str) -> None:
        """A `token` that first shows in the link to the next page of the same list is a cursor."""
        if f"{place.record.request.path}?" in link:
            tokens = set(map(unquote, _PAGE_TOKEN.findall(link)))
            self._page_tokens |= tokens.difference(self._secrets, self._unless_ids, self._unless_cursors)

    def _replace(self, place: Place, text: str) -> str:
        named = [
            found
            for found, hint in self.suspects.at(place, text)
            if found.value in self._secrets and (hint >= Hint.TOKEN or credentials.is_distinctive(found.value))
        ]
        if not (occurrences := [*named, *self._finder.find(text)]):
            return text
        self._places.setdefault((place.record.ordinal, place.part, place.steps), place)
        return substituted(text, occurrences, self._stand_in)

    def _stand_in(self, secret: str) -> str:
        if secret not in self._stand_ins:
            self._stand_ins[secret] = unused_stand_in(secret, self._taken)
        return self._stand_ins[secret]

    def _warnings(self, capture: Capture, kept: bool) -> tuple[Notice, ...]:
        fate = "were KEPT and will ship in the bundle" if kept else "were replaced by stand-ins"
        binary = [
            Place(record, part)
            for record in capture.records
            for part, body in (("request", record.request.body), ("response", record.response.body))
            if body.kind == "binary" or any(files.is_bytes(file.get("content", "")) for file in files.files_in(body))
        ]
        found = (
            ("credential-named-members", f"Values that look like credentials {fate}", list(self._places.values())),
            ("credential-scan-incomplete", "Binary bodies could be searched only for plain text", binary),
        )
        notices = tuple(Notice(code, f"{what}: {self._listed(places)}.") for code, what, places in found if places)
        return notices + self._leftovers.notices(self._without_secrets, self._ids)

    def _listed(self, places: Sequence[Place]) -> str:
        return listed([self._leftovers.shown(str(place)) for place in places], _LISTED)


def unused_stand_in(secret: str, taken: set[str]) -> str:
    """The next stand-in in order, which is added to those taken. Only very short numbers can run out and repeat."""
    for attempt, number in enumerate(count(len(taken))):
        if (new := stand_in(secret, number)) != secret and (new not in taken or attempt > _ATTEMPTS):
            break
    taken.add(new)
    return new


def _is_listed_id(place: Place, text: str) -> bool:
    """A UUID with no name is an id where it is an item or a member's name, but not where it is a `value`."""
    if place.name or not place.steps or not UUID.fullmatch(text):
        return False
    return place.holder is None or isinstance(place.steps[-1], int)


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
