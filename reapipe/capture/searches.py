"""The searches that found a person by a part of a word, as `?q=ann` finds Joanna. They must still find her stand-in."""

import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.capture.people import EMAIL, kind_of, words_in
from reapipe.capture.places import Place, texts_of
from reapipe.model.exchange import Record, Response
from reapipe.model.values import scalars

_SEARCHING = re.compile(
    r"(?<![a-z])[qs](?![a-z])|query|search|filter|where|term|keyword|contain|like|prefix|starts|match|name|mail",
    re.IGNORECASE,
)
_LONGEST = 200


class Search(NamedTuple):
    term: str
    word: str
    """A person's word in the answer that holds the term."""
    is_shared: bool
    """Whether the term also found other words, in which no one stand-in could take its place."""


def is_search(place: Place, text: str) -> bool:
    if place.part not in ("query", "request") or not place.name or len(text) > _LONGEST:
        return False
    is_filter = place.part == "query" and kind_of(place)
    return bool(is_filter or _SEARCHING.search(" ".join(map(str, place.steps))))


def terms_in(record: Record) -> set[str]:
    sent = (text for place, text in texts_of(replace(record, response=Response(0))) if is_search(place, text))
    return {term for text in sent for term in words_in(EMAIL.sub("", text))}


def searches_in(record: Record, terms: set[str], personal: Container[str], addressed: set[str]) -> Iterator[Search]:
    """`personal` are the words that are replaced everywhere, and `addressed` those of e-mail addresses."""
    if not terms:
        return
    shown = " ".join(value for value in scalars(record.response.body.value) if isinstance(value, str))
    words, outside_addresses = set(words_in(shown)), set(words_in(EMAIL.sub("", shown)))
    for term in terms:
        matches = {word for word in words if term in word}
        theirs = {word for word in matches if word in personal} | (matches & addressed - outside_addresses)
        is_inside_several = len(theirs) > 1 and not all(word.startswith(term) for word in theirs)
        for word in theirs:
            yield Search(term, word, theirs != matches or is_inside_several)
