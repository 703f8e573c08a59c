"""Choose the edits that a task asks for, with values taken from the capture or modelled on them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import REST, as_list, is_blank, pick, scalars, text
from reapipe.tasks.generator.call_templates import CallTemplate, Field, How
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.english import attribute, is_category, is_person, is_sayable
from reapipe.tasks.generator.selections import One
from reapipe.tasks.generator.views import RowView, fits_under, items_of

_CODE = re.compile(r"#?[0-9a-fA-F]{6}|\d{4}-\d\d-\d\d.*|.*[{}^$*=\\].*")
"""A colour, a date, a pattern or a piece of code: many rows may share one, and a made-up one may be invalid."""
_ADDRESS = re.compile(r"([\w.+-]+)(@[\w.-]+)")
_FULL_NAME = re.compile(r"[^\W\da-z][^\W\d]+ [^\W\da-z][^\W\d]+")
_SLUG_ENDINGS = ("v2", "next", "new", "eu", "beta", "legacy", "test", "shared")
_TITLE_ENDINGS = ("revised", "follow-up", "part 2", "new", "draft", "reviewed", "internal")
_REMARKS = ("Please confirm.", "Thanks!", "More to follow.", "Checked again today.", "Let me know.")


class Edit(NamedTuple):
    """Set a column, or add an item to it or remove one: `Edit("tags", "add", "urgent")`."""

    column: str
    how: How
    value: Json
    """For a reference column, the `RowView` of the row to refer to."""
    source: One | None = None
    """The row that is referred to, or the one whose cell must be looked up for the value."""


def choose_edit(
    draft: Draft, template: CallTemplate, field: Field, anchor: RowView | None, like: RowView | None = None
) -> Edit:
    """An edit of a field. The anchor is the row to update, or the parent of the row to create.

    A new row imitates the row `like`, so that its values suit one another.
    """
    row = anchor if template.kind == "update" else None
    held = items_of(row, field.column) if row else []
    if field.fixed is not None:
        return Edit(field.column, "set", field.fixed)
    if field.how == "set" and not isinstance(pick(template.arguments, field.pointer), list):
        options = (
            _referable_rows(draft, template, field, anchor)
            if field.via
            else _values(draft, template, field.column, row or like)
        )
        return Edit(field.column, "set", draft.choose(one for one in options if _key(one) not in map(_key, held)))
    if field.how == "remove" or (field.how == "set" and len(held) > 1 and draft.draws.happens(0.3)):
        return Edit(field.column, "remove", draft.choose(item for item in held if not _is_internal(item)))
    options = _referable_rows(draft, template, field, anchor) if field.via else _items(draft, template, field)
    fitting = [one for one in options if like and _key(one) in map(_key, items_of(like, field.column))]
    item = draft.choose(one for one in fitting or options if _key(one) not in map(_key, held))
    return Edit(field.column, "set", [item]) if template.kind == "create" else Edit(field.column, "add", item)


def is_redundant(edit: Edit, row: RowView) -> bool:
    """Whether an edit adds an item that the row already has."""
    return edit.how == "add" and _key(edit.value) in map(_key, items_of(row, edit.column))


def row_to_imitate(draft: Draft, table: str, parent: RowView | None) -> RowView:
    """A recorded row for a new one to resemble. Where rows have no schema, it must have the same parent."""
    recorded_rows = draft.facts.recorded.rows(table)
    if parent and REST in draft.view.tables[table].stored:
        recorded_rows = [one for one in recorded_rows if one.parent and one.parent.id == parent.id]
    return draft.choose(recorded_rows)


def with_matching_email(edits: Sequence[Edit]) -> list[Edit]:
    """These edits, with any email address made from the person's name in the first: `ada.lovelace@example.com`."""
    name = edits[0].value if edits else None
    if not (isinstance(name, str) and _FULL_NAME.fullmatch(name)):
        return list(edits)
    local = unicodedata.normalize("NFKD", name.lower().replace(" ", ".")).encode("ascii", "ignore").decode()
    return [
        edit._replace(value=f"{local}{address[2]}")
        if "." not in edit.column and (address := _ADDRESS.fullmatch(str(edit.value)))
        else edit
        for edit in edits
    ]


