"""Put an edit into words, as a change to a row or as a detail of a new one."""

from collections.abc import Sequence

from reapipe.jsontext import NUMBERS, Json, dumps
from reapipe.model import lexicon
from reapipe.model.program import Table
from reapipe.tasks.generator.columns import is_belonging, is_title
from reapipe.tasks.generator.conditions import in_role
from reapipe.tasks.generator.edits import Edit, entry_key
from reapipe.tasks.generator.english import (
    a,
    adjective,
    attribute,
    can_say,
    counted,
    is_person,
    item_of,
    items,
    noun,
    preposition,
    quoted,
    series,
)
from reapipe.tasks.generator.narration import Narrator
from reapipe.tasks.generator.unfair import require

_MADE_UNDER = {"on": "to", "of": "for", "in": "in"}


def change_clause(narrator: Narrator, table: Table, edit: Edit, subject: str) -> str:
    """Such as `set the color of the label "bug" to "d73a4a"`. The subject may be `it`."""
    what = attribute(edit.column) if edit.how == "set" else items(edit.column)
    cell = f"its {what}" if subject == "it" else f"the {what} of {subject}"
    if edit.how != "set":
        verb, link = ("add", "to") if edit.how == "add" else ("remove", "from")
        if edit.source is None:
            return f"{verb} the {item_of(edit.column)} {say(edit.value, whole=edit.how == 'add')} {link} {subject}"
        is_plain = item_of(edit.column) == noun(edit.source.table)
        return f"{verb} {narrator.refer(edit.source)} {link} {subject if is_plain else cell}"
    if isinstance(edit.value, bool):
        if state := adjective(edit.column):
            return f"mark {subject} as {state if edit.value else f'not {state}'}"
        return f"set {quoted(edit.column)} to {quoted(edit.value)} for {subject}"
    value = _value(narrator, table, edit)
    if (
        edit.column == table.label
        and is_title(table, edit.column, edit.value)
        and what.rpartition(" ")[2] in lexicon.RENAMED
    ):
        return f"rename {subject} to {value}"
    if edit.source and edit.column in table.references and is_belonging(table, edit.column, edit.source.table):
        return f"{'assign' if is_person(what) else 'move'} {subject} to {value}"
    return f"set {cell} to {value}"


def creation_clause(
    narrator: Narrator, table: Table, verb: str | None, edits: Sequence[Edit], place: tuple[Table, str] | None
) -> str:
    """Such as `create a label named "bug" in the repo "shop", with the color "d73a4a"`."""
    link = preposition(table, place[0]) if place else "in"
    head, details, states = [verb or ("add" if link == "on" else "create"), a(noun(table))], [], []
    within = f"{_MADE_UNDER[link]} {place[1]}" if place else ""
    for edit in edits:
        column, value, what = edit.column, edit.value, attribute(edit.column)
        if edit.source and column in table.references and not within and is_belonging(table, column, edit.source.table):
            within = f"for {narrator.refer(edit.source)}"
        elif edit.source and column in table.references:
            details.append(in_role(narrator, table, column, edit.source))
        elif edit.source:
            details.append(f"the same {what} as {narrator.refer(edit.source)}")
        elif column == table.label and (called := lexicon.CALLED.get(what.rpartition(" ")[2])):
            head.append(f"{called} {say(value)}")
        elif isinstance(value, bool) and (state := adjective(column)):
            states.append(state if value else f"not {state}")
        elif isinstance(value, bool):
            details.append(f"{quoted(column)} set to {quoted(value)}")
        elif type(value) in NUMBERS and (unit := counted(column)):
            details.append(f"{say(value)} {item_of(unit) if value == 1 else unit}")
        elif isinstance(value, dict):
            details += [f"{quoted(name)} set to {say(part)} in its {what}" for name, part in value.items()]
        else:
            details.append(
                f"the {item_of(column) if isinstance(value, list) and len(value) == 1 else what} {say(value)}"
            )
    clause = " ".join(filter(None, [*head, within])) + (
        f"{',' * bool(within)} with {series(details)}" if details else ""
    )
    return clause + (f", marked as {series(states)}" if states else "")


def say(value: Json, *, whole: bool = True) -> str:
    """A value as it follows its noun. An entry is given by its key, and by its other members too if `whole`."""
    require(can_say(value))
    if isinstance(value, list):
        return series(list(map(say, value)))
    if isinstance(value, dict):
        key = entry_key(value)
        details = ", ".join(
            f"{_member(name)} {quoted(part)}" for name, part in value.items() if name != key and part != ""
        )
        return f"{quoted(value[key])} ({details})" if whole and details else quoted(value[key])
    return quoted(value)


def literally(value: Json) -> str:
    """Any value, as JSON if there are no plainer words for it."""
    return say(value) if can_say(value) else dumps(value).decode()


def _value(narrator: Narrator, table: Table, edit: Edit) -> str:
    if edit.source is None:
        return say(edit.value)
    said = narrator.refer(edit.source)
    return said if edit.column in table.references else f"the {attribute(edit.column)} of {said}"


def _member(name: str) -> str:
    return f"{quoted(name)}:" if '"' in attribute(name) else attribute(name)
