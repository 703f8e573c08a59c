"""Hold the user's lines against a fit: which it does not meet, and what would make it."""

from collections.abc import Collection, Iterator

from reapipe.learn.declared.placing import listed_places, place_tables
from reapipe.learn.declared.survey import Survey
from reapipe.learn.facts import ERROR, FACTS, Declared
from reapipe.learn.schema import Choice, Decision
from reapipe.model.inputs import dotted
from reapipe.model.schema_lines import Place
from reapipe.model.values import read_pointer


def unmet(declared: Declared, survey: Survey) -> list[Place]:
    """The lines about structure that say something else than a fit has."""
    return [place for place in declared if _is_structural(place) and not _is_met(place, declared, survey)]


def followed(declared: Declared, survey: Survey) -> set[Place]:
    """The lines that a fit meets, and that are about something which it has."""
    return (declared.keys() & survey.values.keys()) - set(unmet(declared, survey))


def _is_structural(place: Place) -> bool:
    return place[-1].removesuffix(ERROR) not in FACTS


def _is_met(place: Place, declared: Declared, survey: Survey) -> bool:
    wanted, found = declared[place], survey.values.get(place)
    if place[-1] == "shown_by":
        return found is not None and set(listed_places(place[1], declared, survey)) == set(found)
    if place[-1] == "references" and wanted and found:
        return target_of(wanted, survey) == target_of(found, survey)
    return bool(wanted == found)


def decisions_for(places: Collection[Place], declared: Declared, survey: Survey) -> Iterator[Decision]:
    """What to fix, so that some lines are met."""
    tables = dict.fromkeys(place[1] for place in places if place[0] == "tables" and len(place) == 3)
    yield from place_tables(tables, declared, survey)
    for place in places:
        value = declared[place]
        match place:
            case "tools", tool, "reads":
                yield Decision("reads", tool, (tool,) * value)
            case "tools", tool, "members", pointer, "references":
                yield Decision("addresses", f"{tool} {dotted(tuple(read_pointer(pointer)))}", _choice(value))
            case "tables", table, "columns", column, "references":
                yield Decision("references", f"{table}.{column}", _choice(value))
                yield from () if value else _unembedded(table, column, survey)
            case "tables", table, "columns", column, "stored":
                yield Decision("formulas", f"{table}.{column}", (column,) * (not value))


def deletes_in(declared: Declared) -> Iterator[Decision]:
    """These are fixed even where they are met, since they are then no longer in doubt."""
    lines = (place for place in declared if place[-1] == "on_delete")
    return (Decision("deletes", f"{place[1]}.{place[3]}", (declared[place],)) for place in lines)


def _choice(spelt: str) -> Choice:
    return tuple(spelt.split(".", 1)) if spelt else ()


def target_of(spelt: str, survey: Survey) -> Choice:
    """The table and the column in `users.login`. A table alone stands for its key."""
    table, _, column = spelt.partition(".")
    return table, column or (survey.values.get(("tables", table, "key")) or [""])[-1]


def _unembedded(table: str, column: str, survey: Survey) -> Iterator[Decision]:
    """An embedded row is a reference. Without one, its object is a plain value."""
    for location in survey.tables[table].locations if table in survey.tables else ():
        for pointer, child in location.children.items():
            if location.columns.get(pointer[:-1] if pointer[-1:] == ("*",) else pointer) == column:
                yield from (Decision("keys", child.name, ()), Decision("homes", child.name, ()))
