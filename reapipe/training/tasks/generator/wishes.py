"""Choose what a column should become, from the values that the capture shows."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, is_blank, pick, same, text
from reapipe.training.tasks.generator.draft import Draft, Unfit
from reapipe.training.tasks.generator.english import is_sayable
from reapipe.training.tasks.generator.recipes import Field, How, Recipe
from reapipe.training.tasks.generator.world import Thing

_CODE = re.compile(r"#?[0-9a-fA-F]{6}|\d{4}-\d\d-\d\d.*")
"""A colour or a date: many rows may share one, and a made-up one may be invalid."""
_FULL_NAME = re.compile(r"[^\W\da-z][^\W\d]+ [^\W\da-z][^\W\d]+")
_SLUG_ENDINGS = ("v2", "next", "new", "eu", "beta", "legacy", "test", "shared")
_TITLE_ENDINGS = ("revised", "follow-up", "part 2", "new", "next year", "second try", "internal")
_REMARKS = ("Please confirm.", "Thanks!", "More to follow.", "Checked again today.", "Let me know.")


class Wish(NamedTuple):
    column: str
    how: How
    value: Json
    """A Thing stands for a reference to it."""


def wish_for(draft: Draft, recipe: Recipe, field: Field, anchor: Thing | None) -> Wish:
    """A new value for a field. The anchor is the row to update, or the parent of the row to create."""
    row = anchor if recipe.kind == "update" else None
    if field.fixed is not None:
        return Wish(field.column, "set", field.fixed)
    if field.how == "set" and not isinstance(pick(recipe.arguments, field.pointer), list):
        options = _relatives(draft, recipe, field, anchor) if field.via else _values(draft, recipe, field, anchor)
        held = items_of(row, field.column) if row else []
        return Wish(field.column, "set", draft.choose(one for one in options if not any(same(one, h) for h in held)))
    held = items_of(row, field.column) if row else []
    if field.how == "remove" or (field.how == "set" and len(held) > 1 and draft.chance.random() < 0.3):
        return Wish(field.column, "remove", draft.choose(held if row else _items(draft, recipe, field)))
    options = _relatives(draft, recipe, field, anchor) if field.via else _items(draft, recipe, field)
    item = draft.choose(one for one in options if _key(one) not in map(_key, held))
    return Wish(field.column, "set", [item]) if recipe.kind == "create" else Wish(field.column, "add", item)


def items_of(thing: Thing, column: str) -> list[Json]:
    return thing.follow(column) if column in thing.table.references else as_list(thing[column])


def variant(draft: Draft, base: str, others: Sequence[str]) -> str:
    """Another text of the same style."""
    choose = draft.choose
    if address := re.fullmatch(r"([^@\s]+)(@\S+)", base):
        return f"{address[1]}.{choose(('work', 'home', 'team', 'office'))}{address[2]}"
    if numbered := re.fullmatch(r"(.*?)(\d+)", base):
        return f"{numbered[1]}{int(numbered[2]) + choose(range(1, 6))}"
    if len(names := [other for other in others if _FULL_NAME.fullmatch(other)]) > 0.7 * len(others):
        return f"{base.split()[0]} {choose(names).split()[1]}"
    if base.endswith((".", "!")):
        return f"{base} {choose(_REMARKS)}"
    if " " not in base and base.isupper():
        return f"{base}{choose(range(2, 10))}"
    if " " not in base and (base.islower() or "/" in base or "." in base):
        stem, ending = re.fullmatch(r"(.+?)(\.[a-z]{1,5})?", base).groups("")  # type: ignore[union-attr]
        return f"{stem}{'_' if '_' in stem else '-'}{choose(_SLUG_ENDINGS)}{ending}"
    return f"{base} ({choose(_TITLE_ENDINGS)})"


def _values(draft: Draft, recipe: Recipe, field: Field, anchor: Thing | None) -> list[Json]:
    knowledge, column, table = draft.knowledge, field.column, draft.world.tables[recipe.table]
    seen = [value for value in knowledge.values(table.name, column) if is_sayable(value)]
    rows = draft.world.things(table.name)
    kin = [row for row in rows if anchor and row.parent and row.parent.id in [one.id for one in anchor.lineage()]]
    if kin and all(row[column] is ABSENT for row in kin):
        raise Unfit  # Rows without a schema: this member is for another kind of them.
    if any(row[column] is ABSENT for row in rows) and column != table.label:
        seen = [row[column] for row in kin if is_sayable(row[column])] or seen
    if not seen or not all(isinstance(value, str) for value in seen):
        return [True, False] if seen and isinstance(seen[0], bool) else seen
    sent = [value for value in knowledge.sent(table.name, column) if value in seen]
    repeats = len(set(seen)) <= 0.7 * len(seen)
    if column != table.label and column not in table.key:
        if repeats and all(value.replace("_", "").isalpha() for value in seen):
            return [*sent, Counter(seen).most_common(1)[0][0]]  # A state that only the application sets is no wish.
        if repeats or _CODE.fullmatch(seen[0]):
            return seen
    taken = {text(row[column]).casefold() for row in rows}
    own = anchor[column] if anchor and recipe.kind == "update" and is_sayable(anchor[column]) else None
    unused = [value for value in sent if value.casefold() not in taken]
    if unused and draft.chance.random() < (0.1 if own else 0.35):
        return unused
    bases = [row[column] for row in kin if is_sayable(row[column])] + sent
    made = variant(draft, own or draft.choose(bases if kin and bases else seen), seen)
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
    return [item for item in items if not is_blank(item) and "." not in (text(_key(item)) if field.part else "")]


def _key(item: Json) -> Json:
    """What tells an item from the others in its list. For an entry, that is its first member."""
    return item.id if isinstance(item, Thing) else next(iter(item.values()), None) if isinstance(item, dict) else item
