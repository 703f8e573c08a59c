"""Choose what a column should become, from the values that the capture shows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.values import REST, as_list, is_blank, pick, same, text
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.english import is_category, is_sayable
from reapipe.tasks.generator.call_templates import Field, How, Recipe
from reapipe.tasks.generator.views import Thing

_CODE = re.compile(r"#?[0-9a-fA-F]{6}|\d{4}-\d\d-\d\d.*")
"""A colour or a date: many rows may share one, and a made-up one may be invalid."""
_ADDRESS = re.compile(r"([\w.+-]+)(@[\w.-]+)")
_FULL_NAME = re.compile(r"[^\W\da-z][^\W\d]+ [^\W\da-z][^\W\d]+")
_SLUG_ENDINGS = ("v2", "next", "new", "eu", "beta", "legacy", "test", "shared")
_TITLE_ENDINGS = ("revised", "follow-up", "part 2", "new", "next year", "second try", "internal")
_REMARKS = ("Please confirm.", "Thanks!", "More to follow.", "Checked again today.", "Let me know.")


class Wish(NamedTuple):
    column: str
    how: How
    value: Json
    """A Thing stands for a reference to it."""


def wish_for(draft: Draft, recipe: Recipe, field: Field, anchor: Thing | None, like: Thing | None = None) -> Wish:
    """A new value for a field. The anchor is the row to update, or the parent of the row to create.

    A new row takes after the row `like`, so that its values suit one another.
    """
    row = anchor if recipe.kind == "update" else None
    held = items_of(row, field.column) if row else []
    if field.fixed is not None:
        return Wish(field.column, "set", field.fixed)
    if field.how == "set" and not isinstance(pick(recipe.arguments, field.pointer), list):
        options = (
            _relatives(draft, recipe, field, anchor) if field.via else _values(draft, recipe, field.column, row or like)
        )
        return Wish(field.column, "set", draft.choose(one for one in options if not any(same(one, h) for h in held)))
    if field.how == "remove" or (field.how == "set" and len(held) > 1 and draft.chance.random() < 0.3):
        removable = [item for item in held if not _is_internal(item)] if row else _items(draft, recipe, field)
        return Wish(field.column, "remove", draft.choose(removable))
    options = _relatives(draft, recipe, field, anchor) if field.via else _items(draft, recipe, field)
    fitting = [one for one in options if like and _key(one) in map(_key, items_of(like, field.column))]
    item = draft.choose(one for one in fitting or options if _key(one) not in map(_key, held))
    return Wish(field.column, "set", [item]) if recipe.kind == "create" else Wish(field.column, "add", item)


def is_redundant(wish: Wish, thing: Thing) -> bool:
    """Whether it adds what the row already has."""
    return wish.how == "add" and _key(wish.value) in map(_key, items_of(thing, wish.column))


def model_for(draft: Draft, table: str, parent: Thing | None) -> Thing:
    """A row for a new one to take after. Where rows have no schema, only one under the same parent will do."""
    specimens = draft.knowledge.specimens(table)
    if parent and REST in draft.world.tables[table].stored:
        specimens = [one for one in specimens if one.parent and one.parent.id == parent.id]
    return draft.choose(specimens)


def in_keeping(wishes: Sequence[Wish]) -> list[Wish]:
    """These wishes, with an email address made to fit the person's name that comes first."""
    name = wishes[0].value if wishes else None
    if not (isinstance(name, str) and _FULL_NAME.fullmatch(name)):
        return list(wishes)
    local = unicodedata.normalize("NFKD", name.lower().replace(" ", ".")).encode("ascii", "ignore").decode()
    return [
        wish._replace(value=f"{local}{address[2]}")
        if "." not in wish.column and (address := _ADDRESS.fullmatch(str(wish.value)))
        else wish
        for wish in wishes
    ]


def items_of(thing: Thing, column: str) -> list[Json]:
    return thing.follow(column) if column in thing.table.references else as_list(thing[column])


