"""Make a write in a draft from a template and some edits, check its effect, and word it as a clause."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import ABSENT, as_list, is_blank, is_scalar, pick, text
from reapipe.tasks.authoring import changed_columns
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.call_templates import CallTemplate, Field
from reapipe.tasks.generator.draft import Draft, UnfairTask
from reapipe.tasks.generator.edits import Edit, choose_edit, is_redundant, row_to_imitate, with_matching_email
from reapipe.tasks.generator.phrases import can_say, change_clause, creation_clause
from reapipe.tasks.generator.views import RowView, items_of, parent_column
from reapipe.tasks.solving import put


def choose_edits(draft: Draft, template: CallTemplate, row: RowView, most: int = 1) -> list[Edit]:
    """Up to `most` edits of a row. A delete has none, and an action's are the values that it sets."""
    if not template.fields:
        steady = [cell for cell in template.sets if draft.facts.is_steady(template.table, cell[0])]
        return [Edit(column, "set", value) for column, value in steady]
    fields = list({field.column: field for field in template.fields if field.fixed is None}.values())
    chosen = draft.draws.some(fields, most)
    if not chosen:
        raise UnfairTask
    return [choose_edit(draft, template, field, row) for field in fields if field in chosen]


def change(draft: Draft, template: CallTemplate, row: RowView, edits: Sequence[Edit]) -> None:
    """Update or delete one row."""
    before, reading = draft.view, draft.facts.expectations.moving.read.get(template.table, {})
    was = before.find(*row.id)
    if was is None or any(edit.column in reading and edit.value not in reading[edit.column] for edit in edits):
        raise UnfairTask  # A later look at the row would undo it.
    if any(is_redundant(edit, was) for edit in edits):
        raise UnfairTask
    draft.write(template.tool, _arguments(draft, template, was, edits))
    now = draft.view.find(*row.id)
    touched = [one.row for one in differences(before.state, draft.view.state) if one.table == template.table]
    if touched != [row.id] or (now is None) != (template.kind == "delete"):
        raise UnfairTask
    if now and not (edits and all(was.knows(edit.column) and was_applied(edit, was, now) for edit in edits)):
        raise UnfairTask
    draft.ask(was, (edit.column for edit in edits))


def change_phrase(draft: Draft, template: CallTemplate, edits: Sequence[Edit], subject: str, about: RowView) -> str:
    """The clause for an update or delete, such as `archive the project "Atlas"`."""
    verb = draft.facts.verb(template)
    if template.kind == "delete":
        return f"delete {subject}"
    if verb and not template.fields:
        return f"{verb} {subject}"
    if not template.fields and any(
        isinstance(edit.value, int | float) and not isinstance(edit.value, bool) for edit in edits
    ):
        raise UnfairTask  # A counter that moved is a sign of the action, not its point.
    clauses = [change_clause(draft, edit, None if place else subject, about) for place, edit in enumerate(edits)]
    return ", and ".join(clauses)


def create(
    draft: Draft, template: CallTemplate, anchor: RowView | None, given: Sequence[Edit] = ()
) -> tuple[RowView, str]:
    """Create a row. Returns it, and the clause that asks for it."""
    before, table, edits = draft.view, draft.view.tables[template.table], {edit.column: edit for edit in given}
    like = row_to_imitate(draft, table.name, anchor)
    for field in template.fields:
        needed = field.column == table.label or not draft.facts.is_optional(template, field)
        sayable = field.via or can_say(field.fixed or pick(template.arguments, field.pointer))
        if field.column in edits or not sayable:
            continue
        if needed or (like[field.column] and draft.draws.happens(0.7, f"state {field.column}")):
            edits[field.column] = choose_edit(draft, template, field, anchor, like)
    order = [table.label, *(field.column for field in template.fields)]
    stated = with_matching_email(sorted(edits.values(), key=lambda edit: order.index(edit.column)))
    place = draft.name(anchor) if anchor else ""
    clause = creation_clause(draft, template, stated, anchor, place)
    draft.write(template.tool, _arguments(draft, template, anchor, stated))
    touched = [one for one in differences(before.state, draft.view.state) if one.table == table.name]
    if len(touched) != 1 or touched[0].old:
        raise UnfairTask
    made = draft.view.row(table.name, touched[0].new)
    if not all(was_applied(edit, None, made) for edit in stated):
        raise UnfairTask
    if template.anchor == table.name:
        if draft.facts.verb(template) not in lexicon.COPYING_VERBS or not table.label or stated:
            raise UnfairTask
        draft.ask(made, [table.label])
        draft.targets += [anchor.id] if anchor else []
        return made, f"make a copy of {place}"
    parent = parent_column(table) if anchor else None
    if not (stated or parent) or (anchor and not (made.parent and made.parent.id == anchor.id)):
        raise UnfairTask
    draft.ask(made, [*edits, *filter(None, [parent])])
    return made, clause