def variant(draft: Draft, base: str, people: Sequence[str] = ()) -> str:
    """Another text in the style of `base`: `notes.md` may give `notes-v2.md`, and `Sprint 4` `Sprint 6`."""
    choose = draft.choose
    if address := _ADDRESS.fullmatch(base):
        return f"{address[1]}.{choose(('work', 'home', 'team', 'office'))}{address[2]}"
    if numbered := re.fullmatch(r"(.*?)(\d+)", base):
        return f"{numbered[1]}{int(numbered[2]) + choose(range(1, 6))}"
    if _FULL_NAME.fullmatch(base) and (names := list(filter(_FULL_NAME.fullmatch, people))):
        return f"{base.split()[0]} {choose(names).split()[1]}"
    if base.endswith((".", "!", "?")):
        return f"{base} {choose(_REMARKS)}"
    if " " not in base and base.isupper():
        return f"{base}{choose(range(2, 10))}"
    if " " not in base and (base.islower() or "/" in base or "." in base):
        stem, ending = re.fullmatch(r"(.+?)(\.[a-z]{1,5})?", base).groups("")  # type: ignore[union-attr]
        return f"{stem}{'_' if '_' in stem else '-'}{choose(_SLUG_ENDINGS)}{ending}"
    return f"{base} ({choose(ending for ending in _TITLE_ENDINGS if ending not in base)})"


def _values(draft: Draft, template: CallTemplate, column: str, row: RowView | None) -> list[Json]:
    """What a plain column could hold. `row` is the one to update, or the one that a new row imitates."""
    facts, table = draft.facts, draft.view.tables[template.table]
    seen = facts.recorded.sayable_values(table.name, column)
    if row and REST in table.stored:
        seen = [one[column] for one in row.siblings if is_sayable(one[column])]
    own = row[column] if row and is_sayable(row[column]) else None
    if not seen or not all(isinstance(value, str) for value in seen):
        return [True, False] if seen and isinstance(seen[0], bool) else seen
    sent = [value for value in facts.recorded.sent(table.name, column) if value in seen]
    repeats, names = len(set(seen)) <= 0.7 * len(seen), column in (table.label, *table.key)
    if not names and (repeats or is_category(column)) and all(value.replace("_", "").isalpha() for value in seen):
        return [*sent, Counter(seen).most_common(1)[0][0]]  # Others may be for the application alone to set.
    if not names and template.kind == "create" and (repeats or " " in (own or " ") or _CODE.fullmatch(seen[0])):
        return [own] if own else sent
    if not names and (repeats or _CODE.fullmatch(seen[0]) or attribute(column) in ("first name", "last name")):
        return seen
    written = {text(one).casefold() for write in draft.writes for one in scalars(write.step.arguments)}

    def is_free(value: str) -> bool:
        return value.casefold() not in written and not facts.view.rows(table.name).spelling(column, value)

    base = own or draft.choose(sent or seen)
    made = base if is_free(base) and draft.draws.happens(0.7) else variant(draft, base, seen * is_person(table.name))
    return [made] if is_free(made) and is_sayable(made) else []


def _referable_rows(draft: Draft, template: CallTemplate, field: Field, anchor: RowView | None) -> list[RowView]:
    """The rows that a reference may be set to: findable, not deleted, and under the right parent."""
    target = draft.view.tables[template.table].references[field.column].table
    above = anchor.lineage() if anchor else []
    return [row for row in draft.facts.candidates(target) if fits_under(row, above) and row not in above]


def _items(draft: Draft, template: CallTemplate, field: Field) -> list[Json]:
    items = (item for value in draft.facts.recorded.values(template.table, field.column) for item in as_list(value))
    return [item for item in items if not is_blank(item) and not _is_internal(item)]


def _is_internal(item: Json) -> bool:
    """An entry whose key has a namespace is usually the application's own."""
    return isinstance(item, dict) and "." in text(_key(item))


def entry_key(entry: dict[str, Json]) -> str:
    return min(entry, key=lambda name: name.lower() not in lexicon.ENTRY_KEYS, default="")


def _key(item: Json) -> Json:
    """What tells an item from the others in its list. For an entry, that is its key or its name."""
    return item.id if isinstance(item, RowView) else item.get(entry_key(item)) if isinstance(item, dict) else item
