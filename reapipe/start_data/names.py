"""Find the row that a reference names: by its key, by a name, or as an embedded object or an address shows it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.episodes.variations import owners_of
from reapipe.jsontext import Json
from reapipe.mistakes import unknown
from reapipe.model import lexicon
from reapipe.model.values import IDENTITY, Row, is_scalar, scalars, text
from reapipe.model.words import listed, normal
from reapipe.start_data.profiles import Profile


class Names:
    """The rows of one table, by all that they can be called."""

    def __init__(self, environment: Environment, profile: Profile, state: State) -> None:
        self._environment, self._state, self._profile, table = environment, state, profile, profile.table
        self._ids = environment.documents.ids(state, [table.name])[table.name]
        self._by_id = {self._ids[row[IDENTITY]]: row for row in state.tables[table.name].where()}
        self._by_name: dict[str, dict[str, Row]] = defaultdict(dict)
        scope = environment.scope(state, {})
        for column in (
            column for column in (*profile.layout.columns, *table.computed) if _names_a_row(profile, column)
        ):
            read = environment.compiler.reader(table.name, column)
            for row in self._by_id.values():
                if isinstance(name := read(scope, row), str) and name:
                    self._by_name[name][row[IDENTITY]] = row
                elif is_scalar(name) and column in table.key:
                    self._by_name[text(name)][row[IDENTITY]] = row

    def with_id(self, name: str) -> Row | None:
        """The row that a state document calls so."""
        return self._by_id.get(name)

    def called(self, value: Json) -> set[str]:
        """The identities of all the rows that a value may mean."""
        keyed = self._by_id.get(name := self._name_in(value))
        return {*self._by_name.get(name, ()), *([keyed[IDENTITY]] if keyed else [])}

    def find(self, value: Json, owners: Mapping[str, str], *, may_cross: bool) -> Row:
        """Of several with one name, the row that has these `owners`, by table. Raises LookupError with the cause.

        Unless the reference `may_cross` to a row with other owners, only a key that is no name here leads to one.
        """
        table = self._profile.table
        rows = list(self._by_name.get(name := self._name_in(value), {}).values())
        near = [row for row in rows if agree(owners, owners_of(table, row))]
        if (keyed := self._by_id.get(name)) and (may_cross or not near or agree(owners, owners_of(table, keyed))):
            return keyed
        if not rows:
            names = (name for name in (*self._by_id, *self._by_name) if "://" not in name)
            raise LookupError(unknown(f"row of {table.name}", name[:100], set(names)))
        if not (near or may_cross):
            raise LookupError(self._elsewhere(name, rows[0], owners))
        rows = near or rows
        if len(rows) > 1:
            ids = listed([self._ids[row[IDENTITY]] for row in rows], 5)
            raise LookupError(f"{len(rows)} rows of {table.name} are called {name!r}. Give one of their keys: {ids}.")
        return rows[0]

    def addressed_in(self, members: Iterable[Json]) -> Row | None:
        """The row whose own URL starts one of these values, as `…/repos/shop` starts `…/repos/shop/labels/3`."""
        for url in (value for value in scalars(list(members)) if isinstance(value, str) and "/" in value):
            for end in reversed([found.start() for found in re.finditer("[/#?]|$", url)]):
                if "/" in url[:end] and len(rows := self._by_name.get(url[:end], {})) == 1:
                    return next(iter(rows.values()))
        return None

    def _name_in(self, value: Json) -> str:
        if isinstance(value, dict):
            layout, table = self._profile.layout, self._profile.table
            cells = ((column, layout.given(value, column)) for column in layout.columns)
            naming = {name: cell for name, cell in cells if is_scalar(cell) and _names_a_row(self._profile, name)}
            value = next((naming[name] for name in (*table.key, table.label, *naming) if name in naming), value)
        return text(value)

    def _elsewhere(self, name: str, row: Row, owners: Mapping[str, str]) -> str:
        table, its = self._profile.table, owners_of(self._profile.table, row)
        parent = next(other for other in its if owners.get(other, its[other]) != its[other])
        here, there = self._called(parent, owners[parent]), self._called(parent, its[parent])
        return (
            f"{name!r} is among the {table.name} of {there!r}, not of {here!r}, and no recorded row refers across "
            f"{parent}. If you mean that one, give its key: {self._ids[row[IDENTITY]]}."
        )

    def _called(self, table: str, identity: str) -> str:
        compile, row = self._environment.compiler, self._state.tables[table].get(identity)
        column = compile.tables[table].label or IDENTITY
        return text(compile.reader(table, column)(self._environment.scope(self._state, {}), row) or identity)


def agree(owners: Mapping[str, str], others: Mapping[str, str]) -> bool:
    """Whether two rows belong to the same row of each table that both belong to."""
    return all(owners.get(table, identity) == identity for table, identity in others.items())


def _names_a_row(profile: Profile, column: str) -> bool:
    table, name = profile.table, normal(column.rpartition(".")[2])
    is_named = name in (*lexicon.NATURAL_KEYS, *lexicon.LABELS, *lexicon.IDS) or name.endswith(("url", "href"))
    return column not in table.references and (is_named or column == table.label or column in profile.looked_up)
