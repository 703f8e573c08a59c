"""Find the columns that follow from others, so that each fact is stored once."""

from collections import Counter
from collections.abc import Sequence

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.computed.candidates import candidates, derivable
from reapipe.learn.computed.chance import may_be_chance
from reapipe.learn.computed.moments import Moments
from reapipe.learn.computed.origins import origins
from reapipe.learn.offers import Place, columns_read
from reapipe.learn.rows.drafts import Kind
from reapipe.learn.search import costs, search, solve
from reapipe.learn.search.branches import lookup
from reapipe.learn.search.copies import literal
from reapipe.learn.search.goals import Fit, Goal, Offer
from reapipe.learn.workshop import Workshop
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Apply, Column, Const, Expr, If, Rows, apply, walk
from reapipe.model.values import IDENTITY, VARIANT, as_list, frozen

_SURPRISES_PER_MISS = 6
STEPS_PER_COLUMN = 50_000


def learn_computed(workshop: Workshop) -> None:
    """References first, since totals are taken through the ones that stay stored."""
    for references in (True, False):
        for kind in workshop.kinds:
            if columns := candidates(workshop, kind, references=references):
                _ColumnLearner(workshop, kind, columns).learn()
    workshop.refresh()


class _ColumnLearner:
    def __init__(self, workshop: Workshop, kind: Kind, columns: Sequence[str]) -> None:
        self._workshop, self._kind, self._columns = workshop, kind, columns
        self._moments = Moments(workshop.timeline, kind, columns)
        self._context = workshop.context(self._moments.examples(), origins(workshop.kinds, kind))
        self._reads = {id(offer): columns_read(offer.expr) for offer in self._context.offers}
        self._computed = {(k.name, c): columns_read(expr) for k in workshop.kinds for c, expr in k.computed.items()}

    def learn(self) -> None:
        for column in derivable(self._workshop, self._kind, self._columns):
            if wanted := self._moments.values(column):
                with self._workshop.budget.at_most(STEPS_PER_COLUMN):
                    fit = self._search(column, wanted)
                if _is_derivation(self._kind, column, fit) and self._is_convincing(column, fit, wanted):
                    subject = f"{self._kind.name}.{column}"
                    if self._workshop.decider.affirms("formulas", subject, (column,), self._kind.tools, likely=True):
                        self._compute(column, self._with_exceptions(column, fit, wanted))
                elif _is_embedded_on_request(self._kind, column) and (expr := self._same_rows(column, wanted)):
                    self._compute(column, expr)

    def _compute(self, column: str, expr: Expr) -> None:
        self._kind.computed[column] = expr
        self._computed[self._kind.name, column] = columns_read(expr)

    def _same_rows(self, column: str, wanted: dict[int, Json]) -> Expr | None:
        """The simplest other reference that names the rows which a column did, however few were seen."""
        kind, barred = self._kind, self._dependants(column)
        offers = (offer for offer in self._context.offers if offer.refers is kind.links[column].target)
        for offer in sorted(offers, key=lambda offer: offer.cost):
            if barred.isdisjoint(columns_read(offer.expr)):
                values = self._context.evaluate(offer.expr, wanted)
                if all(kind.equal(column, values[index], value) for index, value in wanted.items()):
                    return offer.expr
        return None

    def _search(self, column: str, wanted: dict[int, Json]) -> Fit:
        kind, context = self._kind, self._context
        barred = self._dependants(column) | _rival_clocks(kind, column) | _less_known(kind, column)

        def allows(offer: Offer) -> bool:
            reads = self._reads.get(id(offer))
            return reads is not None and barred.isdisjoint(reads)

        refers = column in kind.links
        if refers and any(entity.born for entity in kind.entities):
            by_class = next(lookup(Goal(context, wanted, column, solve, allows=allows)), None)
            if by_class and not by_class.wrong and by_class.cost < len(wanted) / 2:
                return by_class
        if refers or kind.is_clock(column) or conventions.has(column, lexicon.COUNTS):
            return search(context, wanted, column, kind=kind, allows=allows, unordered=refers, splits=0, nesting=0)
        return search(context, wanted, column, kind=kind, allows=allows, nesting=4)

    def _with_exceptions(self, column: str, fit: Fit, wanted: dict[int, Json]) -> Expr:
        """A first row that the rule gets wrong keeps the one value that it showed. A total must follow every write."""
        expr, kind = fit.expr, self._kind
        if column in kind.links or Rows in map(type, walk(expr)):
            return expr
        for entity in dict.fromkeys(self._moments.entity(index) for index in wanted if index not in fit.hits):
            if not entity.born and len(values := entity.values(column)) == 1:
                expr = If(apply("eq", Column(kind.name, IDENTITY), Const(entity.identity)), literal(values[0]), expr)
        return expr

    def _dependants(self, column: str) -> set[Place]:
        """A column, and all that are computed from it."""
        found = {(self._kind.name, column)}
        while more := {place for place, read in self._computed.items() if place not in found and read & found}:
            found |= more
        return found

    def _is_convincing(self, column: str, fit: Fit, wanted: dict[int, Json]) -> bool:
        """Whether an expression is a shorter account of a column than its values are.

        One that gives a row's value at one time and not at another, while that value stands, is refuted.
        """
        facts = {index: (self._moments.entity(index), frozen(value)) for index, value in wanted.items()}
        missed = {fact for index, fact in facts.items() if index not in fit.hits}
        counts = Counter(value for _, value in set(facts.values()))
        surprises = counts.total() - max(counts.values())
        if len(missed) > surprises / _SURPRISES_PER_MISS or any(facts[index] in missed for index in fit.hits):
            return False
        values = [wanted[index] for index in {fact: index for index, fact in facts.items()}.values()]
        if column not in self._kind.links and may_be_chance(
            column, fit.expr, values, len(missed), self._context.sources
        ):
            return False
        telling = any(conventions.is_distinctive(one) for value in wanted.values() for one in as_list(value))
        unmistakable = (telling and len(counts) > 2) or column in self._kind.links
        allowance = surprises * (costs.PER_TELLING_SURPRISE if unmistakable else costs.PER_SURPRISE)
        allowance += costs.TELLING_COLUMN * (telling or _reads_own_variant(column, fit))
        return fit.cost < allowance + costs.COUNTING_COLUMN * conventions.has(column, lexicon.COUNTS)


