"""The report on one environment, and the index of many. A page has no script and fetches nothing."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import jinja2

from reapipe.compare import Report, Score
from reapipe.episodes.loading import Served
from reapipe.episodes.task import Task
from reapipe.jsontext import well_formed
from reapipe.judge import judge
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model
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


class Figures(NamedTuple):
    """What heads a report, and stands for it in the index."""

    name: str
    origin: str
    tables: int
    reads: Share
    writes: Share
    replayed: Share
    gaps: int
    score: Score | None


class _Entry(NamedTuple):
    tool: Tool
    coverage: Coverage
    lines: list[Line]
    shapes: list[str]


def figures_of(served: Served, fidelity: Report | None) -> Figures:
    model, offered = served.environment.model or Model(()), {tool.name for tool in served.environment.tools}
    coverage = _coverage(served).values()
    reads = [entry.from_state for entry in coverage if not entry.writes]
    writes = [entry.tool in offered for entry in coverage if entry.writes]
    own = Score.of(judge(served.environment).verdicts)
    return Figures(
        served.name,
        served.origin,
        len(model.tables),
        Share(sum(reads), len(reads)),
        Share(sum(writes), len(writes)),
        Share(own.agreed, own.steps),
        sum(map(_is_gap, coverage)),
        fidelity.score if fidelity else None,
    )


def page(served: Served, fidelity: Report | None, tasks: Sequence[Task], index: str | None = None) -> str:
    """`index` is the address of the index that lists this page, if one does."""
    environment, coverage = served.environment, _coverage(served)
    model = environment.model or Model(())
    entries, groups = [], {table.name: list[_Entry]() for table in model.tables}
    for tool in environment.router.tools:
        operation = environment.operations.get(tool.name)
        lines = list(program(operation)) if operation else []
        entries.append(_Entry(tool, coverage[tool.name], lines, tables.shapes_in(operation, model.shapes)))
        groups.setdefault(coverage[tool.name].table or "", []).append(entries[-1])
    return _render(
        "report.html.jinja",
        figures=figures_of(served, fidelity),
        state=served.state,
        model=model,
        diagram=Diagram(model.tables),
        shapes=tables.shape_lines(tables.shapes_in(model.operations, model.shapes), model.shapes),
        groups={name: group for name, group in groups.items() if group},
        gaps=sorted((e for e in entries if _is_gap(e.coverage)), key=lambda e: e.coverage.source == "state"),
        fidelity=fidelity,
        tasks=[(task, list(solution(task)), list(outcome(task))) for task in tasks],
        index=index,
    )


def index_page(pages: dict[str, Figures], failures: dict[str, Refusal]) -> str:
    """`pages` is by address, and `failures` by the environment's label."""
    return _render("index.html.jinja", pages=pages, failures=failures)


def _coverage(served: Served) -> dict[str, Coverage]:
    """Without a model, every tool is a recording."""
    environment = served.environment
    return environment.coverage or {tool.name: Coverage(tool.name, False, "recorded") for tool in environment.tools}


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
    shown = (cite, tokens, tables.columns, tables.size, tables.support, explanation.route, explanation.cause)
    templates.filters.update({function.__name__: function for function in shown})
    return templates
