"""Explain what stands around a list's rows: totals, page numbers, cursors and links."""

from collections.abc import Container, Iterator, Sequence

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.conventions import is_word
from reapipe.learn.operands import aggregates, fact_operands, request_operands, row_operands
from reapipe.learn.pages import FOLLOWING, LIMIT, MATCHED, MORE, OWN_CURSOR, PAGE, ROWS, TOTAL
from reapipe.learn.reads.groups import group_operands
from reapipe.learn.reads.queries import Draft
from reapipe.learn.reads.shared_links import SharedLinks, name_in_envelope
from reapipe.learn.reads.shared_summaries import SharedSummaries
from reapipe.learn.rows.drafts import Call, ResponseLocation, TableDraft
from reapipe.learn.search import search
from reapipe.learn.search.copies import literal
from reapipe.learn.search.costs import LATER_FACT, PAGE_FACT
from reapipe.learn.search.problems import Example, Operand
from reapipe.model.expressions import (
    ROW,
    Absent,
    Apply,
    Column,
    Const,
    Expr,
    If,
    Rows,
    apply,
    rewrite,
    substitute,
    walk,
)
from reapipe.model.values import ABSENT, Pointer, frozen, is_blank, is_list, leaves, number, same, text

_MATCHED_ROWS, _ALL_ROWS = 1.55, 1.6
_EDGE_ROWS = (("last", apply("last", ROWS), 1.2), ("next", FOLLOWING, 1.25), ("first", apply("first", ROWS), 1.3))
_SHORTEST_CURSOR = 4

Precedents = dict[Pointer, list[Expr]]
"""What explained each part of the other lists' envelopes."""


def summary_operands(
    table: TableDraft, calls: Sequence[Call], listed: ResponseLocation | None = None
) -> Iterator[Operand]:
    """What can be worked out from the rows that a query matched, or from the whole table."""
    yield Operand(TOTAL, "total_count", PAGE_FACT, naming=True)
    yield from aggregates(table, MATCHED, _MATCHED_ROWS)
    if any(_may_show_groups(call, listed) for call in calls):
        yield from group_operands(table, MATCHED, _MATCHED_ROWS)
    yield from aggregates(table, Rows(table.name), _ALL_ROWS)


def _may_show_groups(call: Call, listed: ResponseLocation | None) -> bool:
    """Whether an answer has a list besides its rows."""
    lists = (at for at, part in leaves(call.answer, keep_whole=is_list) if isinstance(part, list) and part)
    return any(listed is None or (*at, "*") != listed.pointer for at in lists)


def page_operands(draft: Draft) -> Iterator[Operand]:
    """What an envelope or a header may say about a page."""
    yield from fact_operands()
    yield Operand(apply("count", draft.query.of), "total_count", _ALL_ROWS, sent=True, naming=True)
    yield Operand(apply("filled", LIMIT, draft.query.paging.limit), "limit", PAGE_FACT + LATER_FACT, sent=True)
    if not isinstance(anchor := draft.query.paging.anchor, Absent):
        row = FOLLOWING if draft.query.paging.inclusive else apply("last", ROWS)
        yield Operand(substitute(anchor, ROW, row), "next_cursor", PAGE_FACT + LATER_FACT / 2, sent=True)
    for column in draft.table.key:
        yield Operand(Column(draft.table.name, column, ROWS), column, PAGE_FACT, sent=True, plain=True)
    for edge, row, cost in _EDGE_ROWS:
        operands = row_operands(draft.table, row, cost, hops=0)
        yield from (o._replace(name=f"{edge}_{o.name}") for o in operands if o.naming or draft.table.is_clock(o.name))


class Envelope:
    """The parts of one list's answers that follow from the page alone."""

    def __init__(
        self,
        learning: LearningContext,
        draft: Draft,
        examples: Sequence[Example],
        precedents: Precedents,
        links: SharedLinks,
        summaries: SharedSummaries,
    ) -> None:
        self._draft, self._precedents, self._links, self._summaries = draft, precedents, links, summaries
        self._context = learning.context(examples, [*request_operands(draft.endpoint), *page_operands(draft)])

    def explain(self, pointer: Pointer, wanted: dict[int, Json]) -> Expr | None:
        """None for a part that may depend on more than the page."""
        if (link := self._links.at(pointer)) and self._gives(link, wanted):
            return link
        never_moved = len(set(map(frozen, wanted.values()))) == 1 and all(map(_may_sum_up, wanted.values()))
        if never_moved and (summary := self._summaries.at(self._draft.table, pointer)) and self._gives(summary, wanted):
            return summary
        for precedent in self._precedents.get(pointer, ()):
            if self._gives(expr := self._ported(precedent), wanted):
                return expr
        fit = search(self._context, wanted, name_in_envelope(pointer), generates=True, splits=1)
        if _is_fixed_word(fit.expr, wanted):
            return literal(next(iter(wanted.values())))
        is_never_set = fit.expr == Const(False) and self._draft.later_pages > 1
        if not fit.wrong and (is_never_set or PAGE in walk(fit.expr)):
            self._precedents.setdefault(pointer, []).append(fit.expr)
            return fit.expr
        if self._is_cursor(wanted):
            return If(MORE, OWN_CURSOR, literal(next(filter(is_blank, wanted.values()), None)))
        return fit.expr if not fit.wrong and not any(map(_may_sum_up, wanted.values())) else None

    def unshown_links(self, pointer: Pointer, shown: Container[str]) -> Iterator[tuple[str, Expr]]:
        """The members that other lists have for links, and that none of this one's pages had cause to show."""
        never = dict.fromkeys(range(len(self._context.examples)), ABSENT)
        for name in dict.fromkeys(self._links.members_of(pointer)):
            if name not in shown and (link := self._links.at((*pointer, name))) and self._gives(link, never):
                yield name, link

    def _ported(self, precedent: Expr) -> Expr:
        """A cursor that holds a column of another table holds the same column of this one."""
        table = self._draft.table.name
        return rewrite(precedent, lambda node: Column(table, node.name, node.of) if isinstance(node, Column) else node)

    def _gives(self, expr: Expr, wanted: dict[int, Json]) -> bool:
        values = self._context.evaluate(expr, wanted)
        return all(same(values[index], value) for index, value in wanted.items())

    def _is_cursor(self, wanted: dict[int, Json]) -> bool:
        """Whether later calls sent these values back."""
        if (position := self._draft.controls.position) is None:
            return False
        sent = {text(call.sent(position)) for call in self._draft.endpoint.calls}
        return any(isinstance(v, str) and len(v) >= _SHORTEST_CURSOR and v in sent for v in wanted.values())


def _is_fixed_word(expr: Expr, wanted: dict[int, Json]) -> bool:
    """Whether a word that never varies was cut out of a row's cell, where an empty page would lose it."""
    is_cut_out = isinstance(expr, Apply) and any(isinstance(node, Column) for node in walk(expr))
    return is_cut_out and all(map(is_word, wanted.values())) and len(set(wanted.values())) == 1


def _may_sum_up(value: Json) -> bool:
    return number(value) is not None or (isinstance(value, list | dict) and bool(value))
