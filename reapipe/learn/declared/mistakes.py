"""Find the lines that name nothing, have no effect, or cannot be followed."""

from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn.declared.lines import target_of, unmet
from reapipe.learn.declared.survey import Survey
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.facts import ERROR, FACTS, Declared, Fact
from reapipe.learn.writes.sent import contains
from reapipe.mistakes import Mistake, unknown
from reapipe.model.expressions import Mint, Next
from reapipe.model.schema_lines import Place
from reapipe.model.values import HIDDEN

_KINDS = {"tables": "table", "tools": "tool", "columns": "column", "members": "member"}
_IDLE = {
    "on_delete": "It refers to no table, so no delete reaches it. Give it `references` too.",
    "required": "No write that makes such a row takes this member.",
    "unique": "No write stores this member.",
    "read_only": "No write takes this member.",
    "choices": "No call takes this member in its body or its query.",
}


def check_merges(declared: Declared) -> None:
    """A table that is merged into another is no longer there to speak of."""
    heirs = {other: place[1] for place in declared if place[-1] == "merge" for other in declared[place]}
    for place, value in declared.items():
        named = [place[1]] * (place[0] == "tables") + [str(value).partition(".")[0]] * (place[-1] == "references")
        if gone := next((table for table in named if heirs.get(table, table) != table), None):
            raise Mistake(place, f"The table {gone} is merged into {heirs[gone]}. Name {heirs[gone]} instead.")


def check_lines(declared: Declared, survey: Survey) -> None:
    """Raise a Mistake for the first line that the last fit could not follow, or that has no effect."""
    for place, value in declared.items():
        if place[-1] == "key" and not value:  # The table may be gone.
            continue
        if cause := next(_faults(place, value, survey), None):
            raise Mistake(place, cause)
    for place in unmet(declared, survey):
        if cause := _why_unmet(place, declared, survey):
            raise Mistake(place, cause)


def _faults(place: Place, value: Json, survey: Survey) -> Iterator[str]:
    """Each check counts on those before it having passed."""
    yield from _unknown_names(place[:4] if len(place) > 3 else place[:2], survey)
    name = place[-1].removesuffix(ERROR)
    if place not in survey.values:
        yield f"This line has no effect on {place[3]}. {_IDLE[name]}"
    if name == "references" and value:
        table, column = target_of(value, survey)
        yield from _unknown_names(("tables", table, "columns", column) if column else ("tables", table), survey)
    if name in FACTS:
        followed = [(each.subject, fact) for each in survey.outlines.values() for fact in each.facts]
        if name != place[-1] and not any(fact.value and fact.error_place == place for _, fact in followed):
            yield f"This error is never given, as no line sets `{name}` for {place[3]}."
        own = [(subject, fact) for subject, fact in followed if fact.place == place]
        if name == place[-1] and not own:
            yield f"This line has no effect: on every tool, {place[3]} is read-only or has a `{name}` of its own."
        yield from (cause for subject, fact in own for cause in _faults_of_fact(subject, fact))


def _unknown_names(place: Place, survey: Survey) -> Iterator[str]:
    for depth in range(1, len(place), 2):
        known = {other[depth] for other in survey.values if other[:depth] == place[:depth]}
        if place[depth] not in known:
            yield unknown(_KINDS[place[depth - 1]] + f" of {place[1]}" * (depth > 1), place[depth], known)


def _faults_of_fact(subject: Subject, fact: Fact) -> Iterator[str]:
    tool, stores = subject.endpoint.tool.name, [store for store in subject.stores if store.pointer == fact.pointer]
    if fact.name == "unique" and isinstance(fact.value, list):
        columns = stores[0].table.columns
        yield from (unknown("column", column, columns) for column in fact.value if column not in columns)
    if fact.name == "read_only" and not (fact.value or stores) and fact.place[0] == "tools":
        yield f"Nothing shows where {tool} would store this member. A rule in Python can store it."
    for _, step, column in stores if fact.name == "read_only" and fact.value else ():
        is_key = step.assignments.inserts and step.table.key[-1:] == (column,)
        if is_key and not contains(step.assignments.values[column], Mint, Next):
            yield f"{tool} takes the key of a new row from this member. Mark it read-only on the other tools alone."


def _why_unmet(place: Place, declared: Declared, survey: Survey) -> str | None:
    """A table that has more or fewer places than were listed is no mistake, as long as it is there."""
    found = survey.values.get(place, [])
    match place[-1], declared[place]:
        case "merge", others:
            left = [other for other in others if other in survey.tables]
            return f"No answer shows the rows of {left[0]} as objects that fit {place[1]}." if left else None
        case "shown_by", _:
            return None
        case "key", []:
            return f"Requests name the rows of {place[1]}, so it keeps the key {found}." if found else None
        case "key", key if _is_that_key(key, found):
            return None
        case "key", _:
            return f"The recorded paths do not allow this key. The nearest that they do is {found}."
        case "stored", True:
            return f"{place[3]} follows from the path of its row, and cannot be stored."
        case "stored", False:
            return f"No formula was found for {place[3]}. A rule in Python can compute it."
        case "references", _ if found:
            return f"{place[3]} refers to {found} by where it stands in a path or an answer. Change that table instead."
    return f"The recorded values of {place[3]} cannot name such rows: each must be a text or a number that tells one."


def _is_that_key(wanted: list[str], found: list[str]) -> bool:
    """The learner may put a parent first, where rows of different parents have one key."""
    own = [column for column in wanted if not column.startswith(HIDDEN)]
    return found[1:] == own or found == wanted
