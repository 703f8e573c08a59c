"""Put an edit into words, as a change to a row or as a detail of a new one."""

from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import as_list
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.draft import Draft, UnfairTask, is_title
from reapipe.tasks.generator.edits import Edit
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
from reapipe.tasks.generator.views import RowView

_MOST_PARTS = 4
_MADE_UNDER = {"on": "to", "of": "for", "in": "in"}


def change_clause(draft: Draft, edit: Edit, subject: str | None, about: RowView) -> str:
    """Such as `set the color of the label "bug" to "d73a4a"`. With no subject, the row is `it`."""
    what, it = attribute(edit.column), subject or "it"
    if edit.how != "set":
        item = f"the {noun(what)} {say(draft, edit.value, about, whole=edit.how == 'add')}"
        return f"add {item} to {it}" if edit.how == "add" else f"remove {item} from {it}"
    if isinstance(edit.value, bool) and (state := adjective(edit.column)):
        return f"mark {it} as {state if edit.value else f'not {state}'}"
    value = say(draft, edit.value, about)
    what += " flag" * isinstance(edit.value, bool)
    if edit.column == about.table.label and what.rpartition(" ")[2] in lexicon.RENAMED:
        return f"rename {it} to {value}"
    if isinstance(edit.value, RowView) and is_belonging(about, edit.column):
        return f"{'assign' if is_person(what) else 'move'} {it} to the {what} {value}"
    verb = draft.choose(("set", "change"))
    return f"{verb} the {what} of {subject} to {value}" if subject else f"{verb} its {what} to {value}"


def creation_clause(
    draft: Draft, template: CallTemplate, edits: Sequence[Edit], anchor: RowView | None, place: str
) -> str:
    """Such as `create a label named "bug" in the repo "shop", with the color "d73a4a"`."""
    label, link = draft.view.tables[template.table].label, preposition(template.table)
    verb = draft.facts.verb(template) or ("add" if link == "on" else "create")
    head, details, states = [verb, a(noun(template.table))], [], []
    for column, _, value in edits:
        what = attribute(column)
        if column == label and (called := lexicon.CALLED.get(what.rpartition(" ")[2])):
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


def is_belonging(row: RowView, column: str) -> bool:
    """Whether a reference is named after the one row that it points to, as a ticket's project is."""
    reference = row.table.references.get(column)
    return reference is not None and not reference.many and attribute(column) == noun(reference.table)


def say(draft: Draft, value: Json, about: RowView | None, *, whole: bool = True) -> str:
    """A value as it follows its noun. An object is given by its first member, and the others too if `whole`."""
    if isinstance(value, RowView):
        return _say_row(draft, value, about)
    if isinstance(value, list) and value:
        return series([say(draft, item, about) for item in value])
    if not can_say(value):
        raise UnfairTask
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


def _say_row(draft: Draft, row: RowView, about: RowView | None) -> str:
    if draft.is_new(row):
        if not row.table.label or not is_sayable(row[row.table.label]):
            raise UnfairTask
        return quoted(row[row.table.label])
    if not is_title(row, draft.naming_column(row)):
        raise UnfairTask
    return draft.name(row, about.lineage() if about else []).removeprefix(f"the {noun(row.table.name)} ")
