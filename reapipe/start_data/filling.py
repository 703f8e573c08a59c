"""Give a row the plain columns that the user left out, as the application would have if it had made the row."""

from collections.abc import Iterator
from contextlib import suppress

from reapipe.engine.environment import Environment
from reapipe.engine.scope import FAULTS, Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import write_clock
from reapipe.model.expressions import NEW, Expr, Input, Var, walk
from reapipe.model.values import ABSENT, Pointer, Row
from reapipe.model.words import stems
from reapipe.start_data.profiles import Profile, instant


class Filler:
    def __init__(self, environment: Environment, profile: Profile) -> None:
        self._profile = profile
        columns = [column for column in profile.layout.columns if column not in profile.references]
        made = {column: value for column, value in profile.inserted.items() if column in columns}
        self._sent_as = {column: pointer for column, value in made.items() for pointer in list(_inputs(value))[:1]}
        self._made = {column: environment.compiler(value) for column, value in made.items() if _stands_alone(value)}
        self._columns = [column for column in dict.fromkeys([*made, *columns]) if not profile.is_optional(column)]

    def fill(self, scope: Scope, row: Row) -> None:
        """`scope.now` is the time of a row that gives none."""
        profile = self._profile
        given = {name: clock.seconds for name in profile.stamps if (clock := instant(name, row.get(name)))}
        first, last = min(given.values(), default=scope.now), max(given.values(), default=scope.now)
        scope = Scope(scope.state, {}, first, scope.salt, new=row)
        for column, pointer in self._sent_as.items():
            if column in row:
                scope.inputs = _with(scope.inputs, pointer, row[column])
        for column in (column for column in self._columns if column not in row):
            scope.now = last if lexicon.CREATED.isdisjoint(stems(column)) else first
            if (value := self._value(scope, row, column)) is not ABSENT:
                row[column] = value

    def _value(self, scope: Scope, row: Row, column: str) -> Json:
        profile = self._profile
        if twins := [twin for twin in profile.twins(column) if twin in row]:
            return row[twins[0]]
        if column in self._made:
            with suppress(Unanswerable, *FAULTS):
                return self._made[column](scope)
        usual, examples = profile.table.defaults.get(column, ABSENT), profile.values(column)
        if column in profile.stamps and instant(column, usual) and (spelling := profile.clock_format(column)):
            return write_clock(scope.now, spelling)
        is_someones = isinstance(usual, str) and len(examples) > 1 and profile.is_distinct(column)
        return "" if is_someones else usual


def _inputs(value: Expr) -> Iterator[Pointer]:
    return (node.pointer for node in walk(value) if isinstance(node, Input) and "*" not in node.pointer)


def _stands_alone(value: Expr) -> bool:
    """Whether an expression needs none of the rows that a request names."""
    return all(node == NEW for node in walk(value) if isinstance(node, Var))


def _with(value: Json, pointer: Pointer, part: Json) -> Json:
    """A value with a part put at a pointer, which it need not have yet. `pick` finds an index among keys too."""
    if not pointer:
        return part
    members = value if isinstance(value, dict) else {}
    return members | {pointer[0]: _with(members.get(pointer[0]), pointer[1:], part)}
