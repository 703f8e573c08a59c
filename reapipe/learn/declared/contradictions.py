"""What the capture shows against a line that the user wrote. The line is followed all the same."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from reapipe.jsontext import Json
from reapipe.learn.confirmation import is_confirmed
from reapipe.learn.declared.placing import listed_places
from reapipe.learn.declared.survey import Survey
from reapipe.learn.facts import Declared
from reapipe.learn.rows.cascades import seen_on_delete
from reapipe.model.schema_lines import Place
from reapipe.model.values import ABSENT, as_list, text, write_pointer


def against(place: Place, declared: Declared, first: Survey, last: Survey) -> str:
    """`first` is of the fit that knew nothing of the user's lines, and `last` of the one that follows them."""
    found = [cause for outline in last.outlines.values() for cause in outline.contradictions.get(place, ())]
    if (find := _FINDERS.get(place[-1])) and declared[place] != first.values.get(place):
        found += find(place, declared, first, last)
    causes = list(dict.fromkeys(found))
    return "".join(causes[:1]) + f", and {len(causes) - 1} more like it" * (len(causes) > 1)


def _repeated_keys(place: Place, declared: Declared, first: Survey, last: Survey) -> Iterator[str]:
    table = last.tables.get(place[1])
    for location in (each for each in (table.locations if table else ()) if each.listed):
        lists = defaultdict(list)
        for each in location.observations:
            lists[each.call, each.at[:-1], each.entity].append(each.value)
        for (call, *_), objects in lists.items():
            if any(other != objects[0] for other in objects):
                yield f"record {call.record.ordinal} lists different rows with one key, which the copy takes for one"
    yield from _lost_places(place, declared, first, last)


def _lost_places(place: Place, declared: Declared, first: Survey, last: Survey) -> Iterator[str]:
    table, at = place[1], ("tables", place[1])
    wanted = listed_places(table, declared, first) if (*at, "shown_by") in declared else first.shown_by(table)
    wanted = wanted + [each for other in declared.get((*at, "merge"), ()) for each in first.shown_by(other)]
    for lost in wanted if declared.get((*at, "key")) != [] else ():
        heir = last.table_at(lost)
        if heir != table and ("tables", heir, "shown_by") not in declared:
            yield f"the objects at {lost!r} cannot be tied to rows of {table} by its key, and are left out of it"


def _dangling(place: Place, declared: Declared, first: Survey, last: Survey) -> Iterator[str]:
    if not declared[place]:
        return
    name, _, column = last.values[place].partition(".")
    target = last.tables[name]
    known = set(map(text, target.values(column or target.key[-1])))
    table = last.tables[place[1]] if place[0] == "tables" else None
    values = table.values(place[3]) if table else _sent(place, last)
    if table and place[3] in table.links:
        known = set(target.by_identity)
    strangers = {text(one) for value in values for one in as_list(value) if one} - known
    if strangers:
        yield f"{len(strangers)} of its recorded values name no row of {name} that the capture shows"


def _sent(place: Place, survey: Survey) -> list[Json]:
    endpoint = survey.outlines[place[1]].endpoint
    pointers = [each.pointer for each in endpoint.bindings if write_pointer(*each.pointer) == place[3]]
    return [value for call in endpoint.successes for at in pointers if (value := call.sent(at)) is not ABSENT]


def _other_deletes(place: Place, declared: Declared, first: Survey, last: Survey) -> Iterator[str]:
    """The first fit has not yet taken rows for gone because the user says that they go."""
    for survey in (first, last):
        if place in survey.values:
            table = survey.tables[place[1]]
            column = table.spelt_links.get(place[3], place[3])
            if (seen := seen_on_delete(table, column, table.links[column])) and seen != declared[place]:
                yield f"what a recorded delete did to it is {seen!r}"
            return


def _other_effects(place: Place, declared: Declared, first: Survey, last: Survey) -> Iterator[str]:
    survey = first if declared[place] else last
    outline = survey.outlines[place[1]]
    has_effects = any(plan.effects() for plan in outline.plans.values())
    if declared[place] and has_effects and is_confirmed(outline.subject.learning.timeline, outline):
        yield "later reads show changes that its calls seem to have made"
    elif not (declared[place] or has_effects):
        yield "no recorded call of it shows a change, so it is withheld"


_FINDERS: dict[str, Callable[[Place, Declared, Survey, Survey], Iterator[str]]] = {
    "key": _repeated_keys,
    "merge": _repeated_keys,
    "shown_by": _repeated_keys,
    "references": _dangling,
    "on_delete": _other_deletes,
    "reads": _other_effects,
}
