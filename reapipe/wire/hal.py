"""HAL: a row that is known only by its `self` link gets an id, and a link to another row becomes a reference.

{"_links": {"self": {"href": "/orders/7"}, "buyer": {"href": "/people/3"}}}
    →   {"id": 7, "buyer_id": 3, "_links": {"self": {"href": "/orders/7"}}}
{"buyer": "https://shop.example/people/4"}, as a request's body   →   {"buyer_id": 4}
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.values import ABSENT, as_list, is_scalar, pick, text
from reapipe.wire.dialect import Dialect, Send, Untranslatable, holding, members_of, without
from reapipe.wire.rows import answered, row_path

_ADDRESS = re.compile(r"(?P<base>(?:[^?#{]*/)?(?P<collection>[^/?#{]+))/(?P<key>[^/?#{]+)(?P<suffix>/?(?:\{[^{}]*\})?)")
_NOT_REFERENCES = ("self", "curies", "profile", "first", "prev", "previous", "next", "last")


class _Address(NamedTuple):
    base: str
    collection: str
    key: str | int
    suffix: str


class Reference(Struct, frozen=True, omit_defaults=True):
    """How one relation links to rows: each link is `base`, a row's id and `suffix`."""

    base: str
    suffix: str = ""
    many: bool = False

    def column(self, relation: str) -> str:
        """A relation's prefix, as in `shop:buyer`, only says where it is documented."""
        return re.split("[:/#]", relation)[-1] + ("_ids" if self.many else "_id")

    def keys(self, links: Json) -> Json:
        """The ids in some links or addresses, or ABSENT if one is of something else."""
        addresses = [_address(link.get("href") if isinstance(link, dict) else link) for link in as_list(links)]
        keys = [one.key for one in addresses if one and one.collection == self.base.rpartition("/")[2]]
        return ABSENT if len(keys) < len(addresses) else keys if self.many else next(iter(keys), None)

    def links(self, keys: Json) -> Json:
        links = [{"href": row_path(self.base, key) + self.suffix} for key in as_list(keys)]
        return links if self.many else links[0]


