"""Fit a member that the saving build held in more columns than this one does.

Where views disagree about a member, the learner gives each a column: `title`, `title~2`. Which view gets which differs
from build to build, and a write may have reached only some of them.
"""

from collections.abc import Hashable, Iterator, Sequence, Set

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.migration.cells import member_of, variants_of
from reapipe.migration.placing import Placed
from reapipe.migration.recorded import Recorded
from reapipe.migration.saved import SavedRow
from reapipe.model.program import Table
from reapipe.model.values import ABSENT, GUESSED, VARIANT, Row, frozen, same, type_name


def with_own_variants(recorded: Recorded, placed: Sequence[Placed]) -> Iterator[Placed]:
    """The rows of one saved table, with each such member in this build's columns."""
    saved = {path for one in placed for path in one.row.cells or ()}
    merged = {name: _merged_columns(recorded.tables[name], saved) for name in {one.table for one in placed}}
    for one in placed:
        row, twin = one.row, recorded.environment.initial.tables[one.table].get(one.twin) if one.twin else None
        for own in merged[one.table] if row.cells else ():
            row = _merged(recorded, row, twin or {}, own)
        yield one._replace(row=row)


def _merged_columns(table: Table, saved: set[str]) -> list[tuple[str, ...]]:
    """The table's columns for each member of which the file has one that the table lacks."""
    spare = (path for path in saved.difference(table.stored, table.computed) if VARIANT in path)
    return sorted({tuple(variants_of(path, table.stored)) for path in spare} - {()})


def _merged(recorded: Recorded, row: SavedRow, twin: Row, own: Sequence[str]) -> SavedRow:
    """Each column takes the likeliest written value of its type. It is a guess if the saved columns disagree."""
    saved = {path: value for path, value in (row.cells or {}).items() if variants_of(own[0], [path])}
    captured = recorded.values_of(member_of(own[0])) | {frozen(None)}
    changed = _changed(row, saved, twin, own, captured)
    new = [value for value in changed.values() if frozen(value) not in captured]
    written = new + [value for path, value in changed.items() if path in own or row.before or not twin]
    reasons = [row.doubted[path] for path in changed if path in row.doubted]
    reasons += ["guessed"] if changed and len(set(map(frozen, saved.values()))) > 1 else []

    def own_cells(values: Sequence[Json]) -> Row:
        return {c: value for c in own if (value := _of_type(twin.get(c, ABSENT), values)) is not ABSENT}

    def others(cells: Row) -> Row:
        return {path: value for path, value in cells.items() if not variants_of(own[0], [path])}

    return replace(
        row,
        cells=others(row.cells or {}) | own_cells(written),
        before=row.before and others(row.before) | own_cells([]),
        doubted=others(row.doubted) | {column: reason for reason in reasons[:1] for column in own},
    )


def _changed(row: SavedRow, saved: Row, twin: Row, own: Sequence[str], captured: Set[Hashable]) -> Row:
    """The saved cells that somebody may have changed."""
    if row.untouched or row.before:
        return {path: value for path, value in saved.items() if not same(value, row.likeness.get(path, ABSENT))}
    known, guessed = {frozen(twin[c]) for c in own if c in twin}, variants_of(own[0], twin.get(GUESSED, ()))
    differing = {
        p: value for p, value in saved.items() if row.doubted.get(p) != "guessed" and frozen(value) not in known
    }

    def is_edited(path: str) -> bool:
        """No call wrote a row that cites records, and a document need not mark its guesses."""
        is_lost = path in own and frozen(twin.get(path)) not in map(frozen, saved.values())
        may_be_guess = path in guessed if path in own else bool(guessed)
        return not may_be_guess and (is_lost or frozen(saved[path]) not in captured)

    return {path: value for path, value in differing.items() if not row.records or is_edited(path)}


def _of_type(recorded: Json, written: Sequence[Json]) -> Json:
    """The first written value that has the recorded one's type, or else the first of all, or else the recorded one."""
    return next((value for value in written if type_name(value) == type_name(recorded)), [*written, recorded][0])
