"""What a task expects, worked out from the states before and after its solution."""

from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.episodes.task import Change, Expected, Predicate
from reapipe.jsontext import Json
from reapipe.model.clocks import read_clock, write_clock
from reapipe.model.values import IDENTITY, POSITION, Row, as_list, is_blank, same, text
from reapipe.tasks.moving_columns import MovingColumns

RowId: TypeAlias = tuple[str, str]
"""A table, and the identity of a row in it."""
Asked: TypeAlias = Mapping[RowId, Container[str]]
"""The rows that an instruction changes, each with the columns that it speaks of."""

_LONGEST_EPISODE = 3600
"""In seconds of its own clock, and so in writes."""


class Difference(NamedTuple):
    table: str
    old: Row
    new: Row
    """Empty for a deleted row, as `old` is for a created one."""

    @property
    def row(self) -> RowId:
        return self.table, (self.old or self.new)[IDENTITY]


def differences(start: State, final: State) -> list[Difference]:
    """The rows that differ, the oldest first."""
    found = [
        Difference(table, old or {}, new or {})
        for table, rows in final.tables.items()
        if rows is not start.tables[table]
        for old, new in rows.differences(start.tables[table])
    ]
    return sorted(found, key=lambda difference: (difference.old or difference.new)[POSITION])


class Expectations:
    """Works out the `Expected` of tasks in one environment."""

    def __init__(self, environment: Environment, stamps: Iterable[tuple[str, str]] = ()) -> None:
        self._environment, self._tables = environment, environment.compiler.tables
        self.moving = MovingColumns(environment, stamps)

    def of(self, start: State, final: State, asked: Asked, answer: Json = None, *, exact: bool = True) -> Expected:
        """The changes in `asked` are required. Any other difference between the states is allowed and earns nothing.

        Unless it is `exact`, a new row may hold any text or number where none was asked for.
        """
        span = tuple(self._environment.scope(state, {}).now for state in (start, final))
        before, after = self._environment.documents.differing(start, final)
        created = [difference.row for difference in differences(start, final) if not difference.old]
        kept = [(table, identity) for table in before for identity in before[table].ids]
        names = {row: f"new:{number}" for number, row in enumerate(created, 1)}
        names |= {(table, identity): before[table].ids[identity] for table, identity in kept}
        final_names = {(table, after[table].ids.get(identity)): name for (table, identity), name in names.items()}
        renamed = {(table, now): name for (table, now), name in final_names.items() if now is not None and now != name}

        changes = []
        for table, identity in (*kept, *created):
            name, now, columns = names[table, identity], after[table].ids.get(identity), asked.get((table, identity))
            if now is None:
                changes.append(Change("delete", table, name, required=columns is not None))
            elif (old := before[table].fields.get(name)) != after[table].fields[now] or now != name:
                new = self._respelt(table, after[table].fields[now], renamed)
                change = (
                    self._created(table, name, new, columns)
                    if old is None
                    else self._updated(table, name, now, old, new, columns)
                )
                if exact or old is not None:
                    change = self._with_predicates(change, old or {}, new, span)
                changes += [change] if old is None or change != Change("update", table, name, required=False) else []
        moving, links = self.moving, self._links({table for table, _ in renamed})
        return Expected(
            tuple(changes), answer, moving.generated, moving.read, links, moving.stamps, moving.guarded, exact
        )

    def _created(self, table: str, name: str, new: Row, columns: Container[str] | None) -> Change:
        generated = self.moving.generated.get(table, ())
        if columns is None:
            label = self._tables[table].label
            known = {label: new[label]} if label in new and label not in generated else {}
            return Change("create", table, name, known, required=False)
        values = {column: value for column, value in new.items() if column in columns}
        usual = {
            column: value
            for column, value in new.items()
            if column not in values and column not in generated
            if is_blank(value) or isinstance(value, bool) or column in self._tables[table].references
        }
        return Change("create", table, name, values, usual=usual)

    def _updated(self, table: str, name: str, now: str, old: Row, new: Row, columns: Container[str] | None) -> Change:
        changed = _changed(old, new)
        values = {column: new.get(column) for column in changed if column in (columns or ())}
        free = tuple(c for c in changed if c not in values and c not in self.moving.generated.get(table, ()))
        return Change("update", table, name, values, free, becomes=None if now == name else now, required=bool(values))

    def _with_predicates(self, change: Change, old: Row, new: Row, span: Sequence[float]) -> Change:
        """Say what each cell may hold that the solution changed unasked, or filled with the time of its call."""
        table, moving = change.table, self.moving
        varying = moving.varying(table) - self._tables[table].references.keys()
        accepts, implied, free = dict[str, Predicate](), {}, list(change.free)
        for column in _changed(old, new):
            value = new.get(column)
            now = _about_now(value, *span) if column in varying else None
            if column in change.values:
                accepts |= {column: now} if now else {}
            elif column in change.usual or moving.is_ignored(table, column):
                continue
            elif now or column not in varying or is_blank(value) or _is_fixed(value, span[0]):
                implied[column] = now or Predicate((value,))
            else:
                free.append(column)  # It holds a token or a clock somewhere, which no other run would repeat.
        return replace(change, accepts=accepts, implied=implied, free=tuple(dict.fromkeys(free)))

    def _respelt(self, table: str, fields: Row, renamed: Mapping[RowId, str]) -> Row:
        """A row's fields, with each reference spelt as the expectation names its row, such as `new:1`."""
        fields = dict(fields)
        for column, reference in self._tables[table].references.items():
            if names := [renamed.get((reference.table, text(one)), one) for one in as_list(fields.get(column))]:
                fields[column] = names if isinstance(fields[column], list) else names[0]
        return fields

    def _links(self, targets: Container[str]) -> dict[str, dict[str, str]]:
        links: dict[str, dict[str, str]] = {}
        for table in self._tables.values():
            for column, reference in table.references.items():
                if reference.table in targets and column in table.stored:
                    links.setdefault(table.name, {})[column] = reference.table
        return links


def tightened(environment: Environment, expected: Expected, start: State, final: State) -> Expected:
    """What a task of reapipe 0.1.0 expects, with the values that its solution implies for its free cells."""
    expectations, final = Expectations(environment), final if expected.changes else start
    now = {(one.table, one.row): one for one in expectations.of(start, final, {}, exact=False).changes}
    changes = [replace(one, implied=now.pop((one.table, one.row), one).implied) for one in expected.changes]
    changes = [replace(one, implied={c: p for c, p in one.implied.items() if c not in one.values}) for one in changes]
    return replace(expected, changes=(*changes, *now.values()), guarded=expectations.moving.guarded)


def _changed(old: Row, new: Row) -> list[str]:
    return [column for column in old | new if not same(old.get(column), new.get(column))]


def _is_fixed(value: Json, now: float) -> bool:
    """Whether it is a time that has passed, which no call has made from the clock."""
    return (clock := read_clock(value)) is not None and clock.seconds < now - clock.resolution


def _about_now(value: Json, first: float, last: float) -> Predicate | None:
    """Any time of an episode, if the value is the time of a call between these two, and its format sorts."""
    clock = read_clock(value)
    if not clock or clock.format == "http" or not first - clock.resolution <= clock.seconds <= last:
        return None
    low, high = (write_clock(seconds, clock.format) for seconds in (first - 1, last + _LONGEST_EPISODE))
    return Predicate(at_least=low, at_most=high)
