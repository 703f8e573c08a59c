"""Between version 2's JSON and version 4's, which is what the model sees.

{"d": {"results": [{"id": 1, "tags": {"results": []}, "author": {"__deferred": {…}}}], "__count": "7"}}
    ↔   {"value": [{"id": 1, "tags": []}], "@odata.count": 7}
"""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, as_list, number, pick, text
from reapipe.wire.odata.options import Shown

_CONTROLS = {"results": "value", "__count": "@odata.count", "__next": "@odata.nextLink"}


def is_wrapped(body: Json) -> bool:
    return isinstance(body, dict) and list(body) == ["d"] and isinstance(body["d"], dict)


def unwrapped(body: dict[str, Json]) -> Json:
    if not isinstance(body["d"].get("results"), list):
        return {name: _plain(member) for name, member in body["d"].items() if not _is_deferred(member)}
    plain = {_CONTROLS.get(name, name): _plain(value) for name, value in body["d"].items()}
    return plain | {"@odata.count": number(plain["@odata.count"])} if "@odata.count" in plain else plain


def wrapped(body: dict[str, Json], shown: Shown, navigations: Mapping[str, Sequence[str]]) -> Json:
    if not isinstance(body.get("value"), list):
        return {"d": _entity(body, shown, navigations)}
    controls = {old: text(body[new]) for old, new in _CONTROLS.items() if new in body and old != "results"}
    return {"d": {"results": [_entity(row, shown, navigations) for row in body["value"]]} | controls}


def deferred_in(value: Json) -> Iterator[tuple[str, str]]:
    """Each navigation property that is left as a link, after the type of its entity."""
    if isinstance(value, dict):
        yield from ((_type(value), name) for name, member in value.items() if _is_deferred(member))
    for member in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from deferred_in(member)


def _plain(value: Json) -> Json:
    if isinstance(value, dict) and list(value) == ["results"]:
        value = value["results"]
    if isinstance(value, dict):
        return {name: _plain(member) for name, member in value.items() if not _is_deferred(member)}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _entity(row: Json, shown: Shown, navigations: Mapping[str, Sequence[str]]) -> Json:
    if not isinstance(row, dict):
        return row
    entity = dict(row)
    for name in navigations.get(_type(row), ()):
        if name not in shown.expanded and (shown.is_whole or name in shown.selected):
            entity[name] = {"__deferred": {"uri": f"{text(row['__metadata'].get('uri'))}/{name}"}}
    for name, inner in shown.expanded.items():
        if rows := [_entity(one, inner, navigations) for one in as_list(row.get(name))]:
            entity[name] = rows[0]
        if isinstance(row.get(name), list):
            entity[name] = {"results": rows}
    return entity


def _type(entity: dict[str, Json]) -> str:
    return "" if (name := pick(entity, ("__metadata", "type"))) is ABSENT else text(name)


def _is_deferred(member: Json) -> bool:
    return isinstance(member, dict) and list(member) == ["__deferred"]
