"""A lock as TOML."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, get_args

import msgspec

from reapipe import textfile
from reapipe.catalog.arguments import Place as ArgumentPlace
from reapipe.catalog.arguments import is_portable
from reapipe.jsontext import Json
from reapipe.manifest.lock.document import Lock, LockedTable, LockedTool, Status
from reapipe.manifest.lock.routes import Route
from reapipe.manifest.lock.tables import ARROW
from reapipe.manifest.naming import SAFE_NAME
from reapipe.mistakes import Mistake, Place, located, reading, unknown
from reapipe.model.tools import ArgumentNames
from reapipe.refusal import file_refusal

VERSION = 1

_T = TypeVar("_T")
_PLACES = get_args(ArgumentPlace)
_HEADING = """\
# The names of this environment's tools, arguments and tables. `reapipe build` writes this file: commit it.
# To rename something, edit the name in its heading, or the text after an argument's `=`. Comments are not kept.
"""


def parse(file: Path, content: bytes) -> Lock:
    """The lock in a file's content. With none, it holds no name yet."""
    with reading("manifest", file), located("manifest", file, is_toml=True):
        return _lock(document) if (document := tomllib.loads(textfile.decode(content))) else Lock()


def spelt(lock: Lock) -> bytes:
    lines = [_HEADING + f"version = {VERSION}", f"origin = {_string(lock.origin)}"]
    for name, tool in sorted(lock.tools.items()):
        lines += ["", f"[tools.{name}]", f"route = {_string(tool.route)}", *_status(tool.status)]
        for place in _PLACES:
            names = sorted(tool.arguments.get(place, {}).items())
            lines += (f"{place}.{_key(key)} = {_string(argument)}" for key, argument in names)
    for name, table in sorted(lock.tables.items()):
        lines += ["", f"[tables.{_key(name)}]", *_status(table.status), "sources = ["]
        lines += [*(f"  {_string(source)}," for source in table.sources), "]"]
    return "\n".join([*lines, ""]).encode()


def save(file: Path, content: bytes) -> None:
    """Replace the file in one step. A link stays a link, and the file keeps its permissions."""
    real = file.resolve()
    partial = real.with_name(f".{real.name}.{os.urandom(4).hex()}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(content)
        if real.exists():
            shutil.copymode(real, partial)
        partial.replace(real)
    except OSError as error:
        raise file_refusal("build", f"Cannot write {file}", error, "Check the path.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def can_hold(text: str) -> bool:
    """TOML has no way to write half of a surrogate pair."""
    return not re.search("[\ud800-\udfff]", text)


def _status(status: Status) -> Iterator[str]:
    if status != "served":
        yield f'status = "{status}"'


def _key(text: str) -> str:
    return text if re.fullmatch(r"[A-Za-z0-9_-]+", text) else _string(text)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _lock(document: dict[str, Json]) -> Lock:
    if (version := document.get("version")) != VERSION:
        found = "has no version, so it is no lock file" if version is None else f"has version {version!r}"
        raise Mistake(("version",), f"It {found}. This reapipe reads version {VERSION}.")
    _table(document, (), ("version", "origin", "tools", "tables"))
    tools = {name: _tool(name, entry) for name, entry in _table(document.get("tools", {}), ("tools",)).items()}
    first: dict[Hashable, str] = {}
    for name, tool in tools.items():
        if (other := first.setdefault(Route.parse(tool.route).identity, name)) != name:
            raise Mistake(("tools", name, "route"), f"{name} has the route of {other}. Remove one of them.")
    tables = _table(document.get("tables", {}), ("tables",))
    origin = _typed(document.get("origin", ""), str, ("origin",))
    return Lock(origin, tools, {name: _locked_table(name, entry) for name, entry in tables.items()})


def _tool(name: str, given: Json) -> LockedTool:
    at = ("tools", name)
    if not SAFE_NAME.fullmatch(name):
        rule = "Use at most 40 lower-case letters, digits and underscores, starting with a letter."
        raise Mistake(at, f"Some MCP clients would reject the tool name {name!r}. {rule}")
    entry = _table(given, at, ("route", "status", *_PLACES))
    text = _typed(entry.get("route", ""), str, (*at, "route"))
    parameters = [part.name for part in _route(text, (*at, "route")).parameters]
    arguments: ArgumentNames = {}
    taken: set[str] = set()
    for place in filter(entry.__contains__, _PLACES):
        known = {"path": parameters, "body": ["body"], "result": ["select"]}.get(place)
        for key, value in _table(entry[place], (*at, place), known).items():
            argument = arguments.setdefault(place, {})[key] = _typed(value, str, (*at, place, key))
            if not is_portable(argument):
                rule = "Use at most 64 letters, digits, `_`, `.` and `-`, and do not begin with `model_`."
                raise Mistake((*at, place, key), f"Some MCP clients would reject the argument {argument!r}. {rule}")
            if argument in taken:
                raise Mistake((*at, place, key), f"{name} has two arguments named {argument!r}.")
            taken.add(argument)
    return LockedTool(text, _one_of(get_args(Status), entry, at), arguments)


def _locked_table(name: str, given: Json) -> LockedTable:
    at = ("tables", name)
    if not re.fullmatch(r"\w+", name):
        raise Mistake(at, f"{name!r} cannot name a table. Use letters, digits and underscores.")
    entry = _table(given, at, ("sources", "status"))
    sources = _typed(entry.get("sources", []), tuple[str, ...], (*at, "sources"))
    for source in sources:
        _route(source.partition(ARROW)[0], (*at, "sources"))
    return LockedTable(sources, _one_of(("served", "gone"), entry, at))


def _route(text: str, at: Place) -> Route:
    try:
        return Route.parse(text)
    except ValueError as error:
        raise Mistake(at, str(error)) from error


def _one_of(statuses: tuple[str, ...], entry: dict[str, Json], at: Place) -> Json:
    if (status := entry.get("status", "served")) not in statuses:
        raise Mistake((*at, "status"), unknown("status", str(status), statuses))
    return status


def _table(value: Json, at: Place, known: Iterable[str] | None = None) -> dict[str, Json]:
    table = _typed(value, dict[str, Json], at)
    for key in (key for key in table if known is not None and key not in known):
        raise Mistake((*at, key), unknown("key", key, known or ()))
    return table


def _typed(value: Json, kind: type[_T], at: Place) -> _T:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise Mistake(at, f"{'.'.join(map(str, at))}: {error}.") from error
