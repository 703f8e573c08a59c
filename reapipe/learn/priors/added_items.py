"""A POST to a row's list adds to it, though the list was empty in every recorded call and so looked replaced.

POST /issues/7/labels {"labels": [2]}
"""

from reapipe.learn.outlines import DraftModel
from reapipe.learn.rows.drafts import Endpoint
from reapipe.learn.writes.sent import core, sent_parts
from reapipe.model import lexicon
from reapipe.model.expressions import ROW, Column, apply, walk
from reapipe.model.words import likeness


def added_items(model: DraftModel) -> None:
    for step in (step for step in model.steps if not step.assignments.inserts):
        table, endpoint = step.table, step.assignments.endpoint
        for column, value in step.assignments.values.items():
            held, sent = Column(table.name, column, ROW), core(value)
            if (
                list in table.types[column]
                and _adds_to(endpoint, column)
                and sent_parts(sent)
                and held not in walk(sent)
            ):
                step.assignments.adopt(column, apply("union", held, sent))


def _adds_to(endpoint: Endpoint, column: str) -> bool:
    is_post = endpoint.tool.method == "POST" and not (endpoint.tool.operation or endpoint.says(lexicon.VERBS))
    is_about_it = endpoint.route[-1:] != (None,) and likeness(endpoint.noun, column) == 1
    return is_about_it and (is_post or endpoint.says(lexicon.CREATE_VERBS))
