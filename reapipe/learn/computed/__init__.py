"""Find the columns that follow from others, so that each fact is stored once."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.computed.candidates import candidates, derivable
from reapipe.learn.computed.chance import count_rivals, may_be_chance
from reapipe.learn.computed.moments import Moments
from reapipe.learn.computed.origins import origins
from reapipe.learn.context import LearningContext
from reapipe.learn.operands import Place, columns_read
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.search import costs, search, solve
from reapipe.learn.search.branches import lookup
from reapipe.learn.search.copies import literal
from reapipe.learn.search.nearness import distance
from reapipe.learn.search.problems import Fit, Operand, SynthesisProblem
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Apply, Column, Const, Expr, Follow, If, Rows, apply, walk
from reapipe.model.values import IDENTITY, VARIANT, as_list, frozen

_SURPRISES_PER_MISS, _FEWEST_EXACT = 6, 3
STEPS_PER_COLUMN, _STEPS_PER_TABLE = 50_000, 600_000


def learn_computed(learning: LearningContext) -> None:
    """References first, since totals are taken through the ones that stay stored."""
    for references in (True, False):
        for table in learning.tables:
            if columns := candidates(learning, table, references=references):
                _ColumnLearner(learning, table, columns).learn()
    learning.refresh()


class _ColumnLearner:
    def __init__(self, learning: LearningContext, table: TableDraft, columns: Sequence[str]) -> None:
        self._learning, self._table, self._columns = learning, table, columns
        self._moments = Moments(learning.timeline, table, columns)
        operands = origins(learning.tables, table)
        if table.links.keys() >= set(columns):
            operands = [operand for operand in operands if operand.refers or operand.cost < costs.FOR_LOOKUPS]
        self._context = learning.context(self._moments.examples(), operands)
        self._reads = {id(operand): columns_read(operand.expr) for operand in self._context.operands}
        self._computed = {(k.name, c): columns_read(expr) for k in learning.tables for c, expr in k.computed.items()}

    def learn(self) -> None:
        columns = derivable(self._learning, self._table, self._columns)
        for column in columns:
            if wanted := self._moments.values(column):
                self._learn(column, wanted, min(STEPS_PER_COLUMN, _STEPS_PER_TABLE // len(columns)))

    def _learn(self, column: str, wanted: dict[int, Json], steps: int) -> None:
        learning, table = self._learning, self._table
        if (fixed := learning.decider.fixed("formulas", f"{table.name}.{column}")) == ():
            return
        with learning.budget.at_most(steps):
            fit, ran_out = self._search(column, wanted), learning.budget.spent
        is_derived = _is_derivation(table, column, fit) and (fixed or not self._is_own_stamp(column, fit))
        if is_derived and ((fixed and not fit.wrong) or self._is_convincing(column, fit, wanted)):
            if learning.decider.affirms("formulas", f"{table.name}.{column}", (column,), table.tools, likely=True):
                self._compute(column, self._with_exceptions(column, fit, wanted))
        elif _is_embedded_on_request(table, column) and (expr := self._same_rows(column, wanted)):
            self._compute(column, expr)
        elif ran_out:
            learning.unfinished[table].append(column)

    def _is_own_stamp(self, column: str, fit: Fit) -> bool:
        """Whether a clock equals another row's only since both were made at once, as a script makes them.

        That is so where each value that the capture saw it take is the time of a call that made or named its row.
        """
        table = self._table
        if not (isinstance(fit.expr, Column) and isinstance(fit.expr.of, Follow) and table.is_clock(column)):
            return False
        taken = [(row, value) for row in table.entities for value in row.values(column)[0 if row.born else 1 :]]
        writers = self._learning.timeline.writers
        return bool(taken) and all(any(call.stamped(value) for call in writers(row)) for row, value in taken)

    @cached_property
    def _rivals(self) -> int:
        return count_rivals(self._context.sources)

    def _compute(self, column: str, expr: Expr) -> None:
        self._table.computed[column] = expr
        self._computed[self._table.name, column] = columns_read(expr)

    def _same_rows(self, column: str, wanted: dict[int, Json]) -> Expr | None:
        """The simplest other reference that names the rows which a column did, however few were seen."""
        table, barred = self._table, self._dependants(column)
        operands = (operand for operand in self._context.operands if operand.refers is table.links[column].target)
        for operand in sorted(operands, key=lambda operand: operand.cost):
            if barred.isdisjoint(columns_read(operand.expr)):
                values = self._context.evaluate(operand.expr, wanted)
                if all(table.equal(column, values[index], value) for index, value in wanted.items()):
                    return operand.expr
        return None

    def _search(self, column: str, wanted: dict[int, Json]) -> Fit:
        table, context = self._table, self._context
        barred = self._dependants(column) | _rival_clocks(table, column) | _less_known(table, column)

        def allows(operand: Operand) -> bool:
            reads = self._reads.get(id(operand))
            return reads is not None and barred.isdisjoint(reads)

        refers = column in table.links
        if refers and any(entity.born for entity in table.entities):
            by_class = next(lookup(SynthesisProblem(context, wanted, column, solve, allows=allows)), None)
            if by_class and not by_class.wrong and by_class.cost < len(wanted) / 2:
                return by_class
        if refers or table.is_clock(column) or conventions.has(column, lexicon.COUNTS):
            return search(context, wanted, column, table=table, allows=allows, unordered=refers, splits=0, nesting=0)
        return search(context, wanted, column, table=table, allows=allows, nesting=4, partly=not table.key)

    def _with_exceptions(self, column: str, fit: Fit, wanted: dict[int, Json]) -> Expr:
        """A first row that the rule gets wrong keeps the one value that it showed. A total must follow every write."""
        expr, table = fit.expr, self._table
        if column in table.links or Rows in map(type, walk(expr)):
            return expr
        for entity in dict.fromkeys(self._moments.entity(index) for index in wanted if index not in fit.hits):
            if entity.is_first and len(values := entity.values(column)) == 1:
                expr = If(apply("eq", Column(table.name, IDENTITY), Const(entity.identity)), literal(values[0]), expr)
        return expr

    def _dependants(self, column: str) -> set[Place]:
        """A column, and all that are computed from it."""
        found = {(self._table.name, column)}
        while more := {place for place, read in self._computed.items() if place not in found and read & found}:
            found |= more
        return found

    def _nearly_right(self, fit: Fit, wanted: dict[int, Json]) -> set[int]:
        """The examples of a document's list that a formula all but gives, if it gives several others exactly."""
        if self._table.key or len({frozen(wanted[index]) for index in fit.hits}) < _FEWEST_EXACT:
            return set()
        values = self._context.evaluate(fit.expr, wanted)
        return {index for index, value in wanted.items() if distance(values[index], value) < 1}

    def _is_convincing(self, column: str, fit: Fit, wanted: dict[int, Json]) -> bool:
        """Whether an expression is a shorter account of a column than its values are.

        One that gives a row's value at one time and not at another, while that value stands, is refuted.
        """
        facts = {index: (self._moments.entity(index), frozen(value)) for index, value in wanted.items()}
        excused = fit.hits | self._nearly_right(fit, wanted)
        missed = {fact for index, fact in facts.items() if index not in excused}
        counts = Counter(value for _, value in set(facts.values()))
        surprises = counts.total() - max(counts.values())
        if len(missed) > surprises / _SURPRISES_PER_MISS or any(facts[index] in missed for index in fit.hits):
            return False
        values = [wanted[index] for index in {fact: index for index, fact in facts.items()}.values()]
        if column not in self._table.links and may_be_chance(column, fit.expr, values, len(missed), self._rivals):
            return False
        telling = any(conventions.is_distinctive(one) for value in wanted.values() for one in as_list(value))
        unmistakable = (telling and len(counts) > 2) or column in self._table.links
        allowance = surprises * (costs.PER_TELLING_SURPRISE if unmistakable else costs.PER_SURPRISE)
        allowance += costs.TELLING_COLUMN * (telling or _reads_own_variant(column, fit))
        return fit.cost < allowance + costs.COUNTING_COLUMN * conventions.has(column, lexicon.COUNTS)


