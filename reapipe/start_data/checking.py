"""Hold the user's finished rows against the schema, and their computed cells against what the copy computes."""

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from reapipe.capture.document import Notice
from reapipe.engine.environment import Environment
from reapipe.engine.scope import FAULTS, Unanswerable
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.mistakes import text_of, yaml_lines
from reapipe.model.expressions import ROW, Column, Expr, Object
from reapipe.model.printing import spell
from reapipe.model.values import ABSENT, IDENTITY, VARIANT, Row, as_list, frozen, is_blank, pick, text
from reapipe.start_data.files import STAGE, Entry, heading_of, stored_columns
from reapipe.start_data.names import Names
from reapipe.start_data.profiles import Profile

_LONGEST_FORMULA = 120


def checked(
    environment: Environment, profiles: Mapping[str, Profile], state: State, entries: Mapping[str, list[Entry]]
) -> list[Notice]:
    """Refuse the first row that breaks the schema. The notices are about cells that the state could not keep."""
    for name, own in entries.items():
        if profiles[name].constraints:
            _check_constraints(environment, profiles[name], state, own)
    computed = _Computed(environment, profiles, state)
    return [notice for name, own in entries.items() for notice in computed.notices(profiles[name], own)]


def _check_constraints(environment: Environment, profile: Profile, state: State, entries: list[Entry]) -> None:
    """A cell that is as recorded is not the user's mistake, even where the schema contradicts the capture."""
    constraints, table, taken = profile.constraints, profile.table, set[Hashable]()
    scope, before = environment.scope(state, {}), environment.scope(environment.initial, {})
    ids, recorded_ids = (environment.documents.ids(one.state, [table.name])[table.name] for one in (scope, before))
    recorded = {recorded_ids[row[IDENTITY]]: row for row in before.state.tables[table.name].where()}

    def is_as_recorded(row: Row, column: str) -> bool:
        old, tables = recorded.get(ids[row[IDENTITY]]), environment.compiler.tables
        loose = [name for name, to in table.references.items() if not tables[to.table].stable]
        compared = (column, *(name for name in constraints.unique.get(column, ()) if name not in loose))
        return old is not None and all(
            text(constraints.cell(scope, row, name)) == text(constraints.cell(before, old, name)) for name in compared
        )

    own = []
    for entry in entries:
        kept = [column for column in constraints.columns if is_as_recorded(entry.row, column)]
        taken |= constraints.claims(scope, entry.row, kept)
        own.append([column for column in constraints.columns if column not in kept])
    filled = set(constraints.required) & set(table.stored) - {*profile.owners, *profile.generators}
    for entry, columns in zip(entries, own, strict=True):
        left_out = filled - stored_columns(profile, entry.shown).keys() if filled and table.key else set()
        for column in columns:
            if column in left_out:
                entry.refuse(constraints.missing(column))
            if cause := constraints.breach(scope, entry.row, column, taken):
                entry.refuse(cause, column if column in entry.shown else heading_of(profile, column))
        taken |= constraints.claims(scope, entry.row, columns)


class _Computed:
    """Finds the members that a file gives, and that answers will show otherwise."""

    def __init__(self, environment: Environment, profiles: Mapping[str, Profile], state: State) -> None:
        self._compile, self._scope = environment.compiler, environment.scope(state, {})
        self._formula = cache(self._compile.formula)
        self._names: Callable[[str], Names] = cache(lambda table: Names(environment, profiles[table], state))
        self._lines = cache(lambda file: yaml_lines(text_of(STAGE, file)))

    def notices(self, profile: Profile, entries: list[Entry]) -> Iterator[Notice]:
        """One for each member, at the first row where it differs."""
        for member, formulas in self._members(profile).items():
            for entry in entries:
                given = entry.shown.get(member, pick(entry.shown, tuple(member.split("."))))
                if given is ABSENT or stored_columns(profile, {member: given}):
                    continue
                if not any(self._agrees(profile, entry.row, member, formula, given) for formula in formulas):
                    how = spell(formulas[0])
                    how = how if len(how) <= _LONGEST_FORMULA else f"{how[:_LONGEST_FORMULA]}…"
                    cause = f"`{member}` is not kept as given, since {profile.table.name} computes it: {how}"
                    yield Notice("start-computed", f"{self._where(entry, member)}: {cause}")
                    break

    def _members(self, profile: Profile) -> dict[str, list[Expr]]:
        """The computed columns, and what the table's shapes show beside columns, each with its formulas."""
        table = profile.table
        found = {name: [formula] for name, formula in table.computed.items() if VARIANT not in name}
        columns = {name.partition(".")[0] for name in (*table.stored, *table.computed)}
        for shape in self._compile.shapes.values():
            if isinstance(shape, Object) and _is_of(shape, table.name):
                for name, formula in shape.members:
                    if name in profile.layout.members and (name in table.computed or name not in columns):
                        found.setdefault(name, []).append(formula)
        return found

    def _agrees(self, profile: Profile, row: Row, member: str, formula: Expr, given: Json) -> bool:
        with suppress(Unanswerable, *FAULTS):
            value = self._formula(formula)(self._scope, row)
            if frozen(value) == frozen(given) or text(value) == text(given) or (is_blank(value) and is_blank(given)):
                return True
            if reference := profile.table.references.get(member):
                names, rows = self._names(reference.table), as_list(value)
                cells = given.split(",") if reference.many and isinstance(given, str) else as_list(given)
                named = [names.called(one.strip() if isinstance(one, str) else one) for one in cells]
                return len(named) == len(rows) and all(any(text(row) in one for one in named) for row in rows)
        return False

    def _where(self, entry: Entry, member: str) -> str:
        """The file is named without its folder, since Evidence holds no path."""
        if entry.file is None:
            return "The state document"
        line = entry.at if isinstance(entry.at, int) else self._lines(entry.file)((*entry.at, member))
        return entry.file.name + f":{line}" * bool(line)


def _is_of(shape: Object, table: str) -> bool:
    return any(isinstance(part, Column) and (part.table, part.of) == (table, ROW) for _, part in shape.members)
