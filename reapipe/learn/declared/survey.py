"""Describe a fit in the terms of a schema file, so that it can be printed and the user's lines held against it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from reapipe.jsontext import Json
from reapipe.learn.context import LearningContext
from reapipe.learn.declared.checks import stated_by
from reapipe.learn.facts import error_of, subjects_of_lines
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.cascades import seen_on_delete
from reapipe.learn.rows.drafts import ResponseLocation, TableDraft
from reapipe.learn.schema import Choice
from reapipe.model.expressions import Expr
from reapipe.model.inputs import dotted
from reapipe.model.printing import spell
from reapipe.model.schema_lines import Line, Place, Section
from reapipe.model.values import HIDDEN, Pointer, as_list, text, write_pointer
from reapipe.model.words import listed

_MOST_NAMED, _LONGEST_FORMULA = 40, 90


@dataclass
class Survey:
    sections: list[Section] = field(default_factory=list)
    """The lines that are worth printing."""
    values: dict[Place, Json] = field(default_factory=dict)
    """Every line that could be written, with its present value if it has one."""
    places: dict[str, ResponseLocation] = field(default_factory=dict)
    """Every place where answers show objects, by name."""
    tables: dict[str, TableDraft] = field(default_factory=dict)
    outlines: dict[str, Outline] = field(default_factory=dict)

    def shown_by(self, table: str) -> list[str]:
        places: list[str] = self.values.get(("tables", table, "shown_by"), [])
        return places

    def table_at(self, place: str) -> str | None:
        return next((table for table in self.tables if place in self.shown_by(table)), None)


def survey_of(learning: LearningContext, outlines: Sequence[Outline]) -> Survey:
    return _Surveyor(learning, outlines).survey


class _Surveyor:
    def __init__(self, learning: LearningContext, outlines: Sequence[Outline]) -> None:
        self._decisions = {(each.aspect, each.subject): each for each in learning.decider.schema.decisions}
        self.survey = Survey(
            places={place.name: place for each in learning.endpoints for place in each.places if place.observations},
            tables={table.name: table for table in learning.tables},
            outlines={outline.endpoint.tool.name: outline for outline in outlines},
        )
        for table in learning.tables:
            self._add_table(table)
        for outline in outlines:
            self._add_tool(outline)

    def _add(self, place: Place, note: str, lines: Iterable[Line]) -> None:
        self.survey.sections.append(section := Section(place, note, tuple(lines)))
        self.survey.values |= {line.place: line.value for line in section.lines}

    def _add_table(self, table: TableDraft) -> None:
        at, values = ("tables", table.name), self.survey.values
        places = [location for location in table.locations if location.key] or table.locations
        names = list(dict.fromkeys(location.name for location in places))
        keys = (
            each for name in names if (decision := self._decisions.get(("keys", name))) for each in decision.runners_up
        )
        values |= {(*at, "merge"): [], (*at, "shown_by"): []}
        key = Line((*at, "key"), list(table.key), _others(f"[{', '.join(other)}]" for other in keys))
        note = f"Rows seen: {len(table.entities)}." if table.key else "One document."
        self._add(at, note, [key, *[Line((*at, "shown_by"), names)] * bool(names)])
        for column in table.columns:
            values |= {(*at, "columns", column, "references"): False, (*at, "columns", column, "stored"): True}
        lines = [line for column in table.columns for line in self._column(table, column)]
        self._add((*at, "columns"), listed(list(table.columns), _MOST_NAMED), lines)

    def _column(self, table: TableDraft, column: str) -> Iterator[Line]:
        at, held_by = ("tables", table.name, "columns", column), table.spelt_links.get(column, column)
        decision, link = self._decisions.get(("references", f"{table.name}.{column}")), table.links.get(held_by)
        others = _others(map(_target, decision.runners_up)) if decision else ""
        if link:
            choice = decision.choice if decision and decision.choice else (link.target.name,)
            line = Line((*at, "references"), _target(choice), "; ".join(filter(None, (_found(table, held_by), others))))
            delete = Line((*at, "on_delete"), link.on_delete, "by convention" if link.assumed else "")
            if seen := seen_on_delete(table, held_by, link):
                delete = Line(delete.place, delete.value, f"a recorded delete shows {seen}")
            self.survey.values |= {line.place: line.value, delete.place: delete.value}
            is_shown_elsewhere = column in table.spelt_links.values() and not decision and column[:1] == HIDDEN
            owners = [other for other, held in table.spelt_links.items() if held == held_by]
            is_first = column == (owners[0] if owners and held_by[:1] == HIDDEN else held_by)
            yield from [line] * (not is_shown_elsewhere) + [delete] * (is_first and held_by not in table.computed)
        elif others:
            yield Line((*at, "references"), False, others)
        if column in table.computed:
            yield Line((*at, "stored"), False, _formula(table.computed[column]))

    def _add_tool(self, outline: Outline) -> None:
        endpoint, values = outline.endpoint, self.survey.values
        at, tool = ("tools", endpoint.tool.name), endpoint.tool
        self._add(at, f"{tool.method} {tool.template}", [Line((*at, "reads"), endpoint.reads)])
        pointers = [pointer for pointer in (*endpoint.arguments, *outline.subject.members) if pointer[1:]]
        values |= {(*at, "members", write_pointer(*pointer), "references"): False for pointer in pointers}
        for place, _ in subjects_of_lines(outline.subject):
            values[place] = None
            if place[-1] != "read_only":
                values[error_of(place)] = None
        lines = {line.place: line for line in (*self._bindings(outline), *_checks(outline)) if line.place in values}
        names = list(dict.fromkeys(write_pointer(*pointer) for pointer in pointers))
        self._add((*at, "members"), listed(names, _MOST_NAMED), sorted(lines.values(), key=lambda line: line.place))

    def _bindings(self, outline: Outline) -> Iterator[Line]:
        for binding in outline.endpoint.bindings:
            decision = self._decisions.get(("addresses", f"{outline.endpoint.tool.name} {dotted(binding.pointer)}"))
            others = _others(map(_target, decision.runners_up)) if decision else ""
            target = _target((binding.table.name, binding.column))
            yield Line(_member(outline, binding.pointer, "references"), target, others)


def _checks(outline: Outline) -> Iterator[Line]:
    for lesson in (lesson for lesson in outline.lessons if not lesson.declared):
        if stated := stated_by(lesson.check):
            records = lesson.case.records
            note = f"record {records[0]} was refused" if records else "as on other tools"
            yield Line(_member(outline, lesson.check.pointer, stated[0]), stated[1], note)


def _member(outline: Outline, pointer: Pointer, fact: str) -> Place:
    return "tools", outline.endpoint.tool.name, "members", write_pointer(*pointer), fact


def _target(choice: Choice) -> Json:
    return ".".join(choice) or False


def _others(choices: Iterable[Json]) -> str:
    return f"or {', '.join(others)}" if (others := list(dict.fromkeys(map(text, choices)))) else ""


def _found(table: TableDraft, column: str) -> str:
    handles = {text(one) for value in table.values(column) for one in as_list(value) if one}
    found = handles & table.links[column].target.by_identity.keys()
    return f"{len(found)} of {len(handles)} values name a row"


def _formula(expr: Expr) -> str:
    spelt = spell(expr)
    return spelt if len(spelt) <= _LONGEST_FORMULA else spelt[:_LONGEST_FORMULA] + "..."