def _is_derivation(kind: Kind, column: str, fit: Fit) -> bool:
    """Whether a fit reads the state. A slug that identifies a row is made once, and outlives its title."""
    nodes = list(walk(fit.expr))
    slug = column in kind.identifying and any(isinstance(node, Apply) and node.function == "slug" for node in nodes)
    return not slug and any(isinstance(node, Column | Rows) for node in nodes)


def _is_embedded_on_request(kind: Kind, column: str) -> bool:
    """Such a reference is seen on few rows, and is rarely a fact of its own."""
    places = [(site, pointer) for site in kind.sites for pointer, name in site.columns.items() if name == column]
    return column in kind.links and all(pointer in site.conditions for site, pointer in places) and bool(places)


def _reads_own_variant(column: str, fit: Fit) -> bool:
    return any(name.partition(VARIANT)[0] == column.partition(VARIANT)[0] for _, name in columns_read(fit.expr))


def _less_known(kind: Kind, column: str) -> set[Place]:
    """The columns that most rows which show this one never show. What is known cannot follow from those."""
    rows = [entity for entity in kind.entities if column in entity.cells]
    others = (other for other in kind.stored if other not in kind.links)
    return {(kind.name, other) for other in others if sum(other in row.cells for row in rows) < len(rows) / 2}


def _rival_clocks(kind: Kind, column: str) -> set[Place]:
    """Two clocks that one view shows side by side are two facts, however often they agree."""
    if not kind.is_clock(column):
        return set()
    formats = _clock_formats(kind, column)
    beside = {other for site in kind.sites if column in site.columns.values() for other in site.columns.values()}
    return {(kind.name, other) for other in beside if formats & _clock_formats(kind, other)}


def _clock_formats(kind: Kind, column: str) -> set[str]:
    return {clock.format for value in kind.values(column) if (clock := read_clock(value))}
