"""Find the columns that identify a row, and the plain columns that refer to another."""

from collections import defaultdict
from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Entity, Link, TableDraft
from reapipe.learn.rows.identities import scope_of
from reapipe.learn.rows.table_index import TableIndex
from reapipe.learn.schema import Choice, Decider
from reapipe.model import lexicon
from reapipe.model.values import ABSENT, HIDDEN, VARIANT, as_list, is_blank, is_scalar, text
from reapipe.model.words import likeness, stems, words

_MOSTLY = 0.8


def find_identifying(table: TableDraft) -> None:
    lists = defaultdict(list)
    for observation in (
        observation for location in table.locations if location.listed for observation in location.observations
    ):
        lists[observation.call, observation.location, observation.holder].append(observation.entity)
    groups = list(dict.fromkeys(tuple(group) for group in lists.values() if len(group) > 1)) or [tuple(table.entities)]
    largest = sorted(groups, key=len)[-6:]

    def identifies(column: str) -> bool:
        values = _without_oddities(table, column)
        if column in table.links or not all(is_scalar(v) and v != "" for v in values) or table.is_clock(column):
            return False
        is_measure = not all(isinstance(value, str) for value in values) and not _is_numbering(column)
        if is_measure or len(set(values)) < min(2, len(table.entities)):
            return False
        held = [[row.near(column, 0) for row in group if column in row.cells] for group in largest]
        return sum(len(set(group)) for group in held) >= 0.9 * sum(map(len, held))

    table.identifying = [*table.key, *(c for c in table.columns if c not in table.key and identifies(c))]


def _without_oddities(table: TableDraft, column: str) -> list[Json]:
    """The values of a column of texts, less the few blanks and numbers that a careless write put there."""
    values = table.values(column)
    texts: list[Json] = [value for value in values if isinstance(value, str) and value]
    if not _MOSTLY * len(values) <= len(texts) < len(values):
        return values
    for row in table.entities:
        odd = (time for time, value in row.cells.get(column, ()) if not (isinstance(value, str) and value))
        if (first := next(odd, None)) is not None and not any(
            observation.call.time == first and observation.call.writes for observation in row.observations
        ):
            return values
    return texts


def _is_numbering(column: str) -> bool:
    return conventions.names_key(column) or conventions.has(column, lexicon.NUMBERS)


def find_numbers(table: TableDraft) -> None:
    """Add the columns that tell apart the rows of one parent, as an issue's number does."""
    for column in (c for c in table.columns if c not in (*table.identifying, *table.links, *table.spelt_links)):
        if conventions.has(column, lexicon.NUMBERS) and all(map(is_scalar, table.values(column))):
            for parent in (c for c, link in table.links.items() if not link.many):
                pairs = [
                    (text(row.near(parent, 0)), row.near(column, 0)) for row in table.entities if column in row.cells
                ]
                if len(set(pairs)) >= 0.9 * len(pairs):
                    table.identifying.append(column)
                    break


def holders(table: TableDraft, column: str) -> dict[str, list[Entity]]:
    """The rows that were ever seen with each value of a column."""
    found = defaultdict(list)
    for entity in table.entities:
        for spelt in dict.fromkeys(text(value) for value in entity.values(column) if is_scalar(value)):
            found[spelt].append(entity)
    return found


def holding_at(rows: list[Entity], column: str, value: str, time: int) -> list[Entity]:
    """Of the rows that ever held a value, those seen with it in the capture of a time, or else those that may have."""
    if not rows or not (table := rows[0].table).gaps:
        return rows
    capture = table.capture_at(time)
    held = {row: {text(v) for t, v in row.cells.get(column, ()) if table.capture_at(t) == capture} for row in rows}
    return [row for row in rows if value in held[row]] or [row for row in rows if not held[row] or column in table.key]


def are_rivals(rows: Sequence[Entity]) -> bool:
    """Whether one capture has several of these rows."""
    if len(rows) < 2:
        return False
    sessions = [session for row in rows for session in {seen.call.session for seen in row.observations} or [0]]
    return len(set(sessions)) < len(sessions)


