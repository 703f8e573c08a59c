"""Forms whose field names spell a structure: `metadata[colour]=teal&tags[]=a&lines[0][sku]=x`.

A query needs no translation: the model reads brackets in the names of its parameters as part of a filter.
"""

import re
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.exchange import Record, Request
from reapipe.model.values import as_list
from reapipe.wire.dialect import Dialect, Untranslatable, members_of

_NAME = re.compile(r"([^\[\]]+)((?:\[[^\[\]]*\])+)")
_DEEPEST = 32


class Brackets(Dialect, frozen=True):
    structures: dict[str, bool]
    """The members that recorded forms spelt with brackets, and whether each was a list."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        structures: dict[str, bool] = {}
        for record in records:
            if names := [found[1] for name in _fields(record.request) if (found := _NAME.fullmatch(name))]:
                members = members_of(cls({}).decoded(record)[0].request)
                structures |= {name: isinstance(members[name], list) for name in names if name in members}
        return cls(structures) if structures else None

    def speaks(self, request: Request) -> bool:
        return any(name in self.structures or _NAME.fullmatch(name) for name in _fields(request))

    def calls(self, request: Request) -> list[Request]:
        tree: dict[str, Json] = {}
        for name, value in _fields(request).items():
            if found := _NAME.fullmatch(name):
                _place(tree, [found[1], *found[2][1:-1].split("][")], value, name)
            else:
                _place(tree, [name], self._whole(name, value), name)
        members = {name: _listed(member) for name, member in tree.items()}
        return [replace(request, body=replace(request.body, value=members))]

    def _whole(self, name: str, value: Json) -> Json:
        """A tool may be given the structure itself, which reaches the form as JSON. An empty field stays one."""
        if name not in self.structures or value == "":
            return value
        return list(map(_parsed, as_list(value))) if self.structures[name] else _parsed(value)


class _Branch(dict[str, Json]):
    """What brackets have spelt so far, as opposed to a field's own value."""


def _fields(request: Request) -> dict[str, Json]:
    return members_of(request) if request.body.kind in ("form", "multipart") else {}


def _place(tree: dict[str, Json], steps: list[str], value: Json, name: str) -> None:
    """The values of `lines[][sku]` go to `lines[0][sku]`, `lines[1][sku]` and so on."""
    if len(steps) > _DEEPEST:
        raise Untranslatable(f"A field's name may have {_DEEPEST} parts at most.")
    step, *rest = steps
    if step == "":
        values = as_list(value)
        if tree and (not rest or len(tree) != len(values)):
            raise Untranslatable(f"It is not clear which items {name[:100]} belongs to. Number them.")
        for position, item in enumerate(values):
            _place(tree, [str(position), *rest], item, name)
    elif not rest and step not in tree:
        tree[step] = value
    elif rest and isinstance(branch := tree.setdefault(step, _Branch()), _Branch):
        _place(branch, rest, value, name)
    else:
        raise Untranslatable(f"{name[:100]} clashes with another field of the form.")


def _listed(value: Json) -> Json:
    """Members numbered from 0 are a list. Other numbers are keys, as in `custom[12]`."""
    if not isinstance(value, _Branch):
        return value
    positions = list(map(str, range(len(value))))
    if value.keys() == set(positions):
        return [_listed(value[position]) for position in positions]
    return {name: _listed(member) for name, member in value.items()}


def _parsed(value: Json) -> Json:
    try:
        return jsontext.loads(value.encode()) if isinstance(value, str) and value.startswith("{") else value
    except ValueError:
        return value
