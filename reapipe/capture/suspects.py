"""The stretches of a text that something marks as a possible secret: its name, its surroundings, or what it says."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import chain
from urllib.parse import unquote

from reapipe.capture import credentials, randomness, syntaxes
from reapipe.capture.credentials import Hint
from reapipe.capture.occurrences import Occurrence
from reapipe.capture.places import Place
from reapipe.capture.syntaxes import Suspect
from reapipe.model.exchange import Request
from reapipe.model.uuids import UUID
from reapipe.model.words import singular, words

_NUMBER = re.compile(r"[\d.-]{1,15}")
_SHORTEST_MARKED = 5
_SHORTEST_DRAWN = 16
_SHORTEST_PATH_KEY = 24
_NO_COLLECTION = re.compile(r"|api|rest|v\d+(\.\d+)?")
_ISSUING = frozenset(
    "token key apikey secret credential password session login signin auth authenticate rotate regenerate".split()  # noqa: SIM905
)
_CONTENTS = frozenset(("value", "Value", "data", "payload", "plaintext", "content"))
_LIKE_A_CURSOR = (Hint.MAYBE, Hint.SIGNED)
_PRIVATE_IN_JWK = frozenset(("d", "p", "q", "dp", "dq", "qi", "k"))


class Suspects:
    def __init__(self, secret: Collection[str], not_secret: Collection[str]) -> None:
        """Each is a name, or the opening of a value followed by `*`."""
        said = dict.fromkeys(secret, Hint.DECLARED) | dict.fromkeys(not_secret, Hint.NONE)
        self._declared = {_folded(name): hint for name, hint in said.items() if not name.endswith("*")}
        self._secret_openings = tuple(text[:-1] for text in secret if text.endswith("*"))
        self._other_openings = tuple(text[:-1] for text in not_secret if text.endswith("*"))
        self._within: dict[str, tuple[Suspect, ...]] = {}

    def hint_of(self, name: str) -> Hint:
        declared = self.declared(name)
        return credentials.hint_of(name) if declared is None else declared

    def is_ordinary(self, name: str) -> bool:
        """Whether a text of this name is judged alike in every place, but for those of `is_about_secrets`."""
        is_marked = credentials.hint_of(name) or credentials.may_be_for_paging(name) or name in _PRIVATE_IN_JWK
        return not (self._declared or is_marked)

    def declared(self, *names: str | int) -> Hint | None:
        """What the user said of the first of these names that they mentioned."""
        if not self._declared:
            return None
        return next((hint for name in names if (hint := self._declared.get(_folded(str(name)))) is not None), None)

    def declared_at(self, place: Place) -> Hint | None:
        return self.declared(place.name, *place.steps[::-1]) if self._declared and place.name else None

    def is_cleared(self, value: str) -> bool:
        """Whether the user said that a value with this opening is no secret."""
        return value.startswith(self._other_openings)

    def at(self, place: Place, text: str) -> tuple[Suspect, ...]:
        hint = self.declared_at(place)
        if hint is Hint.NONE:
            return ()
        inner = self.within(text)
        if "hook" in place.name.lower() and place.part != "path":
            inner += tuple(syntaxes.in_links(text, "hooks"))
        if inner and not hint and credentials.is_harmless(place.name):
            return tuple(self._whatever_the_name(text))
        if not (hint := hint or _hint_at(place, text)):
            return inner
        start, end = syntaxes.after_scheme(text, 0, hint), len(text.rstrip("\r\n"))
        start = 0 if " " in text[start:end] else start
        value = unquote(text) if place.part == "path" else text[start:end]
        return (Suspect(Occurrence(start, end, value), hint), *inner)

    def within(self, text: str) -> tuple[Suspect, ...]:
        if len(text) < _SHORTEST_MARKED or _NUMBER.fullmatch(text):
            return ()
        if (found := self._within.get(text)) is None:
            found = self._within[text] = tuple(self._search(text))
        return found

    def is_excused(self, text: str, start: int) -> bool:
        """Whether the name before this point explains a random token, as `cursor=` and a link's `&after=` do."""
        sign, name = _name_before(text, start)
        is_parameter = bool(sign) and credentials.may_be_for_paging(name)
        return is_parameter or credentials.is_harmless(name) or self.is_accepted(text, start)

    def is_accepted(self, text: str, start: int) -> bool:
        """Whether the user said that the name before this point marks no secret."""
        return bool(self._declared) and self.declared(_name_before(text, start)[1]) is Hint.NONE

    def _search(self, text: str) -> Iterator[Suspect]:
        for found, hint in syntaxes.of_standard_forms(text):
            is_cleared = self.is_excused if hint in _LIKE_A_CURSOR else self.is_accepted
            if not is_cleared(text, found.start):
                yield Suspect(found, hint)
        yield from syntaxes.after_names(text, self.hint_of)
        yield from self.with_secret_openings(text)

    def _whatever_the_name(self, text: str) -> Iterator[Suspect]:
        """A JWT is among them, since only the whole capture tells whether it is a cursor."""
        yield from (suspect for suspect in syntaxes.of_standard_forms(text) if suspect.hint > Hint.MAYBE)
        yield from self.with_secret_openings(text)

    def with_secret_openings(self, text: str) -> Iterator[Suspect]:
        if self._secret_openings:
            forms = randomness.TOKEN.finditer, randomness.passwords_in, randomness.grouped_keys
            for found in chain.from_iterable(form(text) for form in forms):
                if (token := found[0].rstrip(".")).startswith(self._secret_openings):
                    yield Suspect(Occurrence(found.start(), found.start() + len(token), token), Hint.DECLARED)