def _is_derivation(table: TableDraft, column: str, fit: Fit) -> bool:
    """Whether a fit reads the state. A slug that identifies a row is made once, and outlives its title."""
    nodes = list(walk(fit.expr))
    slug = column in table.identifying and any(isinstance(node, Apply) and node.function == "slug" for node in nodes)
    return not slug and any(isinstance(node, Column | Rows) for node in nodes)


def _is_embedded_on_request(table: TableDraft, column: str) -> bool:
    """Such a reference is seen on few rows, and is rarely a fact of its own."""
    places = [
        (location, pointer)
        for location in table.locations
        for pointer, name in location.columns.items()
        if name == column
    ]
    return (
        column in table.links and all(pointer in location.conditions for location, pointer in places) and bool(places)
    )


def _reads_own_variant(column: str, fit: Fit) -> bool:
    return any(name.partition(VARIANT)[0] == column.partition(VARIANT)[0] for _, name in columns_read(fit.expr))


def _less_known(table: TableDraft, column: str) -> set[Place]:
    """The columns that most rows which show this one never show. What is known cannot follow from those."""
    rows = [entity for entity in table.entities if column in entity.cells]
    others = (other for other in table.stored if other not in table.links)
    return {(table.name, other) for other in others if sum(other in row.cells for row in rows) < len(rows) / 2}


def _rival_clocks(table: TableDraft, column: str) -> set[Place]:
    """Two clocks that one view shows side by side are two facts, however often they agree."""
    if not table.is_clock(column):
        return set()
    formats = _clock_formats(table, column)
    beside = {
        other
        for location in table.locations
        if column in location.columns.values()
        for other in location.columns.values()
    }
    return {(table.name, other) for other in beside if formats & _clock_formats(table, other)}


def _clock_formats(table: TableDraft, column: str) -> set[str]:
    return {clock.format for value in table.values(column) if (clock := read_clock(value))}
