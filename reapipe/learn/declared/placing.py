"""Turn the lines about whole tables into decisions about the places in answers that show them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from reapipe.learn.declared.survey import Survey
from reapipe.learn.facts import Declared
from reapipe.learn.rows.key_candidates import has_key
from reapipe.learn.rows.naming import fresh_name
from reapipe.learn.schema import Decision
from reapipe.mistakes import Mistake, unknown
from reapipe.model.schema_lines import Place
from reapipe.model.values import HIDDEN, is_scalar
from reapipe.model.words import normal, plural, snake


def place_tables(tables: Collection[str], declared: Declared, survey: Survey) -> Iterator[Decision]:
    """Fix the places of some tables. Each table that loses a place keeps its others, so that the two stay apart."""
    wanted = {table: _places(table, declared, survey) for table in tables}
    homes: dict[str, str] = {}
    for table, places in wanted.items():
        for place, line in places.items():
            if homes.setdefault(place, table) != table:
                raise Mistake(line, f"{place!r} cannot show both {homes[place]} and {table}.")
    losers = {*map(survey.table_at, homes), *wanted}
    for table in (table for table in survey.tables if table in losers):
        rest = fresh_name(table, {*survey.tables, *wanted, *homes.values()}) if table in wanted else table
        homes = dict.fromkeys(survey.shown_by(table), rest) | homes
    for table, places in wanted.items():
        yield from _keys(table, places, declared, survey)
    for place, table in homes.items():
        yield Decision("homes", place, () if declared.get(("tables", table, "key")) == [] else (table,))


def listed_places(table: str, declared: Declared, survey: Survey) -> list[str]:
    """The places that `shown_by` names. A tool's name stands for the one place where it answers with rows."""
    at, places = ("tables", table, "shown_by"), []
    for name in declared[at]:
        if name in survey.outlines:
            endpoint = survey.outlines[name].endpoint
            rows = [each for each in endpoint.locations if each.name in survey.places]
            own = [each.name for each in rows or endpoint.places if each.observations]
            if len(own) != 1:
                choices = (
                    f"one of: {', '.join(map(repr, own))}" if own else "another tool, as it answers with no object"
                )
                raise Mistake(at, f"{name!r} does not tell which objects are meant. Name {choices}.")
            name = own[0]
        elif name not in survey.places and not survey.table_at(name):
            raise Mistake(at, unknown("tool or place", name, [*survey.outlines, *survey.places]))
        places.append(name)
    return places


def table_called(name: str, survey: Survey) -> str:
    """The table of the objects that routes and answers call so, in the singular or the plural."""
    if name in survey.tables and survey.tables[name].key:
        return name
    tables = Counter(table for place in _called(name, survey) if (table := survey.table_at(place)))
    keyed = (table for table, _ in tables.most_common() if survey.tables[table].key)
    return next(keyed, plural(snake(name)) if _called(name, survey) else name)


def is_within_parent(table: str, key: Sequence[str], survey: Survey) -> bool:
    """Whether these members are a table's key so far, but only tell apart the rows of one parent."""
    known = survey.tables.get(table)
    return bool(known and known.scoped and known.key[1:] == tuple(key))


def _called(name: str, survey: Survey) -> list[str]:
    return [place.name for place in survey.places.values() if normal(name) in map(normal, place.nouns)]


def _places(table: str, declared: Declared, survey: Survey) -> dict[str, Place]:
    """The places that are to show a table, each with the line that says so.

    A key also draws in the objects of the table's name that were no rows for want of one.
    """
    at = ("tables", table)
    places: dict[str, Place]
    if (*at, "shown_by") in declared:
        places = dict.fromkeys(listed_places(table, declared, survey), (*at, "shown_by"))
    else:
        taken = _taken_by_others(table, declared, survey)
        key = tuple(name for name in declared.get((*at, "key"), ()) if not name.startswith(HIDDEN))
        loose = [name for name in _called(table, survey) if key and not survey.places[name].key]
        loose = [name for name in loose if table not in survey.tables or _has(name, key, survey)]
        if not (loose or table in survey.tables):
            raise Mistake(at, unknown("table", table, survey.tables))
        places = {place: at for place in (*survey.shown_by(table), *loose) if place not in taken}
    for other in declared.get((*at, "merge"), ()):
        if other not in survey.tables.keys() - {table}:
            raise Mistake((*at, "merge"), unknown("other table", other, survey.tables.keys() - {table}))
        places |= dict.fromkeys(survey.shown_by(other), (*at, "merge"))
    return places


def _taken_by_others(table: str, declared: Declared, survey: Survey) -> set[str]:
    others = (place[1] for place in declared if place[::2] == ("tables", "shown_by") and place[1] != table)
    return {place for other in others for place in listed_places(other, declared, survey)}


def _keys(table: str, places: Collection[str], declared: Declared, survey: Survey) -> Iterator[Decision]:
    """Without a key of the user's, a table keeps its own, and a new one takes that of its first place.

    Objects of the table's name that lie in no table get the key too, in case that they turn out to be its rows.
    """
    at, known = ("tables", table, "key"), [survey.places[place] for place in places if place in survey.places]
    if at in declared:
        key = tuple(name for name in declared[at] if not name.startswith(HIDDEN))
        if len(key) < len(declared[at]) or is_within_parent(table, key, survey):
            yield Decision("scopes", table, (table,) * (len(key) < len(declared[at])))
        _check_key(at, key, places, survey)
    else:
        own = sorted(known, key=lambda place: place.name not in survey.shown_by(table))
        if not (key := next((place.key for place in own if place.key), ())):
            raise Mistake(at[:2], f"Nothing is known to tell the rows of {table} apart. Give it a `key`.")
    if at in declared or any(place.key != key for place in known):
        idle = (
            name for name in _called(table, survey) if key and not survey.table_at(name) and _has(name, key, survey)
        )
        yield from (Decision("keys", place, key) for place in (*places, *idle))


def _check_key(at: Place, key: tuple[str, ...], places: Collection[str], survey: Survey) -> None:
    objects = [each.core for place in places if place in survey.places for each in survey.places[place].observations]
    members = {name for each in objects for name, value in each.items() if is_scalar(value)}
    if missing := [name for name in key if name not in members]:
        raise Mistake(at, unknown(f"member of {at[1]}", missing[0], members))
    if not any(_has(place, key, survey) for place in places):
        raise Mistake(at, f"No recorded row of {at[1]} has all of {', '.join(key)}.")


def _has(place: str, key: tuple[str, ...], survey: Survey) -> bool:
    return place in survey.places and any(has_key(each.core, key) for each in survey.places[place].observations)
