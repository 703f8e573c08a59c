"""Respell a cell that refers to a row, since the two builds may key that row differently or embed it."""

from collections import defaultdict
from collections.abc import Mapping

from reapipe.jsontext import Json
from reapipe.migration.cells import value_at
from reapipe.migration.placing import Placed
from reapipe.migration.recorded import Names, Recorded, only
from reapipe.model.program import Reference
from reapipe.model.values import ABSENT, Row, as_list, frozen, is_blank, is_scalar, same, text


class References:
    """Finds the row that a saved id names: among the saved rows first, and then among the recorded ones."""

    def __init__(self, recorded: Recorded, identities: Mapping[Placed, str]) -> None:
        """`identities` gives each saved row's identity in this build."""
        self._recorded = recorded
        self._by_id: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._cells: dict[str, dict[str, Row]] = {table: dict(rows) for table, rows in recorded.rows.items()}
        for placed, identity in identities.items():
            self._by_id[placed.table, placed.row.id].add(identity)
            cells = self._cells[placed.table]
            cells[identity] = cells.get(identity, {}) | placed.row.likeness | (placed.row.cells or {})
        self._embedded: dict[tuple[str, str], tuple[dict[str, Row], Names]] = {}

    def resolved(self, reference: Reference, value: Json) -> Json:
        """What a reference of this build holds for a saved id or embedded object, or ABSENT if that names no row."""
        if isinstance(value, list):
            items = [self.resolved(reference, item) for item in value]
            return ABSENT if ABSENT in items else items
        names_a_root = value == "" and self._identity(reference.table, value) is not None  # Its path is empty.
        if (is_blank(value) or same(value, reference.blank)) and not names_a_root:
            return value
        if (identity := self._identity(reference.table, value)) is None:
            return value if reference.on_delete == "keep" and is_scalar(value) else ABSENT
        return value if is_scalar(value) and text(value) == identity else self.to(reference.table, identity)

    def to(self, table: str, identity: str) -> Json:
        """What a reference to this row holds: its key if that is stable, and otherwise its identity."""
        known = self._recorded.tables[table]
        return value_at(self._cells[table][identity], known.key[0]) if known.stable else identity

    def embedded(self, table: str, column: str, value: Json) -> Json:
        """Where the saved build held an id and this one holds the whole object: that object, or ABSENT if it has none.

        Any other value is given back as it is.
        """
        objects, names = self._objects(table, column)
        if not objects or not all(map(is_scalar, as_list(value))) or is_blank(value):
            return value
        found = [objects.get(names.get(text(one)) or "", ABSENT) for one in as_list(value)]
        return ABSENT if ABSENT in found else found if isinstance(value, list) else found[0]

    def _identity(self, table: str, value: Json) -> str | None:
        if isinstance(value, dict):
            key = {c: value[c] for c in self._recorded.tables[table].key if is_scalar(value.get(c))}
            rows = self._cells[table].items()
            return only(identity for identity, cells in rows if key and key.items() <= cells.items())
        if saved := self._by_id.get((table, text(value))):
            return only(saved)
        return self._recorded.named(table, text(value))

    def _objects(self, table: str, column: str) -> tuple[dict[str, Row], Names]:
        """The objects that the recorded rows hold in a column, if they hold nothing else there."""
        if (table, column) not in self._embedded:
            held = [one for cells in self._recorded.rows[table].values() for one in as_list(value_at(cells, column))]
            distinct = {frozen(one): one for one in held} if all(isinstance(one, dict) for one in held) else {}
            objects = {str(number): one for number, one in enumerate(distinct.values())}
            self._embedded[table, column] = objects, Names(objects, {})
        return self._embedded[table, column]
