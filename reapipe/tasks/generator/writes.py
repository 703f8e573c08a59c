"""Carry out a recipe in a draft, check that it did what was wished, and say so in a clause."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, is_blank, is_scalar, pick, text
from reapipe.tasks.authoring import changed_columns
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.draft import Draft, Unfit
from reapipe.tasks.generator.english import COPIES
from reapipe.tasks.generator.phrases import can_say, change_clause, creation_clause
from reapipe.tasks.generator.call_templates import Field, Recipe
from reapipe.tasks.generator.edits import Wish, in_keeping, is_redundant, items_of, model_for, wish_for
from reapipe.tasks.generator.views import Thing, parent_column
from reapipe.tasks.solving import put


def wishes_for(draft: Draft, recipe: Recipe, thing: Thing, most: int = 1) -> list[Wish]:
    """What to change about a row: nothing for a delete, and for an action whatever it sets."""
    if not recipe.fields:
        steady = [cell for cell in recipe.sets if draft.knowledge.is_steady(recipe.table, cell[0])]
        return [Wish(column, "set", value) for column, value in steady]
    fields = list({field.column: field for field in recipe.fields if field.fixed is None}.values())
    chosen = draft.chance.sample(fields, min(len(fields), draft.chance.randint(1, most)))
    if not chosen:
        raise Unfit
    return [wish_for(draft, recipe, field, thing) for field in fields if field in chosen]


def change(draft: Draft, recipe: Recipe, thing: Thing, wishes: Sequence[Wish]) -> None:
    """Update or delete one row."""
    before, reading = draft.world, draft.knowledge.expectations.read.get(recipe.table, {})
    was = before.find(*thing.id)
    if was is None or any(wish.column in reading and wish.value not in reading[wish.column] for wish in wishes):
        raise Unfit  # A later look at the row would undo it.
    if any(is_redundant(wish, was) for wish in wishes):
        raise Unfit
    draft.write(recipe.tool, _arguments(draft, recipe, was, wishes))
    now = draft.world.find(*thing.id)
    touched = [one.row for one in differences(before.state, draft.world.state) if one.table == recipe.table]
    if touched != [thing.id] or (now is None) != (recipe.kind == "delete"):
        raise Unfit
    if now and not (wishes and all(was.knows(wish.column) and is_granted(wish, was, now) for wish in wishes)):
        raise Unfit
    draft.ask(was, (wish.column for wish in wishes))


def change_phrase(draft: Draft, recipe: Recipe, wishes: Sequence[Wish], subject: str, about: Thing) -> str:
    verb = draft.knowledge.verb(recipe)
    if recipe.kind == "delete":
        return f"delete {subject}"
    if verb and not recipe.fields:
        return f"{verb} {subject}"
    if not recipe.fields and any(
        isinstance(wish.value, int | float) and not isinstance(wish.value, bool) for wish in wishes
    ):
        raise Unfit  # A counter that moved is a sign of the action, not its point.
    clauses = [change_clause(draft, wish, None if place else subject, about) for place, wish in enumerate(wishes)]
    return ", and ".join(clauses)


def create(draft: Draft, recipe: Recipe, anchor: Thing | None, given: Sequence[Wish] = ()) -> tuple[Thing, str]:
    """Make a row, and give it with the clause that asks for it."""
    before, table, wishes = draft.world, draft.world.tables[recipe.table], {wish.column: wish for wish in given}
    like = model_for(draft, table.name, anchor)
    for field in recipe.fields:
        needed = field.column == table.label or not draft.knowledge.is_optional(recipe, field)
        sayable = field.via or can_say(field.fixed or pick(recipe.arguments, field.pointer))
        if field.column not in wishes and sayable and (needed or (like[field.column] and draft.chance.random() < 0.7)):
            wishes[field.column] = wish_for(draft, recipe, field, anchor, like)
    order = [table.label, *(field.column for field in recipe.fields)]
    stated = in_keeping(sorted(wishes.values(), key=lambda wish: order.index(wish.column)))
    place = draft.name(anchor) if anchor else ""
    clause = creation_clause(draft, recipe, stated, anchor, place)
    draft.write(recipe.tool, _arguments(draft, recipe, anchor, stated))
    touched = [one for one in differences(before.state, draft.world.state) if one.table == table.name]
    if len(touched) != 1 or touched[0].old:
        raise Unfit
    made = draft.world.thing(table.name, touched[0].new)
    if not all(is_granted(wish, None, made) for wish in stated):
        raise Unfit
    if recipe.anchor == table.name:
        if draft.knowledge.verb(recipe) not in COPIES or not table.label or stated:
            raise Unfit
        draft.ask(made, [table.label])
        draft.targets += [anchor.id] if anchor else []
        return made, f"make a copy of {place}"
    parent = parent_column(table) if anchor else None
    if not (stated or parent) or (anchor and not (made.parent and made.parent.id == anchor.id)):
        raise Unfit
    draft.ask(made, [*wishes, *filter(None, [parent])])
    return made, clause


def sweep(draft: Draft, recipe: Recipe, wishes: Sequence[Wish]) -> None:
    """Make a call that is addressed to no row, but to an item wherever a list holds it."""
    before, (gone, *_) = draft.world, wishes
    holders = [thing for thing in before.things(recipe.table) if gone.value in as_list(thing[gone.column])]
    draft.write(recipe.tool, _arguments(draft, recipe, None, wishes))
    if not holders or [one.row for one in differences(before.state, draft.world.state)] != [one.id for one in holders]:
        raise Unfit
    for was in holders:
        now = draft.world.find(*was.id)
        wanted = [item for item in was[gone.column] if item != gone.value] + [wish.value for wish in wishes[1:]]
        if now is None or _spelt(now[gone.column]) != _spelt(wanted):
            raise Unfit
        draft.look(was, gone.column)
        draft.ask(was, [gone.column])


def is_granted(wish: Wish, was: Thing | None, now: Thing) -> bool:
    """Whether the cell has changed, and just as wished."""
    if was and wish.column not in changed_columns(was.row, now.row):
        return False
    return _spelt(items_of(now, wish.column)) == _spelt(_wished(wish, was))


def _wished(wish: Wish, was: Thing | None) -> list[Json]:
    held = items_of(was, wish.column) if was else []
    if wish.how == "remove":
        return [item for item in held if _spelt(item) != _spelt(wish.value)]
    return [*held, wish.value] if wish.how == "add" else as_list(wish.value)


def _spelt(value: Json) -> list[str]:
    return sorted(item.id[1] if isinstance(item, Thing) else text(item) for item in as_list(value))


def _arguments(draft: Draft, recipe: Recipe, anchor: Thing | None, wishes: Sequence[Wish]) -> dict[str, Json]:
    arguments, row = recipe.arguments, anchor if recipe.kind == "update" else None
    for echo in recipe.echoes if anchor else ():
        assert anchor
        arguments = put(arguments, echo.pointer, _like(pick(arguments, echo.pointer), draft.value(anchor, echo.path)))
    for field in recipe.fields:
        recorded = pick(recipe.arguments, field.pointer)
        fitting = [wish for wish in wishes if wish.column == field.column and field.how in ("set", wish.how)]
        if fitting:
            value = recorded if field.fixed is not None else _argument(draft, field, recorded, fitting[0], row)
        elif draft.knowledge.is_optional(recipe, field):
            value = ABSENT
        elif row and field.how == "set" and not is_blank(row[field.column]):
            held = items_of(row, field.column)
            draft.look(row, field.column)
            kept = Wish(field.column, "set", held if isinstance(row[field.column], list) else draft.choose(held))
            value = _argument(draft, field, recorded, kept, row)
        else:
            value = recorded
        arguments = put(arguments, field.pointer, value)
    return arguments


def _argument(draft: Draft, field: Field, recorded: Json, wish: Wish, row: Thing | None) -> Json:
    def spell(item: Json, like: Json) -> Json:
        if isinstance(item, Thing):
            item = draft.value(item, (field.via or "",))
        elif field.part:
            item = pick(item, (field.part,))
        return {field.wrap: _like(like[field.wrap], item)} if field.wrap else _like(like, item)

    if not isinstance(recorded, list):
        return spell(wish.value, recorded)
    if row and wish.how != "set":
        draft.look(row, field.column)
    return [spell(item, recorded[0]) for item in _wished(wish, row)]


def _like(recorded: Json, value: Json) -> Json:
    """A number is sent as text where the recorded call sent text."""
    return text(value) if isinstance(recorded, str) and is_scalar(value) else value
