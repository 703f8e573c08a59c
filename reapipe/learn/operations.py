"""Assemble each tool's operation: its bindings, its errors and its successes."""

from collections.abc import Container, Iterator, Sequence

from reapipe.engine.scope import Scope, Unanswerable
from reapipe.learn import priors
from reapipe.learn.context import LearningContext
from reapipe.learn.declared.refusals import follow_facts
from reapipe.learn.declared.requests import declare_members
from reapipe.learn.errors import Errors, Subject, target_of, varied
from reapipe.learn.facts import Declared, facts_of
from reapipe.learn.outcomes import Outcome, sort_calls
from reapipe.learn.outlines import DraftModel, Outline
from reapipe.learn.pages import PAGE
from reapipe.learn.reads.forms import of_each_form
from reapipe.learn.reads.key_listings import listing_cases
from reapipe.learn.reads.queries import Draft, learn_query
from reapipe.learn.reads.summaries import learn_summary
from reapipe.learn.rows.drafts import Binding, Call
from reapipe.learn.sampling import spread
from reapipe.learn.search.problems import Example
from reapipe.learn.views import Viewer, agreement, row_choices
from reapipe.learn.writes import learn_plan, learn_polling
from reapipe.model.expressions import TRUE, Column, Expr, Follow, Var, apply, substitute, walk
from reapipe.model.program import Case, Operation, View
from reapipe.model.values import IDENTITY

_MOST_EXAMPLES = 60


def learn_operations(learning: LearningContext, declared: Declared, without: Container[str]) -> list[Outline]:
    """`without` names the priors to leave out."""
    model = DraftModel(
        learning, [Outline(endpoint, *sort_calls(learning, endpoint)) for endpoint in learning.endpoints]
    )
    working = [outline for outline in model.outlines if outline.outcomes]
    for outline in working:
        outline.plans = {name: learn_plan(learning, outline.endpoint, calls) for name, calls, _ in outline.outcomes}
        outline.draft = _query(learning, outline) if outline.endpoint.reads else None
    learn_polling(learning, model.plans)
    priors.assume(model, priors.OF_PROGRAMS, without)
    learning.refresh()
    for outline in (outline for outline in working if outline.endpoint.reads and not outline.draft):
        outline.draft = learn_summary(learning, outline.endpoint, outline.successes, model.lists)

    for outline in model.outlines:
        outline.subject = _subject(learning, outline)
    errors = Errors([outline.subject for outline in model.outlines])
    for outline in model.outlines:
        outline.lessons = errors.lessons(outline.subject)
    priors.assume(model, priors.OF_ERRORS, without)
    for outline in model.outlines:
        outline.facts = facts_of(outline.subject, declared)
    follow_facts(model, errors)
    for outline in model.outlines:
        declare_members(outline)

    viewer = Viewer(learning, list(_pages(model.outlines)))
    for outline in sorted(model.outlines, key=_precedence):
        refusals = errors.cases(outline.subject, outline.lessons)
        outline.cases = (*listing_cases(outline.endpoint), *refusals, *_successes(learning, viewer, outline))
    priors.assume(model, priors.OF_OPERATIONS, without)
    for outline in model.outlines:
        outline.operation = with_cases(outline, outline.cases)
    return model.outlines


def _pages(outlines: Sequence[Outline]) -> Iterator[Example]:
    """The calls of every list whose rows its query explains."""
    for outline in outlines:
        if (draft := outline.draft) and draft.location:
            scopes = outline.subject.successes
            yield from (Example(scope, call) for call, scope in scopes.items() if call not in draft.wrong)


def _precedence(outline: Outline) -> tuple[int, int]:
    """Lists that show most of paging come first, since the others follow their envelopes."""
    return -(outline.draft.later_pages if outline.draft else 0), -len(outline.endpoint.arguments)


def _query(learning: LearningContext, outline: Outline) -> Draft | None:
    """The query behind a read's main list, unless the request simply names its rows."""
    calls = outline.successes
    examples = [Example(learning.scope(call), call) for call in spread(calls, _MOST_EXAMPLES)]
    for location in sorted(
        (location for location in outline.endpoint.locations if location.listed),
        key=lambda location: -len(location.observations),
    ):
        if not any(agreement(learning, location, rows, examples) == 1 for rows in row_choices(learning, location, {})):
            return learn_query(learning, location, [call for call in calls if call.asks_for(location.pointer)])
    return None


def _scope(learning: LearningContext, outline: Outline, call: Call) -> Scope:
    scope = learning.scope(call)
    if outline.draft:
        try:
            scope.variables[PAGE.name] = learning.compile(outline.draft.query)(scope)
        except Unanswerable:
            scope.variables[PAGE.name] = None
    return scope


def _subject(learning: LearningContext, outline: Outline) -> Subject:
    successes, failures = (
        {call: _scope(learning, outline, call) for call in calls}
        for calls in (spread(outline.successes, _MOST_EXAMPLES), varied(outline.failures, _MOST_EXAMPLES))
    )
    return Subject(learning, outline.endpoint, list(outline.plans.values()), outline.draft, successes, failures)


def _successes(learning: LearningContext, viewer: Viewer, outline: Outline) -> Iterator[Case]:
    endpoint, target = outline.endpoint, target_of(outline.endpoint)
    needed = [b for b in endpoint.bindings if b.in_path or b is target]
    for name, calls, condition in _with_unfinished_polls(outline):
        plan = outline.plans[name]
        examples = []
        for call in _sound_examples(outline, calls):
            scope = _scope(learning, outline, call)
            scope.variables |= {variable: plan.scopes[call].variables[variable] for variable in plan.made}
            scope.state = learning.timeline.after(call)
            examples.append(Example(scope, call))
        present: list[Expr] = [b.variable for b in needed if any(scope.variables[b.name] for scope, _ in examples)]
        present += [condition] if condition else []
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
        table, row = binding.table.name, binding.variable
        view = substitute(view, row, Follow(table, Column(table, IDENTITY, row)))
    return view


def _sound_examples(outline: Outline, calls: Sequence[Call]) -> list[Call]:
    """The calls to learn a view from: for a list, those whose rows the query explains."""
    sound = [call for call in calls if not outline.draft or call not in outline.draft.wrong]
    return (of_each_form if outline.draft else spread)(sound or calls, _MOST_EXAMPLES)


def with_cases(outline: Outline, cases: tuple[Case, ...]) -> Operation:
    """An operation that has these cases, and the bindings that they use."""
    draft = outline.draft
    bindings = [(binding.name, binding.lookup()) for binding in outline.endpoint.bindings] + (
        [(PAGE.name, draft.query)] if draft else []
    )
    used = {node.name for node in walk((cases, tuple(bindings))) if isinstance(node, Var)}
    kept = tuple((name, value) for name, value in bindings if name in used)
    unexplained = dict.fromkeys(draft.unexplained if draft else outline.endpoint.replayed)
    return Operation(
        outline.endpoint.tool.name, cases, kept, outline.members, tuple(unexplained), declared=outline.declared
    )