def is_about_secrets(request: Request) -> bool:
    """Whether a call's route stores or issues secrets, so that it says something of any value in the call."""
    return any(_route(request.path)) or any(_route(_called(request)))


def is_read_back(place: Place) -> bool:
    """Whether a place is in the answer to a read of what a route issues, which is where a secret is left out."""
    return place.record.request.method == "GET" and place.part == "response" and _route(place.record.request.path)[1]


def _hint_at(place: Place, text: str) -> Hint:
    if place.part == "path":
        return _hint_in_path(place, text)
    hint = credentials.hint_of(place.name)
    if hint and not place.steps:
        return Hint.MAYBE
    if hint is Hint.MAYBE and place.name.lower() in ("key", "keys") and _is_lookup_key(place, text):
        return Hint.NONE
    if hint >= Hint.LIKELY or not place.steps or credentials.is_harmless(place.name):
        return hint
    return max(hint, _hint_around(place, text))


def _hint_in_path(place: Place, text: str) -> Hint:
    """`/reset/<value>` holds a secret, and so may `/v3/<value>`, while `/tokens/<id>` names a row."""
    if len(text) < _SHORTEST_DRAWN and not randomness.is_short_key(text):
        return Hint.NONE
    path = place.record.request.path
    before = path.split("/")[: int(place.steps[0]) + 1]
    if hint := syntaxes.hint_after(before, text, is_last=path.rstrip("/").endswith(text)):
        return hint
    is_bare = len(text) >= _SHORTEST_PATH_KEY and all(map(_NO_COLLECTION.fullmatch, before))
    is_named = credentials.hint_of(place.name) >= Hint.TOKEN
    return Hint.MAYBE if (is_bare or is_named) and not UUID.fullmatch(text) else Hint.NONE


def _is_lookup_key(place: Place, text: str) -> bool:
    """A store's `key` stands beside a value or is encoded text, and its `keys` are ids."""
    if place.name.lower() == "keys":
        return bool(UUID.fullmatch(text))
    plain = randomness.decoded(text)
    is_path = plain is not None and ":" not in plain and not any(randomness.TOKEN.finditer(plain.replace("/", " ")))
    return is_path or not {"value", "Value"}.isdisjoint(place.holder or ())


def _hint_around(place: Place, text: str) -> Hint:
    """What the surroundings say of a value whose own name says little: what it is below, and its route."""
    if not (place.name or place.holder or place.among_secrets):
        return Hint.NONE
    if place.name in _PRIVATE_IN_JWK and "kty" in (place.holder or ()):
        return Hint.TOKEN
    request = place.record.request
    stores, issues = _route(_called(request))
    is_issued = issues and place.part == "response" and request.method in ("POST", "PUT")
    is_stored = stores and place.part in ("request", "response") and not _CONTENTS.isdisjoint(place.steps)
    if not (place.among_secrets or is_issued or is_stored):
        return Hint.NONE
    member = place.steps[-1]
    if credentials.is_descriptive(member if isinstance(member, str) else place.name):
        return Hint.NONE
    if place.among_secrets or is_stored:
        return Hint.LIKELY
    return Hint.MAYBE if len(text) >= _SHORTEST_DRAWN else Hint.NONE


def _called(request: Request) -> str:
    return request.path + (f"/{request.procedure.name}" if request.procedure else "")


@lru_cache(maxsize=1024)
def _route(path: str) -> tuple[bool, bool]:
    """Whether a route stores secrets, and whether a call to it may issue one."""
    segments = path.rstrip("/").split("/")
    last = {singular(word) for segment in segments[-2:] for word in words(segment)}
    return any(map(credentials.holds_secrets, segments)), not _ISSUING.isdisjoint(last)


def _name_before(text: str, start: int) -> tuple[str, str]:
    """The `?` or `&` before it, if it is a link's parameter, and the name."""
    found = re.search(r"""([?&]|&amp;)?([\w.-]+)["']?[=:] ?["']?$""", text[max(start - 70, 0) : start])
    return (found[1] or "", found[2]) if found else ("", "")


def _folded(name: str) -> str:
    return name.casefold().replace("-", "").replace("_", "")
