"""Which columns could be computed, and in which order to try them."""

from collections.abc import Iterator, Sequence

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Kind
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.workshop import Workshop
from reapipe.model import lexicon
from reapipe.model.inputs import name_of
from reapipe.model.values import HIDDEN, VARIANT, Pointer, as_list, frozen, is_blank, text
from reapipe.model.words import likeness, normal


def candidates(workshop: Workshop, kind: Kind, *, references: bool) -> list[str]:
    """The references of a table, or its other columns, that nothing marks as a fact of their own."""
    columns = (column for column in kind.columns if (column in kind.links) == references)
    return [column for column in columns if _may_be_computed(workshop, kind, column)]


def derivable(workshop: Workshop, kind: Kind, columns: Sequence[str]) -> list[str]:
    """Those that no write sets. The likeliest to be derived come first, and so get the first chance to be."""
    sent = {column for row in kind.entities for call in _writers(workshop, row) for column in _set_by(call, row)}
    return sorted((column for column in columns if column not in sent), key=lambda column: _primacy(kind, column))


def _may_be_computed(workshop: Workshop, kind: Kind, column: str) -> bool:
    if _is_structural(kind, column) or column in (*kind.volatile, *kind.computed) or _is_given_label(kind, column):
        return False
    if _is_address(workshop, kind, column):
        return len(kind.key) > 1
    values = kind.values(column)
    seldom_seen = len(values) < 3 and not all(map(conventions.is_trivial, values))
    return seldom_seen or len(set(map(frozen, values))) > 1


def _is_structural(kind: Kind, column: str) -> bool:
    own_key = column in kind.key and (kind.stable or len(kind.key) == 1)
    in_tree = bool(kind.tree_name) and column in (kind.tree_name, PARENT)
    return own_key or in_tree or (column.startswith(HIDDEN) and column not in kind.links)


def _is_given_label(kind: Kind, column: str) -> bool:
    """With no recorded write to tell, a row's name is taken to be given and not derived."""
    names = normal(column) in (*lexicon.LABELS, "handle") and VARIANT not in column
    return names and not any(entity.born for entity in kind.entities)


def _is_address(workshop: Workshop, kind: Kind, column: str) -> bool:
    if normal(column) not in lexicon.NATURAL_KEYS or any(" " in text(value) for value in kind.values(column)):
        return False
    return any(b.kind is kind and b.column == column for endpoint in workshop.endpoints for b in endpoint.bindings)


def _writers(workshop: Workshop, row: Entity) -> set[Call]:
    showing = {sighting.call for sighting in row.sightings if sighting.call.writes}
    return showing | workshop.timeline.writers(row) | ({row.born} if row.born else set())


def _set_by(call: Call, row: Entity) -> Iterator[str]:
    """The columns of a row that held what a write sent under their name."""
    kind, bindings = row.kind, {binding.pointer: binding for binding in call.named}
    for pointer in call.endpoint.arguments:
        if pointer[0] == "path" or is_blank(value := call.sent(pointer)):
            continue
        binding = bindings.get(pointer)
        for column in _namesakes(row, binding.member if binding else name_of(pointer)):
            link = kind.links.get(column)
            linked = link and binding and link.target is binding.kind and link.many == binding.many
            sent = as_list(value) if "*" in pointer and row.born is call else [value]
            copied = any(one in row.values(column) for one in sent) and (binding is None or binding.kind is kind)
            if (linked or copied) and not (link and _sends_rows(call, pointer)):
                yield column


def _sends_rows(call: Call, pointer: Pointer) -> bool:
    """Whether a list in a request holds whole rows that the tool makes, and so more than references."""
    bindings = (binding for binding in call.named if binding.pointer == pointer and "*" in pointer)
    return any(row.born is other for b in bindings for other in call.endpoint.successes for row in other.named[b])


def _namesakes(row: Entity, name: str) -> list[str]:
    """The column of that name, or else those with such a step in their path, as `title.raw` has for `title`."""
    columns = [name] if name in row.kind.columns else row.cells
    return [c for c in columns if VARIANT not in c and any(likeness(name, step) == 1 for step in c.split("."))]


def _primacy(kind: Kind, column: str) -> tuple[int, ...]:
    embedded = any(site.columns.get(pointer) == column for site in kind.sites for pointer in site.children)
    length = max((len(text(value)) for value in kind.values(column)), default=0)
    return VARIANT not in column, not embedded, -length, -list(kind.columns).index(column)
