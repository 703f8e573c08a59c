"""Find the members of requests that the user's lines are about.

A line about a column holds for each member that a write stores in it, and a line about one tool overrules that.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeAlias

from reapipe.jsontext import Json
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model.inputs import name_of
from reapipe.model.schema_lines import Place
from reapipe.model.values import Pointer, write_pointer
from reapipe.model.words import normal

Declared: TypeAlias = Mapping[Place, Json]
"""The value of each of the user's lines."""

FACTS = ("read_only", "required", "choices", "unique")
ERROR = "_error"
"""Ends the name of the line that words a fact's error."""


class Fact(NamedTuple):
    """What one line says of one member."""

    place: Place
    pointer: Pointer
    value: Json
    error: Json = None
    error_place: Place | None = None
    """The line that words its error."""

    @property
    def name(self) -> str:
        return self.place[-1]


def facts_of(subject: Subject, declared: Declared) -> list[Fact]:
    """Of a member that is read-only, nothing else matters."""
    lines: dict[tuple[Pointer, str], Place] = {}
    errors: dict[tuple[Pointer, str], Place] = {}
    for place, pointer in subjects_of_lines(subject) if declared else ():
        if place in declared:
            lines[pointer, place[-1]] = place
        if (error := error_of(place)) in declared:
            errors[pointer, place[-1]] = error
    ignored = {pointer for (pointer, name), place in lines.items() if name == "read_only" and declared[place]}
    return [
        Fact(
            place, pointer, declared[place], declared.get(errors.get((pointer, name), ())), errors.get((pointer, name))
        )
        for (pointer, name), place in lines.items()
        if name == "read_only" or pointer not in ignored
    ]


def error_of(place: Place) -> Place:
    return *place[:-1], place[-1] + ERROR


def subjects_of_lines(subject: Subject) -> Iterator[tuple[Place, Pointer]]:
    """Each line that could be written about a tool's members, with the member. Those about columns come first."""
    for table in dict.fromkeys(step.table for step in subject.steps):
        inserts = any(step.table is table and step.assignments.inserts for step in subject.steps)
        for column, pointer in _column_members(subject, table):
            for name in FACTS:
                if _applies(name, subject, pointer) and (inserts or name != "required"):
                    yield ("tables", table.name, "columns", column, name), pointer
    for pointer in (pointer for pointer in subject.members if pointer != ("body",)):
        for name in (name for name in FACTS if _applies(name, subject, pointer)):
            yield ("tools", subject.endpoint.tool.name, "members", write_pointer(*pointer), name), pointer


def _applies(fact: str, subject: Subject, pointer: Pointer) -> bool:
    if fact == "unique":
        return subject.store(pointer) is not None
    return not subject.endpoint.reads if fact == "read_only" else pointer in subject.members


def _column_members(subject: Subject, table: TableDraft) -> Iterator[tuple[str, Pointer]]:
    """The member that a write stores in each column, or else the one that would stand beside those that it stores."""
    stores = [store for store in subject.stores if store.table is table]
    named = [store for store in stores if store.as_named]
    envelopes = Counter(store.pointer[: -len(store.column.split("."))] for store in named if store.step.main)
    for column in table.columns:
        held_by = table.spelt_links.get(column, column)
        own = [s.pointer for s in stores if s.column in (column, held_by) and s.pointer[0] in ("body", "query")]
        alike = [pointer for pointer in own if normal(name_of(pointer)) == normal(column.rpartition(".")[2])]
        renamed = [pointer for pointer in own if len(set(own)) == 1 and all(s.pointer != pointer for s in named)]
        beside = [(*envelope, *column.split(".")) for envelope, _ in envelopes.most_common(1) if envelope]
        yield from ((column, pointer) for pointer in dict.fromkeys(alike or renamed or beside))
