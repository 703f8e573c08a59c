"""What was there before a probe's answer came: values that the application cannot have just made up."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from urllib.parse import unquote

from reapipe.engine.state import State
from reapipe.jsontext import NUMBERS, Json
from reapipe.judge import rows, spelling
from reapipe.judge.measurements import Measurements
from reapipe.model.exchange import Record, Request
from reapipe.model.routing import Router

_PLAIN = frozenset({str, bool, *NUMBERS})
_WORD = re.compile("[a-z0-9]+")
_LONGEST = 256 << 10
"""A longer text is a file, whose words name nothing."""


class Vocabulary:
    """The tokens, words and instants of some JSON values."""

    def __init__(self) -> None:
        self.tokens: set[str] = set()
        self.words: set[str] = set()
        self.instants: set[float] = set()

    def add(self, value: Json) -> None:
        tokens = tokens_in(value, self.tokens)
        self.tokens |= tokens
        self.words.update(_WORD.findall(" ".join(tokens).lower()))
        self.instants.update(moment for moment in map(spelling.instant, tokens) if moment is not None)


def tokens_in(value: Json, known: Set[str] = frozenset()) -> set[str]:
    """The names and plain values within a value, whole and in pieces, less those that are known."""
    texts = set[str]()
    for part in spelling.containers([value]):
        if type(part) is dict:
            texts.update(part)
            part = part.values()
        texts.update([str(item) for item in part if type(item) in _PLAIN])
    new = [text for text in texts - known if len(text) <= _LONGEST]
    return set(new).union(*map(spelling.PIECE.findall, new)) - known


def said_in(request: Request) -> Json:
    return [unquote(request.path).split("/"), request.query, request.headers, request.body.value]


class Background:
    """What the capture shows."""

    def __init__(self, records: Sequence[Record], router: Router) -> None:
        self.measurements = Measurements(records, router)
        self.vocabulary = Vocabulary()
        self.vocabulary.add([[said_in(r.request), r.response.headers, r.response.body.value] for r in records])
        self.inferred: set[str] = set()
        """The tokens that are there only because the start state holds them."""
        self.labelled: set[tuple[str, str]] = set()
        """Each id with each text that its row has."""
        self.seeded: dict[str, set[str]] = defaultdict(set)
        """For each collection, the ids that it listed before any call wrote to it."""
        written: set[str] = set()
        for record in records:
            body, match = record.response.body.value, router.match(record.request)
            self._label(node for node in spelling.containers([body]) if isinstance(node, dict))
            collection = rows.collection_of(match.tool) if match else ""
            if listed := rows.listed_ids(body, collection):
                self.seeded[collection].update(() if collection in written else listed)
            elif record.request.method != "GET":
                written.add(collection)
        times = [record.started for record in records if record.started is not None]
        last = max(times, default=math.inf)
        past = [moment for moment in self.vocabulary.instants if moment <= last]
        self.ended = max(times or past, default=0.0)
        self.began = min([*times, max(past, default=self.ended) + 1])
        """By the recorder's clock or the application's, whichever is behind."""

    def add_start_state(self, state: State) -> None:
        recorded = set(self.vocabulary.tokens)
        self.vocabulary.add([rows.where() for rows in state.tables.values()])
        self.inferred = self.vocabulary.tokens - recorded

    def _label(self, objects: Iterable[dict[str, Json]]) -> None:
        for row in objects:
            if member := rows.id_member(row):
                self.labelled.update((str(row[member]), label) for label in rows.labels(row).values())
