"""Compile the expressions that build an answer: objects, lists and shapes. Each places the doubts of its parts."""

from collections.abc import Iterable
from functools import cache

from reapipe.engine.doubts import place
from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.marks import note_members
from reapipe.engine.scope import Scope
from reapipe.engine.view_fields import as_viewed
from reapipe.jsontext import Json
from reapipe.model import expressions as e
from reapipe.model.exchange import Selection
from reapipe.model.values import ABSENT, DOUBTED, GUESSED, VIEWS, Row


def compile_object(compile: Compile, node: e.Object) -> Formula:
    plain = {name: value for name, value in node.members if compile.is_cell(value)}
    others = [(name, compile.formula(value)) for name, value in node.members if name not in plain]
    blank, cells = dict.fromkeys(name for name, _ in node.members), [(n, cell.name) for n, cell in plain.items()]
    rest = compile.formula(node.rest) if node.rest else None

    def build(scope: Scope, row: Json) -> Json:
        if scope.selection:
            return selected(scope, row, scope.selection)
        result: dict[str, Json] = blank.copy()
        held, doubts = row or {}, scope.doubts
        for name, column in cells:
            try:
                result[name] = held[column]
            except KeyError:
                del result[name]
        if cells and (DOUBTED in held or GUESSED in held):
            note_members(scope, held, plain)
        start = len(doubts)
        for name, formula in others:
            if (value := formula(scope, row)) is ABSENT:
                del result[name]
            else:
                result[name] = value
            if doubts and len(doubts) > start:
                place(doubts, start, name)
                start += 1
        return more | result if rest and isinstance(more := rest(scope, row), dict) else result

    @cache
    def members() -> dict[str, Formula]:
        return {name: compile.formula(cell) for name, cell in plain.items()} | dict(others)

    def selected(scope: Scope, row: Json, selection: Selection) -> Json:
        result, compiled = {}, members()
        for name in filter(compiled.__contains__, selection):
            start, scope.selection = len(scope.doubts), selection[name]
            if (value := compiled[name](scope, row)) is not ABSENT:
                result[name] = value
            place(scope.doubts, start, name)
        scope.selection = None
        more, scope.selection = rest and rest(scope, row), selection
        return {name: more[name] for name in selection if name in more} | result if isinstance(more, dict) else result

    return build


def compile_items(compile: Compile, node: e.Items) -> Formula:
    items = [compile.formula(item) for item in node.items]
    return lambda scope, row: _placed(scope, lambda scope, item: item(scope, row), items)


def compile_show(compile: Compile, node: e.Show) -> Formula:
    of, shape = compile.formula(node.of), node.shape

    render: Formula

    def first_render(scope: Scope, row: Row) -> Json:
        """The shape is compiled on first use, since it may show itself."""
        nonlocal render
        render = compile.renderer(shape)
        return render(scope, row)

    render = first_render

    def show_one(scope: Scope, row: Json) -> Json:
        if type(row) is not dict:
            return None
        if scope.is_showing:  # Within another row, whose rendering every tool shares, view fields do not count.
            return render(scope, row)
        scope.is_showing = True
        shown, scope.is_showing = render(scope, row), False
        return as_viewed(shown, row, scope.tool) if VIEWS in row else shown

    def show(scope: Scope, row: Json) -> Json:
        if type(rows := of(scope, row)) is dict and scope.is_showing:
            return render(scope, rows)
        return _placed(scope, show_one, rows) if type(rows) is list else show_one(scope, rows)

    return show


def ending_circles(shape: str, render: Formula) -> Formula:
    """`render`, but with null for a row within itself."""

    def guarded(scope: Scope, row: Row) -> Json:
        if (showing := (shape, id(row), id(scope.selection))) in scope.showing:
            return None
        scope.showing.add(showing)
        result = render(scope, row)
        scope.showing.remove(showing)
        return result

    return guarded


def _placed(scope: Scope, formula: Formula, items: Iterable[Json]) -> list[Json]:
    """The value that each item gives, if any, with its doubts placed at its index."""
    values: list[Json] = []
    doubts = scope.doubts
    for item in items:
        start = len(doubts)
        if (value := formula(scope, item)) is not ABSENT:
            if len(doubts) > start:
                place(doubts, start, len(values))
            values.append(value)
    return values
