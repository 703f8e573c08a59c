"""The makers of tasks that write. Each fills a draft and returns its instruction."""

from reapipe.tasks.generator.call_templates import CallTemplate, Field
from reapipe.tasks.generator.draft import Draft, UnfairTask
from reapipe.tasks.generator.edits import Edit, choose_edit, fits_under, variant
from reapipe.tasks.generator.english import attribute, noun, quoted, sentence
from reapipe.tasks.generator.phrases import say
from reapipe.tasks.generator.selections import related, select
from reapipe.tasks.generator.views import RowView
from reapipe.tasks.generator.writes import change, change_everywhere, change_phrase, choose_edits, create

_LARGEST_SET = 8


def single_write(draft: Draft, template: CallTemplate) -> str:
    """Create, update or delete one row."""
    if template.kind == "create":
        return sentence(create(draft, template, _anchor(draft, template))[1])
    if template.anchor is None:
        raise UnfairTask
    undoes = draft.facts.verb(template) == "restore"
    row = draft.pick_row(template.table, soft_deleted=undoes)
    return _change_one(draft, template, row, draft.name(row))


def set_write(draft: Draft, template: CallTemplate) -> str:
    """The same change to every row that passes a filter."""
    if template.kind == "update" and template.anchor is None:
        return _item_everywhere(draft, template)
    if template.kind == "create" or template.anchor is None:
        raise UnfairTask
    rows, column, place, condition, _ = select(draft, template.table, _LARGEST_SET)
    edits, table = choose_edits(draft, template, rows[0]), rows[0].table
    for edit in edits:
        held = [value for value in draft.facts.values(table.name, edit.column) if isinstance(value, str)]
        if edit.column in (table.label, *table.key) or (held and len(set(held)) > 0.7 * len(held)):
            raise UnfairTask  # Nobody gives several rows one name or one description.
    if len(rows) < 2 or (not template.fields and column in dict(template.sets)):
        raise UnfairTask
    clause = change_phrase(draft, template, edits, f"every {noun(table.name)}{place} {condition}", rows[0])
    for row in rows:
        change(draft, template, row, edits)
    return sentence(clause)


def indirect_write(draft: Draft, template: CallTemplate) -> str:
    """A change to a row that must first be found through another."""
    if template.kind == "create" or template.anchor is None:
        raise UnfairTask
    row, phrase = related(draft, template.table)
    opening = sentence(f"find {phrase}")
    return f"{opening} {_change_one(draft, template, row, f'that {noun(template.table)}')}"


def create_and_use(draft: Draft, template: CallTemplate) -> str:
    """Create a row, and then use it in a write to another table: make a label, and add it to an issue."""
    table = draft.view.tables[template.table]
    uses: list[tuple[Field | None, str]] = [
        (field, table.references[field.column].table)
        for field in template.fields
        if field.via and field.how != "remove"
    ]
    uses += [(None, template.anchor)] if template.kind == "create" and template.anchor else []
    field, needed = draft.choose(use for use in uses if use[1] != template.table)
    maker = draft.choose(r for r in draft.facts.templates if (r.kind, r.table) == ("create", needed) and r.fields)
    anchor = _anchor(draft, template) if field else None
    above = [one for one in anchor.lineage() if one.table.name == maker.anchor] if anchor else []
    made, first = create(draft, maker, above[0] if above else _anchor(draft, maker))
    if field is None:
        return f"{sentence(first)} {sentence('then ' + create(draft, template, made)[1])}"
    if anchor and not fits_under(made, [one.id for one in anchor.lineage()]):
        raise UnfairTask
    many = table.references[field.column].many
    if template.kind == "create":
        second = create(draft, template, anchor, [Edit(field.column, "set", [made] if many else made)])[1]
    elif anchor:
        edits = [Edit(field.column, "add" if many else "set", made)]
        second = change_phrase(draft, template, edits, draft.name(anchor), anchor)
        change(draft, template, anchor, edits)
    else:
        raise UnfairTask
    return f"{sentence(first)} {sentence('then ' + second)}"


def _anchor(draft: Draft, template: CallTemplate) -> RowView | None:
    return draft.pick_row(template.anchor) if template.anchor else None


def _change_one(draft: Draft, template: CallTemplate, row: RowView, subject: str) -> str:
    edits = choose_edits(draft, template, row, most=2)
    edits.sort(key=lambda edit: edit.column == row.table.label)  # A row keeps its name until the sentence ends.
    clause = change_phrase(draft, template, edits, subject, row)
    change(draft, template, row, edits)
    return sentence(clause)


def _item_everywhere(draft: Draft, template: CallTemplate) -> str:
    """Remove or rename an item, such as a tag, wherever a row has it."""
    fields = {field.how: field for field in template.fields if not field.via and not field.part}
    if "remove" not in fields or len(fields) != len(template.fields) or "set" in fields:
        raise UnfairTask
    gone = choose_edit(draft, template, fields["remove"], None)
    item, rows = f"the {noun(attribute(gone.column))} {say(draft, gone.value, None)}", noun(template.table)
    if "add" not in fields:
        change_everywhere(draft, template, [gone])
        return sentence(f"remove {item} from every {rows} that has it")
    name = variant(draft, str(gone.value), [str(gone.value)])
    change_everywhere(draft, template, [gone, Edit(gone.column, "add", name)])
    return sentence(f"rename {item} to {quoted(name)} on every {rows} that has it")
