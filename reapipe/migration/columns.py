"""Turn the cells of a saved table's rows into the columns of one of this build's tables."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.migration.cells import cells_of, flattened, is_hidden, member_of, overlap, value_at, variants_of
from reapipe.migration.placing import Placed
from reapipe.migration.recorded import Recorded, only, texts_in
from reapipe.migration.references import References
from reapipe.migration.saved import MigrationError
from reapipe.model.expressions import Supplied
from reapipe.model.values import ABSENT, GUESSED, PLACE, REST, VARIANT, Row, as_list, frozen, is_blank, same


class Columns:
    """Which saved cell each stored column takes, and whether every saved cell is accounted for."""

    def __init__(self, recorded: Recorded, references: References, rows: Sequence[Placed]) -> None:
        """`rows` come from one saved table, and go to one table."""
        self._recorded, self._references, self._rows = recorded, references, rows
        self._source, self._table = rows[0].source, recorded.tables[rows[0].table]
        self._twins = recorded.rows[self._table.name]
        self._saved = list({column: None for one in rows for column in one.row.likeness | (one.row.cells or {})})
        self.sources = {column: self._source_of(column) for column in self._table.stored if column != REST}
        """The saved path that each stored column comes from, or None if the file has none."""
        self.has_guessed_parent = False
        """Whether a new row was given one of several parents, so that any list may wrongly have it or lack it."""

    def row(self, placed: Placed, twin: Row) -> Row:
        """The stored columns of a saved row. A cell that the file does not change stays as it is in the twin."""
        saved, row, guessed = placed.row, dict(twin), set(twin.get(GUESSED, ()))
        cells = self._expanded(placed, saved.cells or {})
        before = None if saved.before is None else self._expanded(placed, saved.before)
        for column, source in self.sources.items():
            if source is None or (is_hidden(column) and value_at(cells, source) is ABSENT):
                value = self._filler(column, twin)
                if value is not ABSENT and (not twin or self._varies(column)):
                    guessed.add(column)
            elif before is not None and same(value_at(cells, source), value_at(before, source)):
                value = twin.get(column, ABSENT)
            else:
                value = self._value(placed, column, value_at(cells, source))
                may_be_guess = bool(saved.records)  # No call wrote a row that cites records.
                if not (may_be_guess or same(value, twin.get(column, ABSENT))):
                    guessed.discard(column)
            if saved.doubted.get(source or "") == "guessed":
                guessed.add(column)
            row[column] = value
        if REST in self._table.stored and (rest := self._rest(cells)) != twin.get(REST, {}):
            row[REST] = rest
        if guessed != set(twin.get(GUESSED, ())):
            row[GUESSED] = sorted(guessed)
        return {name: value for name, value in row.items() if value is not ABSENT}

    def check(self, placed: Placed, shown: dict[str, dict[str, Row]], identity: str) -> None:
        """Refuse a saved value that no stored column took, unless the finished state shows it all the same."""
        saved, twin = placed.row, self._twins.get(placed.twin or "") if placed.twin is not None else None
        before = dict(flattened(saved.before or {}))
        for path, value in flattened(saved.cells or {}):
            if same(value, before.get(path, ABSENT)) or any(overlap(path, c) for c in self._source.computed):
                continue
            if self._is_stored(path, saved.cells or {}) or saved.doubted.get(path) == "guessed":
                continue
            if isinstance(self._table.computed.get(path), Supplied):  # The user has corrected it.
                continue
            now = self._shown_at(shown, shown[self._table.name][identity], path)
            if reference := self._table.references.get(path):
                value = self._references.resolved(reference, value)
            if not (same(now, value) or self._was_left_alone(path, value, twin, saved.before is not None, now)):
                what = "has no column for it" if now is ABSENT else "works out another value for it"
                problem = f"{self._source.name}.{path} cannot be kept, because this build {what}"
                raise MigrationError(problem, saved.pointer)

    def _source_of(self, column: str) -> str | None:
        """The same path if the file has it. Otherwise it is a spare saved column that holds what this one does."""
        if any(overlap(column, saved) for saved in self._saved):
            variants = variants_of(column, self._saved)
            variants = [path for path in variants if column not in variants or not self._is_taken(path, column)]
            return max([column, *variants], key=lambda path: sum(self._agreements(column, path)))
        columns = (*self._table.stored, *self._table.computed)
        spare = [saved for saved in self._saved if not any(overlap(saved, own) for own in columns)]
        if column in self._table.references:
            spare = [saved for saved in spare if self._refers_like(column, saved)]
        elif not any(not is_blank(self._twins[one.twin].get(column)) for one in self._rows if one.twin is not None):
            return None
        return only(saved for saved in spare if all(self._agreements(column, saved)))

    def _is_taken(self, path: str, rival: str) -> bool:
        """Whether a saved path fits this build's column of the same name at least as well as it fits a rival."""
        return path in self._table.stored and sum(self._agreements(path, path)) >= sum(self._agreements(rival, path))

    def _agreements(self, column: str, path: str) -> list[bool]:
        """For each recorded row in the file, whether a saved path holds what this build's column does."""
        reference, found = self._table.references.get(column), []
        for one in (one for one in self._rows if one.twin is not None and one.row.likeness):
            value = value_at(one.row.likeness, path)
            value = self._references.resolved(reference, value) if reference else value
            found.append(same(value, self._twins[one.twin or ""].get(column, ABSENT)))
        return found

    def _refers_like(self, column: str, saved: str) -> bool:
        """Whether a saved column could be this reference. Only those that no answer shows change their names."""
        values = [one.row.cells[saved] for one in self._rows if one.row.cells and saved in one.row.cells]
        resolved = (self._references.resolved(self._table.references[column], value) for value in values)
        return (is_hidden(saved) or is_hidden(column)) and ABSENT not in resolved

    def _expanded(self, placed: Placed, cells: Row) -> Row:
        """The cells, with each id that this build holds as a whole object replaced by that object."""
        expanded = dict(cells)
        for name in cells.keys() - self._table.references.keys():
            if any(overlap(name, column) for column in self.sources):
                expanded[name] = self._references.embedded(self._table.name, name, cells[name])
                if expanded[name] is ABSENT:
                    problem = f"{self._source.name}.{name} names a row that this build cannot embed"
                    raise MigrationError(problem, placed.row.pointer)
        return expanded

    def _value(self, placed: Placed, column: str, value: Json) -> Json:
        if value is ABSENT or not (reference := self._table.references.get(column)):
            return value
        if (resolved := self._references.resolved(reference, value)) is ABSENT:
            problem = f"{self._source.name}.{column} refers to no row of {reference.table}"
            raise MigrationError(problem, placed.row.pointer)
        return resolved

    def _filler(self, column: str, twin: Row) -> Json:
        """For a column that the file lacks: the recorded value, or in a new row what its saved siblings all have."""
        if twin:
            return twin.get(column, ABSENT)
        siblings = [self._twins[one.twin] for one in self._rows if one.twin is not None] or list(self._twins.values())
        values = [sibling.get(column, ABSENT) for sibling in siblings]
        if not values or ABSENT in values:
            return ABSENT
        if len(set(map(frozen, values))) == 1:
            return values[0]
        if column in self._table.references and is_hidden(column):  # No list would show a row with no parent.
            self.has_guessed_parent = True
            return values[0]
        return self._table.defaults.get(column, ABSENT)

    def _varies(self, column: str) -> bool:
        """Whether the saved build may have worked out a value for this column that is not the recorded one."""
        values = {frozen(self._twins[one.twin].get(column)) for one in self._rows if one.twin is not None}
        return column not in self._table.references and (len(values) > 1 or not self._source.whole)

    def _rest(self, cells: Row) -> Row:
        """The members that a schemaless table keeps beside its columns."""
        taken = [*filter(None, self.sources.values()), *self._table.computed, *self._source.computed]
        return {name: v for name, v in cells.items() if not (is_hidden(name) or any(overlap(name, t) for t in taken))}

    def _is_stored(self, path: str, cells: Row) -> bool:
        """Whether a stored column took the saved cell at this path."""
        for column, source in self.sources.items():
            takes_only_a_key = column in self._table.references and path != source
            if source is not None and overlap(path, source) and not takes_only_a_key:
                return True
        return REST in self._table.stored and any(overlap(path, name) for name in self._rest(cells))

    def _shown_at(self, shown: dict[str, dict[str, Row]], cells: Row, path: str) -> Json:
        """A row's value at a path, which may lead through a reference into another row."""
        for column, reference in self._table.references.items():
            if path.startswith(f"{column}.") and path not in cells:
                other = shown[reference.table].get(str(cells.get(column)), {})
                return value_at(cells_of(other), path.removeprefix(f"{column}."))
        return value_at(cells, path)

    def _was_left_alone(self, path: str, value: Json, twin: Row | None, is_known_change: bool, now: Json) -> bool:
        """Whether a value is one that the saved build kept from the capture, and not one that somebody chose."""
        if self._is_supplied_by_dialect(path, value, is_shown=now is not ABSENT):
            return True
        if is_known_change:
            return False
        if now is not ABSENT:
            alike = [twin] if twin is not None else self._twins.values()
            return is_blank(value) or any(same(value, self._shown_at(self._recorded.rows, c, path)) for c in alike)
        recorded = self._recorded.values_of(member_of(path))
        held = {frozen(leaf) for leaf in as_list(value) if not isinstance(leaf, dict | list)}
        if twin is not None:
            return is_blank(value) or is_hidden(path) or (held <= recorded and texts_in(value) <= self._recorded.texts)
        return is_blank(value) or (bool(held) and held == recorded)

    def _is_supplied_by_dialect(self, path: str, value: Json, *, is_shown: bool) -> bool:
        """Whether a value, such as a cursor or a translation, is now made by a dialect and needs no column.

        No request sends such a member. The saved build copied it from the capture, or made it up for a new row.
        """
        recorded = self._recorded
        member = path if recorded.values_on_wire(path) else member_of(path)  # `@odata.context` is one member.
        plain, on_wire = recorded.values_of(member), recorded.values_on_wire(member)
        if not recorded.is_decoded or (recorded.is_sent(member) and VARIANT not in path):
            return False
        if frozen(value) in on_wire - plain:
            return True
        is_filled_in = path == PLACE or frozen(value) in on_wire or bool(on_wire and not plain)
        return not is_shown and is_filled_in