def find_references(tables: Sequence[TableDraft], decider: Decider) -> None:
    index, people = TableIndex(tables), [table for table in tables if table.holds_people]
    rows = {table: {by: holders(table, by) for by in table.identifying if by not in table.key[:-1]} for table in tables}
    for table in tables:
        for column in [column for column in table.columns if column not in table.links]:
            if (fixed := decider.fixed("references", f"{table.name}.{column}")) is not None:
                _link_as_told(table, column, column_named(tables, fixed), decider)
            if fixed is not None or not _may_refer(table, column):
                continue
            values = [one for value in table.values(column) for one in as_list(value) if not _is_nothing(one)]
            if not values or not all(map(is_scalar, values)) or table.is_clock(column):
                continue
            spelt = set(map(text, values))
            if _is_tally(table, column) and not any(map(conventions.is_distinctive, spelt)):
                continue
            linked = (link.target for link in table.links.values())
            tried = index.find([column], spelt, (table, *linked, *people))
            targets: dict[Choice, tuple[TableDraft, str, dict[str, list[Entity]]]] = {
                (target.name, by): (target, by, held) for target in tried for by, held in rows[target].items()
            }
            merits = {
                name: merit for name, target in targets.items() if (merit := _merit(table, column, spelt, *target))
            }
            if not merits:
                continue
            alone = len(merits) == 1 and len(spelt) > 1 and all(spelt <= targets[name][2].keys() for name in merits)
            is_key = any((by,) == targets[table_name, by][0].key for table_name, by in merits)
            is_name = not any(" " in value for value in spelt) and all(by != column for _, by in merits)
            merits[()] = 0 if alone and (is_key or is_name) else 1
            options = sorted(merits, key=lambda name: -merits[name])
            if choice := decider.choose("references", f"{table.name}.{column}", options, table.tools):
                _link(table, column, *targets[choice])
                index.add_names(targets[choice][0])


def column_named(tables: Sequence[TableDraft], choice: Choice) -> tuple[TableDraft, str] | None:
    """The table and the column that a choice names, if there are such. A table alone stands for its key."""
    named = (table for table in tables if (table.name,) == choice[:1])
    return next(((table, c) for table in named for c in choice[1:] or table.key[-1:] if c in table.columns), None)


def _link_as_told(table: TableDraft, column: str, to: tuple[TableDraft, str] | None, decider: Decider) -> None:
    values = (one for value in table.values(column) for one in as_list(value) if not is_blank(one))
    if to and all(map(is_scalar, values)):
        target, by = to
        decider.note("references", f"{table.name}.{column}", (target.name, by))
        _link(table, column, target, by, holders(target, by))


def _may_refer(table: TableDraft, column: str) -> bool:
    """A row's own key does not, in any spelling. A key within a parent may, as that of a link row does."""
    is_own_key = (column.partition(VARIANT)[0],) == table.key and not table.scoped
    return not is_own_key and column != table.tree_name


def _is_nothing(value: Json) -> bool:
    return is_blank(value) or value == 0


def _merit(
    table: TableDraft, column: str, values: set[str], target: TableDraft, by: str, rows: dict[str, list[Entity]]
) -> float:
    """How likely a column's values are to name the rows of a table by one of its columns. From 1 up, they do."""
    found = len(rows.keys() & values) / len(values)
    if found < 0.5 or conventions.has(column, lexicon.COUNTS - {"number"}):
        return 0
    if target is table and (by == column or _mirrors(table, column, by)):
        return 0
    named, is_key = _names_table(table, column, target, by), (by,) == target.key
    if not any(map(conventions.is_distinctive, values)):
        is_anothers = conventions.has(column, lexicon.STATES) and likeness(column, target.name) < 1
        if not is_key or not _suggests_reference(
            column, values, named * (not is_anothers or conventions.names_key(column))
        ):
            return 0
        twin = any(link.target is target and _mirrors(table, column, other) for other, link in table.links.items())
        return found * (2 * named + 0.7 * conventions.names_key(column)) + twin + 0.3 * target.holds_people
    is_scoped = len(target.key) > 1 and by in target.key and set(target.key[:-1]) <= table.columns.keys()
    ambiguous = not is_scoped and sum(are_rivals(rows.get(value, ())) for value in values) > len(values) / 3
    is_own = column == by and column in table.identifying
    if ambiguous or (found < 0.9 and (is_own or not (named and is_key))):
        return 0
    shared = column not in table.identifying or column in table.key
    random = all(map(conventions.looks_random, values)) and not _mirrors(table, column, by)
    alike = likeness(column, by) if shared and target is not table and len(target.key) == 1 else 0
    return found * (2 * named + random + 0.6 * alike + 0.5 * is_key + 0.3 * shared)


