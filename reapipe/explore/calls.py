"""A recorded call as a template, with the role of each of its values, and the calls that are made from it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec.structs import replace

from reapipe.catalog.bodies import parsed
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Invention, Request
from reapipe.model.inputs import dotted, inputs_of, name_of
from reapipe.model.routing import match_of, path_for
from reapipe.model.tools import Tool
from reapipe.model.values import ABSENT, Pointer, as_list, pick, text
from reapipe.tasks.generator.views import Path, RowView

Kind = Literal["read", "create", "update", "delete", "unknown"]
Role = Literal["address", "echo", "reference", "field", "term", "literal"]


class Slot(NamedTuple):
    """One value of a call.

    An `address` says which row the call is about, and an `echo` sends back one of that row's cells, such as its
    version. A `reference` names another row, a `field` is stored, and a `term` filters a list. A `literal` is none of
    these, and is sent as it was recorded.
    """

    pointer: Pointer
    value: Json
    role: Role = "literal"
    table: str = ""
    path: Path = ()
    """The way from a row of that table to the cell that holds such a value."""
    part: str = ""
    """The part of a text that is the cell, where there is more to it, as in `tag:urgent` or a quoted version."""
    is_linked: bool = False
    """Whether a reference named a row that the call's own row referred to already."""
    is_key: bool = False
    """Whether a field is all of its row's key."""

    @property
    def name(self) -> str:
        return name_of(self.pointer)

    def __str__(self) -> str:
        return dotted(self.pointer)

    def operands(self, sent: Json) -> list[Json]:
        """The cells that a value of this slot spells."""
        if self.part and isinstance(sent, str):
            before, _, after = self.value.partition(self.part)
            return [sent.removeprefix(before).removesuffix(after)]
        return as_list(sent)

    def spelling(self, cell: Json) -> Json:
        """A cell's value, spelt as this slot's was."""
        if isinstance(self.value, list):
            return [text(one) if self.value and isinstance(self.value[0], str) else one for one in as_list(cell)]
        cell = next(iter(cell), None) if isinstance(cell, list) else cell
        if self.part:
            return self.value.replace(self.part, text(cell), 1)
        return text(cell) if isinstance(self.value, str) and cell is not None else cell


@dataclass(frozen=True, eq=False)
class Template:
    tool: Tool
    recorded: Request
    kind: Kind
    table: str | None
    """That of the rows which it shows or changes."""
    anchor: str | None = None
    """That of the row which it is addressed to. For a list or a create, that is the parent."""
    slots: tuple[Slot, ...] = ()
    lists: bool = False
    writes: bool = False
    """Whether it is meant to change something. A read may still be of the kind `update`."""

    @cached_property
    def parts(self) -> dict[str, Json]:
        return parts_of(self.tool, self.recorded)

    def slots_as(self, *roles: Role) -> list[Slot]:
        return [slot for slot in self.slots if slot.role in roles]


class Call(NamedTuple):
    template: Template
    parts: dict[str, Json]
    anchor: RowView | None = None
    mark: Invention = Invention()

    def odd_in(self, *slots: Slot) -> "Call":
        """Marked as wrong, or as a guess, on purpose."""
        members = (*self.mark.members, *(slot.name for slot in slots if slot.pointer[0] != "path"))
        return self._replace(mark=replace(self.mark, odd=True, members=members))

    def sent(self, slot: Slot) -> Json:
        return pick(self.parts, slot.pointer)

    @property
    def is_addressed_to_anchor(self) -> bool:
        """As opposed to a row that does not exist."""
        anchor, addresses = self.anchor, self.template.slots_as("address")
        return anchor is not None and all(self.sent(one) == one.spelling(anchor.at(one.path)) for one in addresses)

    def with_value(self, pointer: Pointer, value: Json) -> "Call":
        """With another value in one place, or with none if it is ABSENT."""
        return self._replace(parts=_put(self.parts, pointer, value))

    def without(self, pointer: Pointer) -> "Call":
        """Without a value, nor the objects that held nothing else. A procedure's own arguments stay."""
        shortest = 4 if self.template.tool.procedure else 2
        while len(pointer) > shortest and _is_single(pick(self.parts, pointer[:-1])):
            pointer = pointer[:-1]
        return self.with_value(pointer, ABSENT)

    @property
    def request(self) -> Request:
        recorded, parts = self.template.recorded, self.parts
        repeated = [name for name, _ in recorded.query]
        query = tuple(
            (name, text(one))
            for name, value in parts["query"].items()
            for one in (as_list(value) if repeated.count(name) > 1 else [value])
        )
        return replace(
            recorded,
            path=path_for(
                self.template.tool,
                dict.fromkeys(self.template.parts["path"], "")
                | {name: text(value) for name, value in parts["path"].items()},
            ),
            query=query,
            headers=tuple((name, text(value)) for name, value in parts["header"].items()),
            body=replace(recorded.body, value=parts["body"]) if "body" in parts else Body(),
        )


def parts_of(tool: Tool, request: Request) -> dict[str, Json]:
    """A request as one value, under `path`, `query`, `header` and `body`. JSON in a parameter is opened."""
    inputs = inputs_of(request, match_of(tool, request.path))
    query = inputs.get("whole_query") or inputs["query"]
    inputs["query"] = {name: parsed(value) if isinstance(value, str) else value for name, value in query.items()}
    return {place: inputs[place] for place in ("path", "query", "header", "body") if place in inputs}


def _is_single(holder: Json) -> bool:
    return isinstance(holder, dict | list) and len(holder) == 1


def _put(whole: Json, pointer: Pointer, value: Json) -> Json:
    """Objects and lists are made as they are needed."""
    if not pointer:
        return value
    step, inner = pointer[0], _put(pick(whole, pointer[:1]), pointer[1:], value)
    kept = [] if inner is ABSENT else [inner]
    if isinstance(step, int):
        return [*as_list(whole)[:step], *kept, *as_list(whole)[step + 1 :]]
    members = (whole if isinstance(whole, dict) else {}) | {step: inner}
    return {name: member for name, member in members.items() if member is not ABSENT}
