"""A document that has the form of a table's rows holds the defaults of new ones."""

from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.writes import Step
from reapipe.learn.writes.sent import sent_parts
from reapipe.model.expressions import Apply, Column, Const, Expr, If, Rows, apply

_SAME_FORM, _FEWEST_COLUMNS = 0.8, 4


def default_documents(model: DraftModel) -> None:
    """A column that a new row got as a constant gets what the document now holds."""
    documents = [table for table in model.learning.tables if not table.key and len(table.stored) >= _FEWEST_COLUMNS]
    for step in (step for step in model.steps if step.main and (step.assignments.inserts or step.replaces)):
        for document in (document for document in documents if _has_form(document, step.table)):
            _copy(step, document)


def _has_form(document: TableDraft, table: TableDraft) -> bool:
    shared = document.columns.keys() & table.columns.keys()
    return bool(table.key) and len(shared) >= _SAME_FORM * len(document.columns)


def _copy(step: Step, document: TableDraft) -> None:
    values = step.assignments.values
    for column in (
        column for column in step.table.stored if column in document.columns and column not in step.table.key
    ):
        default = Column(document.name, column, apply("first", Rows(document.name)))
        step.assignments.adopt(column, _or_else(values.get(column, Const(None)), default))


def _or_else(value: Expr, default: Expr) -> Expr:
    match value:
        case Apply("else", (sent, _)):
            return apply("else", sent, default)
        case If(Apply("sent") as test, then, _):
            return If(test, then, default)
    return value if sent_parts(value) else default
