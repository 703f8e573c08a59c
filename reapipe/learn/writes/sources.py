"""Where a written value may come from."""

from collections.abc import Iterator

from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import binding_operands, request_operands, row_operands
from reapipe.learn.rows.drafts import Binding, Endpoint, TableDraft
from reapipe.learn.rows.trees import parent_named_by
from reapipe.learn.search.problems import Operand
from reapipe.learn.writes import costs
from reapipe.model import lexicon
from reapipe.model.expressions import NEW, ROW, Column, Const, Expr, Input, Rows, apply
from reapipe.model.values import PLACE, is_blank, text


def write_operands(
    learning: LearningContext, endpoint: Endpoint, table: TableDraft, inserts: bool
) -> Iterator[Operand]:
    yield from (_named_row(endpoint, binding) for binding in endpoint.bindings)
    yield from _unchecked_keys(endpoint)
    yield from request_operands(endpoint)
    if table.tree_name:
        yield from _path_parts(endpoint, table)
    yield from _own_columns(table, NEW, costs.NEW_COLUMN)
    if not inserts:
        yield from _own_columns(table, ROW, costs.HELD_COLUMN)
        yield from _flipped(table)
    yield from binding_operands(endpoint.bindings)
    if inserts:
        yield from _sibling_counts(table)
    yield from _end_positions(table)
    for document in (other for other in learning.tables if not other.key and other is not table):
        yield from row_operands(document, apply("first", Rows(document.name)), costs.SETTING, hops=0)


def sharers(learning: LearningContext, table: TableDraft) -> list[TableDraft]:
    """The other tables whose serial keys never collide with this one's, and so could come from one sequence."""
    serial = (other for other in learning.tables if is_serial(other) and other is not table)
    return [other for other in serial if not _collide(table, other)]


def _collide(table: TableDraft, other: TableDraft) -> bool:
    """Whether two tables have the same key in one capture."""
    for row in table.entities:
        for time in (row.during[0], row.during[-1]):
            if (rival := other.row_at(row.identity, time)) and time in rival.during:
                return True
    return False


def is_serial(table: TableDraft) -> bool:
    return table.stable and all(map(str.isdigit, table.by_identity))


def _named_row(endpoint: Endpoint, binding: Binding) -> Operand:
    rows, name = (binding.variable, binding.table.noun) if binding.in_path else (binding.lookup(), binding.member)
    cost = costs.FIXED_ANCESTOR if _is_fixed_ancestor(endpoint, binding) else costs.NAMED_ROW
    return Operand(binding.table.handle(rows), name, cost, sent=True, plain=True, refers=binding.table)


def _unchecked_keys(endpoint: Endpoint) -> Iterator[Operand]:
    """An application that does not check a reference stores the key that it is sent, though no row has it."""
    for binding in (b for b in endpoint.bindings if b.table.stable and not (b.in_path or b.many)):
        if any(not (is_blank(call.sent(binding.pointer)) or call.named[binding]) for call in endpoint.successes):
            named = _named_row(endpoint, binding)
            yield named._replace(expr=apply("filled", named.expr, Input(binding.pointer)), cost=costs.UNCHECKED_KEY)


def _is_fixed_ancestor(endpoint: Endpoint, binding: Binding) -> bool:
    has_child = any(other.under and other.under[0] is binding for other in endpoint.bindings)
    if binding.under or not has_child or len(endpoint.bindings) <= 2:
        return False
    return len({text(call.sent(binding.pointer)) for call in endpoint.successes}) <= 1


def _path_parts(endpoint: Endpoint, table: TableDraft) -> Iterator[Operand]:
    """The parent and the name that a sent path implies. The path's own cost only breaks ties."""
    for path in request_operands(endpoint):
        parent = table.handle(parent_named_by(table, path.expr))
        yield Operand(parent, "parent", costs.DERIVED_KEY, sent=True, plain=True, refers=table)
        yield Operand(
            apply("tail", path.expr, Const("/")), table.tree_name, costs.SENT_PART + path.cost / 10, sent=True
        )


def _own_columns(table: TableDraft, row: Expr, cost: float) -> Iterator[Operand]:
    stored = set(table.stored)
    operands = row_operands(table, row, cost, hops=0)
    return (operand for operand in operands if isinstance(operand.expr, Column) and operand.expr.name in stored)


def _flipped(table: TableDraft) -> Iterator[Operand]:
    for column in table.stored:
        if any(isinstance(value, bool) for value in table.values(column)):
            yield Operand(apply("not", Column(table.name, column)), column, costs.FLIPPED, plain=True)


def _sibling_counts(table: TableDraft) -> Iterator[Operand]:
    for column, link in table.links.items():
        if not link.many and column in table.stored:
            siblings = Rows(table.name, ((column, Column(table.name, column, NEW)),))
            yield Operand(apply("count", siblings), "position", costs.SIBLING_COUNT, plain=True)


def _end_positions(table: TableDraft) -> Iterator[Operand]:
    """The place before the first row, and the one after the last."""
    for column in table.stored:
        if column == PLACE or conventions.has(column, lexicon.POSITIONS):
            places = Column(table.name, column, Rows(table.name))
            for step, end in (("subtract", "min"), ("add", "max")):
                beyond = apply(step, apply(end, places), Const(1))
                yield Operand(beyond, column, costs.END_POSITION, plain=True, naming=True)
