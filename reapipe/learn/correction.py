"""Learn a model that follows the user's schema.

The user's lines speak of the tables that were learned without them, so those are learned first, and keep their names.
A line that the model already meets changes nothing. Each of the others becomes a fixed decision of the next fit.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from reapipe.learn.declared.contradictions import against
from reapipe.learn.declared.lines import decisions_for, deletes_in, unmet
from reapipe.learn.declared.mistakes import check_lines, check_merges
from reapipe.learn.declared.placing import is_within_parent, table_called
from reapipe.learn.declared.survey import Survey
from reapipe.learn.facts import Declared
from reapipe.learn.fit import Fitted, Traffic, fit
from reapipe.learn.locked_names import Origins, naming, with_origins
from reapipe.learn.repair import fit_and_repair
from reapipe.learn.schema import Decision, Schema
from reapipe.mistakes import Mistake
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.schema_lines import Line, Place, Section
from reapipe.model.tools import Tool

KEYS: Place = ("keys",)
"""Where a Mistake is that lies in `keys`, and not in the file."""


def learn_as_told(
    records: Sequence[Record],
    tools: Sequence[Tool],
    declared: Declared,
    keys: Mapping[str, str] | None = None,
    locked: Origins | None = None,
) -> Model:
    """A model that holds its schema. `keys` are further lines: a table's key, with commas between its members."""
    first = fit_and_repair(Traffic(records, tools, declared={}, fixed=naming(locked)))
    lines = _key_lines(keys or {}, declared, _survey(first))
    try:
        model = _corrected(first, Traffic(records, tools, {**lines, **declared}, naming(locked)))
    except Mistake as mistake:
        is_of_keys = any(place[: len(mistake.place)] == mistake.place for place in lines if place not in declared)
        raise Mistake(KEYS, str(mistake)) if is_of_keys else mistake from None
    return model if locked is None else with_origins(model, first.schema)


def _key_lines(keys: Mapping[str, str], declared: Declared, survey: Survey) -> Declared:
    lines: dict[Place, list[str]] = {}
    for name, spelt in keys.items():
        table, key = table_called(name, survey), [part.strip() for part in spelt.split(",")]
        place = "tables", table, "key"
        key = survey.values[place] if is_within_parent(table, key, survey) else key
        if declared.get(place, key) != key:
            raise Mistake(place, f"`keys` in the pipeline file gives {name} another key: {spelt}.")
        lines[place] = key
    return lines


def _corrected(first: Fitted, traffic: Traffic) -> Model:
    """Following one line may undo another that was met, so this goes on until no new line is unmet."""
    declared, fitted, forced = traffic.declared or {}, first, set[Place]()
    check_merges(declared)
    names = (decision for decision in first.schema.decisions if decision.aspect == "names")
    traffic = _fixing(traffic, (*names, *deletes_in(declared)))
    while places := [place for place in unmet(declared, _survey(fitted)) if place not in forced]:
        forced.update(places)
        traffic = _fixing(traffic, decisions_for(places, declared, _survey(fitted)))
        fitted = fit_and_repair(traffic, first.given)
    if declared and not forced:
        fitted = fit(traffic, first.given)
    check_lines(declared, _survey(fitted))
    causes = {place: against(place, declared, _survey(first), _survey(fitted)) for place in declared}
    lines = [Line(place, value, declared=True, against=causes[place]) for place, value in declared.items()]
    return replace(fitted.model, schema=tuple(_sections(_survey(fitted).sections, lines)))


def _fixing(traffic: Traffic, decisions: Iterable[Decision]) -> Traffic:
    return traffic._replace(fixed=Schema((*traffic.fixed.decisions, *decisions)))


def _survey(fitted: Fitted) -> Survey:
    assert fitted.survey, "a fit that is given lines makes a survey"
    return fitted.survey


def _sections(inferred: Sequence[Section], declared: Sequence[Line]) -> Iterator[Section]:
    """What was inferred, with the user's lines in place of those about the same thing."""
    sections = {section.place: section for section in inferred}
    for line in declared:
        at = line.place[: 2 if len(line.place) == 3 else 3]
        section = sections.get(at, Section(at))
        lines = {each.place: each for each in (*section.lines, line)}
        sections[at] = replace(section, lines=tuple(lines.values()))
    yield from sections.values()
