"""What every step of learning works with, once the timeline is laid out."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from reapipe.engine.compiler import Compiler
from reapipe.engine.scope import Scope
from reapipe.engine.state import State
from reapipe.jsontext import Json, dumps
from reapipe.learn import conventions
from reapipe.learn.offers import request_offers
from reapipe.learn.rows.drafts import Call, Endpoint, Kind
from reapipe.learn.rows.timeline import Timeline
from reapipe.learn.schema import Decider
from reapipe.learn.search.goals import Budget, Context, Example, Offer
from reapipe.model.expressions import Expr
from reapipe.model.program import Reference, Table
from reapipe.model.values import ABSENT, REST, as_list

_MOST_WORDS, _LEAST_USES = 8, 1.4
"""An enumeration has few words, each used more than once on the whole."""


class Workshop:
    def __init__(self, timeline: Timeline, budget: Budget, decider: Decider) -> None:
        self.decider = decider
        self.endpoints, self.timeline, self.budget = timeline.endpoints, timeline, budget
        self.kinds = timeline.kinds
        self.shapes: dict[str, Expr] = {}
        self.fields: dict[Kind, dict[str, Expr]] = {}
        self.unexplained: dict[Endpoint, list[str]] = {endpoint: [] for endpoint in self.endpoints}
        self.assumed: dict[Endpoint, list[str]] = {endpoint: [] for endpoint in self.endpoints}
        self.refresh()

    def refresh(self) -> None:
        """Compile from now on with what the tables have become."""
        self.compile = Compiler(map(self.table, self.kinds), self.shapes)

    def table(self, kind: Kind) -> Table:
        references = {
            column: Reference(
                link.target.name, link.many, link.on_delete, 0 if 0 in kind.values(column) else None, link.assumed
            )
            for column, link in kind.links.items()
        }
        stored, fields = (*kind.stored, *[REST] * kind.open), self.fields.get(kind, {})
        return Table(
            kind.name,
            kind.key,
            kind.stable,
            stored=stored,
            computed=dict(kind.computed),
            references=references,
            fields=fields,
        )

    def scope(self, call: Call, state: State | None = None) -> Scope:
        """A call about to run, with its bindings worked out. A read sees whatever has drifted since the call before."""
        state = state or (self.timeline.after(call) if call.endpoint.reads else self.timeline.before(call))
        scope = Scope(state, call.inputs, call.record.started or 0)
        for binding in call.endpoint.bindings:
            scope.variables[binding.name] = self.compile(binding.lookup())(scope)
        return scope

    def context(self, examples: Sequence[Example], offers: Iterable[Offer]) -> Context:
        return Context(self.compile, self.budget, examples, list(offers), self.enumerated)

    def request_context(self, endpoint: Endpoint, scopes: Mapping[Call, Scope]) -> Context:
        """Some calls, with nothing to go on but what they sent."""
        return self.context([Example(scope, call) for call, scope in scopes.items()], request_offers(endpoint))

    @cached_property
    def empty_list(self) -> Json:
        """How the application spells an empty list. One that leaves them out never shows `[]`."""
        spellings = [spelt for kind in self.kinds for site in kind.sites for spelt in site.empties.values()]
        answers = (call.answer for endpoint in self.endpoints for call in endpoint.successes)
        return ABSENT if ABSENT in spellings and not any(b"[]" in dumps(a) for a in answers if a is not ABSENT) else []

    @cached_property
    def enumerated(self) -> frozenset[str]:
        """The words that several rows hold, as a state or a type."""
        return frozenset(word for kind in self.kinds for column in kind.columns for word in _enumeration(kind, column))


def _enumeration(kind: Kind, column: str) -> Iterable[str]:
    if column in kind.identifying or column in kind.links:
        return ()
    words = Counter(one for value in kind.values(column) for one in as_list(value) if conventions.is_word(one))
    return words if len(words) <= _MOST_WORDS and words.total() >= _LEAST_USES * len(words) else ()