def change_everywhere(draft: Draft, template: CallTemplate, edits: Sequence[Edit]) -> None:
    """Make a call that removes or renames an item, such as a tag, in every row that has it."""
    before, (gone, *_) = draft.view, edits
    holders = [row for row in before.rows(template.table) if gone.value in as_list(row[gone.column])]
    draft.write(template.tool, _arguments(draft, template, None, edits))
    if not holders or [one.row for one in differences(before.state, draft.view.state)] != [one.id for one in holders]:
        raise UnfairTask
    for was in holders:
        now = draft.view.find(*was.id)
        wanted = [item for item in was[gone.column] if item != gone.value] + [edit.value for edit in edits[1:]]
        if now is None or _comparable(now[gone.column]) != _comparable(wanted):
            raise UnfairTask
        draft.look_up(was, gone.column)
        draft.ask(was, [gone.column])


def was_applied(edit: Edit, was: RowView | None, now: RowView) -> bool:
    """Whether the cell has changed, and exactly as the edit asks."""
    if was and edit.column not in changed_columns(was.stored, now.stored):
        return False
    return _comparable(items_of(now, edit.column)) == _comparable(_items_after(edit, was))


def _items_after(edit: Edit, was: RowView | None) -> list[Json]:
    held = items_of(was, edit.column) if was else []
    if edit.how == "remove":
        return [item for item in held if _comparable(item) != _comparable(edit.value)]
    return [*held, edit.value] if edit.how == "add" else as_list(edit.value)


def _comparable(value: Json) -> list[str]:
    return sorted(item.id[1] if isinstance(item, RowView) else text(item) for item in as_list(value))


def _arguments(draft: Draft, template: CallTemplate, anchor: RowView | None, edits: Sequence[Edit]) -> dict[str, Json]:
    """The template's arguments, aimed at this anchor and carrying these edits. Required fields keep their values."""
    arguments, row = template.arguments, anchor if template.kind == "update" else None
    for anchored in template.anchor_arguments if anchor else ():
        assert anchor
        arguments = put(
            arguments, anchored.pointer, _like(pick(arguments, anchored.pointer), draft.value(anchor, anchored.path))
        )
    for field in template.fields:
        recorded = pick(template.arguments, field.pointer)
        fitting = [edit for edit in edits if edit.column == field.column and field.how in ("set", edit.how)]
        if fitting:
            value = recorded if field.fixed is not None else _argument(draft, field, recorded, fitting[0], row)
        elif draft.facts.is_optional(template, field):
            value = ABSENT
        elif row and field.how == "set" and not is_blank(row[field.column]):
            held = items_of(row, field.column)
            draft.look_up(row, field.column)
            kept = Edit(field.column, "set", held if isinstance(row[field.column], list) else draft.choose(held))
            value = _argument(draft, field, recorded, kept, row)
        else:
            value = recorded
        arguments = put(arguments, field.pointer, value)
    return arguments


def _argument(draft: Draft, field: Field, recorded: Json, edit: Edit, row: RowView | None) -> Json:
    def spell(item: Json, like: Json) -> Json:
        if isinstance(item, RowView):
            item = draft.value(item, (field.via or "",))
        elif field.part:
            item = pick(item, (field.part,))
        return {field.wrap: _like(like[field.wrap], item)} if field.wrap else _like(like, item)

    if not isinstance(recorded, list):
        return spell(edit.value, recorded)
    if row and edit.how != "set":
        draft.look_up(row, field.column)
    return [spell(item, recorded[0]) for item in _items_after(edit, row)]


def _like(recorded: Json, value: Json) -> Json:
    """A number is sent as text where the recorded call sent text."""
    return text(value) if isinstance(recorded, str) and is_scalar(value) else value
