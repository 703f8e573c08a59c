"""A header that says whose rows a call is about. To the model the tenant is a parent: `/~tenants/acme/api/books`."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Self
from urllib.parse import quote

from msgspec.structs import replace

from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Record, Request
from reapipe.model.words import normal, stems
from reapipe.wire.dialect import Dialect, Send
from reapipe.wire.provenance import combined
from reapipe.wire.sightings import are_different_rows, reads_by_value, rows_in
from reapipe.wire.slots import Slot

_MOUNT = "/~tenants"


class Tenants(Dialect, frozen=True):
    header: str
    values: tuple[str, ...]
    """The commonest first. It stands for a call that names none."""
    resources: tuple[str, ...] = ()
    """Those of which each tenant has its own. With one tenant there are none, and any other is doubted."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        sent: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        for record in records:
            for name, value in record.request.headers:
                if value and not lexicon.TENANTS.isdisjoint(stems(name)):
                    sent[name].append((value, record))
        bids = [
            cls(name, tuple(value for value, _ in Counter(v for v, _ in uses).most_common()), tuple(_partitioned(uses)))
            for name, uses in sent.items()
        ]
        return max(bids, key=lambda bid: (len(bid.resources), len(bid.values)), default=None)

    @property
    def headers(self) -> tuple[str, ...]:
        return (self.header,)

    @property
    def mounts(self) -> tuple[str, ...]:
        return (_MOUNT + "/{tenant}",)

    def calls(self, request: Request) -> list[Request]:
        slot = Slot("header", self.header)
        tenant = quote(slot.value(request) or self.values[0], safe="", errors="replace")
        mount = f"{_MOUNT}/{tenant}" if resource_of(request) in self.resources else ""
        return [replace(slot.removed(request), path=mount + request.path)]

    def answer(self, request: Request, send: Send) -> Answer:
        answer, tenant = Dialect.answer(self, request, send), Slot("header", self.header).value(request)
        if tenant is None and resource_of(request) in self.resources:
            doubt = Doubt("assumed", f"the call has no {self.header}, so it is taken for {self.values[0]}'s", ("",))
        elif tenant is not None and tenant not in self.values:
            doubt = Doubt("novel", f"no recorded call had this {self.header}", ("",))
        else:
            return answer
        return answer if answer.source == "refused" else combined(answer.response, [answer], doubt)


def resource_of(request: Request) -> str:
    """A path up to the first segment that says what it is about: `/api/v1/books` for any route of books."""
    segments = request.path.split("/")
    for depth, segment in enumerate(segments):
        if segment and segment[0] != "~" and normal(re.sub(r"[\d.]", "", segment)) not in {*lexicon.FILLERS, ""}:
            return "/".join([*segments[:depth], segment.partition(".")[0]])
    return request.path


def _partitioned(uses: Sequence[tuple[str, Record]]) -> Iterator[str]:
    """Every resource but those that showed two tenants the same rows. If no read told them apart, those are all."""
    apart, shared = set(), set()
    for (path, _), answers in reads_by_value(uses).items():
        resource = resource_of(Request("GET", path))
        for one, other in combinations(answers.values(), 2):
            if are_different_rows(one, other) or any(rows_in(one)) != any(rows_in(other)):
                apart.add(resource)
            elif any(rows_in(one)):
                shared.add(resource)
    resources = {resource_of(record.request) for _, record in uses}
    is_untried = not shared and len({value for value, _ in uses}) > 1
    yield from sorted(resources - (shared - apart)) if apart or is_untried else ()
