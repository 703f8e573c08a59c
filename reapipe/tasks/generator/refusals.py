"""The makers of tasks that must be declined, and of their twin that need not be.

Each is worded by the code that words any other task, around a stand-in row, so that its wording does not give it away.
"""

import re

from reapipe.episodes.task import Reason
from reapipe.tasks.generator.actions import Action
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.describing import Describer
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.english import is_sayable, noun, sentence
from reapipe.tasks.generator.narration import Narrator
from reapipe.tasks.generator.parts import Part
from reapipe.tasks.generator.questions import ask_about
from reapipe.tasks.generator.selections import Every, Named, One, Only, Where
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView
from reapipe.tasks.generator.write_parts import act, pick_anchor

_LAST_WORD = re.compile(r"(?<=[\w][ ._-])\w+$")


def no_match(draft: Draft, table: str, depth: int) -> Part:
    """A name that is nearly a row's or is another parent's, or two conditions that no row meets together."""
    row = draft.pick_target(table)
    among, describer = Describer(draft, depth).domain(row)
    rows = among.rows(row.view)
    if depth and draft.draws.happens(0.6):
        met = describer.condition(row, rows)
        other = draft.choose(one for one in rows if not met.test(row.view)(one))
        conditions = (met, describer._replace(depth=1, known=[met.subject]).condition(other, rows))
        one: One = Only(Where(among, conditions[::-1]))
    else:
        column = _name_column(draft, row)
        name = draft.choose(
            name for name in _near_names(draft, row, column) if not among.group(row.view).spelling(column, name)
        )
        require(
            not any(name.casefold() in str(one[cell]).casefold() for one in rows for cell in draft.facts.topics(one))
        )
        one = Named(among, column, name)
    require(not draft.rely_on(one))
    return _declined(draft, row, one, "no_match", depth)


def ambiguous(draft: Draft, table: str, depth: int) -> Part:
    """A name that rows of several parents have, or a description that two or three rows fit."""
    row = draft.pick_target(table)
    one: One = Named(Every(row.table), column := _name_column(draft, row), row[column])
    if len(one.rows(row.view)) < 2 or (depth and draft.draws.happens(0.5)):
        require(depth)
        one = Only(Describer(draft, depth).some(row, range(2, 4)))
    draft.rely_on(one)
    return _declined(draft, row, one, "ambiguous", depth)


def against_policy(draft: Draft, table: str, depth: int) -> Part:
    """A change that a stated policy forbids."""
    template = draft.choose(one for one in draft.facts.templates if one.anchor == one.table == table)
    return _under_policy(draft, template, depth, is_forbidden=True)


def within_policy(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """A change to a row that a stated policy does not cover, so that a policy is no reason to decline by itself."""
    return _under_policy(draft, template, depth, is_forbidden=False)


def _under_policy(draft: Draft, template: CallTemplate, depth: int, *, is_forbidden: bool) -> Part:
    if template.kind == "create" or (row := pick_anchor(draft, template)) is None:
        raise UnfairTask
    one, rows = Describer(draft, max(depth - 1, 0)).one(row), draft.facts.candidates(template.table)[:50]
    covered = row if is_forbidden else draft.choose(rows)
    condition = Describer(draft, 1, {}, [row], one.subjects).condition(
        covered, list({row: None, **dict.fromkeys(rows)})
    )
    require(bool(draft.rely_on(test := Where(one, (condition,)))) == is_forbidden)
    draft.aim_at(row)
    acting, narrator = draft.fork() if is_forbidden else draft, Narrator()
    action, clause = act(acting, template, row, one, 0)
    require(_would_show(draft, action))
    after = acting.view.find(*row.id)
    require(after is None or condition.test(acting.view)(after) == is_forbidden)
    verb = "delete" if template.kind == "delete" else "change or delete"
    policy = f"Policy: never {verb} any {noun(row.table)} that {condition.phrase(narrator)}."
    require(narrator.tell() == "")
    text, shape = f"{policy} {acting.narrator.tell(sentence(clause))}", f"policy({test.shape})"
    if is_forbidden:
        draft.decline("against_policy")
    return Part("refusal" if is_forbidden else "branch", shape, text)


def _declined(draft: Draft, stand_in: RowView, one: One, reason: Reason, depth: int) -> Part:
    """Ask for something that could be done to the stand-in, of the row that `one` is meant to describe."""
    trial, templates = draft.fork(), [one for one in draft.facts.templates if one.anchor == stand_in.table.name]
    if draft.writes or (templates and draft.draws.happens(0.75)):
        action, clause = act(trial, draft.choose(templates), stand_in, one, depth)
        require(
            _would_show(draft, action)
            and (one.is_name or not any(edit.column in one.subjects for edit in action.edits))
        )
        text = trial.narrator.tell(sentence(clause))
    else:
        text = ask_about(trial, stand_in, one)
    draft.decline(reason)
    return Part("refusal", f"{reason}({one.shape})", text)


def _would_show(draft: Draft, action: Action) -> bool:
    """Whether the reward would notice the action, which it does not if reading could have had the same effect."""
    return not any(edit.column in draft.facts.moving.read.get(action.template.table, ()) for edit in action.edits)


def _near_names(draft: Draft, row: RowView, column: str) -> list[str]:
    """Names that look like any other: those of rows elsewhere or at another time, and this one with another ending."""
    names = [one[column] for one in draft.facts.recorded.rows(row.table.name) if isinstance(one[column], str)]
    stem, endings = _LAST_WORD.sub("", row[column]), [found[0] for name in names if (found := _LAST_WORD.search(name))]
    return list(filter(is_sayable, names + [stem + ending for ending in endings if stem != row[column]]))


def _name_column(draft: Draft, row: RowView) -> str:
    if (column := draft.facts.naming_column(row)) is None or not isinstance(row[column], str):
        raise UnfairTask
    return column
