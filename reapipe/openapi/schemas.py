"""Reduce a JSON Schema, with its references and combinations, to what a `Member` can say."""

import math
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.model.members import Member
from reapipe.model.values import frozen, type_name, write_pointer
from reapipe.openapi.document import Document, Object, list_of, object_of, prose

_TYPES = frozenset({"string", "integer", "number", "boolean", "array", "object", "null"})
_DESCRIPTION_CHARACTERS = 240
_MOST_CHOICES = 300
_DEEPEST = 40


class Shape(NamedTuple):
    """One level of a schema."""

    types: frozenset[str] = _TYPES
    choices: tuple[Json, ...] | None = None
    description: str = ""
    read_only: bool = False
    nullable: bool = False
    required: frozenset[str] = frozenset()
    properties: dict[str, Json] = {}  # noqa: RUF012
    items: Json = None

    @property
    def type(self) -> str | None:
        """Its one type beside null. Every integer is a number too."""
        types = self.types - {"null"} - ({"integer"} if "number" in self.types else set())
        return min(types) if len(types) == 1 else None


class Schemas:
    """Reads the schemas of one request, each once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._shapes: dict[int, tuple[Json, Shape]] = {}
        """By the identity of each schema, which is kept alive here."""

    def members(self, schema: Json, at: str, required: bool, sent: Container[str]) -> Iterator[tuple[str, Member]]:
        """A member and those within it. Only an object that was `sent` is opened, which also ends any recursion."""
        shape = self.shape(schema)
        choices = shape.choices if shape.choices and len(shape.choices) <= _MOST_CHOICES else ()
        yield (
            at,
            Member(
                type=shape.type,
                description=shape.description or None,
                choices=tuple(choice for choice in choices if choice is not None),
                required=required and not shape.read_only,
                read_only=shape.read_only,
                nullable=shape.nullable,
            ),
        )
        if at in sent:
            for name in dict.fromkeys([*shape.properties, *sorted(shape.required)]):
                yield from self.members(
                    shape.properties.get(name), at + write_pointer(name), name in shape.required, sent
                )
        if shape.items and (at in sent or not at.endswith("/*")):
            yield from self.members(shape.items, f"{at}/*", False, sent)

    def shape(self, schema: Json, depth: int = 0) -> Shape:
        """A schema that is a part of itself adds nothing the second time."""
        if id(schema) not in self._shapes:
            self._shapes[id(schema)] = schema, Shape()
            if depth < _DEEPEST:
                self._shapes[id(schema)] = schema, self._combined(object_of(schema), depth + 1)
        return self._shapes[id(schema)][1]

    def _combined(self, schema: Object, depth: int) -> Shape:
        referred = [self._document.target(schema["$ref"])] if isinstance(schema.get("$ref"), str) else []
        parts = [self.shape(part, depth) for part in (*referred, *list_of(schema.get("allOf")))]
        for keyword in ("oneOf", "anyOf"):
            if options := list_of(schema.get(keyword)):
                parts.append(_any_of([self.shape(option, depth) for option in options]))
        return _all_of([_own(schema), *parts])


def _own(schema: Object) -> Shape:
    named = [name for name in list_of(schema.get("type")) or [schema.get("type")] if isinstance(name, str)]
    types = _TYPES.intersection(named) if schema.get("format") != "binary" else frozenset()
    listed = [schema["const"]] if "const" in schema else list_of(schema.get("enum"))
    return Shape(
        types=(types | {"integer"} if "number" in types else types) or _TYPES,
        choices=tuple(listed) if listed and all(_is_choice(value, types) for value in listed) else None,
        description=prose(schema.get("description"), _DESCRIPTION_CHARACTERS),
        read_only=schema.get("readOnly") is True,
        nullable="null" in types or schema.get("nullable") is True or schema.get("x-nullable") is True,
        required=frozenset(name for name in list_of(schema.get("required")) if isinstance(name, str)),
        properties=object_of(schema.get("properties")),
        items=object_of(schema.get("items")),
    )


def _is_choice(value: Json, types: frozenset[str]) -> bool:
    """Some documents list the choices of a list's items on the list, or spell a number's as texts."""
    if isinstance(value, float) and not math.isfinite(value):
        return False
    known = {"number" if name == "integer" else name for name in types} or _TYPES
    return value is None or (isinstance(value, str | int | float) and type_name(value) in known)


def _all_of(shapes: Sequence[Shape]) -> Shape:
    lists = [shape.choices for shape in shapes if shape.choices is not None]
    return Shape(
        types=_TYPES.intersection(*(shape.types for shape in shapes)),
        choices=tuple(one for one in lists[0] if all(one in other for other in lists[1:])) if lists else None,
        description=next((shape.description for shape in shapes if shape.description), ""),
        read_only=any(shape.read_only for shape in shapes),
        nullable=any(shape.nullable for shape in shapes),
        required=frozenset().union(*(shape.required for shape in shapes)),
        properties=_properties("allOf", shapes),
        items=_joined("allOf", [shape.items for shape in shapes]),
    )


def _any_of(options: Sequence[Shape]) -> Shape:
    """What holds whichever option is taken. One that only allows null says nothing of the rest."""
    shapes = [shape for shape in options if shape.types != {"null"}] or options
    choices = {frozen(choice): choice for shape in shapes for choice in shape.choices or ()}
    return Shape(
        types=frozenset().union(*(shape.types for shape in shapes)),
        choices=tuple(choices.values()) if all(shape.choices for shape in shapes) else None,
        description=next((shape.description for shape in shapes if shape.description), ""),
        read_only=all(shape.read_only for shape in shapes),
        nullable=any(shape.nullable for shape in options),
        required=frozenset.intersection(*(shape.required for shape in shapes)),
        properties=_properties("anyOf", shapes),
        items=_joined("anyOf", [shape.items for shape in shapes]),
    )


def _properties(keyword: str, shapes: Sequence[Shape]) -> dict[str, Json]:
    names = dict.fromkeys(name for shape in shapes for name in shape.properties)
    return {name: _joined(keyword, [shape.properties.get(name) for shape in shapes]) for name in names}


def _joined(keyword: str, schemas: Sequence[Json]) -> Json:
    given = [schema for schema in schemas if schema]
    return {keyword: given} if len(given) > 1 else next(iter(given), None)
