"""What the rows of each table look like: examples, what a row belongs to, and which columns are generated."""

import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.clocks import Clock, read_clock
from reapipe.model.expressions import NEW, Apply, Column, Expr, Input, Mint, Next, Now, Rows, Unique, walk
from reapipe.model.program import Insert, Table, Update
from reapipe.model.uuids import UUID
from reapipe.model.values import ABSENT, IDENTITY, Row, frozen, is_blank, is_scalar, number, scalars, text
from reapipe.model.words import normal, stems, words
from reapipe.start_data.constraints import Constraints

_ENOUGH_EXAMPLES = 3
_ALPHABETS = (string.digits + "abcdef", string.digits + string.ascii_lowercase, string.digits + string.ascii_letters)
_SHORTEST_TOKEN = 12
_EARLIEST = 1e8
"""An earlier instant, such as the year 1 or 1970, stands for never."""


class Profile:
    def __init__(self, environment: Environment, table: Table, examples: Sequence[Row]) -> None:
        self.table, self.examples, self.layout = table, examples, environment.documents.layouts[table.name]
        self.references = {column: to for column, to in table.references.items() if column in table.stored}
        self.owners = [
            column
            for column, to in self.references.items()
            if not to.many and (to.on_delete == "cascade" or column in table.key or column in self.layout.parents)
        ]
        """The references to the rows that a row belongs to."""
        self.constraints = Constraints(environment, table)
        self.inserted: dict[str, Expr] = {}
        """What a create gives each column."""
        self.looked_up = set(table.key)
        """The columns by which a call finds a row, or finds that a name is taken."""
        self._stamped: set[str] = set()
        for node in walk(tuple(environment.operations.values())):
            if isinstance(node, Rows) and node.table == table.name:
                self.looked_up.update(column for column, _ in node.where)
            elif isinstance(node, Unique) and node.table == table.name:
                self.looked_up.add(node.column)
            elif isinstance(node, Insert | Update) and node.table == table.name:
                self._stamped.update(column for column, value in node.values if any(map(_is_now, walk(value))))
                if isinstance(node, Insert) and len(node.values) > len(self.inserted):
                    self.inserted = dict(node.values)
        bindings = tuple(operation.bindings for operation in environment.operations.values())
        self._addresses = [columns for node in walk(bindings) if (columns := _address(node, table))]
        self.values, self.twins = cache(self._values), cache(self._twins)

    def _values(self, column: str) -> list[Json]:
        """What the examples hold in a column, but for blanks."""
        return [row[column] for row in self.examples if not is_blank(row.get(column, ABSENT))]

    def _twins(self, column: str) -> list[str]:
        """The columns that hold the same in each example that has both, as `login` and `username` may."""

        def is_twin(other: str) -> bool:
            pairs = [(row[column], row[other]) for row in self.examples if column in row and other in row]
            return (
                all(one == two for one, two in pairs) and len({one for one, _ in pairs if is_scalar(one) and one}) > 1
            )

        others = (other for other in self.layout.columns if other != column and other not in self.references)
        return [] if self.clock_format(column) else list(filter(is_twin, others))

    @cached_property
    def is_people(self) -> bool:
        named = not lexicon.PERSON_NOUNS.isdisjoint(stems(self.table.name)[-1:])
        return named or not lexicon.PERSONAL.isdisjoint(map(normal, self.table.stored))

    @cached_property
    def stamps(self) -> list[str]:
        """The columns that say when something was done to a row, as a due date does not."""
        named = lexicon.CREATED | lexicon.MODIFIED
        return [
            column
            for column in self.layout.columns
            if column in self._stamped or (not named.isdisjoint(stems(column)) and self.clock_format(column))
        ]

    def clock_format(self, column: str) -> str | None:
        """How a column spells an instant, if it holds any."""
        held = (clock.format for value in self.values(column) if (clock := instant(column, value)))
        made = (node.format for node in walk(self.inserted.get(column)) if isinstance(node, Now))
        return None if column in self.references else next(held, None) or next(made, None)

    def naming(self, column: str, target: Table, row: Row) -> Json:
        """The cell by which a reference names a row. It is a text or a number, as the examples' are."""
        key = row[target.key[0]] if target.stable else row[IDENTITY]
        held = scalars(self.values(column)[:1])
        if any(type(one) is str for one in held):
            return text(key)
        return number(key) if held and text(number(key)) == key else key

    @cached_property
    def stored_key(self) -> list[str]:
        """The key, with each computed part replaced by the columns that it is made from, as a path is from a name."""
        table = self.table
        parts = (node for column in table.key for node in walk(table.computed.get(column)))
        read = [node.name for node in parts if isinstance(node, Column) and node.table == table.name]
        owners = self.owners if table.computed.keys() & set(table.key) else []
        return [column for column in dict.fromkeys([*table.key, *read, *owners]) if column in table.stored]

    @cached_property
    def unique(self) -> list[tuple[str, ...]]:
        """The columns that no two rows may share: the key, each sequence, and what a path names one row by."""
        sequences = [(name, *dict(node.per)) for name, node in self.generators.items() if isinstance(node, Next)]
        stored = (columns for columns in (*sequences, *self._addresses) if set(columns) <= set(self.table.stored))
        likely = (columns for columns in stored if self.is_distinct(columns[0], columns[1:]))
        return list(dict.fromkeys([self.table.key, *likely]))

    def is_optional(self, column: str) -> bool:
        """Whether a row may have no such member at all."""
        return column not in self.table.key and any(column not in row for row in self.examples)

    def is_needed(self, column: str) -> bool:
        """Whether a row is found by this column, as by its parent, key or number, and no example leaves it blank."""
        link = self.references.get(column)
        if link and link.table == self.table.name and not self.examples:  # A tree has a root.
            return False
        is_address = column in (*self.owners, *self.table.key) or isinstance(self.generators.get(column), Next)
        return is_address and not any(self.is_blank(column, row.get(column)) for row in self.examples)

    def is_blank(self, column: str, value: Json) -> bool:
        """Whether a cell is empty, or is what this reference holds when it names no row."""
        return is_blank(value) or (column in self.references and text(value) == text(self.references[column].blank))

    def is_distinct(self, column: str, within: Iterable[str] = ()) -> bool:
        """Whether no two examples that agree in some columns share a value of this one."""
        cells = [frozen([row.get(name) for name in (column, *within)]) for row in self.examples if row.get(column)]
        return len(set(cells)) == len(cells)

    @cached_property
    def generators(self) -> dict[str, Next | Mint]:
        """How each generated column gets its values: as a create makes them, or else as the examples suggest."""
        found = ((column, self._generator(column)) for column in self.layout.columns if column not in self.references)
        return {column: generator for column, generator in found if generator}

    def _generator(self, column: str) -> Next | Mint | None:
        if made := [node for node in walk(self.inserted.get(column)) if isinstance(node, Next | Mint)]:
            return made[0]
        texts, is_key = list(map(text, self.values(column))), column in self.table.key
        owners = [owner for owner in self.owners if owner in self.layout.parents or owner in self.table.key]
        if not texts or not self.is_distinct(column, owners) or (len(texts) < 2 and not is_key):
            return None
        if all(one.isascii() and one.isdigit() for one in texts) and column in self.looked_up:
            if not (is_key or normal(column) in (*lexicon.NUMBERS, *lexicon.IDS)):
                return None
            per = () if self.table.stable and is_key else owners
            return Next(
                ((self.table.name, column),), tuple((owner, Column(self.table.name, owner, NEW)) for owner in per)
            )
        if all(map(UUID.fullmatch, texts)):
            return Mint("uuid")
        length, used = len(texts[0]), set("".join(texts))
        if length >= _SHORTEST_TOKEN and {len(one) for one in texts} == {length} and used & set(string.digits):
            alphabets = (alphabet for alphabet in _ALPHABETS if used <= set(alphabet) and not texts[0].isdigit())
            return next((Mint(alphabet, length) for alphabet in alphabets), None)
        return None


