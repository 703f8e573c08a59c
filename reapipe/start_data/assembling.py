"""Put a folder's entries and the recorded rows of the other tables together as one state."""

from collections.abc import Mapping
from itertools import count
from operator import itemgetter
from pathlib import Path

from reapipe.capture.document import Notice
from reapipe.engine.environment import Environment
from reapipe.engine.indexes import serial
from reapipe.engine.state import RowSet, State
from reapipe.model import lexicon
from reapipe.model.expressions import Next
from reapipe.model.values import IDENTITY, POSITION, Row, is_scalar, text
from reapipe.model.words import stems
from reapipe.start_data.checking import checked
from reapipe.start_data.counters import Generated
from reapipe.start_data.files import Entry, heading_of, read_folder
from reapipe.start_data.filling import Filler
from reapipe.start_data.linking import Linker
from reapipe.start_data.mirrors import with_mirrors
from reapipe.start_data.profiles import Profile, instant


def assembled(environment: Environment, profiles: Mapping[str, Profile], folder: Path) -> tuple[State, list[Notice]]:
    """The state, and what became of the references that no longer hold and of the cells that are computed."""
    entries = read_folder(folder, profiles)
    for name, own in entries.items():
        _leave_out_blanks(profiles[name], own)
    given = {(name, column) for name, own in entries.items() for entry in own for column in entry.row}
    in_order = {name: list(own) for name, own in entries.items()}  # As in their files; assembling sorts them by age.
    assembly = _Assembly(environment, profiles, entries)
    for profile in profiles.values():
        assembly.identify(profile)
    for profile in profiles.values():
        assembly.link(profile, profile.owners)
        assembly.fill(profile)
    for profile in profiles.values():
        assembly.link(profile, [column for column in profile.references if column not in profile.owners])
    state = with_mirrors(profiles, environment.initial, assembly.state, given)
    return state, assembly.notices + checked(environment, profiles, state, in_order)


