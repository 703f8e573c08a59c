"""Tell what a path names, and what its query asks to be shown."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self, TypeAlias
from urllib.parse import unquote

from reapipe.model.exchange import Request
from reapipe.model.words import normal
from reapipe.wire.json_api.resources import Type

Includes: TypeAlias = dict[str, "Includes"]

_FIELDSET = re.compile(r"fields\[([^\]]+)\]")
_BELOW = re.compile(r"(?:/(?P<id>[^/]+)(?:(?P<linkage>/relationships)?/(?P<name>[^/]+))?)?/?")


class Route(NamedTuple):
    """`/books`, `/books/1`, `/books/1/author`, or `/books/1/relationships/author`, which is of the linkage."""

    type: str
    id: str | None = None
    relationship: str | None = None
    is_linkage: bool = False

    @classmethod
    def of(cls, path: str, types: Mapping[str, Type]) -> Self | None:
        for name, type_ in types.items():
            if type_.path and path.startswith(type_.path) and (found := _BELOW.fullmatch(path, len(type_.path))):
                named = (one for one in type_.relationships if normal(one) == normal(found["name"] or ""))
                if (relationship := next(named, None)) or not found["name"]:
                    return cls(name, found["id"] and unquote(found["id"]), relationship, bool(found["linkage"]))
        return None

    def shows(self, types: Mapping[str, Type]) -> str | None:
        """The type of its primary data, if there is just one."""
        held = types[self.type].relationships[self.relationship].types if self.relationship else (self.type,)
        return held[0] if len(held) == 1 and held[0] in types else None


class Wishes(NamedTuple):
    """`include=author.team&fields[books]=title` includes {"author": {"team": {}}}, with fields {"books": ["title"]}."""

    includes: Includes
    fields: dict[str, list[str]]

    @classmethod
    def of(cls, request: Request) -> Self:
        includes: Includes = {}
        fields = {}
        for name, value in request.query:
            items = [item.strip() for item in value.split(",") if item.strip()]
            if found := _FIELDSET.fullmatch(name):
                fields[found[1]] = items
            for path in items if name == "include" else ():
                level = includes
                for step in path.split("."):
                    level = level.setdefault(step, {})
        return cls(includes, fields)


def is_wish(parameter: str) -> bool:
    return parameter == "include" or bool(_FIELDSET.fullmatch(parameter))
