"""An operation as a short program: what it looks up, then each case with its effects and its answer."""

from collections.abc import Iterable, Iterator, Sequence

from reapipe.model import expressions as e
from reapipe.model.printing import shorthand, spell, spell_name, spell_order
from reapipe.model.program import Case, Delete, Effect, ForEach, Insert, Operation, SideEffect, Update, View
from reapipe.report.lines import Line, cite, indented

_ONE_LINE = 88
"""An object or list that is longer than this is laid out part by part."""
_MOST_COLUMNS = 4
_ABSENT = e.Absent()
_VALUE = e.Var("value")
"""Stands for whatever a request gives a filter."""


def program(operation: Operation) -> Iterator[Line]:
    for name, value in operation.bindings:
        yield from statement(f"let {spell_name(name)} = ", value)
    if operation.bindings:
        yield Line()
    previous = None
    for case in operation.cases:
        last = "otherwise" if previous else "always"
        yield Line(last if case.when == e.TRUE else f"when {spell(case.when)}", _provenance(case))
        yield from indented(line for effect in case.effects for line in _effect(effect))
        yield from indented(_doubts(case))
        verb = f"{'fail' if case.fails else 'answer'} {case.view.status}"
        yield from indented([Line(f"{verb} as above")] if case.view == previous else _view(verb, case.view))
        previous = case.view
    if operation.unexplained:
        yield Line(note=f"Only a recording answers a call that has {', '.join(operation.unexplained)}.")
    if operation.verbatim:
        yield Line(note=f"Replayed as recorded until the first write: {cite(operation.verbatim)}.")


def statement(head: str, value: e.Expr, tail: str = "") -> Iterator[Line]:
    """An expression between two texts, over several lines if it is a query or is long."""
    long = len(text := spell(value)) > _ONE_LINE
    if isinstance(value, e.Doubted):
        yield from statement(f"{head}{value.caveat.reason}(", value.of, f"){tail}")
    elif isinstance(value, e.Object) and long:
        yield Line(head + "{")
        yield from indented(members(value.members))
        if value.rest:
            yield Line(f"...{spell(value.rest)}", depth=1)
        yield Line("}" + tail)
    elif isinstance(value, e.Apply) and isinstance(first := next(iter(value.arguments), None), e.Items) and long:
        yield Line(f"{head}{value.function}([")
        yield from indented(line for item in first.items for line in statement("", item))
        yield Line(", ".join(["]", *map(spell, value.arguments[1:])]) + ")" + tail)
    else:
        yield Line(head + text + tail)
        for query in {repr(node): node for node in e.walk(value) if isinstance(node, e.Query)}.values():
            yield from indented(_query(query))


def members(pairs: Sequence[tuple[str, e.Expr]]) -> Iterator[Line]:
    """Columns that pass straight through share one line, and then each other member has its own."""
    short = [shorthand(name, value) for name, value in pairs]
    if any(short):
        yield Line(", ".join(filter(None, short)))
    for (name, value), shortened in zip(pairs, short, strict=True):
        if not shortened:
            yield from statement(f"{spell_name(name)}: ", value)


def _provenance(case: Case) -> str:
    support = "carried over from a sibling" if case.borrowed else cite(case.records)
    return ": ".join(filter(None, (case.name, support)))


def _doubts(case: Case) -> Iterator[Line]:
    """What can make an answer of this case doubted, and what is doubted after it. Each is said once."""
    notes = [f"{_doubted(caveat)} ({caveat.reason}): {caveat.note}" for caveat in case.caveats]
    notes += [f"may also change {_reach(effect)}: {effect.caveat.note}" for effect in case.side_effects]
    return (Line(note=note) for note in dict.fromkeys(notes))


def _doubted(caveat: e.Caveat) -> str:
    return "doubted" if caveat.when == e.TRUE and not caveat.after_writes else "may be doubted"


def _reach(effect: SideEffect) -> str:
    """The table, with the first few of its columns."""
    columns, left = ", ".join(map(spell_name, effect.columns[:_MOST_COLUMNS])), len(effect.columns) - _MOST_COLUMNS
    return spell_name(effect.table) + f" ({columns}{f' and {left} more' * (left > 0)})" * bool(columns)


def _view(verb: str, view: View) -> Iterator[Line]:
    yield from [Line(verb)] if view.body == _ABSENT else statement(f"{verb} ", view.body)
    for name, value in view.headers:
        yield from indented(statement(f"header {spell_name(name)}: ", value))