def _is_tally(table: TableDraft, column: str) -> bool:
    """Whether a name in the plural holds one number, as `hidden_replies` does."""
    is_plural = words(column)[-1:] != stems(column)[-1:] and not conventions.names_key(column)
    return is_plural and all(type(value) is int for value in table.values(column) if not is_blank(value))


def _role(column: str, by: str) -> str:
    """What a column calls the row that it names: `author` in `author_id`."""
    plain = stems(column.partition(VARIANT)[0])
    return "_".join(word for word in plain if word not in (*lexicon.KEY_NAMES, *stems(by)))


def _names_table(table: TableDraft, column: str, target: TableDraft, by: str) -> float:
    role = _role(column, by)
    named = target.likeness(role)
    if column.partition(VARIANT)[0] == by and target.likeness(by) and _is_numbering(by):
        named = 1
    if conventions.has(column, lexicon.PEOPLE) and target.holds_people:
        named = max(named, 0.6)
    return named if target is not table else 1.3 if role == "parent" else float(named >= 0.5)


def _suggests_reference(column: str, values: set[str], named: float) -> bool:
    """Whether a name alone gives reason to take small numbers for keys."""
    one_state = len(values) == 1 and conventions.has(column, lexicon.STATES)
    is_key = conventions.names_key(column) and (named > 0 or len(values) > 1)
    return is_key or (named == 1 and not one_state) or bool({"parent", "by"} & {*stems(column)})


def _mirrors(table: TableDraft, column: str, other: str) -> bool:
    """Whether two columns of a table hold the same value in every row."""
    both = [entity for entity in table.entities if other in entity.cells and any(map(is_scalar, entity.values(column)))]
    return bool(both) and all(text(e.cells[column][-1][1]) == text(e.cells[other][-1][1]) for e in both)


def _holder_at(rows: Sequence[Entity], referrer: Entity, time: int) -> Entity:
    """Of the rows that have one name, one under the referrer's own parent, and the last to have been seen by then."""
    scope = [column for column in rows[0].table.key[:-1] if column in referrer.cells]
    rows = [row for row in rows if all(row.near(c, time) == referrer.near(c, time) for c in scope)] or rows
    if rows[1:] and rows[0].table.scoped:
        held = {text(referrer.near(column, time)) for column in referrer.cells}
        rows = [row for row in rows if scope_of(row.observations[0])[row.table.scoped - 1] in held] or rows
    return next((row for row in reversed(rows) if row.observations[0].call.time <= time), rows[0])


def _link(table: TableDraft, column: str, target: TableDraft, by: str, rows: dict[str, list[Entity]]) -> None:
    many = any(isinstance(value, list) for value in table.values(column))
    if target.stable and (by,) == target.key:
        table.links[column] = Link(target, many)
    else:

        def handle(name: str, referrer: Entity, time: int) -> Json:
            return _holder_at(holding_at(rows[name], by, name, time) or rows[name], referrer, time).handle

        cells = [
            (entity, time, [handle(name, entity, time) for name in map(text, as_list(value)) if name in rows])
            for entity in table.entities
            for time, value in entity.cells.get(column, [])
        ]
        twins = (c for c, link in table.links.items() if link.target is target and link.many == many)
        for twin in twins:
            if all(as_list(e.near(twin, t)) == held for e, t, held in cells if e.near(twin, t) is not ABSENT):
                table.spelt_links[column] = twin
                return
        hidden = HIDDEN + (target.noun if HIDDEN + target.noun not in table.columns and not many else column)
        table.links[hidden], table.spelt_links[column] = Link(target, many), hidden
        for entity, time, held in cells:
            entity.observe(hidden, time, held if many else held[0] if held else None)
    target.aliases.add(conventions.nouns(_role(column, by)))
    if column in table.identifying and (column,) != table.key:
        table.identifying.remove(column)
