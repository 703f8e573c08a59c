"""Each kind of task with a write: a function that fills a draft and gives its instruction."""

from reapipe.tasks.generator.draft import Draft, Unfit
from reapipe.tasks.generator.english import attribute, noun, quoted, sentence
from reapipe.tasks.generator.phrases import say
from reapipe.tasks.generator.call_templates import Field, Recipe
from reapipe.tasks.generator.selections import related, select
from reapipe.tasks.generator.edits import Wish, fits_under, variant, wish_for
from reapipe.tasks.generator.views import Thing
from reapipe.tasks.generator.writes import change, change_phrase, create, sweep, wishes_for

_LARGEST_SET = 8


def single_write(draft: Draft, recipe: Recipe) -> str:
    if recipe.kind == "create":
        return sentence(create(draft, recipe, _anchor(draft, recipe))[1])
    if recipe.anchor is None:
        raise Unfit
    undoes = draft.knowledge.verb(recipe) == "restore"
    thing = draft.choose(
        one for one in draft.knowledge.candidates(recipe.table) if draft.knowledge.is_discarded(one) == undoes
    )
    return _changing(draft, recipe, thing, draft.name(thing))


def set_write(draft: Draft, recipe: Recipe) -> str:
    """The same change to every row that passes a filter."""
    if recipe.kind == "update" and recipe.anchor is None:
        return _sweeping(draft, recipe)
    if recipe.kind == "create" or recipe.anchor is None:
        raise Unfit
    things, column, place, condition, _ = select(draft, recipe.table, _LARGEST_SET)
    wishes, table = wishes_for(draft, recipe, things[0]), things[0].table
    for wish in wishes:
        held = [value for value in draft.knowledge.values(table.name, wish.column) if isinstance(value, str)]
        if wish.column in (table.label, *table.key) or (held and len(set(held)) > 0.7 * len(held)):
            raise Unfit  # Nobody gives several rows one name or one description.
    if len(things) < 2 or (not recipe.fields and column in dict(recipe.sets)):
        raise Unfit
    clause = change_phrase(draft, recipe, wishes, f"every {noun(table.name)}{place} {condition}", things[0])
    for thing in things:
        change(draft, recipe, thing, wishes)
    return sentence(clause)


def indirect_write(draft: Draft, recipe: Recipe) -> str:
    """A change to a row that must first be found through another."""
    if recipe.kind == "create" or recipe.anchor is None:
        raise Unfit
    thing, phrase = related(draft, recipe.table)
    opening = sentence(f"find {phrase}")
    return f"{opening} {_changing(draft, recipe, thing, f'that {noun(recipe.table)}')}"


def create_and_use(draft: Draft, recipe: Recipe) -> str:
    """Make a row, and then a write to another table that needs it."""
    table = draft.world.tables[recipe.table]
    uses: list[tuple[Field | None, str]] = [
        (field, table.references[field.column].table) for field in recipe.fields if field.via and field.how != "remove"
    ]
    uses += [(None, recipe.anchor)] if recipe.kind == "create" and recipe.anchor else []
    field, needed = draft.choose(use for use in uses if use[1] != recipe.table)
    maker = draft.choose(r for r in draft.knowledge.recipes if (r.kind, r.table) == ("create", needed) and r.fields)
    anchor = _anchor(draft, recipe) if field else None
    above = [one for one in anchor.lineage() if one.table.name == maker.anchor] if anchor else []
    made, first = create(draft, maker, above[0] if above else _anchor(draft, maker))
    if field is None:
        return f"{sentence(first)} {sentence('then ' + create(draft, recipe, made)[1])}"
    if anchor and not fits_under(made, [one.id for one in anchor.lineage()]):
        raise Unfit
    many = table.references[field.column].many
    if recipe.kind == "create":
        second = create(draft, recipe, anchor, [Wish(field.column, "set", [made] if many else made)])[1]
    elif anchor:
        wishes = [Wish(field.column, "add" if many else "set", made)]
        second = change_phrase(draft, recipe, wishes, draft.name(anchor), anchor)
        change(draft, recipe, anchor, wishes)
    else:
        raise Unfit
    return f"{sentence(first)} {sentence('then ' + second)}"


def _anchor(draft: Draft, recipe: Recipe) -> Thing | None:
    return draft.pick_thing(recipe.anchor) if recipe.anchor else None


def _changing(draft: Draft, recipe: Recipe, thing: Thing, subject: str) -> str:
    wishes = wishes_for(draft, recipe, thing, most=2)
    wishes.sort(key=lambda wish: wish.column == thing.table.label)  # A row keeps its name until the sentence ends.
    clause = change_phrase(draft, recipe, wishes, subject, thing)
    change(draft, recipe, thing, wishes)
    return sentence(clause)


def _sweeping(draft: Draft, recipe: Recipe) -> str:
    """Remove or rename an item, such as a tag, wherever a row has it."""
    fields = {field.how: field for field in recipe.fields if not field.via and not field.part}
    if "remove" not in fields or len(fields) != len(recipe.fields) or "set" in fields:
        raise Unfit
    gone = wish_for(draft, recipe, fields["remove"], None)
    item, rows = f"the {noun(attribute(gone.column))} {say(draft, gone.value, None)}", noun(recipe.table)
    if "add" not in fields:
        sweep(draft, recipe, [gone])
        return sentence(f"remove {item} from every {rows} that has it")
    name = variant(draft, str(gone.value), [str(gone.value)])
    sweep(draft, recipe, [gone, Wish(gone.column, "add", name)])
    return sentence(f"rename {item} to {quoted(name)} on every {rows} that has it")
