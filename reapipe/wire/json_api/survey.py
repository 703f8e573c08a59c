"""What a recording shows of an application's types, and of how its links repeat a query."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.values import as_list, text
from reapipe.model.words import normal, plural, singular
from reapipe.wire.dialect import members_of
from reapipe.wire.json_api.resources import ROW, Row, Type, fields_of, is_resource, resources_in
from reapipe.wire.json_api.routes import Route, is_wish
from reapipe.wire.rows import parameter_names, row_path, succeeded

MEDIA_TYPE = "application/vnd.api+json"
_MEMBERS = {"type", "id", "attributes", "relationships", "links", "meta"}


class Echo(Struct, frozen=True, omit_defaults=True):
    """How a document's links repeat `include` and `fields`."""

    repeats: bool = True
    sorts: bool = False
    unescaped: str = ""


def is_document(value: Json) -> bool:
    """Whether its primary data, if it has any, is made of resources and nothing else."""
    is_shaped = isinstance(value, dict) and "data" in value
    return is_shaped and all(is_resource(one) and one.keys() <= _MEMBERS for one in as_list(value["data"]))


def types_in(records: Sequence[Record]) -> dict[str, Type]:
    shown, sent = defaultdict(list), defaultdict(list)
    documents = [record for record in records if succeeded(record.response) and is_document(record.response.body.value)]
    for resource in (one for record in documents for one in resources_in(members_of(record.response))):
        shown[resource["type"]].append(resource)
    if not any(one.keys() & {"attributes", "relationships"} for resources in shown.values() for one in resources):
        return {}
    for resource in (one for record in records for one in resources_in(members_of(record.request))):
        sent[resource["type"]].append(resource)
    paths = _paths(documents)
    types = {name: Type(paths.get(name, ""), *fields_of([*shown[name], *sent[name]])) for name in sorted(shown)}
    for record in records:
        _note_linkage(record, types, shown)
    prefix = next(iter(paths.values()), "").rpartition("/")[0]
    types = {n: Type(one.path or row_path(prefix, n), *_fields(shown[n], sent[n])) for n, one in types.items()}
    for record in documents:
        _note_links(record, types)
    return types


def echo_in(records: Sequence[Record]) -> Echo:
    wishful = (record for record in records if any(is_wish(name) for name, _ in record.request.query))
    links = [link for record in wishful for link in links_of(members_of(record.response))]
    echoes = [link.partition("?")[2] for link in links if any(map(is_wish, parameter_names(link)))]
    orders = [names for names in map(parameter_names, links) if len(names) > 1]
    sorts = bool(orders) and all(names == sorted(names) for names in orders)
    return Echo(bool(echoes) or not links, sorts, "".join(mark for mark in ",[]" if mark in "".join(echoes)))


def links_of(document: Row) -> list[str]:
    links = document.get("links")
    return [link for link in links.values() if isinstance(link, str)] if isinstance(links, dict) else []


def _fields(shown: Sequence[Row], sent: Sequence[Row]) -> tuple[tuple[str, ...], Json]:
    """A relationship that was only ever sent is not shown unless it is included."""
    attributes, answered = fields_of(shown)
    relationships = fields_of([*shown, *sent])[1]
    return attributes, {
        name: one if name in answered else replace(one, lazy=True) for name, one in relationships.items()
    }


def _note_linkage(record: Record, types: dict[str, Type], shown: dict[str, list[Row]]) -> None:
    """What a related or relationship route holds tells the relationship's type, where no resource does."""
    route = Route.of(record.request.path, types)
    if route and route.relationship and succeeded(record.response):
        for body in (record.response.body, *[record.request.body] * route.is_linkage):
            if is_document(body.value):
                shown[route.type].append({"relationships": {route.relationship: {"data": body.value["data"]}}})


def _note_links(record: Record, types: dict[str, Type]) -> None:
    route, links = Route.of(record.request.path, types), members_of(record.response).get("links")
    if route and route.relationship and route.is_linkage and isinstance(links, dict):
        relationships, row = types[route.type].relationships, row_path("", route.id) + "/"
        kept = ((name, link) for name, link in links.items() if name in ("self", "related") and isinstance(link, str))
        templates = {name: f"{ROW}/".join(link.partition("?")[0].rsplit(row, 1)) for name, link in kept}
        relationships[route.relationship] = replace(relationships[route.relationship], links=templates)


def _paths(documents: Sequence[Record]) -> dict[str, str]:
    """Each type's collection: the shortest path that gave its resources, best of all one that is named like it."""
    found = defaultdict(set)
    for record in documents:
        for name, path in _collections(record):
            found[name].add(path)
    depth = min((path.count("/") for paths in found.values() for path in paths), default=0)
    paths = {}
    for name, candidates in found.items():
        spellings = {normal(name), normal(plural(name)), normal(singular(name))}
        named = [p for p in candidates if normal(p.rpartition("/")[2]) in spellings and p.count("/") <= depth + 1]
        if fitting := named or [path for path in candidates if path.count("/") == depth]:
            paths[name] = min(fitting, key=lambda path: (path.count("/"), len(path), path))
    return paths


def _collections(record: Record) -> Iterator[tuple[str, str]]:
    data, path = members_of(record.response)["data"], record.request.path.rstrip("/")
    parent, names = path.rpartition("/")[0], {one["type"] for one in as_list(data)}
    if isinstance(data, dict) and path == row_path(parent, text(data.get("id"))):
        yield data["type"], parent
    elif (isinstance(data, list) or record.request.method == "POST") and len(names) == 1:
        yield names.pop(), path
