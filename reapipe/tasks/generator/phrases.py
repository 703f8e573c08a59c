"""Say a wish, as a change to a row or as a detail of a new one."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.model.values import as_list
from reapipe.tasks.generator.draft import Draft, Unfit, is_title
from reapipe.tasks.generator.english import (
    a,
    adjective,
    attribute,
    is_person,
    is_sayable,
    noun,
    preposition,
    quoted,
    series,
)
from reapipe.tasks.generator.call_templates import Recipe
from reapipe.tasks.generator.edits import Wish
from reapipe.tasks.generator.views import Thing

_MOST_PARTS = 4
_MADE_UNDER = {"on": "to", "of": "for", "in": "in"}
_CALLED = {"name": "named", "title": "titled"}
_RENAMED = ("name", "title", "label", "path")


def change_clause(draft: Draft, wish: Wish, subject: str | None, about: Thing) -> str:
    """Without a subject, the clause is about a row that has just been named."""
    what, it = attribute(wish.column), subject or "it"
    if wish.how != "set":
        item = f"the {noun(what)} {say(draft, wish.value, about, whole=wish.how == 'add')}"
        return f"add {item} to {it}" if wish.how == "add" else f"remove {item} from {it}"
    if isinstance(wish.value, bool) and (state := adjective(wish.column)):
        return f"mark {it} as {state if wish.value else f'not {state}'}"
    value = say(draft, wish.value, about)
    what += " flag" * isinstance(wish.value, bool)
    if wish.column == about.table.label and what.rpartition(" ")[2] in _RENAMED:
        return f"rename {it} to {value}"
    if isinstance(wish.value, Thing) and is_belonging(about, wish.column):
        return f"{'assign' if is_person(what) else 'move'} {it} to the {what} {value}"
    verb = draft.choose(("set", "change"))
    return f"{verb} the {what} of {subject} to {value}" if subject else f"{verb} its {what} to {value}"


def creation_clause(draft: Draft, recipe: Recipe, wishes: Sequence[Wish], anchor: Thing | None, place: str) -> str:
    """Such as `create a label named "bug" in the repo "shop", with the color "d73a4a"`."""
    label, link = draft.world.tables[recipe.table].label, preposition(recipe.table)
    verb = draft.knowledge.verb(recipe) or ("add" if link == "on" else "create")
    head, details, states = [verb, a(noun(recipe.table))], [], []
    for column, _, value in wishes:
        what = attribute(column)
        if column == label and (called := _CALLED.get(what.rpartition(" ")[2])):
            head.append(f"{called} {say(draft, value, anchor)}")
        elif isinstance(value, bool) and (state := adjective(column)):
            states.append(state if value else f"not {state}")
        elif isinstance(value, dict):
            details += [
                f"the {attribute(name)} {say(draft, part, anchor)} in its {what}" for name, part in value.items()
            ]
        elif isinstance(value, bool):
            details.append(f"{what} set to {quoted(value)}")
        else:
            details.append(
                f"the {noun(what) if isinstance(value, list) and len(value) == 1 else what} {say(draft, value, anchor)}"
            )
    head += [f"{_MADE_UNDER[link]} {place}"] if anchor else []
    clause = " ".join(head) + (f"{',' * bool(anchor)} with {series(details)}" if details else "")
    return clause + (f", marked as {series(states)}" if states else "")


def is_belonging(thing: Thing, column: str) -> bool:
    """Whether a reference is named after the one row that it points to, as a ticket's project is."""
    reference = thing.table.references.get(column)
    return reference is not None and not reference.many and attribute(column) == noun(reference.table)


def say(draft: Draft, value: Json, about: Thing | None, *, whole: bool = True) -> str:
    """A value, after the noun that introduces it. Of an entry, the first member alone unless `whole`."""
    if isinstance(value, Thing):
        return _say_thing(draft, value, about)
    if isinstance(value, list) and value:
        return series([say(draft, item, about) for item in value])
    if not can_say(value):
        raise Unfit
    if isinstance(value, dict):
        (_, first), *others = ((name, part) for name, part in value.items() if part != "")
        details = ", ".join(f"{attribute(name)} {quoted(part)}" for name, part in others)
        return f"{quoted(first)} ({details})" if whole and details else quoted(first)
    return quoted(value)


def can_say(value: Json) -> bool:
    """Whether it is a short value, a flat entry or a short list of those."""
    if isinstance(value, dict):
        parts = [part for part in value.values() if part != ""]
        return 0 < len(parts) <= _MOST_PARTS and all(is_sayable(part) or type(part) is int for part in parts)
    if isinstance(value, list):
        return 0 < len(value) <= _MOST_PARTS and all(not isinstance(i, list) and can_say(i) for i in as_list(value))
    return is_sayable(value)


def _say_thing(draft: Draft, thing: Thing, about: Thing | None) -> str:
    if draft.is_new(thing):
        if not thing.table.label or not is_sayable(thing[thing.table.label]):
            raise Unfit
        return quoted(thing[thing.table.label])
    if not is_title(thing, draft.naming_column(thing)):
        raise Unfit
    return draft.name(thing, about.lineage() if about else []).removeprefix(f"the {noun(thing.table.name)} ")
