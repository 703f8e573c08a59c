"""Each kind of question: a function that puts the answer in a draft and gives the instruction."""

from reapipe.jsontext import Json
from reapipe.model.values import text
from reapipe.tasks.generator.draft import Draft, Unfit, is_title
from reapipe.tasks.generator.english import (
    attribute,
    counted,
    is_sayable,
    noun,
    nouns,
    preposition,
    quoted,
    sentence,
)
from reapipe.tasks.generator.phrases import is_belonging
from reapipe.tasks.generator.selections import related, select, topics
from reapipe.tasks.generator.edits import items_of
from reapipe.tasks.generator.views import Thing

_LONGEST_LIST = 8


def lookup(draft: Draft, table: str) -> str:
    thing = draft.pick_thing(table)
    return _about(draft, thing, draft.name(thing))


def indirect_lookup(draft: Draft, table: str) -> str:
    thing, phrase = related(draft, table)
    opening = sentence(f"find {phrase}")
    return f"{opening} {_about(draft, thing, f'that {noun(table)}', opening)}"


def count(draft: Draft, table: str) -> str:
    selection = select(draft, table)
    draft.answer = len(selection.things)
    return f"How many {nouns(table)}{selection.place} {selection.plural_condition}?"


def listing(draft: Draft, table: str) -> str:
    selection = select(draft, table, _LONGEST_LIST)
    column, draft.answer = _titles(draft, selection.things)
    return f"Which {nouns(table)}{selection.place} {selection.plural_condition}? {_as_list(column)}"


def extreme(draft: Draft, table: str) -> str:
    model = draft.pick_thing(table)
    column = draft.choose(name for name in topics(draft, model) if _is_amount(model, name))
    rows, highest = model.siblings, draft.choose((True, False))
    if len(rows) < 3 or not all(_is_amount(row, column) and not draft.knowledge.is_discarded(row) for row in rows):
        raise Unfit
    first, second, *_ = sorted(rows, key=lambda row: row[column], reverse=highest)
    if first[column] == second[column]:
        raise Unfit
    place = f" {preposition(table)} {draft.name(model.parent)}" if model.parent else ""
    for row in rows:
        draft.look(row, column)
    title, (draft.answer,) = _titles(draft, [first])
    draft.targets.append(first.id)
    if what := counted(column):
        end = f"{'most' if highest else 'fewest'} {what}"
    elif attribute(column).endswith("size"):
        end = f"{'largest' if highest else 'smallest'} {attribute(column)}"
    else:
        end = f"{'highest' if highest else 'lowest'} {attribute(column)}"
    return f"Which {noun(table)}{place} has the {end}? Answer with its {title}."


def _about(draft: Draft, thing: Thing, subject: str, said: str = "") -> str:
    """Ask for a cell that differs from row to row. A flag would be a coin toss."""
    others = draft.world.things(thing.table.name)
    column = draft.choose(name for name in topics(draft, thing) if not isinstance(thing[name], bool | dict))
    if thing.table.key and all(other[column] == thing[column] for other in others):
        raise Unfit
    draft.look(thing, column)
    draft.targets.append(thing.id)
    what, values, several = attribute(column), items_of(thing, column), isinstance(thing[column], list)
    if column in thing.table.references:
        title, values = _titles(draft, values)
        hint = (
            f" {_as_list(title)}"
            if several
            else f" Answer with the {noun(thing.table.references[column].table)}'s {title}."
        )
    else:
        hint = " Answer with a list." * several
    if not all(map(is_sayable, values)) or any(_is_given(value, said + subject) for value in values):
        raise Unfit
    draft.answer = values if several else values[0]
    if _is_amount(thing, column) and counted(column):
        return f"How many {counted(column)} does {subject} have?"
    if not thing.table.key:
        return f"What does {subject} give for {quoted(what)}?{hint}"
    if is_belonging(thing, column):
        return f"Which {what} does {subject} belong to?{hint}"
    return f"What {'are' if several else 'is'} the {what} of {subject}?{hint}"


def _titles(draft: Draft, things: list[Thing]) -> tuple[str, list[Json]]:
    """The attribute by which all of these rows are known, and its values."""
    if len(things) > _LONGEST_LIST:
        raise Unfit
    columns = {draft.naming_column(thing) for thing in things}
    if len(columns) != 1 or not is_title(things[0], column := columns.pop()):
        raise Unfit
    return attribute(column), [thing[column] for thing in things]


def _as_list(title: str) -> str:
    return f"Answer with a list of their {nouns(title)}."


def _is_amount(thing: Thing, column: str) -> bool:
    return type(thing[column]) in (int, float) and is_sayable(thing[column]) and column not in thing.table.references


def _is_given(value: Json, said: str) -> bool:
    """Whether the question as good as holds its answer."""
    letters = ["".join(filter(str.isalnum, text(one).casefold())) for one in (value, said)]
    return isinstance(value, str) and letters[0] in letters[1]
