"""A document that has the form of a table's rows holds the defaults of new ones."""

from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.writes import Step
from reapipe.learn.writes.sent import sent_parts
from reapipe.model.expressions import Apply, Column, Const, Expr, If, Rows, apply

_SAME_FORM, _FEWEST_COLUMNS = 0.8, 4


def default_documents(model: DraftModel) -> None:
    """A column that a new row got as a constant gets what the document now holds."""
    documents = [kind for kind in model.workshop.kinds if not kind.key and len(kind.stored) >= _FEWEST_COLUMNS]
    for step in (step for step in model.steps if step.main and (step.assignments.inserts or step.replaces)):
        for document in (document for document in documents if _has_form(document, step.kind)):
            _copy(step, document)


def _has_form(document: Kind, table: Kind) -> bool:
    shared = document.columns.keys() & table.columns.keys()
    return bool(table.key) and len(shared) >= _SAME_FORM * len(document.columns)


def _copy(step: Step, document: Kind) -> None:
    values = step.assignments.values
    for column in (column for column in step.kind.stored if column in document.columns and column not in step.kind.key):
        default = Column(document.name, column, apply("first", Rows(document.name)))
        step.assignments.adopt(column, _or_else(values.get(column, Const(None)), default))


def _or_else(value: Expr, default: Expr) -> Expr:
    match value:
        case Apply("else", (sent, _)):
            return apply("else", sent, default)
        case If(Apply("sent") as test, then, _):
            return If(test, then, default)
    return value if sent_parts(value) else default
