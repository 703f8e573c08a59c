"""A whole model, or some of its tools, in lines for a terminal."""

from collections.abc import Iterable, Iterator, Sequence

from reapipe.engine.environment import Environment
from reapipe.episodes.own_start import OwnStart
from reapipe.model.coverage import Coverage
from reapipe.model.printing import spell_name
from reapipe.model.program import Model, Table
from reapipe.model.reproduction import Count, Reproduction
from reapipe.model.tools import Tool
from reapipe.report import tables
from reapipe.report.lines import Line, cite, indented
from reapipe.report.programs import program

_SOURCES = {
    "state": "from the state",
    "inexact": "from the state, inexactly",
    "rule": "by a rule",
    "recorded": "from recordings",
    "inferred": "inferred, and served with --writes inferred",
    "withheld": "withheld",
}


def explain(
    environment: Environment,
    model: Model,
    reproduction: Reproduction,
    tools: Sequence[Tool] | None = None,
    start: OwnStart | None = None,
) -> Iterator[Line]:
    """Everything, or these tools with the shapes that they show and the tables that they are about."""
    yield from (Line(note=note) for note in (reproduction.headline, tables.start_note(start, model.tables)) if note)
    yield Line()
    if tools is None:
        yield from _tables(model.tables)
        yield from _shapes(model.operations, model)
        yield from _tools(environment, reproduction, environment.router.tools)
        return
    names = {tool.name for tool in tools}
    subjects = {environment.coverage[name].table for name in names}
    yield from _tools(environment, reproduction, tools)
    yield from _shapes(tuple(operation for operation in model.operations if operation.tool in names), model)
    yield from _tables(table for table in model.tables if table.name in subjects)


def role(entry: Coverage) -> str:
    """What a tool does, as in `list issues`."""
    return " ".join(part for part in (entry.kind, entry.table) if part and part != "unknown")


def route(tool: Tool) -> str:
    return f"{tool.template} {tool.operation or ''}".strip()


def cause(entry: Coverage) -> str:
    """Why a tool does not answer from the state, or does so inexactly."""
    record = f" {'in' if entry.source == 'inexact' else 'by'} record {entry.contradicted_by}"
    return (entry.reason or "") + record * (entry.contradicted_by is not None)


def reproduced(count: Count) -> str:
    """How one tool does on its own calls."""
    if not count.calls:
        return "no call of it could be judged"
    replays = f", {count.replays} by replaying a recording" if count.replays else ""
    return f"reproduces {count.reproduced} of {count.calls} recorded call{'s' * (count.calls != 1)}{replays}"


def _tables(chosen: Iterable[Table]) -> Iterator[Line]:
    for table in chosen:
        yield Line(f"table {spell_name(table.name)}", tables.support(table))
        yield from indented(tables.columns(table))
        yield Line()


def _shapes(part: object, model: Model) -> Iterator[Line]:
    for lines in tables.shape_lines(tables.shapes_in(part, model.shapes), model.shapes).values():
        yield from (*lines, Line())


def _tools(environment: Environment, reproduction: Reproduction, tools: Iterable[Tool]) -> Iterator[Line]:
    coverage = reproduction.standing(environment.coverage.values())
    for tool in tools:
        entry = coverage[tool.name]
        source = _SOURCES[entry.source] + f" ({cause(entry)})" * bool(entry.reason)
        yield Line(f"tool {tool.name}")
        yield Line(f"{tool.method} {route(tool)}", depth=1)
        yield Line(note=", ".join(filter(None, (role(entry), source, cite(tool.records)))), depth=1)
        yield Line(note=reproduced(reproduction.of(tool.name)), depth=1)
        if tool.name in environment.operations:
            yield from indented([Line(), *program(environment.operations[tool.name])])
        remarks = {
            "Rule": entry.rules,
            "Unexplained": entry.unexplained,
            "Assumed": entry.assumed,
            "Record next": filter(None, [entry.hint]),
        }
        yield from (Line(note=f"{label}: {text}", depth=1) for label, texts in remarks.items() for text in texts)
        yield Line()
