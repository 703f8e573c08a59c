"""Compare what one read gave to different callers, such as two tenants or two languages."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import takewhile

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Pairs, Procedure, Record
from reapipe.model.values import frozen
from reapipe.model.words import normal, singular, stems

Read = tuple[str, tuple[Pairs, tuple[Procedure | None, Hashable]]]
"""A path, and all else that a request says."""


def is_read(record: Record) -> bool:
    request = record.request
    if request.procedure and request.procedure.reads is not None:
        return request.procedure.reads
    name = request.procedure.name if request.procedure else request.path.rpartition("/")[2]
    return request.method == "GET" or (request.method == "POST" and not lexicon.READ_VERBS.isdisjoint(stems(name)))


def reads_by_value(records: Iterable[tuple[str, Record]]) -> dict[Read, dict[str, Json]]:
    """For each read, the first JSON answer that each caller got."""
    answers: dict[Read, dict[str, Json]] = defaultdict(dict)
    for value, record in records:
        request, response = record.request, record.response
        if is_read(record) and response.status < 300 and response.body.kind == "json":
            rest = request.query, (request.procedure, frozen(request.body.value))
            answers[request.path, rest].setdefault(value, response.body.value)
    return answers


def rows_in(value: Json, *, listed: bool = False) -> Iterator[dict[str, Json]]:
    """The outermost objects that have an id, or that stand in a list."""
    if isinstance(value, dict) and value and (listed or id_of(value) is not None):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from rows_in(part, listed=isinstance(value, list))


def id_of(row: dict[str, Json]) -> Json:
    return next((value for name, value in row.items() if normal(name) in lexicon.KEY_NAMES), None)


def are_different_rows(one: Json, other: Json) -> bool:
    """Whether two answers hold rows of one form, and none in common. Rows that share only an id are different."""
    ours, theirs = list(rows_in(one)), list(rows_in(other))
    if not (ours and theirs and ours[0].keys() == theirs[0].keys()):
        return False
    by_key = {_key(row): row for row in theirs}
    twins = ((row, twin) for row in ours if (twin := by_key.get(_key(row))))
    return not any(_is_same_row(*pair) for pair in twins)


def _key(row: dict[str, Json]) -> Hashable:
    """Its id, or else its first member."""
    return frozen(next(iter(row.values())) if (id := id_of(row)) is None else id)


def _is_same_row(one: dict[str, Json], other: dict[str, Json]) -> bool:
    texts = [name for name, value in one.items() if isinstance(value, str) and value != id_of(one)]
    return not texts or 2 * sum(one[name] == other.get(name) for name in texts) > len(texts)


def shared_base(paths: Iterable[str]) -> str:
    """The segments that every path starts with, unless they name a collection, whose rows would follow."""
    columns = zip(*(path.split("/")[:-1] for path in paths), strict=False)
    shared = "/".join(column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns))
    return shared if singular(last := shared.rpartition("/")[2]) == last else ""
