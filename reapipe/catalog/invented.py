"""What only `verify` or `explore` sent to a tool. It teaches the model, and is no example for an agent."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.values import scalars


class Invented(NamedTuple):
    values: frozenset[Json] = frozenset()
    odd: frozenset[Json] = frozenset()
    """The names of query parameters, and the values that got by, that were only sent to see what would happen."""

    @classmethod
    def among(cls, records: Sequence[Record]) -> Self:
        if not any(record.invented for record in records):
            return cls()
        users, usual = _sent(r for r in records if not r.invented), _sent(r for r in records if not r.is_odd)
        accepted = _sent(record for record in records if record.response.status < 400)
        names = {name for record in records for name, _ in record.request.query}
        return cls(_sent(records) - users, (accepted | names) - usual)


def _sent(records: Iterable[Record]) -> frozenset[Json]:
    requests = (record.request for record in records)
    parts = ([one.path.split("/"), one.body.value, *map(list, one.query + one.headers)] for one in requests)
    return frozenset(scalars(list(parts)))
