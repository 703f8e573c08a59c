"""The makers of questions. Each puts the answer in a draft, and says in what form it is wanted."""

from collections.abc import Sequence

from reapipe.jsontext import NUMBERS, Json
from reapipe.model.values import is_blank, text
from reapipe.model.words import plural
from reapipe.tasks.generator.columns import is_amount, is_belonging, is_round, is_title, moment_of
from reapipe.tasks.generator.describing import Describer
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.english import attribute, counted, is_sayable, items, noun, nouns, quoted
from reapipe.tasks.generator.measures import day_of
from reapipe.tasks.generator.parts import Part
from reapipe.tasks.generator.selections import One, Where
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView, items_of

_LONGEST_LIST = 12
_A_NUMBER = "Answer with a number."


def lookup(draft: Draft, table: str, depth: int) -> Part:
    """Ask for one cell of a row."""
    row = draft.pick_target(table)
    draft.rely_on(one := Describer(draft, depth).one(row))
    return Part("question", f"ask({one.shape})", ask_about(draft, row, one))


def which(draft: Draft, table: str, depth: int) -> Part:
    """Ask for the name of a row that is described."""
    row = draft.pick_target(table)
    draft.rely_on(one := Describer(draft, depth).one(row))
    require(not one.is_name)
    return Part("question", f"which({one.shape})", ask_about(draft, row, one, draft.facts.naming_column(row)))


def count(draft: Draft, table: str, depth: int) -> Part:
    """Ask how many rows a selection has."""
    where, rows = _selection(draft, table, depth, range(2, 300))
    draft.answer = len(rows)
    return Part("question", f"count({where.shape})", _told(draft, f"How many {_those(draft, where)}?", _A_NUMBER))


def listing(draft: Draft, table: str, depth: int) -> Part:
    """Ask which rows a selection has."""
    where, rows = _selection(draft, table, depth, range(2, _LONGEST_LIST + 1))
    title, draft.answer = _titles(draft, rows)
    return Part("question", f"list({where.shape})", _told(draft, f"Which {_those(draft, where)}?", _as_list(title)))


def total(draft: Draft, table: str, depth: int) -> Part:
    """Ask for the sum of an amount over a selection."""
    where, rows = _selection(draft, table, depth, range(2, _LONGEST_LIST + 1))
    told = [condition.subject for condition in where.conditions]
    column = draft.choose(
        name for name in draft.facts.topics(rows[0]) if name not in told and all(is_amount(row, name) for row in rows)
    )
    values = [row[column] for row in rows]
    require(sum(map(bool, values)) > 1 and all(map(is_round, values)))
    for row in rows:
        draft.look_up(row, column)
    draft.answer = int(sum(values)) if sum(values) == int(sum(values)) else float(sum(values))
    what = f"number of {counted(column)}" if counted(column) else attribute(column)
    taken = f"Take the {where.phrase(draft.narrator, plural=True)}."
    return Part("question", f"sum({where.shape})", _told(draft, taken, f"What is their total {what}?", _A_NUMBER))


def ask_about(draft: Draft, row: RowView, one: One, column: str | None = None) -> str:
    """Ask for a cell of a row, as if `one` described it."""
    column = column or draft.choose(name for name in draft.facts.topics(row) if not _is_guessable(draft, row, name))
    draft.look_up(row, column)
    draft.aim_at(row)
    form, values = _form(draft, row, column)
    is_list, subject, what = isinstance(row[column], list), draft.narrator.refer(one), attribute(column)
    draft.answer = values if is_list else values[0]
    target = row.table.references.get(column)
    if is_amount(row, column) and counted(column):
        question = f"How many {counted(column)} does {subject} have?"
    elif not row.table.key:
        question = f"What is the {quoted(column)} value in {subject} data?"
    elif target and is_belonging(row.table, column, draft.view.tables[target.table]):
        question = f"Which {what} does {subject} belong to?"
    else:
        question = f"What are the {items(column)} of {subject}?" if is_list else f"What is the {what} of {subject}?"
    return _told(draft, question, form)


def _form(draft: Draft, row: RowView, column: str) -> tuple[str, list[Json]]:
    """How the answer about a cell is to be given, and its values in that form."""
    values, is_list = items_of(row, column), isinstance(row[column], list)
    require(0 < len(values) <= _LONGEST_LIST)
    if column in row.table.references:
        title, titles = _titles(draft, values)
        return _as_list(title) if is_list else f"Answer with the {noun(values[0].table)}'s {title}.", titles
    if (seconds := moment_of(row, column)) is not None:
        require(
            seconds > 86400
            and str(row[column])[:10] in (day_of(seconds), str(row[column])[:10] * (type(row[column]) in NUMBERS))
        )
        return "Answer with the day in UTC, as YYYY-MM-DD.", [day_of(seconds)]
    require(all(map(is_sayable, values)))
    if is_list:
        return "Answer with a list of the exact values.", values
    return _A_NUMBER if type(values[0]) in NUMBERS else "Answer with the exact text.", values


def _selection(draft: Draft, table: str, depth: int, sizes: range) -> tuple[Where, list[RowView]]:
    where = Describer(draft, depth).some(draft.pick_row(table), sizes)
    return where, draft.rely_on(where)


def _those(draft: Draft, where: Where) -> str:
    """Such as `issues in the repo "shop" are closed`."""
    return f"{nouns(where.table)}{where.place(draft.narrator)} {where.predicate(draft.narrator, plural=True)}"


def _titles(draft: Draft, rows: Sequence[RowView]) -> tuple[str, list[Json]]:
    """The name of the column that titles all of these rows, and their titles."""
    column, *others = {draft.facts.naming_column(row) for row in rows}
    if others or column is None:
        raise UnfairTask
    for row in rows:
        draft.look_up(row, column)
    titles = [row[column] for row in rows]
    require(len(set(titles)) == len(titles))
    require(is_title(rows[0].table, column, titles[0]) or isinstance(titles[0], str))
    return attribute(column), titles


def _as_list(title: str) -> str:
    return f"Answer with a list of their {plural(title)}."


def _told(draft: Draft, *sentences: str) -> str:
    """The whole instruction, unless its words give the answer away."""
    told = draft.narrator.tell(*sentences)
    letters = [
        _letters(one)
        for one in (draft.answer if isinstance(draft.answer, list) else [draft.answer])
        if isinstance(one, str)
    ]
    require(not any(one in _letters(told) for one in letters))
    return told


def _letters(value: Json) -> str:
    return "".join(filter(str.isalnum, text(value).casefold()))


def _is_guessable(draft: Draft, row: RowView, column: str) -> bool:
    """Whether a cell is a flag, or gives the answer that most rows would."""

    def answer(one: RowView) -> Json:
        return day_of(seconds) if (seconds := moment_of(one, column)) and seconds > 0 else one[column]

    if isinstance(row[column], bool | dict) or is_blank(row[column]):
        return True
    rows = draft.facts.candidates(row.table.name)[:50]
    answers = [answer(other) for other in rows if not is_blank(other[column])]
    return len(rows) > 1 and 2 * answers.count(answer(row)) > len(answers)
