"""The makers of parts that write. Each puts selections and actions together in one way, in a draft."""

from itertools import islice

from reapipe.model.values import as_list
from reapipe.tasks.generator.actions import Action, choose_action
from reapipe.tasks.generator.call_templates import CallTemplate, Field
from reapipe.tasks.generator.describing import Describer
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.edits import Edit, variant
from reapipe.tasks.generator.english import item_of, noun, quoted, sentence
from reapipe.tasks.generator.parts import Part
from reapipe.tasks.generator.phrases import say
from reapipe.tasks.generator.reading import MOST_ROWS
from reapipe.tasks.generator.selections import One, Where
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView
from reapipe.tasks.generator.writes import change_everywhere

_SET_SIZES = range(2, 13)


def single(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """Create, update or delete one row."""
    row = pick_anchor(draft, template)
    one = _found(draft, row, depth)
    action, clause = act(draft, template, row, one, depth)
    is_plain = action.shape == template.kind and (one is None or one.shape == "name")
    shape = f"{action.shape}({one.shape if one else ''})"
    return Part("write" if is_plain else "chain", shape, draft.narrator.tell(sentence(clause)))


def each(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """The same action on every row of a selection."""
    where, rows, describer = _set(draft, template, depth)
    subject = f"every {where.phrase(draft.narrator)}"
    action = _for_many(describer, template, rows)
    require(sum(_do(draft, action, row) for row in rows) > 1)
    is_short = template.kind != "create" and not template.fields and not action.edits
    clause = action.clause(draft, subject) if is_short else f"for {subject}, {action.clause(draft, 'it')}"
    return Part("set", f"{action.shape}(each({where.shape}))", draft.narrator.tell(sentence(clause)))


def branch(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """One of two actions on a row, by what is true of it."""
    row = pick_anchor(draft, template)
    if row is None:
        raise UnfairTask
    one = Describer(draft, depth - 1).one(row)
    draft.rely_on(one)
    subject = draft.narrator.refer(one)
    describer = Describer(draft, 1, dict.fromkeys(row.lineage()[1:]), [row], one.subjects)
    siblings = list(dict.fromkeys([*islice(row.siblings, MOST_ROWS), row]))
    test = Where(one, (describer.condition(row if draft.draws.happens(0.5) else draft.choose(siblings), siblings),))
    then, otherwise = _two_actions(describer._replace(depth=0), template, [row], [row])
    require(
        all(edit.column != test.conditions[0].subject for edit in (*then.edits, *otherwise.edits) if edit.how != "set")
    )
    taken, passed_over = (then, otherwise) if draft.rely_on(test) else (otherwise, then)
    passed_over.do(draft.fork(), row)
    taken.do(draft, row)
    first = f"if {subject} {test.predicate(draft.narrator)}, {then.clause(draft, 'it')}"
    text = draft.narrator.tell(sentence(first), sentence(f"otherwise, {otherwise.clause(draft, 'it')}"))
    return Part("branch", f"if({test.shape})", text)


def branch_on_each(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """One of two actions on every row of a selection, by what is true of that row."""
    where, rows, describer = _set(draft, template, depth - 1)
    test = Where(where, (describer._replace(depth=1).condition(rows[0], rows),))
    met = draft.rely_on(test)
    others = [row for row in rows if row not in met]
    subject = f"do this for every {where.phrase(draft.narrator)}"
    then, otherwise = _two_actions(describer._replace(depth=0), template, met, others)
    require(sum(_do(draft, then, row) for row in met) and sum(_do(draft, otherwise, row) for row in others))
    first = f"if it {test.predicate(draft.narrator)}, {then.clause(draft, 'it')}"
    sentences = map(sentence, (subject, first, f"otherwise, {otherwise.clause(draft, 'it')}"))
    return Part("branch", f"if(each({test.shape}))", draft.narrator.tell(*sentences))


def create_and_use(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """Create a row, and then use it in a write to another table: make a label, and add it to some issues."""
    table = draft.view.tables[template.table]
    uses: list[tuple[Field | None, str]] = [
        (field, table.references[field.column].table)
        for field in template.fields
        if field.via and field.how != "remove"
    ]
    uses += [(None, template.anchor)] if template.kind == "create" and template.anchor else []
    field, needed = draft.choose(use for use in uses if use[1] != template.table)
    maker = draft.choose(
        one for one in draft.facts.templates if (one.kind, one.table) == ("create", needed) and one.fields
    )
    row = pick_anchor(draft, template) if field else None
    above = [one for one in row.lineage() if one.table.name == maker.anchor] if row else []
    parent = above[0] if above else pick_anchor(draft, maker)
    place = _found(draft, parent, 0)
    creation = choose_action(_for_values(draft, [parent] if parent else [], 0), maker, parent)
    first, made = creation.clause(draft, place), creation.do(draft, parent)
    assert made
    if field is None:
        second, shape = act(draft, template, made, Describer(draft).one(made), 0)[1], "under"
    else:
        is_many = table.references[field.column].many
        link = Edit(field.column, "set", [made] if is_many else made)
        link = Edit(field.column, "add", made) if is_many and template.kind != "create" else link
        second, shape = _link(Describer(draft, depth - 1, {parent: place} if parent else {}), template, row, link)
    return Part("chain", f"use({shape})", draft.narrator.tell(sentence(first), sentence(f"then {second}")))


def item_everywhere(draft: Draft, template: CallTemplate, depth: int) -> Part:
    """Remove or rename an item, such as a tag, wherever a row has it."""
    fields = {field.how: field for field in template.fields if not field.via and not field.part}
    require(
        template.anchor is None and "remove" in fields and "set" not in fields and len(fields) == len(template.fields)
    )
    column, holders = fields["remove"].column, draft.facts.candidates(template.table)
    barred = [item for row in holders if not draft.may_target(row) for item in as_list(row[column])]
    items = (item for row in holders for item in as_list(row[column]) if item not in barred)
    gone = Edit(column, "remove", draft.choose(items))
    item, rows = f"the {item_of(gone.column)} {say(gone.value)}", f"every {noun(draft.view.tables[template.table])}"
    if "add" not in fields:
        change_everywhere(draft, template, [gone])
        return Part("set", "remove(everywhere)", sentence(f"remove {item} from {rows} that has it"))
    name = variant(draft, str(gone.value))
    change_everywhere(draft, template, [gone, Edit(gone.column, "add", name)])
    return Part("set", "rename(everywhere)", sentence(f"rename {item} to {quoted(name)} on {rows} that has it"))


def pick_anchor(draft: Draft, template: CallTemplate) -> RowView | None:
    """The row that a call is to be addressed to. A parent is no target, since it does not change."""
    require(template.anchor or template.kind == "create")
    if template.anchor != template.table:
        return draft.pick_row(template.anchor) if template.anchor else None
    return draft.pick_target(template.table, soft_deleted=draft.facts.recorded.verb(template) == "restore")


def act(draft: Draft, template: CallTemplate, row: RowView | None, one: One | None, depth: int) -> tuple[Action, str]:
    """Do something to a row, and give the clause that asks for it of whatever `one` describes."""
    action = choose_action(_for_values(draft, [row] if row else [], depth), template, row, most=2)
    clause = action.clause(draft, one)
    action.do(draft, row)
    return action, clause


def _found(draft: Draft, row: RowView | None, depth: int) -> One | None:
    """A description of a row, if there is one, by which the solution finds it."""
    if row is None:
        return None
    draft.rely_on(one := Describer(draft, depth).one(row))
    return one


def _link(describer: Describer, template: CallTemplate, row: RowView | None, link: Edit) -> tuple[str, str]:
    """Make one row, or each of several, refer to a new one. Gives the clause and the shape of the selection."""
    draft = describer.draft
    action = choose_action(_for_values(draft, [row] if row else [], 0), template, row, given=[link])
    if row and template.kind == "update" and describer.depth > 0:
        where = describer.some(row, _SET_SIZES, draft.may_target)
        for other in draft.rely_on(where):
            require(other.parent is row.parent)
            action.do(draft, other)
        return f"for every {where.phrase(draft.narrator)}, {action.clause(draft, 'it')}", f"each({where.shape})"
    one = _found(draft, row, 0)
    action.do(draft, row)
    return action.clause(draft, one), one.shape if one else ""


def _set(draft: Draft, template: CallTemplate, depth: int) -> tuple[Where, list[RowView], Describer]:
    """Some rows that a template can be addressed to, and the describer of the values for them."""
    if (row := pick_anchor(draft, template)) is None:
        raise UnfairTask
    where = Describer(draft, depth).some(
        row, _SET_SIZES, draft.may_target if template.anchor == template.table else bool
    )
    rows = sorted(draft.rely_on(where), key=lambda other: other is not row)
    return where, rows, _for_values(draft, rows, depth)


def _for_values(draft: Draft, rows: list[RowView], depth: int) -> Describer:
    """The ancestors that all the rows share go without saying. Now and then, a value has to be looked up."""
    shared = [one for row in rows[:1] for one in row.lineage() if all(one in other.lineage() for other in rows)]
    is_deep = depth > 0 and draft.draws.happens(0.5)
    return Describer(draft, max(depth - 1, 1) * is_deep, dict.fromkeys(shared), rows)


def _for_many(describer: Describer, template: CallTemplate, rows: list[RowView]) -> Action:
    """An action that can be done to several rows: nobody gives them all one name or one description."""
    action, table = choose_action(describer, template, rows[0]), rows[0].table
    for edit in action.edits if template.kind == "update" and len(rows) > 1 else ():
        values = describer.draft.facts.recorded.values(table.name, edit.column)
        held = [value for value in values if isinstance(value, str) and value]
        is_own = edit.column not in table.references and len(set(held)) > 0.7 * len(held) > 0
        require(edit.column not in (table.label, *table.key) and not is_own)
    return action


def _two_actions(
    describer: Describer, template: CallTemplate, first: list[RowView], second: list[RowView]
) -> list[Action]:
    draft = describer.draft
    other = draft.choose(one for one in draft.facts.templates if one.anchor == template.anchor)
    actions = [_for_many(describer, template, first), _for_many(describer, other, second)]
    require(len({action.clause(draft.fork(), "it") for action in actions}) == 2)
    return actions


def _do(draft: Draft, action: Action, row: RowView) -> bool:
    """Do an action to a row, unless it is already so."""
    if action.is_done(row):
        for edit in action.edits:
            draft.look_up(row, edit.column)
        return False
    action.do(draft, row)
    return True
