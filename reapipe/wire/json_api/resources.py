"""Between a resource object and a flat row.

{"type": "books", "id": "1", "attributes": {"title": "Emma"}, "relationships": {"author": {"data": {…, "id": "3"}}}}
    ↔   {"type": "books", "id": "1", "title": "Emma", "author_id": "3"}
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.exchange import Selection
from reapipe.model.values import as_list, is_scalar, pick
from reapipe.model.words import singular
from reapipe.wire.dialect import Untranslatable, without

Row: TypeAlias = dict[str, Json]

ROW = "/{id}"

_BESIDE_FIELDS = ("type", "id", "lid", "links", "meta")
_SHADOWED = "_attribute"
"""Ends the column of an attribute that is named like one of the resource's own members."""


class Relationship(Struct, frozen=True, omit_defaults=True):
    column: str
    types: tuple[str, ...] = ()
    """Where there are several, the column holds whole identifiers."""
    many: bool = False
    lazy: bool = False
    """Whether it shows its `data` only when it is included."""
    links: dict[str, str] = {}
    """Those of its own route's documents, with `ROW` for the segment that names the resource."""

    def keys(self, data: Json) -> Json:
        if not all(map(is_resource, as_list(data))):
            raise Untranslatable("The data of a relationship must be resource identifiers.")
        if len(self.types) != 1:
            return data
        if wrong := [one["type"] for one in as_list(data) if one["type"] != self.types[0]]:
            raise Untranslatable(f"This relationship holds {self.types[0]}, and never held {wrong[0][:100]}.")
        keys = [one.get("id") for one in as_list(data)]
        return keys if isinstance(data, list) else next(iter(keys), None)

    def data(self, keys: Json) -> Json:
        found = [key if isinstance(key, dict) else {"type": self.types[0], "id": key} for key in as_list(keys)]
        return found if self.many or isinstance(keys, list) else next(iter(found), None)


class Type(Struct, frozen=True, omit_defaults=True):
    path: str = ""
    """Of its collection."""
    attributes: tuple[str, ...] = ()
    relationships: dict[str, Relationship] = {}

    def plain(self, resource: Row) -> Row:
        attributes, relationships = (resource.get(part) or {} for part in ("attributes", "relationships"))
        if not (isinstance(attributes, dict) and isinstance(relationships, dict)):
            raise Untranslatable("attributes and relationships must be objects.")
        row = {name: resource[name] for name in _BESIDE_FIELDS if name in resource}
        row |= {_column(name): value for name, value in attributes.items()}
        for name, given in relationships.items():
            if name not in self.relationships or not isinstance(given, dict):
                raise Untranslatable(f"The capture shows no such relationship of {resource['type']} as {name[:100]}.")
            row |= {f"{name}_{part}": given[part] for part in ("links", "meta") if part in given}
            if "data" in given:
                row[self.relationships[name].column] = self.relationships[name].keys(given["data"])
        return row

    def resource(self, row: Row, fields: Collection[str] | None, included: Collection[str]) -> Row:
        """A row with the fields that are asked for, or with all."""
        relationships, taken = {}, list(_BESIDE_FIELDS)
        for name, relationship in self.relationships.items():
            taken += [relationship.column, f"{name}_links", f"{name}_meta"]
            parts = {part: row[f"{name}_{part}"] for part in ("links", "meta") if f"{name}_{part}" in row}
            if relationship.column in row and (name in included or not relationship.lazy):
                parts["data"] = relationship.data(row[relationship.column])
            if parts and (fields is None or name in fields):
                relationships[name] = parts
        attributes = {name.removesuffix(_SHADOWED): value for name, value in without(row, *taken).items()}
        attributes = {name: value for name, value in attributes.items() if fields is None or name in fields}
        resource = {"type": row["type"], "id": row.get("id"), "attributes": attributes, "relationships": relationships}
        resource = {name: value for name, value in resource.items() if value != {}}
        return resource | {name: row[name] for name in ("links", "meta") if name in row}

    def selection(self, fields: Collection[str] | None, included: Collection[str]) -> Selection:
        chosen: Selection = {"type": {}, "id": {}, "links": None, "meta": None}
        chosen |= {_column(name): {} for name in self.attributes if fields is None or name in fields}
        for name, relationship in self.relationships.items():
            if fields is None or name in fields:
                chosen |= {f"{name}_links": None, f"{name}_meta": None}
                chosen |= {relationship.column: {}} if name in included or not relationship.lazy else {}
            elif name in included:
                chosen[relationship.column] = None
        return chosen


def is_resource(value: Json) -> bool:
    return isinstance(value, dict) and isinstance(value.get("type"), str)


def resources_in(document: Row) -> Iterator[Row]:
    return filter(is_resource, [*as_list(document.get("data")), *as_list(document.get("included"))])


def fields_of(resources: Sequence[Row]) -> tuple[tuple[str, ...], dict[str, Relationship]]:
    """The attributes and the relationships that the resources of one type show."""
    attributes = tuple(dict.fromkeys(name for resource in resources for name in _part(resource, "attributes")))
    uses = defaultdict(list)
    for resource in resources:
        for name, given in _part(resource, "relationships").items():
            uses[name].append(given if isinstance(given, dict) else {})
    relationships = {}
    for name, given in uses.items():
        data = [one["data"] for one in given if "data" in one]
        identifiers = [one for value in data for one in as_list(value) if is_resource(one)]
        types = tuple(sorted({one["type"] for one in identifiers if is_scalar(pick(one, ("id",)))}))
        many = any(isinstance(value, list) for value in data)
        column = f"{singular(name)}_ids" if many else f"{name}_id"
        is_free = len(types) == 1 and column not in attributes and column not in uses
        relationships[name] = Relationship(column if is_free else _column(name), types, many, len(data) < len(given))
    return attributes, relationships


def _part(resource: Row, name: str) -> Row:
    return part if isinstance(part := resource.get(name), dict) else {}


def _column(attribute: str) -> str:
    return attribute + _SHADOWED * (attribute in _BESIDE_FIELDS)
