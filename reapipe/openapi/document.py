"""An OpenAPI or Swagger file as JSON values, with its references followed on demand.

Real documents are often a little invalid, so none is validated: a part of the wrong type counts as absent.
"""

import json
import re
from collections.abc import Hashable, Iterator
from pathlib import Path
from typing import Any

import yaml
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from yaml.composer import Composer

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.mistakes import Mistake, located, refusal_at, text_of, unknown
from reapipe.model.values import read_pointer, text, write_pointer

Object = dict[str, Json]

_VERSIONS = re.compile(r"2(\.0)?|3(\.[01](\..*)?)?")
_PLAIN_SCALARS = {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+\.[0-9]+([eE][-+]?[0-9]+)?",
    "merge": "<<",
}


class Document:
    def __init__(self, file: Path) -> None:
        """Read a file, or refuse it. Nothing else is ever read: the registry has no way to retrieve a resource."""
        self._text = text_of("manifest", file)
        self.root = object_of(_parsed(self._text, file))
        with located("manifest", file):
            _check(self.root)
        self._resolver = Registry().with_resource("", Resource.opaque(self.root)).resolver()
        self._unresolved: dict[str, None] = {}

    def resolved(self, value: Json) -> Object:
        """An object, or the one that it refers to. What stands beside a `$ref` wins."""
        found, followed = object_of(value), set()
        while isinstance(reference := found.get("$ref"), str) and reference not in followed:
            followed.add(reference)
            found = self.target(reference) | {name: part for name, part in found.items() if name != "$ref"}
        return found

    def target(self, reference: str) -> Object:
        """What a reference points at. One that leads nowhere, or out of the file, is noted and stands for anything."""
        try:
            return object_of(self._resolver.lookup(reference).contents)
        except (Unresolvable, TypeError, ValueError):
            self._unresolved[reference] = None
            return {}

    def faults(self) -> Iterator[str]:
        """What is wrong with each reference that was needed and could not be followed."""
        for reference in self._unresolved:
            before, found, _ = self._text.partition(reference)
            line = before.count("\n") + 1
            yield f"Line {line}: " * bool(found) + self._fault(reference)

    def _fault(self, reference: str) -> str:
        if not reference.startswith("#"):
            return "A reference leads out of the file, and is not followed. Bundle the document into one file."
        holder, steps = self.root, read_pointer(reference)[:-1]
        for step in steps:
            holder = object_of(holder.get(step))
        return unknown("reference", reference, ("#" + write_pointer(*steps, name) for name in holder))


def object_of(value: Json) -> Object:
    return value if isinstance(value, dict) else {}


def list_of(value: Json) -> list[Json]:
    return value if isinstance(value, list) else []


def prose(value: Json, limit: int) -> str:
    """A text on one line, cut at a word."""
    words = "".join(c if c.isprintable() else " " for c in value).split() if isinstance(value, str) else []
    line = " ".join(words)
    return line if len(line) <= limit else line[: limit - 1].rsplit(" ", 1)[0] + "…"


class _Loader(Composer, yaml.CSafeLoader):
    """YAML as OpenAPI has it: every key is a text, and so are `no`, `12:30` and `2024-05-01`.

    libyaml parses and Python composes, since libyaml's composer would overflow the stack on deep nesting.
    """

    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"({form})$")) for tag, form in _PLAIN_SCALARS.items()]
    }

    def __init__(self, stream: str) -> None:
        yaml.CSafeLoader.__init__(self, stream)
        Composer.__init__(self)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        return {str(key): value for key, value in super().construct_mapping(node, deep).items()}


def _parsed(content: str, file: Path) -> Json:
    try:
        is_json = content.lstrip().startswith("{")
        return jsontext.loads_leniently(content.encode()) if is_json else yaml.load(content, _Loader)
    except json.JSONDecodeError as error:
        raise refusal_at("manifest", file, error.lineno, f"It is not JSON: {error.msg}.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise refusal_at("manifest", file, line, f"It is not YAML: {error.problem}.") from error
    except RecursionError as error:
        raise refusal_at("manifest", file, None, "It is nested too deeply.") from error
    except (yaml.YAMLError, ValueError, LookupError, AttributeError) as error:  # The last two are for `!!bool maybe`.
        raise refusal_at("manifest", file, None, f"It cannot be read: {prose(str(error), 200)}.") from error


def _check(root: Object) -> None:
    key = next((key for key in ("openapi", "swagger") if key in root), None)
    if key is None:
        raise Mistake((), "It is no OpenAPI document: it has neither `openapi` nor `swagger` at its top.")
    version = text(root[key]) if isinstance(root[key], str | int | float) else ""
    if not _VERSIONS.fullmatch(version):
        raise Mistake((key,), unknown("version", version, ("2.0", "3.0", "3.1")))
    if not object_of(root.get("paths")):
        raise Mistake(("paths",), "It has no `paths`, so it describes no operation.")
