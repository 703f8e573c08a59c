"""Assemble each tool's operation: its bindings, its errors and its successes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn.errors import Subject, learn_errors, target_of, varied
from reapipe.learn.outcomes import Outcome, sort_calls
from reapipe.learn.pages import PAGE
from reapipe.learn.reads.lending import lend
from reapipe.learn.reads.queries import Draft, learn_query
from reapipe.learn.reads.summaries import learn_summary
from reapipe.learn.rows.drafts import Binding, Call, Endpoint
from reapipe.learn.sampling import spread
from reapipe.learn.search.goals import Example
from reapipe.learn.views import Viewer, agreement, row_choices
from reapipe.learn.workshop import Workshop
from reapipe.learn.writes import Plan, learn_plan, learn_polling, widen
from reapipe.model.expressions import TRUE, Column, Expr, Follow, Var, apply, substitute, walk
from reapipe.model.program import Case, Operation, View
from reapipe.model.values import IDENTITY

_MOST_EXAMPLES = 60


@dataclass(eq=False)
class Outline:
    """What is known of an operation so far."""

    endpoint: Endpoint
    outcomes: list[Outcome]
    failures: list[Call]
    plans: dict[str, Plan] = field(default_factory=dict)
    draft: Draft | None = None
    members: dict[str, Json] = field(default_factory=dict)
    subject: Subject = field(init=False)
    operation: Operation = field(init=False)

    @property
    def successes(self) -> list[Call]:
        return [call for outcome in self.outcomes for call in outcome.calls]


def learn_operations(workshop: Workshop) -> list[Outline]:
    outlines = [Outline(endpoint, *sort_calls(workshop, endpoint)) for endpoint in workshop.endpoints]
    working = [outline for outline in outlines if outline.outcomes]
    for outline in working:
        outline.plans = {name: learn_plan(workshop, outline.endpoint, calls) for name, calls, _ in outline.outcomes}
        outline.draft = _query(workshop, outline) if outline.endpoint.reads else None
    plans = [plan for outline in working for plan in outline.plans.values()]
    learn_polling(workshop, plans)
    members = widen(workshop, plans)
    lists = [outline.draft for outline in working if outline.draft]
    lend(workshop, lists)
    workshop.refresh()
    for outline in (outline for outline in working if outline.endpoint.reads and not outline.draft):
        outline.draft = learn_summary(workshop, outline.endpoint, outline.successes, lists)

    for outline in outlines:
        outline.subject = _subject(workshop, outline)
    errors = learn_errors([outline.subject for outline in outlines])
    viewer = Viewer(workshop)
    for outline in sorted(outlines, key=_precedence):
        outline.members = {name: value for plan in outline.plans.values() for name, value in members[plan].items()}
        outline.operation = with_cases(outline, (*errors[outline.endpoint], *_successes(workshop, viewer, outline)))
    return outlines


def _precedence(outline: Outline) -> tuple[int, int]:
    """Lists that show most of paging come first, since the others follow their envelopes."""
    return -(outline.draft.later_pages if outline.draft else 0), -len(outline.endpoint.arguments)


def _query(workshop: Workshop, outline: Outline) -> Draft | None:
    """The query behind a read's main list, unless the request simply names its rows."""
    calls = outline.successes
    examples = [Example(workshop.scope(call), call) for call in spread(calls, _MOST_EXAMPLES)]
    for site in sorted((site for site in outline.endpoint.sites if site.listed), key=lambda site: -len(site.sightings)):
        if not any(agreement(workshop, site, rows, examples) == 1 for rows in row_choices(workshop, site, {})):
            return learn_query(workshop, site, [call for call in calls if call.asks_for(site.pointer)])
    return None


def _scope(workshop: Workshop, outline: Outline, call: Call) -> Scope:
    scope = workshop.scope(call)
    if outline.draft:
        try:
            scope.variables[PAGE.name] = workshop.compile(outline.draft.query)(scope)
        except Unanswerable:
            scope.variables[PAGE.name] = None
    return scope


def _subject(workshop: Workshop, outline: Outline) -> Subject:
    successes, failures = (
        {call: _scope(workshop, outline, call) for call in calls}
        for calls in (spread(outline.successes, _MOST_EXAMPLES), varied(outline.failures, _MOST_EXAMPLES))
    )
    return Subject(workshop, outline.endpoint, list(outline.plans.values()), outline.draft, successes, failures)


def _successes(workshop: Workshop, viewer: Viewer, outline: Outline) -> Iterator[Case]:
    endpoint, target = outline.endpoint, target_of(outline.endpoint)
    needed = [b for b in endpoint.bindings if b.in_path or b is target]
    for name, calls, condition in _with_unfinished_polls(outline):
        plan = outline.plans[name]
        examples = []
        for call in _sound_examples(outline, calls):
            scope = _scope(workshop, outline, call)
            scope.variables |= {variable: plan.scopes[call].variables[variable] for variable in plan.made}
            scope.state = workshop.timeline.after(call)
            examples.append(Example(scope, call))
        present: list[Expr] = [b.variable for b in needed if any(scope.variables[b.name] for scope, _ in examples)]
        present += [condition, *plan.requires] if condition else plan.requires
        when = TRUE if not present else present[0] if len(present) == 1 else apply("and", *present)
        view = viewer.view(endpoint, examples, plan.made, outline.draft)
        view = _refreshed(view, needed) if endpoint.reads and plan.effects() else view
        yield Case(name, view, when, plan.effects(), tuple(call.record.ordinal for call in calls))


def _with_unfinished_polls(outline: Outline) -> Iterator[Outcome]:
    """A poll that answers 202 until its job ends has a case for that."""
    for name, calls, condition in outline.outcomes:
        accepted, unfinished = [call for call in calls if call.status == 202], outline.plans[name].unfinished
        if unfinished and not condition and 0 < len(accepted) < len(calls):
            yield Outcome(name, accepted, unfinished)
            calls = [call for call in calls if call.status != 202]
        yield Outcome(name, calls, condition)


def _refreshed(view: View, bindings: Sequence[Binding]) -> View:
    """A read that changes its row shows the row as it has become."""
    for binding in bindings:
        table, row = binding.kind.name, binding.variable
        view = substitute(view, row, Follow(table, Column(table, IDENTITY, row)))
    return view


def _sound_examples(outline: Outline, calls: Sequence[Call]) -> list[Call]:
    """The calls to learn a view from: for a list, those whose rows the query explains."""
    sound = [call for call in calls if not outline.draft or call not in outline.draft.wrong]
    return spread(sound or calls, _MOST_EXAMPLES)


def with_cases(outline: Outline, cases: tuple[Case, ...]) -> Operation:
    """An operation that has these cases, and the bindings that they use."""
    draft = outline.draft
    bindings = [(binding.name, binding.lookup()) for binding in outline.endpoint.bindings] + (
        [(PAGE.name, draft.query)] if draft else []
    )
    used = {node.name for node in walk((cases, tuple(bindings))) if isinstance(node, Var)}
    kept = tuple((name, value) for name, value in bindings if name in used)
    return Operation(
        outline.endpoint.tool.name, cases, kept, outline.members, tuple(draft.unexplained) if draft else ()
    )
