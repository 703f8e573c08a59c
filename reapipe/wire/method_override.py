"""A POST that stands in for another method, and says which in a header, a parameter or a field."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.model.exchange import Record, Request
from reapipe.wire.dialect import Dialect
from reapipe.wire.slots import Slot, slots_of

_NAME = re.compile(r"(x-|_)?(http[-_]?)?method(-override)?", re.IGNORECASE)
_METHODS = ("GET", "HEAD", "PUT", "PATCH", "MERGE", "DELETE")


class MethodOverride(Dialect, frozen=True):
    slots: tuple[Slot, ...]
    """Where the recorded calls named their method, the commonest place first."""
    methods: tuple[str, ...]
    """The methods that were only ever sent in this way."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        requests = [record.request for record in records]
        named = ((request, slot) for request in requests for slot, _ in slots_of(request) if _is_override(slot))
        found = [(slot, method) for request, slot in named if (method := _method(request, slot))]
        slots = tuple(slot for slot, _ in Counter(slot for slot, _ in found).most_common())
        methods = {method for _, method in found} - {request.method for request in requests}
        return cls(slots, tuple(sorted(methods))) if found else None

    def speaks(self, request: Request) -> bool:
        return any(_method(request, slot) for slot in self.slots)

    def calls(self, request: Request) -> list[Request]:
        slot, method = next((slot, method) for slot in self.slots if (method := _method(request, slot)))
        return [replace(slot.removed(request), method=method)]

    def request(self, call: Request) -> Request:
        return replace(self.slots[0].filled(call, call.method), method="POST") if call.method in self.methods else call


def _is_override(slot: Slot) -> bool:
    """A row, such as a webhook, may have a `method` of its own."""
    return bool(_NAME.fullmatch(slot.name)) and (slot.place != "body" or slot.name.startswith("_"))


def _method(request: Request, slot: Slot) -> str | None:
    method = (slot.value(request) or "").upper() if request.method == "POST" else ""
    return method if method in _METHODS else None
