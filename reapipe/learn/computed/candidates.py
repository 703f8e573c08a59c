"""Which columns could be computed, and in which order to try them."""

from collections.abc import Iterator, Sequence

from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import Call, Entity, TableDraft
from reapipe.learn.rows.trees import PARENT
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, VARIANT, Pointer, as_list, frozen, is_blank, text
from reapipe.model.words import likeness, normal


def candidates(learning: LearningContext, table: TableDraft, *, references: bool) -> list[str]:
    """The references of a table, or its other columns, that nothing marks as a fact of their own."""
    columns = (column for column in table.columns if (column in table.links) == references)
    return [column for column in columns if _may_be_computed(learning, table, column)]


def derivable(learning: LearningContext, table: TableDraft, columns: Sequence[str]) -> list[str]:
    """Those that no write sets. The likeliest to be derived come first, and so get the first chance to be."""
    sent = {column for row in table.entities for call in _writers(learning, row) for column in _set_by(call, row)}
    return sorted((column for column in columns if column not in sent), key=lambda column: _primacy(table, column))


def _may_be_computed(learning: LearningContext, table: TableDraft, column: str) -> bool:
    if _is_structural(table, column) or column in (*table.volatile, *table.computed) or _is_given_label(table, column):
        return False
    if _is_address(learning, table, column):
        return len(table.key) > 1
    values = table.values(column)
    seldom_seen = len(values) < 3 and not all(map(conventions.is_trivial, values))
    return seldom_seen or len(set(map(frozen, values))) > 1


def _is_structural(table: TableDraft, column: str) -> bool:
    own_key = column in table.key and (table.stable or len(table.key) == 1)
    in_tree = bool(table.tree_name) and column in (table.tree_name, PARENT)
    return own_key or in_tree or (column.startswith(HIDDEN) and column not in table.links)


def _is_given_label(table: TableDraft, column: str) -> bool:
    """With no recorded write to tell, a row's name is taken to be given and not derived."""
    names = normal(column) in (*lexicon.LABELS, "handle") and VARIANT not in column
    return names and not any(entity.born for entity in table.entities)


def _is_address(learning: LearningContext, table: TableDraft, column: str) -> bool:
    if normal(column) not in lexicon.NATURAL_KEYS or any(" " in text(value) for value in table.values(column)):
        return False
    return any(b.table is table and b.column == column for endpoint in learning.endpoints for b in endpoint.bindings)


def _writers(learning: LearningContext, row: Entity) -> set[Call]:
    showing = {observation.call for observation in row.observations if observation.call.writes}
    return showing | learning.timeline.writers(row) | ({row.born} if row.born else set())


def _set_by(call: Call, row: Entity) -> Iterator[str]:
    """The columns of a row that held what a write sent under their name."""
    table, bindings = row.table, {binding.pointer: binding for binding in call.named}
    for pointer in call.endpoint.arguments:
        if pointer[0] == "path" or is_blank(value := call.sent(pointer)):
            continue
        binding = bindings.get(pointer)
        for column in _namesakes(row, binding.member if binding else name_of(pointer)):
            link = table.links.get(column)
            linked = link and binding and link.target is binding.table and link.many == binding.many
            sent = as_list(value) if "*" in pointer and row.born is call else [value]
            copied = any(one in row.values(column) for one in sent) and (binding is None or binding.table is table)
            if (linked or copied) and not (link and _sends_rows(call, pointer)):
                yield column


def _sends_rows(call: Call, pointer: Pointer) -> bool:
    """Whether a list in a request holds whole rows that the tool makes, and so more than references."""
    bindings = (binding for binding in call.named if binding.pointer == pointer and "*" in pointer)
    return any(row.born is other for b in bindings for other in call.endpoint.successes for row in other.named[b])


def _namesakes(row: Entity, name: str) -> list[str]:
    """The column of that name, or else those with such a step in their path, as `title.raw` has for `title`."""
    columns = [name] if name in row.table.columns else row.cells
    return [c for c in columns if VARIANT not in c and any(likeness(name, step) == 1 for step in c.split("."))]


def _primacy(table: TableDraft, column: str) -> tuple[int, ...]:
    embedded = any(
        location.columns.get(pointer) == column for location in table.locations for pointer in location.children
    )
    length = max((len(text(value)) for value in table.values(column)), default=0)
    return VARIANT not in column, not embedded, -length, -list(table.columns).index(column)
