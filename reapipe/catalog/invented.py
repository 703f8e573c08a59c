"""What only `verify` or `explore` sent to a tool. It teaches the model, and is no example for an agent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.values import scalars


class Invented(NamedTuple):
    values: frozenset[Json] = frozenset()
    odd: frozenset[Json] = frozenset()
    """The values, and the names of query parameters, that were only sent to see what would happen."""

    @classmethod
    def among(cls, records: Sequence[Record]) -> Self:
        if not any(record.invented for record in records):
            return cls()
        users, sound, odd = (_sent(r for r in records if r.invented == way) for way in (None, "sound", "odd"))
        return cls((sound | odd) - users, odd - sound - users)


def _sent(records: Iterable[Record]) -> frozenset[Json]:
    requests = (record.request for record in records)
    parts = ([one.path.split("/"), one.body.value, *map(list, one.query + one.headers)] for one in requests)
    return frozenset(scalars(list(parts)))
