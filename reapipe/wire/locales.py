"""Texts that depend on the caller's language. The model knows one language, and the others are a table of words."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from typing import Self

from reapipe.capture.headers import is_optional
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, frozen, leaves, put, write_pointer
from reapipe.model.words import stems
from reapipe.wire.dialect import Dialect, Send, holding
from reapipe.wire.provenance import combined
from reapipe.wire.sightings import id_of, is_read
from reapipe.wire.slots import Slot

Texts = dict[str, dict[str, str]]
"""For each member, what each of its texts is in another language."""

_NUMBER = re.compile(r"[\da-f]*\d[\da-f]*")


class Locales(Dialect, frozen=True):
    header: str
    main: str
    """The language of most recorded calls."""
    translations: dict[str, Texts]
    default: str = ""
    """The language of a call that names none. Unless it was shown, it is the first recorded, or the usual prefix."""
    is_default_shown: bool = False
    """Whether recorded calls that named no language were answered in it."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        sent = {pair for record in records for pair in record.request.headers if is_optional(pair)}
        others = {name for name, value in sent if next(_preferences(value), "")[:2] not in lexicon.LANGUAGES}
        named = {name for name, _ in sent if not lexicon.LOCALES.isdisjoint(stems(name))}
        names = named | {name for name, value in sent if name not in others and len(value) <= len("zh-Hant")}
        for header in sorted(names, key=lambda name: (name != "locale", name == "accept-language", name)):
            spoken = [(next(_preferences(Slot("header", header).value(r.request)), ""), r) for r in records]
            if len(counts := Counter(locale for locale, _ in spoken if locale)) > 1:
                main = counts.most_common(1)[0][0]
                found = {locale: _translations(spoken, main, locale) for locale in counts if locale != main}
                if any(found.values()) or header == "locale":
                    shown = _shown_by_default(spoken, main, found)
                    guess = main if header == "locale" else next(iter(counts))
                    return cls(header, main, found, shown or guess, bool(shown))
        return None

    @property
    def headers(self) -> tuple[str, ...]:
        return (self.header,)

    @property
    def chosen_headers(self) -> tuple[str, ...]:
        return self.headers

    def calls(self, request: Request) -> list[Request]:
        return [Slot("header", self.header).removed(request)]

    def results(self, request: Request, response: Response) -> list[Response]:
        texts = self._texts(request)
        return [_translated(response, lambda member, text: _original(texts.get(member, {}), text))]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        texts = self._texts(request)
        return _translated(results[0], lambda member, text: texts.get(member, {}).get(text, text))

    def answer(self, request: Request, send: Send) -> Answer:
        plain = send(self.calls(request)[0])
        if plain.source == "refused":
            return plain
        return combined(self.response(request, [plain.response]), [plain], *self._doubts(request, plain.response))

    def language_to_ask_for(self, member: str) -> str | None:
        """The language that a call must name to see a member as the state holds it, if it must name any."""
        return self.main if member in self.translations.get(self.default, ()) else None

    def _locale(self, request: Request) -> str | None:
        """The first recorded language that the caller takes, or the default if it names none."""
        known, wanted = [self.main, *self.translations], self._named(request) or [self.default or self.main]
        matches = (locale for one in wanted for locale in sorted(known, key=one.__ne__) if locale[:2] == one[:2])
        return next(matches, None)

    def _named(self, request: Request) -> list[str]:
        return list(_preferences(Slot("header", self.header).value(request)))

    def _texts(self, request: Request) -> Texts:
        return self.translations.get(self._locale(request) or "", {})

    def _doubts(self, request: Request, plain: Response) -> Iterator[Doubt]:
        locale, is_guessed = self._locale(request), not (self._named(request) or self.is_default_shown)
        if locale == self.main and not is_guessed:
            return
        members, texts = _members(self.translations), self._texts(request)
        shown = list(_texts_in(plain, members))
        if shown and is_guessed:
            note = f"the call names no language, so it is answered in {locale}"
            yield Doubt("assumed", note, tuple(write_pointer(*pointer) for pointer, _ in shown))
        unknown = [write_pointer(*pointer) for pointer, text in shown if text not in texts.get(name_of(pointer), ())]
        if unknown and locale != self.main:
            yield Doubt(
                "unexplained", f"no recorded answer has this text in {locale or 'that language'}", tuple(unknown)
            )
        if any(name_of(pointer) in members for pointer, _ in leaves(request.body.value)):
            yield Doubt("assumed", "a text that depends on the language is stored for every language", ())


