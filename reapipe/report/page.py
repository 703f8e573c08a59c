"""The report on one environment, and the index of many. A page has no script and fetches nothing."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from reapipe.compare import Report, Score, check
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Task
from reapipe.jsontext import well_formed
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model
from reapipe.model.reproduction import Count, Reproduction
from reapipe.model.tools import Tool
from reapipe.refusal import Refusal
from reapipe.report import explanation, tables
from reapipe.report.diagram import HEAD, ROW, WIDTH, Diagram
from reapipe.report.highlighting import tokens
from reapipe.report.lines import Line, cite
from reapipe.report.programs import program
from reapipe.report.tasks import outcome, solution


class Share(NamedTuple):
    part: int
    whole: int
    inexact: int
    """How many of the part get a recording wrong."""


class Figures(NamedTuple):
    """What heads a report, and stands for it in the index."""

    name: str
    origin: str
    tables: int
    reads: Share
    writes: Share
    reproduction: Reproduction
    gaps: int
    score: Score | None


class _Entry(NamedTuple):
    tool: Tool
    coverage: Coverage
    own: Count
    tone: str
    lines: list[Line]
    shapes: list[str]


def figures_of(served: Served, fidelity: Report | None) -> Figures:
    model, offered = served.environment.model or Model(()), {tool.name for tool in served.environment.tools}
    reproduction = check(served).reproduction
    coverage = _coverage(served, reproduction).values()
    reads, writes = [e for e in coverage if not e.writes], [e for e in coverage if e.writes]
    return Figures(
        served.name,
        served.origin,
        len(model.tables),
        Share(sum(entry.from_state for entry in reads), len(reads), _inexact(reads)),
        Share(sum(entry.tool in offered for entry in writes), len(writes), _inexact(writes)),
        reproduction,
        sum(map(_is_gap, coverage)),
        fidelity.score if fidelity else None,
    )


def page(
    served: Served, figures: Figures, fidelity: Report | None, tasks: Sequence[Task], index: str | None = None
) -> str:
    """`index` is the address of the index that lists this page, if one does."""
    environment, coverage = served.environment, _coverage(served, figures.reproduction)
    model = environment.model or Model(())
    entries, groups = [], {table.name: list[_Entry]() for table in model.tables}
    for tool in environment.router.tools:
        operation = environment.operations.get(tool.name)
        lines = list(program(operation)) if operation else []
        own, shapes = figures.reproduction.of(tool.name), tables.shapes_in(operation, model.shapes)
        entries.append(_Entry(tool, coverage[tool.name], own, _tone(coverage[tool.name], own, fidelity), lines, shapes))
        groups.setdefault(coverage[tool.name].table or "", []).append(entries[-1])
    return _render(
        "report.html.jinja",
        figures=figures,
        state=served.state,
        model=model,
        start_note=tables.start_note(served.own_start, model.tables),
        diagram=Diagram(model.tables),
        shapes=tables.shape_lines(tables.shapes_in(model.operations, model.shapes), model.shapes),
        groups={name: group for name, group in groups.items() if group},
        gaps=sorted((e for e in entries if _is_gap(e.coverage)), key=lambda e: e.coverage.source == "state"),
        conformance=served.catalog.api.conformance(),
        fidelity=fidelity,
        tasks=[(task, list(solution(task)), list(outcome(task))) for task in tasks],
        index=index,
    )


def index_page(pages: dict[str, Figures], failures: dict[str, Refusal]) -> str:
    """`pages` is by address, and `failures` by the environment's label."""
    return _render("index.html.jinja", pages=pages, failures=failures)


def _coverage(served: Served, reproduction: Reproduction) -> dict[str, Coverage]:
    """Without a model, every tool is a recording."""
    environment = served.environment
    recorded = (Coverage(tool.name, False, "recorded") for tool in environment.tools)
    return reproduction.standing(environment.coverage.values() or recorded)


def _inexact(coverage: Iterable[Coverage]) -> int:
    return sum(entry.source == "inexact" for entry in coverage)


def _tone(entry: Coverage, own: Count, fidelity: Report | None) -> str:
    """The class that colours a tool's source. Green is for a tool that probes called, and that never differed."""
    if entry.source not in ("state", "rule"):
        return "poor" if entry.source == "withheld" else "fair"
    probed = fidelity.tools.get(entry.tool) if fidelity else None
    if own.reproduced < own.calls or (probed and probed.agreed < probed.steps):
        return "fair"
    return "quiet" if not own.calls else "good" if probed else "plain"


def _is_gap(entry: Coverage) -> bool:
    return bool(entry.reason or entry.hint or entry.unexplained)


def _render(template: str, **values: object) -> str:
    return well_formed(_templates().get_template(template).render(values))


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("reapipe.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(WIDTH=WIDTH, HEAD=HEAD, ROW=ROW)
    of_tables = tables.columns, tables.size, tables.support
    of_tools = explanation.route, explanation.cause, explanation.reproduced
    templates.filters.update({function.__name__: function for function in (cite, tokens, *of_tables, *of_tools)})
    return templates
