"""The query parameters of a tool, and which of them only defeat caches."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

from reapipe.model.exchange import Record

_ALWAYS_BUSTS = re.compile(r"_|_(t|ts|dc|r|cb)|_?(no_?cache|cache_?bust(er)?|prevent_?cache)", re.IGNORECASE)
_MAY_BUST = re.compile(r"_?(t|ts|v|r|cb|rnd|rand|random|nonce|timestamp)", re.IGNORECASE)
_OLDEST_STAMP = 120
"""How many seconds old a cache buster may be: a page stamps a URL, and the request may then wait or be retried."""


def query_parameters(
    records: Sequence[Record], ignore: Collection[str]
) -> tuple[dict[str, tuple[str, ...]], tuple[str, ...]]:
    """The distinct values of each parameter that matters, and the names of the others."""
    seen: dict[str, list[tuple[str, Record]]] = defaultdict(list)
    for record in records:
        for name, value in record.request.query:
            seen[name].append((value, record))
    ignored = {name for name, uses in seen.items() if _busts_caches(name, uses)}.union(ignore)
    values = {name: tuple(dict.fromkeys(value for value, _ in seen[name])) for name in seen if name not in ignored}
    return values, tuple(sorted(ignored))


def _busts_caches(name: str, uses: list[tuple[str, Record]]) -> bool:
    if _ALWAYS_BUSTS.fullmatch(name):
        return True
    if not name or _MAY_BUST.fullmatch(name):
        return all(re.fullmatch(r"0\.\d{8,}", value) or _is_now(value, record) for value, record in uses)
    return False


def _is_now(value: str, record: Record) -> bool:
    if record.started is None or not re.fullmatch(r"[0-9]{10}([0-9]{3})?", value):
        return False
    return abs(int(value[:10]) - record.started) < _OLDEST_STAMP
