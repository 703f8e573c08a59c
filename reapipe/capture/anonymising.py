"""Giving people stand-ins, word by word, so that `Ann Lee`, `ann.lee@…` and `/users/ann-lee` still go together."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from urllib.parse import quote, unquote

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.capture.counterparts import DIGEST, counterparts
from reapipe.capture.document import Capture, Notice
from reapipe.capture.people import EMAIL, LETTERS, People, digits_of, kind_of, words_in
from reapipe.capture.places import Place, rewritten
from reapipe.capture.pseudonyms import Pseudonyms
from reapipe.capture.searches import Search, is_search, searches_in, terms_in
from reapipe.model.exchange import Record
from reapipe.model.uuids import UUID

_LETTER = r"(?:[^\W\d_]|%[C-F][0-9A-F](?:%[89AB][0-9A-F]){1,3}|\\u0[0-4][0-9a-fA-F]{2}(?<!\\u00[0-9abAB].))"
_PIECE = re.compile(
    rf"(?P<email>{EMAIL.pattern})|(?i:{UUID.pattern})|(?P<digest>{DIGEST.pattern})"
    r"|(?P<number>[0-9](?>(?:(?:[ ().+-]|%2[089]){0,3}[0-9]){6,20})(?![^\W_]{2}))"
    rf"|(?P<word>(?>{_LETTER}+))(?=[0-9]{{0,4}}(?![^\W_]))|%(?:25)?[0-9A-Fa-f]{{2}}|\\u[0-9a-fA-F]{{4}}|\\[nrt]|[^\W_]+"
)
_IN_ADDRESS = re.compile(r"%2B|([^\W\d_]+|[0-9]{4,})")
_UNSPACED = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]+")
_SUBSCRIBER = 7
"""How many of a phone number's last digits change. The rest are spelt differently at home and abroad."""
_KEPT = 3
"""How many letters a stand-in may keep, so as to sort among other words or to answer a search."""


