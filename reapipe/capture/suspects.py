"""The stretches of a text that something marks as a possible secret: its name, a name inside it, or its form."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from reapipe.capture import credentials
from reapipe.capture.credentials import Hint
from reapipe.capture.occurrences import Occurrence
from reapipe.capture.places import Place

# A name and what joins it to a value in a URL, a cookie, JSON, Rison, GraphQL, YAML, an HTML field or an XML element.
_NAMED = re.compile(
    r"""(?:(?<![\w.%-])|(?<=%26|%3F))(?P<name>[A-Za-z_][\w.-]{0,63}+)\]?
        (?: (?:\\?["']\s(?:value|content)=|\\?["']?\ ?[:=]\ ?)(?P<quote>\\?["']) | (?P<equals>=|%3D) | :\ ? | > )""",
    re.VERBOSE,
)
_BARE = re.compile(r"""(?:(?:Bearer|Basic|Token) )?((?>(?:(?!%26)[^\s&;,"'<>#)\\]){1,4096}))""")
_QUOTED = {
    '"': re.compile(r'((?>(?:[^"\\\n]|\\.){1,4096}))"'),
    "'": re.compile(r"((?>(?:[^'\\\n]|\\.){1,4096}))'"),
    '\\"': re.compile(r'([^"\\\n]{1,4096}+)\\"'),
    "\\'": re.compile(r"([^'\\\n]{1,4096}+)\\'"),
}
_SCHEME = re.compile(r"(?i:bearer|basic|token|apikey|jwt) +(?=\S{6,}$)")
_SHORTEST_MARKED = 5
_LONG_TOKEN = 512


class Suspect(NamedTuple):
    occurrence: Occurrence
    hint: Hint


class Suspects:
    def __init__(self, secret: Collection[str], not_secret: Collection[str]) -> None:
        self._declared = {_folded(name): Hint.DECLARED for name in secret}
        self._declared |= {_folded(name): Hint.NONE for name in not_secret}
        self._within: dict[str, tuple[Suspect, ...]] = {}

    def hint_of(self, name: str) -> Hint:
        declared = self.declared(name)
        return credentials.hint_of(name) if declared is None else declared

    def is_ordinary(self, name: str) -> bool:
        """Whether a text of this name is judged alike in every place."""
        return not self._declared and not credentials.hint_of(name)

    def declared(self, *names: str | int) -> Hint | None:
        """What the user said of the first of these names that they mentioned."""
        if not self._declared:
            return None
        return next((hint for name in names if (hint := self._declared.get(_folded(str(name)))) is not None), None)

    def at(self, place: Place, text: str) -> tuple[Suspect, ...]:
        hint = self.declared(place.name, *place.steps[::-1]) if self._declared and place.name else None
        if hint is Hint.NONE:
            return ()
        inner = self.within(text)
        if inner and not hint and credentials.is_for_paging(place.name):
            return ()
        if not (hint := hint or _hint_at(place)):
            return inner
        start = scheme.end() if (scheme := _SCHEME.match(text)) else 0
        end = len(text.rstrip("\r\n"))
        value = unquote(text) if place.part == "path" else text[start:end]
        return (Suspect(Occurrence(start, end, value), hint), *inner)

    def within(self, text: str) -> tuple[Suspect, ...]:
        if len(text) < _SHORTEST_MARKED:
            return ()
        if (found := self._within.get(text)) is None:
            found = self._within[text] = tuple(self._search(text))
        return found

    def _search(self, text: str) -> Iterator[Suspect]:
        for found in credentials.SELF_EVIDENT.finditer(text):
            group = found.lastgroup or 0
            before = _last_name(text[max(found.start() - 70, 0) : found.start()])
            if self.declared(before) is not Hint.NONE and not credentials.is_for_paging(before):
                hint = Hint.PASSWORD if group == "userinfo" else Hint.DECLARED
                yield Suspect(Occurrence(*found.span(group), unquote(found[group])), hint)
        resume = 0
        for named in _NAMED.finditer(text):
            if named.start() < resume or not (hint := self.hint_of(named["name"])):
                continue
            if held := _QUOTED.get(named["quote"], _BARE).match(text, named.end()):
                value = unquote(held[1]) if named["equals"] else held[1]
                if len(value) > _LONG_TOKEN and not named["quote"]:
                    resume = held.end()  # or `key=key=key=…` would cost its length squared
                # After a bare colon may come the rest of a sentence, as in "password: too short".
                if named["equals"] or named["quote"] or credentials.is_distinctive(value):
                    yield Suspect(Occurrence(*held.span(1), value), hint)


def _hint_at(place: Place) -> Hint:
    hint = credentials.hint_of(place.name)
    if not hint:
        return hint
    if place.part == "path":  # `/token/<value>` holds one, while `/tokens/<id>` names a row
        return Hint.MAYBE if hint >= Hint.TOKEN else Hint.NONE
    if not place.steps:
        return Hint.MAYBE
    if hint is Hint.MAYBE and place.name.lower() == "key" and {"value", "Value"} & set(place.holder or ()):
        return Hint.NONE
    return hint


def _last_name(text: str) -> str:
    return found[1] if (found := re.search(r"""([\w.-]+)["']?[=:] ?["']?$""", text)) else ""


def _folded(name: str) -> str:
    return name.casefold().replace("-", "").replace("_", "")
