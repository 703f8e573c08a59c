"""In a tree, only some rows hold others: nothing is put under a file."""

from reapipe.learn.operands import choices
from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.writes.sent import variables
from reapipe.model.expressions import NEW, ROW, Apply, Const, Expr, Follow, Var, apply, substitute
from reapipe.model.values import text


def folders_only(model: DraftModel) -> None:
    """A write succeeds only if the parent that it gives a row is no leaf, where every recorded call agrees."""
    for plan, step in ((each, step) for each in model.plans for step in each.steps):
        handle = step.assignments.values.get(PARENT)
        if not handle or step.each or NEW.name in variables(handle) or not (is_folder := _folder_test(step.table)):
            continue
        parent = Follow(step.table.name, substitute(handle, ROW, step.rows) if isinstance(step.rows, Var) else handle)
        fits = apply("or", apply("not", parent), substitute(is_folder, ROW, parent))
        if ROW.name not in variables(fits) and all(map(model.learning.compile(fits), plan.scopes.values())):
            plan.requires.append(fits)


def _folder_test(table: TableDraft) -> Expr | None:
    """The word that all rows with children hold, and some others do not."""
    parents = {table.by_identity[text(handle)] for handle in table.values(PARENT) if handle}
    for column, _, condition in choices(table):
        match condition:
            case Apply("eq", (_, Const(word))) if parents and all(row.values(column) == [word] for row in parents):
                return condition
    return None
