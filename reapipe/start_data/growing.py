"""Grow a state by playing out a year of use. Each new row is a variation of an example, under parents made before it.

Starting from a whole example keeps the proportions of each enum, and the columns that go together.
"""

import random
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping

from reapipe.capture.document import Notice
from reapipe.engine.state import RowSet, State
from reapipe.episodes.loading import Served
from reapipe.episodes.variations import owners_of
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import IDENTITY, POSITION, Row, as_list, is_blank, text
from reapipe.model.words import stems
from reapipe.refusal import Refusal
from reapipe.start_data.counters import Generated
from reapipe.start_data.files import STAGE
from reapipe.start_data.mirrors import with_mirrors
from reapipe.start_data.profiles import Profile, depth, profiles_of
from reapipe.start_data.texts import Texts
from reapipe.start_data.times import Year
from reapipe.start_data.varying import Variation

_FAN_OUT = 3
"""How much faster a table grows than the one that it belongs to, and than one that it merely refers to."""
_MOST_FAILURES = 200
"""A table is full once so many rows in a row found no parents or no free key, or broke the schema."""
_SMALLEST_ROW = 80
"""The fewest bytes that a row takes in a state document."""
_FEW_COLUMNS = 4


def grown(served: Served, state: State, wanted: int) -> tuple[State, list[Notice]]:
    """The state with `wanted` rows in all, and a notice if it cannot have just so many."""
    if wanted * _SMALLEST_ROW > served.max_state_bytes:
        cause = f"{wanted} rows do not fit in {served.max_state_bytes} bytes."
        raise Refusal(STAGE, "resource_constraint", cause, "--max-state-bytes raises the limit.")
    profiles = profiles_of(served.environment, state)
    growth, rng = _Growth(served, profiles, state), random.Random("tables")
    shares = {name: _share(profiles, name) for name in profiles if _can_grow(profiles, name)}
    had = size = sum(state.tables[name].count() for name, profile in profiles.items() if profile.table.key)
    failures = Counter[str]()
    while size < wanted and shares:
        (name,) = rng.choices(list(shares), list(shares.values()))
        added = growth.add(profiles[name], (size - had + rng.random()) / (wanted - had))
        size, failures[name] = size + added, 0 if added else failures[name] + 1
        if failures[name] > _MOST_FAILURES:
            del shares[name]
    why = "No row is removed." if size > wanted else "Its tables are fixed lists, or lack examples or free values."
    notices = [Notice("not-grown", f"The start state has {size} rows, not {wanted}. {why}")] * (size != wanted)
    state = state._replace(tables={name: RowSet.of(rows) for name, rows in growth.rows.items()})
    return with_mirrors(profiles, served.environment.initial, state), notices


def _can_grow(profiles: Mapping[str, Profile], name: str) -> bool:
    """Not a document, and not a fixed vocabulary: a list that no call adds to, and that is tiny or looks like one."""
    profile = profiles[name]
    if not (profile.table.key and profile.examples):
        return False
    if profile.inserted or profile.is_people:
        return bool(profile.inserted) or len(profile.examples) > 1
    if len(profile.examples) <= 2 or not lexicon.VOCABULARIES.isdisjoint(stems(name)[-1:]):
        return False
    is_bare = not (profile.references or profile.stamps) and len(profile.layout.columns) <= _FEW_COLUMNS
    return not (is_bare and _is_chosen_from(profiles, name))


def _is_chosen_from(profiles: Mapping[str, Profile], name: str) -> bool:
    """Whether rows refer to this table, though none belongs to it, as with labels."""
    links = [(one, column) for one in profiles.values() for column, to in one.references.items() if to.table == name]
    links = [(one, column) for one, column in links if one.table.key and one.table.name != name]
    return bool(links) and not any(column in one.owners for one, column in links)


def _share(profiles: Mapping[str, Profile], name: str) -> float:
    steps = depth(profiles, name) - _is_chosen_from(profiles, name)
    return len(profiles[name].examples) * float(_FAN_OUT) ** steps


