"""Between an answer as a document selects it and the same answer under its fields' own names."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Self

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.exchange import Selection
from reapipe.model.values import as_list, text
from reapipe.model.words import words
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.graphql.documents import Field, descendants

TYPENAME = "__typename"


class Vocabulary(Struct, frozen=True, omit_defaults=True):
    """What a recording shows of a schema, beneath its root fields."""

    fields: dict[str, str]
    """Each field's name, with the arguments that it was most often given, as JSON."""
    types: dict[str, tuple[str, ...]] = {}
    """Each type's name, with the names of the object types that are of it."""
    alternatives: tuple[str, ...] = ()
    """The types that some object was seen not to be of."""
    idle: tuple[tuple[str, str], ...] = ()
    """Each field with an argument of its own that names a row, and made no difference whichever it named."""

    @classmethod
    def of(cls, answered: Sequence[tuple[Field, Json]]) -> Self:
        objects = [found for root, result in answered for found in _objects(root.fields, result)]
        idle = _idle_arguments(objects)
        uses = Counter((field.name, _arguments(field, idle)) for field in descendants(field for field, _ in answered))
        types: dict[str, set[str]] = defaultdict(set)
        alternatives = set()
        concrete = {name for found in objects for name in _typenames(*found)}
        types |= {name: {name} for name in concrete}
        for fields, value in objects:
            own = _typenames(fields, value)
            for name in {name for field in fields for name in field.types}:
                if _shows_fragment(fields, value, name) and not (name in concrete and own - {name}):
                    types[name] |= own
                else:
                    types[name] |= set()
                    alternatives.add(name)
        usual = dict(sorted(dict(pair for pair, _ in reversed(uses.most_common())).items()))
        return cls(
            usual, {name: tuple(sorted(types[name])) for name in sorted(types)}, tuple(sorted(alternatives)), idle
        )

    def member(self, field: Field) -> str:
        """A field with other arguments than its usual ones is a member of its own, such as `posts{"first":2}`."""
        given = _arguments(field, self.idle)
        return field.name if given == self.fields.get(field.name, "") else field.name + given

    def selection(self, fields: Sequence[Field]) -> Selection:
        """Raises Untranslatable. An object's type is wanted, if it is known, wherever a fragment depends on it."""
        if unknown := [field.name for field in fields if field.name not in self.fields]:
            raise Untranslatable(f"No recorded call selects the field {unknown[0]}.")
        grouped: dict[str, list[Field]] = defaultdict(list)
        for field in fields:
            grouped[self.member(field)] += field.fields
        wanted: Selection = {TYPENAME: None} if self._deciding(fields) else {}
        return wanted | {member: self.selection(inner) for member, inner in grouped.items()}

    def plain(self, fields: Sequence[Field], value: Json) -> Json:
        """An answer without its aliases, and with the type of each object whose fragments give it away."""
        if isinstance(value, list):
            return [self.plain(fields, item) for item in value]
        if not (fields and isinstance(value, dict)):
            return value
        shown = (
            {self.member(field): self.plain(field.fields, value[field.key])} for field in fields if field.key in value
        )
        types = [n for n in self._deciding(fields) if self._is_concrete(n) and _shows_fragment(fields, value, n)]
        return reduce(merged, shown, {TYPENAME: types[0]} if len(types) == 1 else {})

    def selected(self, fields: Sequence[Field], value: Json) -> Json:
        """The fields of a plain answer, under their aliases and in their order. Raises Untranslatable."""
        if isinstance(value, list):
            return [self.selected(fields, item) for item in value]
        if not (fields and isinstance(value, dict)):
            return value
        shown = []
        for field in (field for field in fields if self._applies(field, value)):
            if (member := self.member(field)) not in value:
                raise Untranslatable(f"No recorded answer shows {member} for this type.")
            shown.append({field.key: self.selected(field.fields, value[member])})
        return reduce(merged, shown, {})

    def _deciding(self, fields: Sequence[Field]) -> set[str]:
        """The types of those fragments that may not apply to every object."""
        names = {name for field in fields for name in field.types}
        return {
            name for name in names if self._is_concrete(name) or name in self.alternatives or name not in self.types
        }

    def _is_concrete(self, name: str) -> bool:
        return name in self.types.get(name, ())

    def _applies(self, field: Field, value: dict[str, Json]) -> bool:
        if not field.types:
            return True
        if (own := value.get(TYPENAME)) is None:
            return self.member(field) in value or not any(name in self.alternatives for name in field.types)
        return all(self._is_of(text(own), name) for name in field.types)

    def _is_of(self, own: str, name: str) -> bool:
        if name == own:
            return True
        if name not in self.types:
            raise Untranslatable(f"No recorded answer shows whether a {own} is of the type {name}.")
        return own in self.types[name] or not (self.types[name] or name in self.alternatives)


def merged(one: Json, other: Json) -> Json:
    """Two selections of one value, as one."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one | {name: merged(one[name], member) if name in one else member for name, member in other.items()}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return list(map(merged, one, other))
    return other


def mixes_types(fields: Sequence[Field], value: Json) -> bool:
    """Whether an answer has objects of several types in one place, as the hits of a search may be."""
    types: dict[int, set[str]] = defaultdict(set)
    for selected, found in _objects(fields, value):
        types[id(selected)] |= _typenames(selected, found)
    return any(len(names) > 1 for names in types.values())


def _typenames(fields: Sequence[Field], value: dict[str, Json]) -> set[str]:
    return {text(value[field.key]) for field in fields if field.name == TYPENAME and field.key in value}


def _shows_fragment(fields: Sequence[Field], value: dict[str, Json], name: str) -> bool:
    return all(field.key in value for field in fields if field.types[-1:] == (name,))


def _arguments(field: Field, idle: Container[tuple[str, str]]) -> str:
    given = {name: value for name, value in sorted(field.arguments.items()) if (field.name, name) not in idle}
    return text(given) if given else ""


def _idle_arguments(objects: Sequence[tuple[Sequence[Field], dict[str, Json]]]) -> tuple[tuple[str, str], ...]:
    """The ids that took several values while the other arguments stayed, and never changed the answer."""
    answers: dict[tuple[str, str], dict[str, dict[str, Json]]] = defaultdict(lambda: defaultdict(dict))
    for field, value in ((field, value) for fields, value in objects for field in fields if value.get(field.key)):
        for name in (name for name in field.arguments if words(name)[-1:] == ("id",)):
            others = _arguments(field, [(field.name, name)])
            answers[field.name, name][others][text(field.arguments[name])] = value[field.key]

    def is_idle(groups: Collection[dict[str, Json]]) -> bool:
        are_equal = all(one == other for group in groups for one, other in pairwise(group.values()))
        return are_equal and sum(len(group) - 1 for group in groups) > 1

    return tuple(sorted(argument for argument, groups in answers.items() if is_idle(groups.values())))


def _objects(fields: Sequence[Field], value: Json) -> Iterator[tuple[Sequence[Field], dict[str, Json]]]:
    """Each object of an answer, with the fields that were selected of it."""
    for item in as_list(value) if fields else ():
        if isinstance(item, list):
            yield from _objects(fields, item)
        elif isinstance(item, dict):
            yield fields, item
            for field in fields:
                yield from _objects(field.fields, item.get(field.key))
