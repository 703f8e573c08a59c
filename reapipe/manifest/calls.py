"""Recorded calls as the template rules see them: a path, the rows it was answered with, and the keys in those."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import unquote

from reapipe.jsontext import NUMBERS, Json
from reapipe.manifest.conventions import is_key_name
from reapipe.model.exchange import Record
from reapipe.model.words import snake

Row = dict[str, Json]

_LONGEST_KEY = 256
_DEEPEST_WRAPPER = 3


class Call:
    def __init__(self, record: Record) -> None:
        self.record, self.method = record, record.request.method
        self.raw = record.request.path.split("/")[1:]
        self.segments = [unquote(segment) for segment in self.raw]
        self.succeeded = record.response.status < 400
        self.is_bare = record.request.body.value is None and not record.request.query
        body = record.response.body
        self.answer = body.value if self.succeeded and body.kind == "json" else None
        self.rows, self.is_list = _rows(self.answer)
        self.sent = _rows(record.request.body.value)[0] if self.succeeded else []

    @cached_property
    def members(self) -> frozenset[str]:
        """The members of its rows, which tell one kind of answer from another."""
        return frozenset(name for row in self.rows for name in row)

    @cached_property
    def echoes(self) -> list[tuple[str, str]]:
        """The members and values of the one row that this call is about."""
        rows = [rows[0] for rows in (self.rows, self.sent) if len(rows) == 1]
        wrapped = [inner for row in rows if not _has_key(row) for inner in row.values() if isinstance(inner, dict)]
        return [cell for row in rows + wrapped for cell in cells(row)]

    def ends_at(self, depth: int) -> bool:
        return self.segments[depth + 1 :] in ([], [""])

    def resembles(self, other: "Call") -> bool:
        """Whether both could be answers of one route. An answer with no rows contradicts nothing."""
        if not (self.members and other.members):
            return self.is_list == other.is_list or not (self.succeeded and other.succeeded)
        shared = len(self.members & other.members)
        return self.is_list == other.is_list and shared >= 0.6 * max(len(self.members), len(other.members))


class Keys:
    """Every text that some body shows under the name of a key, with what a person would call it."""

    def __init__(self, calls: Sequence[Call]) -> None:
        self._lists = [call.rows for call in calls if call.is_list and len(call.rows) > 1]
        self._names: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for call in calls:
            pending = [("", call.answer), ("", call.sent)]
            while pending:
                holder, value = pending.pop()
                if isinstance(value, list):
                    pending += [(holder, item) for item in value if isinstance(item, dict | list)]
                elif isinstance(value, dict):
                    for member, item in value.items():
                        if isinstance(item, dict | list):
                            pending.append((member, item))
                        elif isinstance(item, str) and len(item) <= _LONGEST_KEY and self._may_name(member, item):
                            self._names[item][holder, member] += not call.record.invented

    def _may_name(self, member: str, text: str) -> bool:
        return is_key_name(member) or (member in self.unique and " " not in text and not text.isalpha())

    def __contains__(self, text: str) -> bool:
        return text in self._names

    @cached_property
    def unique(self) -> set[str]:
        """The members whose texts tell the rows of a list apart, whatever they are called."""
        verdicts = defaultdict(list)
        for rows in self._lists:
            for member in (member for member, value in rows[0].items() if isinstance(value, str)):
                verdicts[member].append(len({str(row.get(member)) for row in rows}) == len(rows))
        return {member for member, found in verdicts.items() if sum(found) > len(found) / 2}

    def share_a_row(self, one: str, other: str) -> bool:
        """Whether a listed row has both texts, and the second tells it from the others."""
        return one != other and any(one in dict(cells(row)).values() for row in self._holders.get(other, ()))

    @cached_property
    def _holders(self) -> dict[str, list[Row]]:
        holders = defaultdict(list)
        for row in (row for rows in self._lists for row in rows):
            for member in self.unique.intersection(row):
                holders[str(row[member])].append(row)
        return holders

    def places(self, text: str) -> list[tuple[str, str]]:
        """Where it was seen, as (holding member, member), the commonest first."""
        return [(snake(holder), snake(name)) for (holder, name), _ in self._names.get(text, Counter()).most_common()]


def cells(row: Row) -> Iterator[tuple[str, str]]:
    """A row's members that a path could spell."""
    for member, value in row.items():
        if type(value) is str or type(value) in NUMBERS:
            yield member, str(value)


def _has_key(row: Row) -> bool:
    return any(is_key_name(member) and snake(member) not in ("code", "request_id") for member, _ in cells(row))


def _rows(value: Json, depth: int = 0) -> tuple[list[Row], bool]:
    """The rows inside any wrappers, and whether they form a list. A bare text in a list is a row with a name."""
    if isinstance(value, list):
        return [item if isinstance(item, dict) else {"name": item} for item in value], True
    if not isinstance(value, dict):
        return [], False
    if depth < _DEEPEST_WRAPPER and not _has_key(value):
        inner = [_rows(item, depth + 1) for item in value.values() if isinstance(item, dict | list)]
        keyed = [(rows, many) for rows, many in inner if any(map(_has_key, rows[:1])) or (many and len(inner) <= 2)]
        if keyed:
            return max(keyed, key=lambda found: sum(map(len, found[0])))
    return [value], False