class _Assembly:
    """Rows are its own copies, and are completed in place. The state is made anew after each step."""

    def __init__(
        self, environment: Environment, profiles: Mapping[str, Profile], entries: dict[str, list[Entry]]
    ) -> None:
        entries = {name: own for name, own in entries.items() if own or profiles[name].table.key}
        self._environment, self._profiles, self._entries = environment, profiles, entries
        self.state = recorded = environment.initial
        self._rows = {
            name: [entry.row for entry in entries[name]] if name in entries else list(map(dict, rows.where()))
            for name, rows in recorded.tables.items()
        }
        self._generated, self._positions = Generated(environment, self._rows), count(recorded.inserted)
        self.notices: list[Notice] = []

    def identify(self, profile: Profile) -> None:
        """Give each of the user's rows its identity, and a key if that does not depend on its parent."""
        table, entries, taken = profile.table, self._entries.get(profile.table.name, []), set[str]()
        if not table.key and len(entries) > 1:
            entries[1].refuse(f"{table.name} is a document, which has one row.")
        if entries and not table.key:
            entries[0].row.update(_plain_cells(profile, table.rows[0]) | entries[0].row if table.rows else {})
        given = {text(entry.row.get(table.key[0])) for entry in entries} if table.stable else set()
        entries[:] = _oldest_first(profile, entries)
        for entry in entries:
            row, position = entry.row, next(self._positions)
            if table.stable:
                key = table.key[0]
                if key not in row and (namesake := _namesake(profile, row)) and namesake[IDENTITY] not in given:
                    row[key] = namesake[key]
                    given.add(namesake[IDENTITY])
                self._generate(profile, entry, key)
                if not is_scalar(row.get(key)):
                    entry.refuse(f"A row of {table.name} needs its {heading_of(profile, key)}.")
            row[IDENTITY] = text(row[table.key[0]]) if table.stable else f"+{position}" if table.key else ""
            row[POSITION] = position
            if row[IDENTITY] in taken:
                entry.refuse(f"Another row has the {table.key[0]} {row[IDENTITY]!r}.", table.key[0])
            taken.add(row[IDENTITY])
        self._store(profile)

    def link(self, profile: Profile, columns: list[str]) -> None:
        """Tie up some references of a table. A recorded row that loses a row of its own table may take others along."""
        name = profile.table.name
        for column in columns:
            entries = self._entries.get(name, [])
            if profile.references[column].table == name and not profile.table.stable:
                entries = self._link_from_the_roots(profile, column, entries)
            linker = Linker(self._environment, self._profiles, profile, column, self.state)
            for entry in entries:
                linker.link_entry(entry)
            before = len(self._rows[name])
            if name not in self._entries:
                self._rows[name] = list(filter(linker.keeps_recorded, self._rows[name]))
            self.notices += linker.notices()
            self._store(profile)
            if len(self._rows[name]) < before and profile.references[column].table == name:
                self.link(profile, [column])

    def fill(self, profile: Profile) -> None:
        """Fill the plain columns. Rows that give no time are a second apart, in the order of their file."""
        if not (entries := self._entries.get(profile.table.name)):
            return
        table, filler = profile.table, Filler(self._environment, profile)
        scope = self._environment.scope(self.state, {})
        generated = [column for column in profile.generators if not profile.is_optional(column)]
        for entry in entries:
            for column in generated:
                self._generate(profile, entry, column)
            if missing := [name for name in table.key if name in table.stored and name not in entry.row]:
                entry.refuse(f"A row of {table.name} needs its {heading_of(profile, missing[0])}.")
            filler.fill(scope, entry.row)
            scope.change(table.name, {entry.row[IDENTITY]: entry.row})
            scope.now += 1
        self._store(profile)
        self._check_unique(profile, entries)

    def _link_from_the_roots(self, profile: Profile, column: str, entries: list[Entry]) -> list[Entry]:
        """Link a tree level by level, since a key such as a path needs the parent's. Returns the entries left over."""
        linked: list[Row] = []
        while entries:
            state = self.state._replace(tables=self.state.tables | {profile.table.name: RowSet.of(linked)})
            linker, waiting = Linker(self._environment, self._profiles, profile, column, state), []
            for entry in entries:
                if linker.can_link(entry):
                    linker.link_entry(entry)
                    linked.append(entry.row)
                else:
                    waiting.append(entry)
            if len(waiting) == len(entries):
                break
            entries = waiting
        self._store(profile)
        return entries

    def _check_unique(self, profile: Profile, entries: list[Entry]) -> None:
        scope, compile = self._environment.scope(self.state, {}), self._environment.compiler
        for columns in profile.unique:
            readers, seen = [compile.reader(profile.table.name, column) for column in columns], set()
            for entry in entries:
                cells = [read(scope, entry.row) for read in readers]
                if (spelt := tuple(map(text, cells))) in seen and (columns == profile.table.key or all(cells)):
                    headings = " and ".join(heading_of(profile, column) for column in columns)
                    entry.refuse(f"Another row has the same {headings}.")
                seen.add(spelt)

    def _generate(self, profile: Profile, entry: Entry, column: str) -> None:
        if column not in entry.row and (node := profile.generators.get(column)):
            entry.row[column] = self._generated.value(node, entry.row, next(iter(profile.values(column)), None))

    def _store(self, profile: Profile) -> None:
        rows = RowSet.of(sorted(self._rows[profile.table.name], key=itemgetter(POSITION)))
        self.state = self.state._replace(tables=self.state.tables | {profile.table.name: rows})


def _leave_out_blanks(profile: Profile, entries: list[Entry]) -> None:
    """A row with a null key or number would have no address. `Linker` sees to a null parent."""
    for column in filter(profile.is_needed, profile.layout.columns):
        for entry in entries if column not in profile.references else ():
            if profile.is_blank(column, entry.row.get(column)):
                entry.row.pop(column, None)


def _oldest_first(profile: Profile, entries: list[Entry]) -> list[Entry]:
    """An API often lists the newest first. Where the recorded rows ascend by number or time, the user's do too."""
    numbered = [column for column in profile.table.key if isinstance(profile.generators.get(column), Next)]
    created = [column for column in profile.stamps if not lexicon.CREATED.isdisjoint(stems(column))]

    def age(row: Row, column: str) -> float:
        clock = instant(column, row.get(column))
        return clock.seconds if clock else serial(row.get(column))

    for column in (*numbered, *created) if profile.table.stable else ():
        recorded = [age(row, column) for row in profile.table.rows]
        if recorded == sorted(recorded) and all(entry.row.get(column) for entry in entries):
            return sorted(entries, key=lambda entry: age(entry.row, column))
    return entries


def _namesake(profile: Profile, row: Row) -> Row | None:
    """The one recorded row that has the same name, unless that name may mean another row under another parent."""
    for column in (*sorted(profile.looked_up), profile.table.label or ""):
        if isinstance(name := row.get(column), str) and column not in profile.references:
            found = [recorded for recorded in profile.table.rows if recorded.get(column) == name]
            return found[0] if len(found) == 1 and (column in profile.looked_up or not profile.owners) else None
    return None


def _plain_cells(profile: Profile, row: Row) -> Row:
    return {
        name: cell for name, cell in row.items() if name in profile.layout.columns and name not in profile.references
    }
