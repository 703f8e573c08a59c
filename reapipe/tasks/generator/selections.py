"""Ways to point at rows other than by name: by a filter, or through a related row."""

from itertools import islice
from math import inf
from typing import NamedTuple

from reapipe.model.values import is_blank, same, text
from reapipe.tasks.generator.draft import Draft, Unfit, is_title
from reapipe.tasks.generator.english import (
    adjective,
    attribute,
    is_moment,
    is_topic,
    noun,
    preposition,
    quoted,
)
from reapipe.tasks.generator.phrases import is_belonging, say
from reapipe.tasks.generator.edits import items_of
from reapipe.tasks.generator.views import Thing, parent_column


class Selection(NamedTuple):
    things: list[Thing]
    column: str
    place: str
    """Empty, or such as ` in the project "Atlas"`."""
    condition: str
    """It follows a singular noun."""
    plural_condition: str


def select(draft: Draft, table: str, most: float = inf) -> Selection:
    """Some of a row's siblings, but not all, by a value that they share with it."""
    knowledge, model = draft.knowledge, draft.pick_thing(table)
    columns = topics(draft, model)
    draft.chance.shuffle(columns)
    column = draft.choose(islice((name for name in columns if _is_shared(model, name)), 1))
    value = draft.choose(items_of(model, column))
    things = [one for one in model.siblings if any(same(value, item) for item in items_of(one, column))]
    if len(things) > most or len(things) == len(model.siblings) or any(map(knowledge.is_discarded, things)):
        raise Unfit
    place = f" {preposition(table)} {draft.name(model.parent)}" if model.parent else ""
    for sibling in model.siblings:
        if not knowledge.is_discarded(sibling):
            draft.look(sibling, column)
    what = attribute(column)
    if isinstance(value, bool) and (state := adjective(column)):
        state = state if value else f"not {state}"
        return Selection(things, column, place, f"that is {state}", f"are {state}")
    if isinstance(value, dict) or is_moment(value):
        raise Unfit
    said = quoted(value) if isinstance(value, bool) else say(draft, value, model)
    if is_belonging(model, column):
        return Selection(things, column, place, f"that belongs to the {what} {said}", f"belong to the {what} {said}")
    if isinstance(model[column], list):
        return Selection(things, column, place, f"that has the {noun(what)} {said}", f"have the {noun(what)} {said}")
    having = f"have {what} set to {said}" if isinstance(value, bool) else f"have the {what} {said}"
    return Selection(things, column, place, f"whose {what} is {said}", having)


def related(draft: Draft, table: str) -> tuple[Thing, str]:
    """A row of the table, with a phrase that reaches it from a row of another."""
    source, column = draft.choose(
        (other, name)
        for other in draft.world.tables.values()
        for name, reference in other.references.items()
        if reference.table == table and not reference.many and name in other.stored and other.name != table
        if "~" not in name and (not name.startswith("@") or name == parent_column(other))
    )
    start = draft.pick_thing(source.name)
    thing = draft.choose(start.follow(column))
    draft.look(start, column)
    draft.look(thing)
    if draft.knowledge.is_discarded(thing):
        raise Unfit
    if column != parent_column(source) and is_belonging(start, column):
        return thing, f"the {noun(table)} that {draft.name(start)} belongs to"
    if column != parent_column(source):
        return thing, f"the {attribute(column)} of {draft.name(start)}"
    own = draft.naming_column(start)
    if not is_title(start, own) or sum(same(other[own], start[own]) for other in draft.world.things(source.name)) > 1:
        raise Unfit
    return thing, f"the {noun(table)} that has {draft.name(start, [thing])}"


def topics(draft: Draft, thing: Thing) -> list[str]:
    """The columns of a row that a person could speak of."""
    table = thing.table
    return [
        name
        for name in thing.columns
        if is_topic(name) or (name in table.references and name[0] != "@" and "~" not in name)
        if draft.knowledge.is_steady(table.name, name)
        and not is_blank(thing[name])
        and not str(thing[name]).startswith("0001-")
        if name not in table.references or name in table.stored
    ]


def _is_shared(thing: Thing, column: str) -> bool:
    """Whether it is a stored column that sorts rows into kinds."""
    if column in thing.table.computed or column in (thing.table.label, parent_column(thing.table)):
        return False
    items = items_of(thing, column)
    if type(thing[column]) in (int, float) and column not in thing.table.references:
        amounts = {text(other[column]) for other in thing.siblings}
        if len(amounts) > len(thing.siblings) / 2:
            return False
    sharing = sum(any(item in items for item in items_of(other, column)) for other in thing.siblings)
    return 1 < sharing < len(thing.siblings)