def profiles_of(environment: Environment, state: State) -> dict[str, Profile]:
    """A profile of each table, those that others belong to first.

    The examples are the state's rows. Where it has few, those that the capture's calls made are added.
    """
    examples = {name: rows.where() for name, rows in state.tables.items()}
    few = {
        name
        for name, table in environment.compiler.tables.items()
        if table.key and len(examples[name]) < _ENOUGH_EXAMPLES
    }
    for name, row in _ever_held(environment) if few else ():
        if name in few and all(row[IDENTITY] != known[IDENTITY] for known in examples[name]):
            examples[name] = [*examples[name], row]
    profiles = {
        name: Profile(environment, table, examples[name]) for name, table in environment.compiler.tables.items()
    }
    return dict(sorted(profiles.items(), key=lambda item: depth(profiles, item[0])))


def depth(profiles: Mapping[str, Profile], table: str, below: tuple[str, ...] = ()) -> int:
    """The length of the longest chain of tables that one belongs to."""
    owners = {profiles[table].references[column].table for column in profiles[table].owners} - {table, *below}
    return max((1 + depth(profiles, owner, (*below, table)) for owner in owners), default=0)


def instant(name: str, value: Json) -> Clock | None:
    """The moment that a member holds. A number counts only under the name of a clock."""
    clock = read_clock(value)
    if not clock or clock.seconds < _EARLIEST:
        return None
    is_named = not (lexicon.CLOCKS | lexicon.CREATED | lexicon.MODIFIED).isdisjoint((*words(name), *stems(name)))
    return clock if is_named or not clock.format.startswith("epoch") else None


def _address(node: object, table: Table) -> tuple[str, ...]:
    """The columns by which an expression takes one row of a table from a request's path."""
    match node:
        case Apply("first", (Rows(table.name, where),)):
            if any(isinstance(part, Input) and part.pointer[0] == "path" for part in walk(where)):
                return tuple(column for column, _ in where)
    return ()


def _is_now(node: object) -> bool:
    return isinstance(node, Now) and node.offset <= 0


def _ever_held(environment: Environment) -> Iterator[tuple[str, Row]]:
    """The recorded rows, and then each row as one of the capture's calls left it."""
    state = environment.initial
    yield from ((name, row) for name, rows in state.tables.items() for row in rows.where())
    for record in (record for record in environment.records if not record.invented):
        if (match := environment.router.match(record.request)) and environment.coverage[match.tool.name].writes:
            before, (_, state) = state, environment.answer(state, record.request, match)
            for name, rows in state.tables.items():
                yield from ((name, new) for _, new in rows.replaced(before.tables[name]) if new)