class Anonymiser:
    """Gives a person the same stand-in in every recording that it is shown. The first one decides their order."""

    def __init__(self) -> None:
        self._words, self._digits = Pseudonyms(), Pseudonyms()
        self._names: set[str] = set()
        self._logins: set[str] = set()
        self._addressed: set[str] = set()
        self._phones: dict[str, set[str]] = {}
        self._digests: dict[str, str] = {}
        self._searched: dict[str, list[str]] = {}
        """The terms that each word's stand-in must hold."""
        self._vocabulary: set[str] = set()
        self._ordinary: set[str] | None = None
        """The words that the first recording kept, which a later one must keep too."""

    def anonymised(self, capture: Capture) -> Capture:
        people = People(capture.records)
        self._meet(people)
        personal = self._names | self._logins
        terms = {record.ordinal: terms_in(record) - personal for record in capture.records}
        searches = {
            record.ordinal: sorted(searches_in(record, terms[record.ordinal], personal, self._addressed))
            for record in capture.records
        }
        if self._ordinary is None:
            self._keep_openings(people)
            self._keep_searched(chain(*searches.values()))
            self._ordinary = {word for texts in people.texts.values() for text in texts for word in words_in(text)}
        self._words.add((word for word in self._known() if not word.isdigit()), set().union(*terms.values()))
        self._digits.add([*self._phones, *filter(str.isdigit, self._addressed)])
        self._note_digests(people)
        text_of = lru_cache(maxsize=None)(self._text)

        def change(place: Place, text: str) -> str:
            new = text_of(text, is_key=not place.name, is_personal=bool(kind_of(place)))
            if (made := searches[place.record.ordinal]) and is_search(place, text):
                parts = {each.term: self._part_of(each.term, each.word) for each in made if self._must_change(each)}
                return LETTERS.sub(lambda word: _cased(parts.get(word[0].lower(), word[0].lower()), word[0]), new)
            return new

        records = tuple(rewritten(record, change) for record in capture.records)
        warnings = tuple(replace(notice, message=self._places(notice.message)) for notice in capture.warnings)
        return replace(capture, records=records, warnings=(*warnings, _notice(people)), anonymised=True)

    def recall(self, anonymised: Sequence[Record], recordings: Collection[Capture]) -> None:
        """Work out an earlier anonymiser's stand-ins, from the rows and calls that the recordings share with it."""
        earlier = People(anonymised)
        self._vocabulary, self._ordinary = earlier.vocabulary, set()
        for capture in recordings:
            self._meet(People(capture.records))
        words = self._known()
        paired: dict[str, str] = {}
        for text, other in counterparts(recordings, anonymised):
            digests = zip(DIGEST.findall(text), DIGEST.findall(other), strict=False)
            self._digests |= {old: new for old, new in digests if new in earlier.avatars}
            pairs = zip(*(words_in(DIGEST.sub("", each)) for each in (text, other)), strict=False)
            for old, new in pairs:
                if old in words and paired.get(old, old) == old and len(old) == len(new):
                    paired[old] = new
            if (last := digits_of(text)[-_SUBSCRIBER:]) in self._phones:
                self._digits.fix(last, digits_of(other)[-_SUBSCRIBER:])
        # A word in no shared row is paired where only one stand-in has its initial and its length.
        spare = (earlier.names | earlier.logins | _local_words(earlier)) - set(paired.values())
        for word in sorted(words - paired.keys()):
            if len(alike := [new for new in spare if (new[0], len(new)) == (word[0], len(word))]) == 1:
                paired[word] = alike[0]
                spare.remove(alike[0])
        for old, new in paired.items():
            if old == new:  # it was no person's there
                self._ordinary.add(old)
            elif not old.isdigit():
                self._words.fix(old, new)
        self._names -= self._ordinary
        self._logins -= self._ordinary

    def _note_digests(self, people: People) -> None:
        """An avatar's address holds the digest of an e-mail address, whether or not the recording shows that too."""
        for address in people.addresses:
            for digest in (hashlib.md5, hashlib.sha256):
                old, new = (digest(text.encode(), usedforsecurity=False) for text in (address, self._text(address)))
                self._digests.setdefault(old.hexdigest(), new.hexdigest())
        for avatar in people.avatars:
            self._digests.setdefault(avatar, hashlib.shake_128(b"%d" % len(self._digests)).hexdigest(len(avatar) // 2))

    def _known(self) -> set[str]:
        return self._names | self._logins | self._addressed

    def _meet(self, people: People) -> None:
        kept = (self._ordinary or set()) - self._names - self._logins
        self._vocabulary |= people.vocabulary - self._logins if self._ordinary is None else set()
        self._addressed |= _local_words(people)
        self._names |= people.names - kept
        self._logins |= (people.logins | (people.names & self._addressed)) - self._vocabulary - kept
        for phone in people.phones:
            self._phones.setdefault(phone[-_SUBSCRIBER:], set()).add(phone.lstrip("0"))

    def _keep_openings(self, people: People) -> None:
        """In a member that also holds other texts, as `login` holds `admin`, a stand-in must sort among those."""
        personal = self._names | self._logins
        for name, texts in people.texts.items():
            openings = {found[0].lower() for text in texts if (found := LETTERS.match(text))}
            if name and not personal.isdisjoint(openings):
                for other in sorted(openings - personal):
                    self._keep(other, min(len(other), _KEPT))

    def _keep_searched(self, searches: Iterable[Search]) -> None:
        """A search for a few letters, or for letters that other texts have too, is left to find the same rows."""
        for term, word, is_shared in sorted(searches):
            if is_shared or len(term) < _KEPT:
                self._keep(word, word.index(term) + len(term), word.index(term))
                self._searched.setdefault(word, []).append(term)

    def _keep(self, word: str, end: int, start: int = 0) -> None:
        """Keep some letters of a word, but not the last of a person's."""
        whole = (at for at in range(2, end + 1) if word[:at] in self._names or word[:at] in self._logins)
        kept = word[: next(whole, end + 1) - 1]
        self._words.fix(kept, kept, start)

    def _must_change(self, search: Search) -> bool:
        """A later recording finds the stand-ins chosen. A term that is a person's whole word then goes with that."""
        term, word, is_shared = search
        return not is_shared or (term == word and term not in self._stand_in(word))

    def _part_of(self, term: str, word: str) -> str:
        return self._words.of(word)[word.index(term) :][: len(term)] if term != word else self._stand_in(word)

    def _stand_in(self, word: str) -> str:
        new = (self._digits if word.isdigit() else self._words).of(word)
        for term in self._searched.get(word, ()):
            new += "" if term in new else term  # where it stood, it would have given the whole word away
        return new + "a" if new == word and len(word) > 1 else new

    def _places(self, message: str) -> str:
        """A warning's places may name people, as the members of an object do."""
        return re.sub(r"(?<= )/\S+", lambda place: self._text(place[0], is_key=True), message)

    def _text(self, text: str, *, is_key: bool = False, is_personal: bool = False) -> str:
        """A name that is a word too, as `Mark` is, stays where prose or the API has it alone and in lower case."""
        pieces = list(_PIECE.finditer(text))
        words = [_unescaped(piece["word"] or "").lower() for piece in pieces]
        is_name = [False, *(word in self._names for word in words), False]
        parts, at = [], 0
        for number, (piece, word) in enumerate(zip(pieces, words, strict=True)):
            new = piece[0]
            if word in self._logins or (is_name[number + 1] and not (is_key and word in self._vocabulary)):
                is_proper = is_personal or not _unescaped(new).islower() or is_name[number] or is_name[number + 2]
                is_in_prose = text[piece.start() - 1 : piece.start()] == " " or (not piece.start() and " " in text)
                if word in self._logins or is_proper or not (is_in_prose or word in self._vocabulary):
                    new = _respelt(self._stand_in(word), new)
            elif word and _UNSPACED.search(word):
                new = self._unspaced(new)
            elif piece["email"]:
                new = self._address(piece["local"], new[len(piece["local"]) :])
            elif piece["number"]:
                new = self._number(new)
            elif piece["digest"]:
                new = self._digests.get(new, new)
            parts += [text[at : piece.start()], new]
            at = piece.end()
        return "".join(parts) + text[at:]

    def _unspaced(self, text: str) -> str:
        for name in sorted((name for name in self._names if name in text), key=lambda name: (-len(name), name)):
            text = text.replace(name, self._stand_in(name)) if _UNSPACED.fullmatch(name) else text
        return text

    def _address(self, local: str, rest: str) -> str:
        def word(found: re.Match[str]) -> str:
            is_known = found[1] and found[1].lower() in self._addressed
            return _cased(self._stand_in(found[1].lower()), found[1]) if is_known else found[0]

        new = _IN_ADDRESS.sub(word, local)
        domain = LETTERS.sub(lambda found: self._text(found[0], is_key=True), rest)
        return (new + "0" if new == local else new) + domain

    def _number(self, text: str) -> str:
        """A run of digits may hold more than the phone number, as in a list of two."""
        spots = [found.start() for found in re.finditer(r"%2[089]|([0-9])", text) if found[1]]
        digits, characters = "".join(text[spot] for spot in spots), list(text)
        for end in range(_SUBSCRIBER, len(digits) + 1):
            last, whole = digits[end - _SUBSCRIBER : end], digits[:end].lstrip("0")
            is_end = end == len(digits) or spots[end] > spots[end - 1] + 1
            if is_end and any(whole.endswith(p) or p.endswith(whole) for p in self._phones.get(last, ())):
                for spot, digit in zip(spots[end - _SUBSCRIBER : end], self._digits.of(last), strict=True):
                    characters[spot] = digit
        return "".join(characters)


def _local_words(people: People) -> set[str]:
    return {word for address in people.addresses for word in _IN_ADDRESS.findall(address.rpartition("@")[0]) if word}


def _unescaped(word: str) -> str:
    if "\\" in word:
        with suppress(ValueError):
            word = jsontext.loads(f'"{word}"'.encode())
    return unquote(word)


def _respelt(new: str, old: str) -> str:
    """In the case of the old word, and percent-encoded if that was."""
    new = _cased(new, _unescaped(old))
    return quote(new) if "%" in old else new


def _cased(new: str, old: str) -> str:
    new = new.replace("İ".lower(), "İ")  # the one letter whose lower case is two characters
    return "".join(c.upper() if old[min(at, len(old) - 1)].isupper() else c for at, c in enumerate(new))


def _notice(people: People) -> Notice:
    counts = f"{len(people.addresses):,} e-mail addresses, {len(people.phones):,} phone numbers"
    return Notice(
        "anonymised",
        f"Stand-ins replace {counts} and {len(people.names | people.logins):,} words of names and logins. "
        "A name that only running text mentions is not found, nor is any other personal data.",
    )