def variant(draft: Draft, base: str, others: Sequence[str]) -> str:
    """Another text of the same style."""
    choose = draft.choose
    if address := _ADDRESS.fullmatch(base):
        return f"{address[1]}.{choose(('work', 'home', 'team', 'office'))}{address[2]}"
    if numbered := re.fullmatch(r"(.*?)(\d+)", base):
        return f"{numbered[1]}{int(numbered[2]) + choose(range(1, 6))}"
    if len(names := [other for other in others if _FULL_NAME.fullmatch(other)]) > 0.7 * len(others):
        return f"{base.split()[0]} {choose(names).split()[1]}"
    if base.endswith((".", "!", "?")):
        return f"{base} {choose(_REMARKS)}"
    if " " not in base and base.isupper():
        return f"{base}{choose(range(2, 10))}"
    if " " not in base and (base.islower() or "/" in base or "." in base):
        stem, ending = re.fullmatch(r"(.+?)(\.[a-z]{1,5})?", base).groups("")  # type: ignore[union-attr]
        return f"{stem}{'_' if '_' in stem else '-'}{choose(_SLUG_ENDINGS)}{ending}"
    return f"{base} ({choose(ending for ending in _TITLE_ENDINGS if ending not in base)})"


def _values(draft: Draft, recipe: Recipe, column: str, row: Thing | None) -> list[Json]:
    """What a plain column could hold. `row` is the one to update, or the one that a new row takes after."""
    knowledge, table = draft.knowledge, draft.world.tables[recipe.table]
    seen = [value for value in knowledge.values(table.name, column) if is_sayable(value)]
    if row and REST in table.stored:
        seen = [one[column] for one in row.siblings if is_sayable(one[column])]
    own = row[column] if row and is_sayable(row[column]) else None
    if not seen or not all(isinstance(value, str) for value in seen):
        return [True, False] if seen and isinstance(seen[0], bool) else seen
    sent = [value for value in knowledge.sent(table.name, column) if value in seen]
    repeats, names = len(set(seen)) <= 0.7 * len(seen), column in (table.label, *table.key)
    if not names and (repeats or is_category(column)) and all(value.replace("_", "").isalpha() for value in seen):
        return [*sent, Counter(seen).most_common(1)[0][0]]  # A state that only the application sets is no wish.
    if not names and recipe.kind == "create" and (repeats or " " in (own or " ") or _CODE.fullmatch(seen[0])):
        return [own] if own else sent
    if not names and (repeats or _CODE.fullmatch(seen[0])):
        return seen
    taken = {text(one[column]).casefold() for one in draft.world.things(table.name)}
    base = own or draft.choose(sent or seen)
    made = base if base.casefold() not in taken and draft.chance.random() < 0.7 else variant(draft, base, seen)
    return [made] if made.casefold() not in taken and is_sayable(made) else []


def _relatives(draft: Draft, recipe: Recipe, field: Field, anchor: Thing | None) -> list[Thing]:
    """The rows that a reference may name. One that has a parent is only for use under that parent."""
    target = draft.world.tables[recipe.table].references[field.column].table
    above = [one.id for one in anchor.lineage()] if anchor else []
    found = (draft.world.find(*thing.id) for thing in draft.knowledge.candidates(target))
    usable = (thing for thing in found if thing and not draft.knowledge.is_discarded(thing))
    return [thing for thing in usable if fits_under(thing, above)]


def fits_under(thing: Thing, above: Sequence[tuple[str, str]]) -> bool:
    return thing.parent is None or thing.parent.id in above or thing.parent.table.name not in dict(above)


def _items(draft: Draft, recipe: Recipe, field: Field) -> list[Json]:
    items = (item for value in draft.knowledge.values(recipe.table, field.column) for item in as_list(value))
    return [item for item in items if not is_blank(item) and not _is_internal(item)]


def _is_internal(item: Json) -> bool:
    """An entry whose key has a namespace is usually the application's own."""
    return isinstance(item, dict) and "." in text(_key(item))


def _key(item: Json) -> Json:
    """What tells an item from the others in its list. For an entry, that is its first member."""
    return item.id if isinstance(item, Thing) else next(iter(item.values()), None) if isinstance(item, dict) else item
