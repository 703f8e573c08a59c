"""A root field that fetches an object of any type by its global id. To the model, each type has a field of its own.

node(id: "Qm9vazo3")   →   book {"params": {"id": "Qm9vazo3"}}, since the id is `Book:7` in base64
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.model.exchange import Record, Request
from reapipe.model.values import global_id, pick
from reapipe.model.words import snake
from reapipe.wire.dialect import Dialect


class GlobalIds(Dialect, frozen=True):
    fields: tuple[str, ...]

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        types = defaultdict(set)
        for request in (record.request for record in records):
            if request.procedure and request.procedure.reads and (asked := _type_asked_for(request)):
                types[request.procedure.name].add(asked)
        fields = tuple(name for name, found in types.items() if len(found) > 1)
        return cls(fields) if fields else None

    def speaks(self, request: Request) -> bool:
        return bool(request.procedure and request.procedure.name in self.fields and _type_asked_for(request))

    def calls(self, request: Request) -> list[Request]:
        assert request.procedure
        asked = _type_asked_for(request)
        procedure = replace(request.procedure, name=snake(asked), key=(*request.procedure.identity, asked))
        return [replace(request, procedure=procedure)]


def _type_asked_for(request: Request) -> str:
    parts = global_id(pick(request.body.value, ("params", "id")))
    return parts[0] if parts else ""
