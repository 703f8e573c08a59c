"""Tie up one reference column: in the user's rows as they spell it, and in recorded rows as far as it still holds."""

from collections.abc import Iterator, Mapping

from reapipe.capture.document import Notice
from reapipe.engine.environment import Environment
from reapipe.engine.state import State
from reapipe.episodes.variations import owners_of
from reapipe.jsontext import Json
from reapipe.model.expressions import Const, Doubted
from reapipe.model.values import ABSENT, IDENTITY, Row, as_list, is_blank, number, text
from reapipe.start_data.files import Entry, heading_of
from reapipe.start_data.names import Names, agree
from reapipe.start_data.profiles import Profile


class Linker:
    def __init__(
        self, environment: Environment, profiles: Mapping[str, Profile], profile: Profile, column: str, state: State
    ) -> None:
        self._profile, self._column, self._heading = profile, column, heading_of(profile, column)
        self._reference = reference = profile.references[column]
        self._target, self._rows = profiles[reference.table], state.tables[reference.table]
        self._names = Names(environment, self._target, state)
        self._recorded_ids = environment.documents.ids(environment.initial, [reference.table])[reference.table]
        recorded = (text(one) for row in profile.table.rows for one in as_list(row.get(column)))
        self._dangling = set(recorded) - self._recorded_ids.keys()
        """The values by which the capture's own rows refer to nothing."""
        linked = profile.owners[: profile.owners.index(column)] if column in profile.owners else profile.owners
        self._parents = [name for name in linked if not profiles[profile.references[name].table].is_people]
        """The references that tell rows of one name apart: an issue means the label of its own repository."""
        self._is_needed, self._has_empty_key = profile.is_needed(column), "" in self._recorded_ids.values()
        self._may_cross = self._is_seen_to_cross()
        made = profile.inserted.get(column)
        made = made.of if isinstance(made, Doubted) else made
        self._fixed = text(made.value) if isinstance(made, Const) and not self._is_blank(made.value) else None
        """The row that every create names, which is usually the caller."""
        self._dropped = self._cleared = 0

    def can_link(self, entry: Entry) -> bool:
        """Whether the entry names nothing, or only rows that are there by their keys."""
        named = as_list(entry.row.get(self._column))
        return all(self._is_blank(one) or self._names.with_id(text(one)) for one in named)

    def link_entry(self, entry: Entry) -> None:
        value = entry.row.get(self._column, ABSENT)
        if value is ABSENT or (self._is_needed and self._is_blank(value)):
            value = self._implied(entry)
        elif self._reference.many and value is not None:
            value = [self._resolved(entry, one) for one in as_list(value)]
        elif isinstance(value, list):
            entry.refuse(f"{self._heading} takes one row of {self._reference.table}, not a list.", self._heading)
        else:
            value = self._resolved(entry, value)
        if value is not ABSENT:
            entry.row[self._column] = value

    def keeps_recorded(self, row: Row) -> bool:
        """Point a recorded row at the rows that now have the keys it named. False if its owner is gone."""
        cells, left = as_list(row.get(self._column)), []
        for cell in cells:
            recorded_id = self._recorded_ids.get(text(cell))
            if recorded_id is not None and (other := self._names.with_id(recorded_id)):
                left.append(cell if self._target.table.stable else other[IDENTITY])
            elif recorded_id is None or self._reference.on_delete == "keep":
                left.append(cell)
        if len(left) < len(cells) and self._column in self._profile.owners and self._profile.table.key:
            self._dropped += 1
            return False
        if left != cells:
            row[self._column] = left if self._reference.many else next(iter(left), self._reference.blank)
        self._cleared += len(left) < len(cells)
        return True

    def notices(self) -> Iterator[Notice]:
        table, target = self._profile.table.name, self._reference.table
        if self._dropped:
            yield Notice("start-dropped", f"Dropped {self._dropped} of the recorded {table}: their {target} are gone.")
        if self._cleared:
            cause = f"Took {target} that are gone out of `{self._heading}` in {self._cleared} of the recorded {table}."
            yield Notice("start-cleared", cause)
        if self._fixed in self._recorded_ids and not self._rows.get(self._fixed):
            cause = f"New {table} get the {self._heading} {self._fixed}, but {target} has no such row."
            yield Notice("start-lacks-row", f"{cause} Give one of your rows that key.")

    def _is_seen_to_cross(self) -> bool:
        """Whether any example refers to a row under another parent than its own."""
        owners = {row[IDENTITY]: owners_of(self._target.table, row) for row in self._target.examples}
        return not all(
            agree(self._parents_of(row), owners.get(text(one), {}))
            for row in self._profile.examples
            for one in as_list(row.get(self._column))
        )

    def _parents_of(self, row: Row) -> dict[str, str]:
        held = {name: row[name] for name in self._parents if not self._profile.is_blank(name, row.get(name))}
        return owners_of(self._profile.table, held)

    def _is_blank(self, value: Json) -> bool:
        """An empty text may be a row's key, as it is of a root folder."""
        return self._profile.is_blank(self._column, value) and not (value == "" and self._has_empty_key)

    def _resolved(self, entry: Entry, value: Json) -> Json:
        if self._is_blank(value):
            return value if is_blank(value) else self._reference.blank
        try:
            return self._naming(self._names.find(value, self._parents_of(entry.row), may_cross=self._may_cross))
        except LookupError as error:
            if text(value) in self._dangling or (self._reference.on_delete == "keep" and number(value) is not None):
                is_text = any(isinstance(one, str) for one in self._profile.values(self._column))
                return value if is_text or number(value) is None else number(value)
            entry.refuse(f"{self._heading}: {error}", self._heading)

    def _implied(self, entry: Entry) -> Json:
        """The owner whose URL the entry's start with; or none, if that may be; or the caller; or the only one."""
        is_owner, held = self._column in self._profile.owners, self._profile.examples
        if is_owner and not self._target.is_people and (owner := self._names.addressed_in(entry.shown.values())):
            return self._naming(owner)
        for example in (row for row in held if self._is_blank(row.get(self._column, ABSENT))):
            return example.get(self._column, ABSENT)
        if not is_owner:
            return [] if self._reference.many else self._reference.blank
        if caller := self._rows.get(self._fixed or ""):
            return self._naming(caller)
        if self._rows.count() != 1:
            table, target = self._profile.table.name, self._reference.table
            entry.refuse(f"A row of {table} needs its {self._heading}, which is a row of {target}.")
        return self._naming(self._rows.where()[0])

    def _naming(self, row: Row) -> Json:
        return self._profile.naming(self._column, self._target.table, row)