class _Pool:
    """Rows to refer to. Each has a popularity of its own, so that a few get many children and many get few."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self._sums: list[float] = []

    def add(self, row: Row, popularity: float) -> None:
        self.rows.append(row)
        self._sums.append(popularity + (self._sums[-1] if self._sums else 0))

    def draw(self, rng: random.Random) -> Row:
        return self.rows[bisect(self._sums, rng.random() * self._sums[-1], hi=len(self.rows) - 1)]


class _Growth:
    def __init__(self, served: Served, profiles: Mapping[str, Profile], state: State) -> None:
        environment = served.environment
        self._profiles, self._rng = profiles, random.Random("rows")
        self.rows = {name: list(rows.where()) for name, rows in state.tables.items()}
        self._year = Year(environment.scope(state, {}).now)
        self._position = 1 + max((row[POSITION] for rows in self.rows.values() for row in rows), default=0)
        texts, generated = Texts(self._rng), Generated(environment, self.rows)
        self._variations = {
            name: Variation(profile, self.rows[name], generated, texts, self._year)
            for name, profile in profiles.items()
        }
        self._examples = {name: {row[IDENTITY]: row for row in one.examples} for name, one in profiles.items()}
        self._pools: dict[tuple[str, ...], _Pool] = defaultdict(_Pool)
        """Each table's rows: all, those made from each example, and those under each parent."""
        self._keys: set[tuple[str, ...]] = set()
        self._claims: dict[str, set[Hashable]] = defaultdict(set)
        self._scope = environment.scope(state, {})
        self._has_constraints = any(profile.constraints for profile in profiles.values())
        """Only then does the scope get the new rows, which a constraint on a computed column may read."""
        for name, rows in self.rows.items():
            for row in rows:
                self._admit(profiles[name], row, row)

    def add(self, profile: Profile, share_of_year: float) -> bool:
        """Try to add one row, made that far into the year."""
        table, example = profile.table, self._rng.choice(profile.examples)
        if (linked := self._links(profile, example)) is None:
            return False
        row = self._variations[table.name].of(example, *linked, self._year.at(share_of_year))
        if _key(profile, row) in self._keys:
            return False
        row[IDENTITY] = text(row[table.key[0]]) if table.stable else f"+{self._position}"
        row[POSITION], constraints = self._position, profile.constraints
        if any(constraints.breach(self._scope, row, name, self._claims[table.name]) for name in constraints.columns):
            return False
        if self._has_constraints:
            self._scope.change(table.name, {row[IDENTITY]: row})
        self._position += 1
        self.rows[table.name].append(row)
        self._admit(profile, row, example)
        return True

    def _admit(self, profile: Profile, row: Row, example: Row) -> None:
        self._keys.add(_key(profile, row))
        self._claims[profile.table.name] |= profile.constraints.claims(self._scope, row, profile.constraints.unique)
        popularity = self._rng.lognormvariate(0, 1)
        for group in ((), (example[IDENTITY],), *self._parents(profile, row).items()):
            self._pools[profile.table.name, *group].add(row, popularity)

    def _parents(self, profile: Profile, row: Row) -> dict[str, str]:
        """What a row belongs to, but for people: whoever wrote an issue need not own its repository."""
        owners = owners_of(profile.table, row).items()
        return {table: identity for table, identity in owners if not self._profiles[table].is_people}

    def _links(self, profile: Profile, example: Row) -> tuple[Row, list[tuple[Row, Row]]] | None:
        """A new row's references, and each row that the example names with the one that takes its place.

        They are blank where the example's are. None if there is no row yet for it to belong to.
        """
        links: Row = {}
        chosen: dict[tuple[str, str], Row] = {}
        parents: dict[str, str] = {}
        for column in dict.fromkeys([*profile.owners, *profile.references]):
            reference, named = profile.references[column], as_list(example.get(column))
            if all(is_blank(one) or one == reference.blank for one in named):
                continue
            target, cells = self._profiles[reference.table], list[Json]()
            for old in map(text, named):
                row = chosen.get((reference.table, old)) if not _stays(profile, column, target) else None
                if row := row or self._choose(profile, column, old, parents):
                    chosen[reference.table, old] = row
                    cells.append(profile.naming(column, target.table, row))
                    if column in profile.owners:
                        parents |= self._parents(target, row) | self._parents(profile, {column: row[IDENTITY]})
            if not cells and column in profile.owners:
                return None
            links[column] = list(dict.fromkeys(cells)) if reference.many else next(iter(cells), reference.blank)
        replaced = [(self._examples[table].get(old, {}), row) for (table, old), row in chosen.items()]
        return links, replaced

    def _choose(self, profile: Profile, column: str, old: str, parents: Mapping[str, str]) -> Row | None:
        """A row for a reference: one with the same parent, as an issue's labels are of its repository.

        Failing that, it is one made from the row that the example names, so that files lie in folders, not in files.
        """
        target = self._profiles[profile.references[column].table]
        name = target.table.name
        if _stays(profile, column, target) and (caller := self._pools[name, old].rows):
            return caller[0]
        its_parents = self._parents(target, self._examples[name].get(old, {}))
        if shared := [table for table in its_parents if table in parents]:
            pool = self._pools[name, shared[0], parents[shared[0]]]
        else:
            pool = self._pools[(name,) if target.is_people or not self._pools[name, old].rows else (name, old)]
        return pool.draw(self._rng) if pool.rows else None


def _stays(profile: Profile, column: str, target: Profile) -> bool:
    """Whether every example is filed under one person. That is the caller, whose lists show no other's rows."""
    is_filed = column in profile.layout.parents or profile.owners == [column]
    held = profile.values(column)
    return is_filed and target.is_people and all(one == held[0] for one in held)


def _key(profile: Profile, row: Row) -> tuple[str, ...]:
    """What no two rows share."""
    return profile.table.name, *(text(row.get(column)) for column in profile.stored_key)
