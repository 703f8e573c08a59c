"""Members that do not simply show their column."""

from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import choices, request_operands, row_operands
from reapipe.learn.rows.drafts import Observation, ResponseLocation
from reapipe.learn.search import costs, search
from reapipe.learn.search.problems import Example, Operand
from reapipe.model.expressions import ROW, Before, Column, Const, Expr, Follow, If, Input, apply, walk
from reapipe.model.values import IDENTITY, Pointer, pick


def own_value(learning: LearningContext, location: ResponseLocation, pointer: Pointer) -> Expr:
    """A member that some calls answer with as no plain read does: behind the times, respelt, or about the call."""
    table, column, endpoint = location.table, location.columns[pointer], location.endpoint
    cell = Column(table.name, column)
    earlier = Before(Column(table.name, column, Follow(table.name, Column(table.name, IDENTITY))))
    operands = [Operand(cell, column, costs.CELL, sent=True), Operand(earlier, column, costs.EARLIER_CELL, sent=True)]
    operands += request_operands(endpoint)
    operands += row_operands(table, ROW, hops=0) if endpoint.reads else ()
    context = learning.context([_example(learning, observation) for observation in location.observations], operands)
    context.enumerated |= {value for call in endpoint.successes for _, value in call.record.request.query}
    values = [pick(observation.value, pointer) for observation in location.observations]
    if pointer in location.branches:
        values = [None if isinstance(value, list) else value for value in values]
    fit = search(context, dict(enumerate(values)), column, generates=True, splits=2 if endpoint.reads else 0)
    return cell if fit.wrong and column in table.columns and not endpoint.reads else fit.expr


def marker(learning: LearningContext, location: ResponseLocation, pointer: Pointer) -> Expr | None:
    """A member that only says whether the request asked for the others, as one that marks a pointer does."""
    words = [pick(observation.value, pointer) for observation in location.observations]
    if not all(map(conventions.is_word, words)) or len(set(words)) != 2 or not location.conditions:
        return None
    context = learning.context([_example(learning, observation) for observation in location.observations], ())
    for condition in location.conditions.values():
        pairs = set(zip(map(bool, context.evaluate(condition)), words, strict=True))
        if len(pairs) == len(spellings := dict(pairs)) == 2:
            return If(condition, Const(spellings[True]), Const(spellings[False]))
    return None


def lists_rows_when(learning: LearningContext, location: ResponseLocation, pointer: Pointer, plain: Expr) -> Expr:
    """When a member lists rows, as a folder's content does. A request that blanks its plain value blanks the list."""
    examples = [_example(learning, observation) for observation in location.observations]
    operands = [Operand(choice.condition, choice.word, costs.REQUEST) for choice in choices(location.table)]
    lists = [isinstance(pick(observation.value, pointer), list) for observation in location.observations]
    condition = search(learning.context(examples, operands), dict(enumerate(lists)), "").expr
    for node in walk(plain):
        if isinstance(node, If) and node.then == Const(None) and Input in map(type, walk(node.condition)):
            condition = apply("and", condition, apply("not", node.condition))
    return condition


def _example(learning: LearningContext, observation: Observation) -> Example:
    """An observation's call, with its row as the call left it."""
    scope, table, identity = (
        learning.scope(observation.call),
        observation.location.table.name,
        observation.entity.identity,
    )
    old = scope.state.tables[table].get(identity)
    scope.state = learning.timeline.after(observation.call)
    return Example(scope.having(row=scope.state.tables[table].get(identity) or old), observation.call)
