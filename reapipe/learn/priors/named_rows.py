"""A list of references that is sent by name, as tags are, makes the rows that it does not find."""

from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import Binding
from reapipe.learn.writes.assignments import Assignments
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.sent import ITEM, sent_parts, variables
from reapipe.model.expressions import NEW, Absent, Apply, Expr, If, Input, apply, rewrite
from reapipe.model.values import as_list

_FEWEST_MEMBERS = 3
"""A write that stores fewer members than this only links rows, and expects them to be there."""


def rows_made_by_name(model: DraftModel) -> None:
    """Such rows are made as the table's own create makes one that is sent only a name."""
    for plan, binding in ((each, binding) for each in model.plans for binding in each.endpoint.bindings):
        kin = model.steps_by_table.get(binding.table, ())
        inserts = (step.assignments for step in kin if step.main and step.assignments.inserts)
        made = filter(None, (_from_name(insert, binding.column) for insert in inserts))
        if _sets_by_name(plan, binding) and _always_found(plan, binding) and (values := next(made, None)):
            assignments = Assignments(binding.table, plan.endpoint, inserts=True, values=values)
            missing = apply("not", binding.lookup(ITEM))
            plan.steps.insert(0, Step(assignments, name=f"new_{binding.name}", when=missing, each=binding.pointer))
            model.learning.assumed[plan.endpoint].append(f"it creates the {binding.table.name} that it does not find")


def _sets_by_name(plan: Plan, binding: Binding) -> bool:
    """Whether the write stores a list of names along with other members."""
    if not binding.many or binding.column in binding.table.key or binding.or_by or binding.table.holds_people:
        return False
    main = (step.assignments.values.values() for step in plan.steps if step.main and step.table is not binding.table)
    parts = {part for values in main for value in values for part in sent_parts(value)}
    return Input(binding.pointer) in parts and len(parts) >= _FEWEST_MEMBERS


def _always_found(plan: Plan, binding: Binding) -> bool:
    """If not, the capture itself shows what an unknown name does."""
    return binding.table not in plan.made.values() and all(
        len(call.named[binding]) == len(as_list(call.sent(binding.pointer))) for call in plan.scopes
    )


def _from_name(insert: Assignments, column: str) -> dict[str, Expr] | None:
    names = sent_parts(insert.values.get(column, Absent()))
    if len(names) != 1 or any(variables(value) - {NEW.name} for value in insert.values.values()):
        return None

    def only_name(node: Expr) -> Expr:
        match node:
            case Input():
                return ITEM if node == names[0] else Absent()
            case Apply("else", (Absent(), fallback)) | If(Apply("sent", (Absent(),)), _, fallback):
                return fallback
        return node

    return rewrite(insert.values, only_name)