def _effect(effect: Effect) -> Iterator[Line]:
    if isinstance(effect, ForEach):
        yield Line(f"for item in {spell(effect.items)}")
        yield from indented(line for inner in effect.effects for line in _effect(inner))
        return
    condition = "" if effect.when == e.TRUE else f" if {spell(effect.when)}"
    match effect:
        case Insert():
            yield Line(f"insert {spell_name(effect.name)} into {spell_name(effect.table)}{condition}")
        case Update():
            yield Line(f"update {spell(effect.rows)}{condition}")
        case Delete():
            yield Line(f"delete {spell(effect.rows)}{condition}")
            return
    yield from indented(_assignments(effect.values))


def _assignments(values: Iterable[tuple[str, e.Expr]]) -> Iterator[Line]:
    """What is conventional is gathered: members that are stored as sent, and constants."""
    taken: dict[str, list[str]] = {}
    constants, others = [], list[Line]()
    for column, value in values:
        if found := _as_sent(column, value):
            taken.setdefault(found[0], []).append(found[1])
        elif isinstance(value, e.Const):
            constants.append(f"{spell_name(column)} = {spell(value)}")
        else:
            others += statement(f"{spell_name(column)} = ", value)
    yield from others
    yield from (Line(f"take from {place}: {', '.join(columns)}") for place, columns in taken.items())
    if constants:
        yield Line(", ".join(constants))


def _as_sent(column: str, value: e.Expr) -> tuple[str, str] | None:
    """For a column that takes the member of its own name: where that is, and the column with its default."""
    default: e.Expr = _ABSENT
    match value:
        case e.Apply("else", (sent, default)):
            value = sent
        case e.If(e.Apply("sent", (sent,)), then, otherwise) if then == sent:
            value, default = sent, otherwise
    steps = tuple(column.split("."))
    if not isinstance(value, e.Input) or value.pointer[1:][-len(steps) :] != steps:
        return None
    kept = default == _ABSENT or (isinstance(default, e.Column) and (default.of, default.name) == (e.ROW, column))
    place = spell(e.Input(value.pointer[: -len(steps)]))
    return place, spell_name(column) + ("" if kept else f" ?? {spell(default)}")


def _query(query: e.Query) -> Iterator[Line]:
    for name, role in query.parameters.items():
        if role == "expression":
            yield Line(f"parse {spell_name(name)} as a filter")
    for name, rule in query.rules.items():
        yield from _filter(spell_name(name) if name else "text", rule)
    for name, field in query.fields.items():
        yield Line(f"filter {spell_name(name)} means {spell(field)}")
    if query.open:
        yield Line("filter by any other field", "under its own name")
    for default in query.defaults:
        unless = f" unless asked for {' or '.join(map(spell_name, default.lifted_by))}" if default.lifted_by else ""
        yield Line(f"keep {spell(default.condition)}{unless}")
    yield from _order(query.sorting)
    paging = query.paging
    for word, value in (("limit", paging.limit), ("offset", paging.offset)):
        if value != _ABSENT:
            yield Line(f"{word} {spell(value)}")
    if paging.after != _ABSENT:
        yield Line(f"start {'at' if paging.inclusive else 'after'} {spell(paging.anchor)} == {spell(paging.after)}")


def _filter(name: str, rule: e.Rule) -> Iterator[Line]:
    tests = " or ".join(spell(e.apply(rule.test, field, _VALUE)) for field in rule.fields)
    several = f"{'all' if rule.every else 'any'} of a{rule.separator}b" if rule.separator else ""
    if tests or not rule.special:
        yield Line(f"filter {name}: {tests or 'refused'}", several)
    for value, condition in rule.special.items():
        meaning = "every row" if condition == e.TRUE else spell(condition)
        yield Line(f"filter {name} = {spell(e.Const(value))}: {meaning}")


def _order(sorting: e.Sorting) -> Iterator[Line]:
    yield Line(f"order by {spell_order(sorting.default)}")
    if sorting.by != _ABSENT:
        yield Line(f"or by {spell(sorting.by)}", depth=1)
        for name, keys in sorting.named.items():
            yield Line(f"{spell(e.Const(name))}: {spell_order(keys) if keys else 'refused'}", depth=2)
        if sorting.ties:
            yield Line(f"ties: {spell_order(sorting.ties)}", "turns with the direction" * sorting.ties_follow, 2)
    if sorting.direction != _ABSENT:
        yield Line(f"direction {spell(sorting.direction)}", depth=1)
