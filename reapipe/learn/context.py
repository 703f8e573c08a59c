"""The timeline of one fit, with a compiler for its tables and the budget of its searches.

`fit.py` makes one, and every later step reads it. The steps that learn views add `shapes`, and each step notes in
`unexplained` and `assumed` what the coverage must say of a tool.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.jsontext import Json, dumps
from reapipe.learn import conventions
from reapipe.learn.operands import request_operands
from reapipe.learn.rows.drafts import Binding, Call, Endpoint, TableDraft
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.schema import Decider
from reapipe.learn.search.problems import Budget, Context, Example, Operand
from reapipe.model.expressions import Expr
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, REST, as_list
from reapipe.model.words import normal

_MOST_WORDS, _LEAST_USES = 8, 1.4
"""An enumeration has few words, each used more than once on the whole."""


class LearningContext:
    def __init__(self, timeline: Timeline, budget: Budget, decider: Decider) -> None:
        self.decider = decider
        self.endpoints, self.timeline, self.budget = timeline.endpoints, timeline, budget
        self.tables = timeline.tables
        self.shapes: dict[str, Expr] = {}
        self.fields: dict[TableDraft, dict[str, Expr]] = {}
        self.unexplained: dict[Endpoint, list[str]] = {endpoint: [] for endpoint in self.endpoints}
        self.assumed: dict[Endpoint, list[str]] = {endpoint: [] for endpoint in self.endpoints}
        self.unfinished: dict[TableDraft, list[str]] = {table: [] for table in self.tables}
        """The columns that stay stored, though the search for their formulas ran out of steps."""
        self.refresh()

    def refresh(self) -> None:
        """Compile from now on with what the tables have become."""
        self.compile = Compiler(map(self.as_table, self.tables), self.shapes)
        self._lookup = cache(lambda binding: self.compile(binding.lookup()))

    def as_table(self, table: TableDraft) -> Table:
        references = {
            column: Reference(
                link.target.name, link.many, link.on_delete, 0 if 0 in table.values(column) else None, link.assumed
            )
            for column, link in table.links.items()
        }
        stored, fields = (*table.stored, *[REST] * table.open), self.fields.get(table, {})
        return Table(
            table.name,
            table.key,
            table.stable,
            stored=stored,
            computed=dict(table.computed),
            references=references,
            fields=fields,
        )

    def scope(self, call: Call, state: State | None = None) -> Scope:
        """A call about to run, with its bindings worked out. A read sees whatever has drifted since the call before."""
        state = state or (self.timeline.after(call) if call.endpoint.reads else self.timeline.before(call))
        scope = Scope(state, call.inputs, call.record.started or 0)
        for binding in call.endpoint.bindings:
            scope.variables[binding.name] = self._lookup(binding)(scope)
        return scope

    def context(self, examples: Sequence[Example], operands: Iterable[Operand]) -> Context:
        return Context(self.compile, self.budget, examples, list(operands), self.enumerated)

    def request_context(self, endpoint: Endpoint, scopes: Mapping[Call, Scope]) -> Context:
        """Some calls, with nothing to go on but what they sent."""
        return self.context([Example(scope, call) for call, scope in scopes.items()], request_operands(endpoint))

    @cached_property
    def sent_bindings(self) -> Mapping[str, list[Binding]]:
        """The bindings in queries and bodies, by the name of their member."""
        found = defaultdict(list)
        for binding in (each for endpoint in self.endpoints for each in endpoint.bindings if not each.in_path):
            found[binding.member].append(binding)
        return found

    @cached_property
    def namesakes(self) -> Mapping[str, list[TableDraft]]:
        """The tables, by the normal form of each of their names."""
        found = defaultdict(list)
        for table in self.tables:
            for name in {normal(name) for name in (table.name, *table.aliases)} - {""}:
                found[name].append(table)
        return found

    @cached_property
    def empty_list(self) -> Json:
        """How the application spells an empty list. One that leaves them out never shows `[]`."""
        spellings = [
            spelt for table in self.tables for location in table.locations for spelt in location.empties.values()
        ]
        answers = (call.answer for endpoint in self.endpoints for call in endpoint.successes)
        return ABSENT if ABSENT in spellings and not any(b"[]" in dumps(a) for a in answers if a is not ABSENT) else []

    @cached_property
    def enumerated(self) -> frozenset[str]:
        """The words that several rows hold, as a state or a type."""
        return frozenset(
            word for table in self.tables for column in table.columns for word in _enumeration(table, column)
        )


def _enumeration(table: TableDraft, column: str) -> Iterable[str]:
    if column in table.identifying or column in table.links:
        return ()
    words = Counter(one for value in table.values(column) for one in as_list(value) if conventions.is_word(one))
    return words if len(words) <= _MOST_WORDS and words.total() >= _LEAST_USES * len(words) else ()
