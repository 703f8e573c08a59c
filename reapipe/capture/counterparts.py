"""Pairing the texts of recordings with those of an anonymised one that shows the same rows."""

import re
from collections.abc import Hashable, Iterable, Iterator

from reapipe.capture.document import Capture
from reapipe.capture.people import LETTERS
from reapipe.capture.places import texts_of
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record

DIGEST = re.compile(r"\b[0-9a-f]{32}(?:[0-9a-f]{32})?\b")


def counterparts(recordings: Iterable[Capture], anonymised: Iterable[Record]) -> Iterator[tuple[str, str]]:
    """Each text with what may have become of it. Pairs by row come before the less sure ones by call."""
    known = _cells(anonymised)
    cells = [cell for capture in recordings for cell in _cells(capture.records).items()]
    for cell, text in sorted(cells, key=lambda cell: cell[0][0] != "row"):
        if cell in known:
            yield text, known[cell]


def _cells(records: Iterable[Record]) -> dict[tuple[Hashable, ...], str]:
    """The first text of each outline, by its row and its name, and by its call and its place."""
    cells: dict[tuple[Hashable, ...], str] = {}
    for record in records:
        call = _outline(record.request.path), record.request.query
        for place, text in texts_of(record):
            if place.part == "response" and place.name:
                where = _in_row(record.response.body.value, place.steps) or ("call", call, place.steps)
                cells.setdefault((*where, _outline(text)), text)
    return cells


def _in_row(value: Json, steps: tuple[str | int, ...]) -> tuple[Hashable, ...]:
    """The id of the nearest row around a place, and the steps from there."""
    found: tuple[Hashable, ...] = ()
    for at, step in enumerate(steps):
        if isinstance(value, dict):
            found = next((("row", str(value[key]), steps[at:]) for key in lexicon.ROW_IDS if key in value), found)
        elif not isinstance(value, list):
            break
        value = value[step]
    return found


def _outline(text: str) -> str:
    """What a text and its anonymised form have in common: the initial and the length of each word."""
    text = re.sub(r"[0-9]", "0", DIGEST.sub("#", text)) if len(re.findall("[0-9]", text)) >= 7 else text
    return LETTERS.sub(lambda word: (word[0][0] if word[0][0].isascii() else "_").ljust(len(word[0]), "_"), text)
