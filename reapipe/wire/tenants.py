"""A header that says whose rows a call is about. To the model the tenant is a parent: `/~tenants/acme/api/books`."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import Self
from urllib.parse import quote

from msgspec.structs import replace

from reapipe.capture.headers import ECHO, is_optional
from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import USER, Record, Request
from reapipe.model.words import normal, stems
from reapipe.wire.dialect import Dialect, Send
from reapipe.wire.provenance import combined
from reapipe.wire.sightings import are_different_rows, reads_by_value, rows_in, shared_base
from reapipe.wire.slots import Slot

_MOUNT = "/~tenants"
_FEWEST_CALLS_EACH = 3


class Tenants(Dialect, frozen=True):
    header: str
    values: tuple[str, ...]
    """The commonest first. It stands for a call that names none."""
    resources: tuple[str, ...] = ()
    """Those of which each tenant has its own. With one tenant there are none, and any other is doubted."""
    base: str = ""
    """What stands before every resource."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """A header of an unusual name must have few values, and must have shown two of them different rows."""
        sent: dict[str, list[tuple[str, Record]]] = defaultdict(list)
        for record in records:
            for name, value in filter(is_optional, record.request.headers):
                if value and name not in (USER, ECHO) and not name.startswith(("accept", "if-")):
                    sent[name].append((value, record))
        bids = []
        for name, uses in sent.items():
            values = tuple(value for value, _ in Counter(value for value, _ in uses).most_common())
            is_usual = not lexicon.TENANTS.isdisjoint(stems(name))
            base = shared_base(record.request.path for _, record in uses)
            apart, shared = _compared(uses, base)
            if (is_usual or apart) and len(values) <= max(2 * is_usual + 1, len(uses) // _FEWEST_CALLS_EACH):
                is_untried = not shared and len(values) > 1
                resources = {_resource(record.request.path, base) for _, record in uses} - (shared - apart)
                bids.append(cls(name, values, tuple(sorted(resources)) if apart or is_untried else (), base))
        return max(bids, key=lambda bid: (len(bid.resources), len(bid.values)), default=None)

    @property
    def headers(self) -> tuple[str, ...]:
        return (self.header,)

    @property
    def chosen_headers(self) -> tuple[str, ...]:
        return self.headers if len(self.values) > 1 else ()

    @property
    def mounts(self) -> tuple[str, ...]:
        return (_MOUNT + "/{tenant}",)

    def calls(self, request: Request) -> list[Request]:
        slot = Slot("header", self.header)
        tenant = quote(slot.value(request) or self.values[0], safe="", errors="replace")
        mount = f"{_MOUNT}/{tenant}" if _resource(request.path, self.base) in self.resources else ""
        return [replace(slot.removed(request), path=mount + request.path)]

    def alternatives(self, request: Request) -> list[Request]:
        slot = Slot("header", self.header)
        return [slot.filled(request, tenant) for tenant in self.values[1:]] if slot.value(request) is None else []

    def answer(self, request: Request, send: Send) -> Answer:
        answer, tenant = Dialect.answer(self, request, send), Slot("header", self.header).value(request)
        if tenant is None and _resource(request.path, self.base) in self.resources:
            doubt = Doubt("assumed", f"the call has no {self.header}, so it is taken for {self.values[0]}'s", ("",))
        elif tenant is not None and tenant not in self.values:
            doubt = Doubt("novel", f"no recorded call had this {self.header}", ("",))
        else:
            return answer
        return answer if answer.source == "refused" else combined(answer.response, [answer], doubt)


def _resource(path: str, base: str) -> str:
    """A path up to the first segment that says what it is about: `/api/v1/books` for any route of books."""
    segments = path.split("/")
    for depth, segment in enumerate(segments):
        is_filler = segment[:1] == "~" or normal(re.sub(r"[\d.]", "", segment)) in {*lexicon.FILLERS, ""}
        if depth > base.count("/") and not is_filler:
            return "/".join([*segments[:depth], segment.partition(".")[0]])
    return path


def _compared(uses: Sequence[tuple[str, Record]], base: str) -> tuple[set[str], set[str]]:
    """The resources that showed two callers different rows, and those that showed them the same."""
    apart, shared = set(), set()
    for (path, _), answers in reads_by_value(uses).items():
        resource = _resource(path, base)
        for one, other in combinations(answers.values(), 2):
            if are_different_rows(one, other):
                apart.add(resource)
            elif any(rows_in(one)) and any(rows_in(other)):
                shared.add(resource)
    return apart, shared
