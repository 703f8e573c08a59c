"""Judge whether the values that a part of a request took name the rows of a table, and by which column."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Endpoint, Entity, TableDraft
from reapipe.model import lexicon
from reapipe.model.exchange import USER
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer, is_scalar, text
from reapipe.model.words import likeness, normal, stems

_FOUND, _SUBJECT, _SHOWN, _KEY = 2, 3, 2, 0.5
"""What it counts that the values are there, that the request speaks of the table, that the answer is the row, and
that the column is the key."""
_UNSAID = 0.5
"""How much an operation that names no table speaks of one that has such a column."""
_DEEPEST = 6
_PAGING = (lexicon.LIMITS | lexicon.OFFSETS | lexicon.PAGES) - {"number"}


class Candidate:
    """A column that may be what some sent values name."""

    def __init__(
        self,
        table: TableDraft,
        column: str,
        holders: Mapping[str, list[Entity]],
        pointer: Pointer,
        sent: Sequence[tuple[Call, Json]],
    ) -> None:
        self.table, self.column, self._pointer, self._sent = table, column, pointer, sent
        self._endpoint, self._member = sent[0][0].endpoint, name_of(pointer)
        self._found = [(call, text(value), holders[text(value)]) for call, value in sent if text(value) in holders]
        self._is_key, self._alike = column in table.key, likeness(self._member, column)

    def merit(self, referred: bool) -> float:
        """Above zero if it may be. `referred` says whether another table refers to this one."""
        names = {value for _, value, _ in self._found if not value.isdigit() and conventions.is_distinctive(value)}
        if len(self._found) < 0.4 * len(self._sent) and not (self._pointer[0] == "path" and len(names) > 2):
            return 0
        if self._pointer[0] == "path":
            possible = self._is_distinctive or self._subject or self._near
        elif self._pointer == ("header", USER):
            possible = normal(self.column) in lexicon.USER_NAMES
        else:
            possible = self._is_in_place(referred) and (
                self._returns_row or (self._names_old_rows and self._reads_as_name)
            )
        if not possible:
            return 0
        found = len(self._found) / len(self._sent)
        return (
            _FOUND * found
            + _SUBJECT * self._subject
            + (_SHOWN + _SUBJECT * self._ends_path) * self._shown
            + self._near
            + self._alike
            + _KEY * self._is_key
        )

    @property
    def _ends_path(self) -> bool:
        """Whether the values end the path. The row that answers then outweighs what the route is called."""
        return self._pointer[0] == "path" and self._endpoint.prefix(self._pointer) == self._endpoint.route

    def _is_in_place(self, referred: bool) -> bool:
        """Whether a name could stand in this part of the query or the body at all."""
        endpoint, pointer = self._endpoint, self._pointer
        depth = len(pointer) - pointer.count("*")
        if depth > _DEEPEST or pointer[0] == "header" or (normal(self._member) in _PAGING and not self._subject):
            return False
        if self._is_key and all(conventions.looks_random(value) for _, value, _ in self._found):
            return True
        return bool(self._subject or referred or self._is_keyed or self.table.likeness(endpoint.noun) or endpoint.reads)

    @property
    def _returns_row(self) -> bool:
        """Whether a create answers with the row that already has this name."""
        natural = normal(self.column) in (*lexicon.NATURAL_KEYS, *lexicon.LABELS, "url")
        old = ((call, row) for call, value, rows in self._found for row in rows if self._held_before(row, value, call))
        return (self._creates_own or self._saves_own) and natural and any(shows(call, row) for call, row in old)

    @property
    def _names_old_rows(self) -> bool:
        """Whether the values were there before they were sent, rather than being what the calls wrote."""
        if self._creates_own:
            return self._earlier >= (0.3 if self._is_key else 1) * len(self._sent)
        return self._is_keyed or self._earlier >= 0.3 * len(self._sent)

    @property
    def _reads_as_name(self) -> bool:
        if self._is_keyed and (self._subject or self._near):
            return True
        if self._is_distinctive and (self._subject or self._is_key):
            return True
        looked_up = self._alike >= 0.5 and (self._earlier == len(self._found) or self._endpoint.reads)
        return bool(self._subject and self._alike and (self._is_key or looked_up))

    @cached_property
    def _subject(self) -> float:
        """How much the request speaks of the table: in `milestone_id`, `tags[].name` and `/milestones/3`."""
        own = {*lexicon.KEY_NAMES, *stems(self.column), *lexicon.REQUEST_WRAPPERS} - set(stems(self.table.name))
        in_path = self._pointer[0] == "path"
        steps = self._endpoint.prefix(self._pointer) if in_path else self._pointer[1:]
        if self._endpoint.tool.operation and len(steps) > 1 and steps[0] in self._endpoint.wrappers:
            steps = steps[1:]
        names = ("_".join(word for word in stems(step) if word not in own) for step in steps if isinstance(step, str))
        subjects = [name for name in names if (conventions.nouns(name) if in_path else name)]
        if not subjects and self._alike == 1 and self._is_distinctive and _is_bare_verb(self._endpoint):
            return _UNSAID
        return max(map(self.table.likeness, subjects[-1:] or self._endpoint.nouns[:2]), default=0)

    @cached_property
    def _shown(self) -> float:
        return sum(any(shows(call, row) for row in rows) for call, _, rows in self._found) / len(self._sent)

    @cached_property
    def _near(self) -> float:
        """How often the answer is the row, or rows that refer to it."""

        def is_near(call: Call, row: Entity) -> bool:
            return bool(call.shown) and all(top is row or row in top.referred() for top in call.shown[:3])

        return sum(any(is_near(call, row) for row in rows) for call, _, rows in self._found) / len(self._sent)

    @cached_property
    def _earlier(self) -> int:
        return sum(any(self._held_before(row, value, call) for row in rows) for call, value, rows in self._found)

    @cached_property
    def _creates_own(self) -> bool:
        """Whether the tool makes rows of this very table."""
        own = self._shown > 0 or self.table.likeness(self._endpoint.noun) == 1
        return own and self._subject == 1 and _creates(self._endpoint)

    @property
    def _saves_own(self) -> bool:
        """Whether a write always answers with the row of that name, which some of its calls are the first to show."""
        is_new = any(row.observations[0].call is call for call, _, _ in self._found for row in call.shown)
        return not self._endpoint.reads and self._subject == 1 and self._shown == 1 and is_new

    @property
    def _is_keyed(self) -> bool:
        return self._is_key and (conventions.names_key(self._member) or self._subject == 1)

    @property
    def _is_distinctive(self) -> bool:
        return any(conventions.is_distinctive(value) for _, value, _ in self._found)

    def _held_before(self, row: Entity, value: str, call: Call) -> bool:
        return any(time < call.time and text(held) == value for time, held in row.cells[self.column])


def spelling_of_key(endpoint: Endpoint, table: TableDraft) -> list[tuple[Pointer, str]]:
    """The part of a request that holds each column of a table's key, if most calls spell the key of some row."""
    keys = {tuple(text(row.near(column, 0)) for column in table.key) for row in table.entities}
    pointers = [pointer for pointer in endpoint.arguments if "*" not in pointer]
    spellings = Counter[tuple[Pointer, ...]]()
    for call in endpoint.successes:
        where = {text(value): pointer for pointer in reversed(pointers) if is_scalar(value := call.sent(pointer))}
        spellings.update({tuple(map(where.__getitem__, key)) for key in keys if where.keys() >= set(key)})
    for parts, count in spellings.most_common(1):
        if count > len(endpoint.successes) / 2 and len(set(parts)) == len(parts):
            return sorted(
                zip(parts, table.key, strict=True), key=lambda pair: (pair[0][0] == "path", pointers.index(pair[0]))
            )
    return []


def shows(call: Call, row: Entity) -> bool:
    """Whether a row is the only one of its table that a call answers with."""
    return [top for top in call.shown if top.table is row.table] == [row]


def _is_bare_verb(endpoint: Endpoint) -> bool:
    return bool(endpoint.tool.operation) and not conventions.nouns(endpoint.literals[-1])


def _creates(endpoint: Endpoint) -> bool:
    plain_post = endpoint.tool.method == "POST" and not endpoint.says(lexicon.VERBS) and not endpoint.tool.operation
    return plain_post or endpoint.says(lexicon.CREATE_VERBS)
