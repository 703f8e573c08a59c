"""Make a write in a draft from a template and some edits, and check that it has their effect and no other."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, is_blank, pick, text
from reapipe.tasks.authoring import changed_columns
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.call_templates import CallTemplate, Field, spelt_like
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.edits import Edit
from reapipe.tasks.generator.english import is_category
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView, fits_under, items_of, parent_column
from reapipe.tasks.solving import put


def change(draft: Draft, template: CallTemplate, row: RowView, edits: Sequence[Edit]) -> None:
    """Update or delete one row. An update with no edits must record an event, as one that sets `deleted_at` does."""
    before, moving = draft.view, draft.facts.moving
    was, reading = before.find(*row.id), moving.read.get(template.table, {})
    is_undone_by_a_look = any(edit.column in reading and edit.value not in reading[edit.column] for edit in edits)
    if was is None or is_undone_by_a_look or not draft.facts.recorded.has_met(template.tool, was):
        raise UnfairTask
    _write(draft, template, was, edits)
    now = draft.view.find(*row.id)
    touched = [one.row for one in differences(before.state, draft.view.state) if one.table == template.table]
    require(touched == [row.id] and (now is None) == (template.kind == "delete"))
    columns = [edit.column for edit in edits]
    if now:
        require(columns := columns or _events(draft, was, now))
        require(all(was.knows(edit.column) and _was_applied(edit, was, now) for edit in edits))
    draft.ask(was, columns)


def create(draft: Draft, template: CallTemplate, anchor: RowView | None, edits: Sequence[Edit]) -> RowView:
    """Create a row under a parent, or as a copy of another."""
    before, table = draft.view, draft.view.tables[template.table]
    require(
        all(
            fits_under(one, anchor.lineage())
            for edit in edits
            for one in as_list(edit.value)
            if anchor and isinstance(one, RowView)
        )
    )
    _write(draft, template, anchor, edits)
    touched = [one for one in differences(before.state, draft.view.state) if one.table == table.name]
    require(len(touched) == 1 and not touched[0].old)
    made = draft.view.row(table.name, touched[0].new)
    require(all(_was_applied(edit, None, made) for edit in edits))
    if anchor and template.anchor == table.name:
        require(table.label)
        draft.aim_at(anchor)
        draft.ask(made, filter(None, [table.label]))
    else:
        require((edits or anchor) and (not anchor or (made.parent and made.parent.id == anchor.id)))
        draft.ask(made, filter(None, [*(edit.column for edit in edits), parent_column(table) if anchor else None]))
    return made


def is_done(edit: Edit, row: RowView) -> bool:
    """Whether a row is already as an edit would leave it."""
    held = _comparable(items_of(row, edit.column))
    if edit.how == "set":
        return held == _comparable(edit.value)
    return (_comparable(edit.value)[0] in held) == (edit.how == "add")


def change_everywhere(draft: Draft, template: CallTemplate, edits: Sequence[Edit]) -> None:
    """Make a call that removes or renames an item, such as a tag, in every row that has it."""
    before, (gone, *_) = draft.view, edits
    holders = [row for row in before.rows(template.table) if gone.value in as_list(row[gone.column])]
    _write(draft, template, None, edits)
    require(holders and [one.row for one in differences(before.state, draft.view.state)] == [one.id for one in holders])
    for was in holders:
        now = draft.view.find(*was.id)
        wanted = [item for item in was[gone.column] if item != gone.value] + [edit.value for edit in edits[1:]]
        require(now and _comparable(now[gone.column]) == _comparable(wanted))
        draft.look_up(was, gone.column)
        draft.ask(was, [gone.column])


def _events(draft: Draft, was: RowView, now: RowView) -> list[str]:
    """The clocks that say what has happened to a row, unless it had happened before and nothing else has changed."""
    table, moving = was.table.name, draft.facts.moving
    timed = (*moving.guarded.get(table, ()), *moving.stamps.get(table, ()))
    events = [column for column in changed_columns(was.stored, now.stored) if column in timed]
    shows = any(is_category(column) and was[column] != now[column] for column in was.table.computed)
    return events if shows or any(is_blank(was[column]) for column in events) else []


def _was_applied(edit: Edit, was: RowView | None, now: RowView) -> bool:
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


def _write(draft: Draft, template: CallTemplate, anchor: RowView | None, edits: Sequence[Edit]) -> None:
    """Make the template's call, aimed at this anchor and carrying these edits. Required fields keep their values."""
    arguments, row = template.arguments, anchor if template.kind == "update" else None
    for anchored in template.anchor_arguments if anchor else ():
        assert anchor
        arguments = put(
            arguments,
            anchored.pointer,
            spelt_like(pick(arguments, anchored.pointer), draft.value(anchor, anchored.path)),
        )
    for field in template.fields:
        recorded = pick(template.arguments, field.pointer)
        fitting = [edit for edit in edits if edit.column == field.column and field.how in ("set", edit.how)]
        if fitting:
            value = recorded if field.fixed is not None else _argument(draft, field, recorded, fitting[0], row)
        elif draft.facts.recorded.is_optional(template, field):
            value = ABSENT
        elif row and field.how == "set" and not is_blank(row[field.column]):
            held = items_of(row, field.column)
            draft.look_up(row, field.column)
            kept = Edit(field.column, "set", held if isinstance(row[field.column], list) else draft.choose(held))
            value = _argument(draft, field, recorded, kept, row)
        else:
            require(row and is_blank(row[field.column]) and field.how == "set")  # Nothing says what to send.
            value = row and row[field.column]
        arguments = put(arguments, field.pointer, value)
    lists = [one.pointer[:-1] for one in template.anchor_arguments if one.pointer[-1] == 0]
    draft.write(template.tool, arguments, lists[0] if len(lists) == 1 and template.kind != "create" else None)


def _argument(draft: Draft, field: Field, recorded: Json, edit: Edit, row: RowView | None) -> Json:
    def spell(item: Json, like: Json) -> Json:
        if isinstance(item, RowView):
            item = draft.value(item, (field.via or "",))
        elif field.part:
            item = pick(item, (field.part,))
        return {field.wrap: spelt_like(like[field.wrap], item)} if field.wrap else spelt_like(like, item)

    if not isinstance(recorded, list):
        return spell(edit.value, recorded)
    if row and edit.how != "set":
        draft.look_up(row, field.column)
    spelt = [spell(item, recorded[0]) for item in _items_after(edit, row)]
    return (
        sorted(spelt)
        if row
        and draft.facts.recorded.is_sorted(row.table.name, field.column)
        and all(isinstance(one, str) for one in spelt)
        else spelt
    )
