"""What a recording shows of a service's properties, and of its habits where the specification allows several."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Literal, Self

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.exchange import Record, Request
from reapipe.model.values import as_list, number, text
from reapipe.wire.dialect import Untranslatable, members_of
from reapipe.wire.odata import version2
from reapipe.wire.odata.options import Shown, shown_by
from reapipe.wire.rows import succeeded

CONTEXT, COUNT, NEXT = "@odata.context", "@odata.count", "@odata.nextLink"


class Survey(Struct, frozen=True, omit_defaults=True):
    version: int = 4
    properties: tuple[str, ...] = ()
    navigations: tuple[str, ...] = ()
    always: tuple[str, ...] = ()
    """The members that come whatever is selected: annotations and, in some services, keys."""
    options: tuple[str, ...] = ()
    """Those that successful calls sent."""
    context: Literal["bare", "selected", "expanded"] = "selected"
    """How much of the selection the context URL lists."""
    partial: tuple[str, ...] = ()
    """The paths of the lists that count more rows than the capture shows, or that the service cuts into pages."""
    always_paged: tuple[str, ...] = ()
    """The paths of the lists that were never read without `$top`."""
    deferred: dict[str, tuple[str, ...]] = {}
    """In version 2, each type's navigation properties."""
    unescaped: str = "$,()="

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        done = [record for record in records if succeeded(record.response)]
        properties, navigations, always = dict[str, None](), set[str](), set[str]()
        deferred, context = defaultdict(set), cls().context
        for record, shown, body in _answers(done):
            for level, row in _entities(shown, body["value"] if is_list(body) else [body]):
                navigations |= level.expanded.keys()
                own = row.keys() - {CONTEXT, *level.expanded}
                properties |= dict.fromkeys(name for name in row if name in own)
                always |= set(filter(is_control, own)) if level.is_whole else own - {*level.selected}
            for type_, name in version2.deferred_in(record.response.body.value):
                deferred[type_].add(name)
            if isinstance(url := body.get(CONTEXT), str):
                context = _context_habit(url, shown, context)
        options = {name for record in done for name, _ in record.request.query if name.startswith("$")}
        return cls(
            2 if any(version2.is_wrapped(record.response.body.value) for record in done) else 4,
            tuple(properties),
            tuple(sorted(navigations.union(*deferred.values()))),
            tuple(sorted(always)),
            tuple(sorted(options | {"/$count" for record in done if counted_path(record.request)})),
            context,
            *_lists(done),
            {type_: tuple(sorted(names)) for type_, names in sorted(deferred.items())},
            "" if any("%24" in text(body.get(NEXT)) for _, _, body in _answers(done)) else cls().unescaped,
        )

    @property
    def shaped(self) -> bool:
        """Whether callers chose the members, so that an absent one may only be unselected."""
        return "$select" in self.options or "$expand" in self.options

    def select_list(self, shown: Shown) -> str:
        return {"bare": "", "selected": ",".join(shown.selected), "expanded": shown.listed()}[self.context]


def is_control(name: str) -> bool:
    return "@" in name or name == "__metadata" or name.startswith("odata.")


def is_list(body: dict[str, Json]) -> bool:
    return isinstance(body.get("value"), list) and all(name == "value" or is_control(name) for name in body)


def counted_path(request: Request) -> str | None:
    """The list that a path such as `/Books/$count` counts."""
    path, _, last = request.path.rpartition("/")
    return path if last in ("$count", "%24count") else None


def wants_count(request: Request) -> bool:
    return ("$count", "true") in request.query or ("$inlinecount", "allpages") in request.query


def _answers(records: Sequence[Record]) -> Iterator[tuple[Record, Shown, dict[str, Json]]]:
    for record in records:
        with suppress(Untranslatable):
            if (body := members_of(record.response)) and "$apply" not in dict(record.request.query):
                plain = version2.unwrapped(body) if version2.is_wrapped(body) else body
                yield record, shown_by(record.request.query), plain


def _entities(shown: Shown, rows: Sequence[Json]) -> Iterator[tuple[Shown, dict[str, Json]]]:
    for row in (row for row in rows if isinstance(row, dict)):
        yield shown, row
        for name, inner in shown.expanded.items():
            yield from _entities(inner, as_list(row.get(name)))


def _context_habit(url: str, shown: Shown, so_far: Json) -> Json:
    listed = re.search(r"#[^(]*\((.*)\)", url)
    if shown.expanded and listed and any(f"{name}(" in listed[1] for name in shown.expanded):
        return "expanded"
    return "bare" if shown.selected and not listed else so_far


def _lists(records: Sequence[Record]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The lists that are partial, and those that are always paged."""
    counts, longest, unpaged = defaultdict[str, float](int), defaultdict[str, set[str]](set), set()
    for record, _, body in _answers(records):
        if isinstance(body.get("value"), list):
            path = record.request.path
            counts[path] = max(counts[path], float("inf") if body.get(NEXT) else number(body.get(COUNT)) or 0)
            longest[path] |= {text(row) for row in body["value"]}
            unpaged |= set() if "$top" in dict(record.request.query) else {path}
    for record in records:
        if listed := counted_path(record.request):
            counts[listed] = max(counts[listed], number(record.response.body.value) or 0)
    partial = [path for path, count in counts.items() if count > len(longest[path])]
    return tuple(sorted(partial)), tuple(sorted(longest.keys() - unpaged))