class Hal(Dialect, frozen=True):
    keyless: tuple[str, ...]
    """The collections, by the last segment of their path, whose rows do not show their id."""
    references: dict[str, dict[str, Reference]] = {}
    """By collection and relation."""
    lists: dict[str, str] = {}
    """Where `_embedded` is left out when it is empty, what it holds at each path."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        rows, listed = defaultdict(list), set()
        for record in (record for record in records if members_of(record.response).keys() & {"_links", "_embedded"}):
            for row, is_embedded in _resources(members_of(record.response), record.response.status == 201):
                if address := _own_address(row):
                    rows[address.collection].append((row, address))
                    if is_embedded or re.search(r"^\d|\d.*\d", str(address.key)):
                        listed.add(address.collection)
        keyless = [name for name in sorted(listed) if not any(_shows_key(*pair) for pair in rows[name])]
        references = {name: found for name in sorted(listed) if (found := _references(rows[name], listed))}
        return cls(tuple(keyless), references, _vanishing_lists(records)) if keyless or references else None

    def calls(self, request: Request) -> list[Request]:
        if request.body.kind != "json" or not (sent := members_of(request)):
            return [request]
        collection = next((name for name in request.path.split("/")[:-4:-1] if name in self.references), "")
        links = sent["_links"] if isinstance(sent.get("_links"), dict) else {}
        for relation, reference in self.references.get(collection, {}).items():
            name = relation if relation in sent else relation.rpartition(":")[2]
            if (given := sent.get(name, links.get(relation, ABSENT))) is ABSENT:
                continue
            if (keys := reference.keys(given)) is ABSENT:
                raise Untranslatable(f"{name} must be a link below {reference.base}.")
            sent, links = without(sent, name, "_links") | {reference.column(relation): keys}, without(links, relation)
            sent |= {"_links": links} if links else {}
        return [holding(request, sent)]

    def results(self, request: Request, response: Response) -> list[Response]:
        if not (found := members_of(response)):
            return [response]
        if (name := self._list_of(request)) and "_links" in found:
            found = {"_embedded": {name: []}} | found
        return [holding(response, self._plain(found))]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        if not (found := members_of(results[0])):
            return results[0]
        if found.get("_embedded") == {self._list_of(request): []}:
            found = without(found, "_embedded")
        return holding(results[0], self._spelt(found))

    def answer(self, request: Request, send: Send) -> Answer:
        return answered(lambda: Dialect.answer(self, request, send))

    def _list_of(self, request: Request) -> str | None:
        return self.lists.get(request.path) if request.method == "GET" else None

    def _plain(self, value: Json) -> Json:
        if not isinstance(value, dict):
            return [self._plain(item) for item in value] if isinstance(value, list) else value
        row = {name: member if name == "_links" else self._plain(member) for name, member in value.items()}
        if address := _own_address(row):
            for relation, reference in self.references.get(address.collection, {}).items():
                if (keys := reference.keys(row["_links"].get(relation))) is not ABSENT:
                    row |= {reference.column(relation): keys, "_links": without(row["_links"], relation)}
            if address.collection in self.keyless:
                return {"id": address.key} | row
        return row

    def _spelt(self, value: Json) -> Json:
        if not isinstance(value, dict):
            return [self._spelt(item) for item in value] if isinstance(value, list) else value
        row = {name: member if name == "_links" else self._spelt(member) for name, member in value.items()}
        if address := _own_address(row):
            for relation, reference in self.references.get(address.collection, {}).items():
                if keys := row.pop(reference.column(relation), None):
                    row["_links"] = row["_links"] | {relation: reference.links(keys)}
            if address.collection in self.keyless:
                row.pop("id", None)
        return row


def _resources(resource: dict[str, Json], is_embedded: bool) -> Iterator[tuple[dict[str, Json], bool]]:
    """A resource and those within it, each with whether it is surely a row. What only holds a list is none."""
    embedded = resource["_embedded"] if isinstance(resource.get("_embedded"), dict) else {}
    if is_embedded or any(is_scalar(member) for member in resource.values()):
        yield resource, is_embedded
    for inner in (one for member in embedded.values() for one in as_list(member) if isinstance(one, dict)):
        yield from _resources(inner, True)


def _vanishing_lists(records: Sequence[Record]) -> dict[str, str]:
    """Each path's one embedded list, if any of them was ever left out."""
    reads = [(r.request.path, members_of(r.response)) for r in records if r.request.method == "GET"]
    lists = {
        path: name
        for path, body in reads
        if isinstance(embedded := body.get("_embedded"), dict) and len(embedded) == 1
        for name in embedded
        if isinstance(embedded[name], list)
    }
    return lists if any(path in lists and "_links" in body and "_embedded" not in body for path, body in reads) else {}


def _address(href: Json) -> _Address | None:
    if not (found := isinstance(href, str) and _ADDRESS.fullmatch(href)):
        return None
    key = int(found["key"]) if re.fullmatch("0|[1-9][0-9]{0,14}", found["key"]) else unquote(found["key"])
    return _Address(found["base"], found["collection"], key, found["suffix"])


def _own_address(row: dict[str, Json]) -> _Address | None:
    return _address(pick(row, ("_links", "self", "href"))) if "_links" in row else None


def _shows_key(row: dict[str, Json], address: _Address) -> bool:
    """A small number may equal the key by chance, so it needs a key's name too."""
    return "id" in row or any(
        text(value) == str(address.key) and (isinstance(address.key, str) or name.lower().endswith("id"))
        for name, value in row.items()
        if is_scalar(value)
    )


def _references(rows: Sequence[tuple[dict[str, Json], _Address]], collections: set[str]) -> dict[str, Reference]:
    """The relations whose every link is to a row of one collection, other than the row itself."""
    given = defaultdict(list)
    for row, own in rows:
        for relation, links in without(row["_links"], *_NOT_REFERENCES).items():
            given[relation].append((links, own))
    found = {}
    for relation, uses in given.items():
        pairs = [(_address(pick(link, ("href",))), own) for links, own in uses for link in as_list(links)]
        first = next((address for address, _ in pairs), None)
        if not first or all(address and address[:3] == own[:3] for address, own in pairs):
            continue
        reference = Reference(first.base, first.suffix, isinstance(uses[0][0], list))
        is_to_rows = first.collection in collections or re.search(r"^\d|\d.*\d", str(first.key))
        is_free = not any(reference.column(relation) in row for row, _ in rows)
        keys = [(reference.keys(links), links) for links, _ in uses]
        if is_to_rows and is_free and all(k and k is not ABSENT and reference.links(k) == links for k, links in keys):
            found[relation] = reference
    return found
