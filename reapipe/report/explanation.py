"""A whole model, or some of its tools, in lines for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from reapipe.engine.environment import Environment
from reapipe.judge import Score, judge
from reapipe.model.coverage import Coverage
from reapipe.model.printing import spell_name
from reapipe.model.program import Model, Table
from reapipe.model.tools import Tool
from reapipe.report import tables
from reapipe.report.lines import Line, cite, indented
from reapipe.report.programs import program

_SOURCES = {
    "state": "from the state",
    "inexact": "from the state, inexactly",
    "recorded": "from recordings",
    "inferred": "inferred, and served with --writes inferred",
    "withheld": "withheld",
}


def explain(environment: Environment, model: Model, tools: Sequence[Tool] | None = None) -> Iterator[Line]:
    """Everything, or these tools with the shapes that they show and the tables that they are about."""
    if tools is None:
        yield from _tables(model.tables)
        yield from _shapes(model.operations, model)
        yield from _tools(environment, environment.router.tools)
        own = Score.of(judge(environment).verdicts)
        yield Line(note=f"The copy reproduces {own.agreed} of the capture's {own.steps} calls.")
        return
    names = {tool.name for tool in tools}
    subjects = {environment.coverage[name].table for name in names}
    yield from _tools(environment, tools)
    yield from _shapes(tuple(operation for operation in model.operations if operation.tool in names), model)
    yield from _tables(table for table in model.tables if table.name in subjects)


def role(entry: Coverage) -> str:
    """What a tool does, as in `list issues`."""
    return " ".join(part for part in (entry.kind, entry.table) if part and part != "unknown")


def route(tool: Tool) -> str:
    return f"{tool.template} {tool.operation or ''}".strip()


def cause(entry: Coverage) -> str:
    """Why a tool does not answer from the state."""
    return (entry.reason or "") + f" by record {entry.contradicted_by}" * (entry.contradicted_by is not None)


def _tables(chosen: Iterable[Table]) -> Iterator[Line]:
    for table in chosen:
        yield Line(f"table {spell_name(table.name)}", tables.support(table))
        yield from indented(tables.columns(table))
        yield Line()


def _shapes(part: object, model: Model) -> Iterator[Line]:
    for lines in tables.shape_lines(tables.shapes_in(part, model.shapes), model.shapes).values():
        yield from (*lines, Line())


def _tools(environment: Environment, tools: Iterable[Tool]) -> Iterator[Line]:
    for tool in tools:
        entry = environment.coverage[tool.name]
        source = _SOURCES[entry.source] + f" ({cause(entry)})" * bool(entry.reason)
        yield Line(f"tool {tool.name}")
        yield Line(f"{tool.method} {route(tool)}", depth=1)
        yield Line(note=", ".join(filter(None, (role(entry), source, cite(tool.records)))), depth=1)
        if tool.name in environment.operations:
            yield from indented([Line(), *program(environment.operations[tool.name])])
        remarks = {
            "Unexplained": entry.unexplained,
            "Assumed": entry.assumed,
            "Record next": filter(None, [entry.hint]),
        }
        yield from (Line(note=f"{label}: {text}", depth=1) for label, texts in remarks.items() for text in texts)
        yield Line()