def _preferences(header: str | None) -> Iterator[str]:
    """The languages that a header names, as it lists them."""
    return (tag.lower().replace("_", "-") for tag in re.findall(r"(?:^|,)\s*([A-Za-z]{2,3}\b[\w-]*)", header or ""))


def _members(translations: dict[str, Texts]) -> set[str]:
    """The names of the members that depend on the language."""
    return {name for texts in translations.values() for name in texts}


def _texts_in(response: Response, members: Container[str]) -> Iterator[tuple[Pointer, str]]:
    for pointer, leaf in leaves(response.body.value):
        if leaf and isinstance(leaf, str) and name_of(pointer) in members:
            yield pointer, leaf


def _shown_by_default(spoken: Sequence[tuple[str, Record]], main: str, translations: dict[str, Texts]) -> str | None:
    """The language of the answers to calls that named none, if just one fits all their known texts."""
    languages: dict[tuple[str, str], set[str]] = defaultdict(set)
    for locale, texts in translations.items():
        for member, words in texts.items():
            for original, translated in words.items():
                languages[member, original].add(main)
                languages[member, translated].add(locale)
    members, answers = _members(translations), (record.response for locale, record in spoken if not locale)
    seen = {(name_of(pointer), text) for answer in answers for pointer, text in _texts_in(answer, members)}
    fits = [languages[text] for text in seen if text in languages]
    fitting = set.intersection(*fits) if fits else set()
    return fitting.pop() if len(fitting) == 1 else None


def _translations(spoken: Sequence[tuple[str, Record]], main: str, locale: str) -> Texts:
    """Compare each row, and each error, as it was seen in two languages with no write in between."""
    pairs: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    seen: dict[object, dict[str, Json]] = defaultdict(dict)
    for language, record in spoken:
        if not is_read(record) and record.response.status < 400:
            seen = defaultdict(dict, {key: value for key, value in seen.items() if isinstance(key, int)})
        for key, value in _comparable(record) if language in (main, locale) else ():
            seen[key][language] = value
            if len(seen[key]) > 1:
                theirs = dict(leaves(seen[key][locale]))
                for pointer, text in leaves(seen[key][main]):
                    if isinstance(text, str) and isinstance(theirs.get(pointer), str):
                        pairs[name_of(pointer)][text][theirs[pointer]] += 1
    texts = {member: {text: found.most_common(1)[0][0] for text, found in by.items()} for member, by in pairs.items()}
    return {member: words for member, words in texts.items() if _differ_in_words(words)}


def _comparable(record: Record) -> Iterator[tuple[object, Json]]:
    """An error by its status, a row by its id and its members, and any other read by its request."""
    request, response = record.request, record.response
    if response.status >= 400:
        yield response.status, response.body.value
        return
    rows = [part for _, part in leaves(response.body.value, (), lambda _, part: _is_row(part)) if _is_row(part)]
    yield from (((frozen(id_of(row)), frozenset(row)), row) for row in rows)
    if not rows and is_read(record):
        yield (request.path, request.query, frozen(request.body.value)), response.body.value


def _is_row(value: Json) -> bool:
    return isinstance(value, dict) and id_of(value) is not None


def _differ_in_words(words: dict[str, str]) -> bool:
    """A clock or a request's id differs from call to call too, but only in its digits."""
    return any(_NUMBER.sub("", one) != _NUMBER.sub("", other) for one, other in words.items())


def _original(words: dict[str, str], text: str) -> str:
    return next((original for original, translated in words.items() if translated == text), text)


def _translated(response: Response, translate: Callable[[str, str], str]) -> Response:
    value = response.body.value
    for pointer, leaf in leaves(value) if response.body.kind == "json" else ():
        if isinstance(leaf, str) and (text := translate(name_of(pointer), leaf)) != leaf:
            value = put(value, pointer, text)
    return response if value is response.body.value else holding(response, value)
