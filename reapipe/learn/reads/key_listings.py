"""The case of a tool that lists the keys in a folder."""

from collections.abc import Iterator

from reapipe.jsontext import Json
from reapipe.learn.rows.drafts import Endpoint
from reapipe.learn.rows.key_listings import names_at, spells_whole_keys
from reapipe.learn.search.copies import literal
from reapipe.model.expressions import Column, Const, Expr, Input, Object, Rows, apply
from reapipe.model.program import Case, View
from reapipe.model.values import Pointer


def listing_cases(endpoint: Endpoint) -> Iterator[Case]:
    """An empty folder is answered as a missing key is, by a later case."""
    if not endpoint.listings or endpoint.loose:
        return
    binding, first = endpoint.addressed[-1], endpoint.listings[0]
    keys, folder = Column(binding.table.name, binding.column, Rows(binding.table.name)), Input(binding.pointer)
    names = apply("within", keys, folder, Const(spells_whole_keys(endpoint.listings)))
    view = View(first.status, _holding(first.answer, names_at(first)[0], names))
    yield Case("listing", view, names, records=tuple(call.record.ordinal for call in endpoint.listings))


def _holding(answer: Json, pointer: Pointer, names: Expr) -> Expr:
    if not pointer:
        return names
    parts = (
        (n, _holding(part, pointer[1:], names) if n == pointer[0] else literal(part)) for n, part in answer.items()
    )
    return Object(tuple(parts))
