"""Keep a stored list in step with the references that it mirrors, as an author's `posts` does each post's `author`."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping

from reapipe.engine.state import RowSet, State
from reapipe.model.values import IDENTITY, Row, as_list, text
from reapipe.start_data.profiles import Profile


def with_mirrors(
    profiles: Mapping[str, Profile], recorded: State, state: State, given: Container[tuple[str, str]] = ()
) -> State:
    """The state with each such list worked out again, but for the tables' columns that the user has `given`."""
    done = set[tuple[str, str]]()
    for profile, column, target, back, is_whole in _mirrors(profiles, recorded):
        name = profile.table.name
        if (name, column) in given or not done.isdisjoint([(name, column), (target.table.name, back)]):
            continue
        done.add((name, column))
        referring, rows = _referring(state, target, back), []
        for row in state.tables[name].where():
            cells = [profile.naming(column, target.table, other) for other in referring[row[IDENTITY]]]
            held, wanted = set(map(text, as_list(row.get(column)))), set(map(text, cells))
            is_right = held == wanted if is_whole else held <= wanted
            rows.append(row if is_right else row | {column: cells if is_whole else cells[: len(held)]})
        state = state._replace(tables=state.tables | {name: RowSet.of(rows)})
    return state


def _mirrors(profiles: Mapping[str, Profile], recorded: State) -> Iterator[tuple[Profile, str, Profile, str, bool]]:
    """Each list that, in every recorded row, holds only rows that refer back to it, and whether it holds all."""
    for name, profile in profiles.items():
        for column in (column for column, to in profile.references.items() if to.many):
            target = profiles[profile.references[column].table]
            held = {row[IDENTITY]: set(map(text, as_list(row.get(column)))) for row in recorded.tables[name].where()}
            for back in (back for back, to in target.references.items() if to.table == name and back != column):
                referring = _referring(recorded, target, back)
                wanted = {one: {row[IDENTITY] for row in referring[one]} for one in held}
                if any(held.values()) and all(held[one] <= wanted[one] for one in held):
                    yield profile, column, target, back, held == wanted


def _referring(state: State, profile: Profile, column: str) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = defaultdict(list)
    for row in state.tables[profile.table.name].where():
        for cell in as_list(row.get(column)):
            found[text(cell)].append(row)
    return found
