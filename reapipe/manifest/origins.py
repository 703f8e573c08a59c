"""Which of a recording's origins are the application's."""

from collections.abc import Sequence
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from reapipe.manifest import overrides, traffic
from reapipe.model.exchange import Record


def choose_origins(
    records: Sequence[Record], origin: str | None, others: Sequence[str] | None, locked: str = ""
) -> list[str]:
    """The main origin, and then the others. Unless the user names any, those are the JSON APIs of its site.

    The one that is `locked` stays the main one for as long as it has a JSON call.
    """
    recorded = dict.fromkeys(record.origin for record in records)
    if origin is not None:
        main = overrides.choose_origin(origin, recorded)
    else:
        main = locked if locked and locked in traffic.json_origins(records) else traffic.main_origin(records)
    if others is not None or origin is not None:
        return list(dict.fromkeys([main, *(overrides.choose_origin(other, recorded) for other in others or ())]))
    return [
        main,
        *sorted(other for other in traffic.json_origins(records) if other != main and _is_one_site(main, other)),
    ]


def _is_one_site(one: str, other: str) -> bool:
    """As a browser judges it, so `shop.github.io` and `blog.github.io` are two sites."""
    hosts = {urlsplit(origin).hostname or "" for origin in (one, other)}
    if len(hosts) == 1 or any(traffic.name_of(origin) is None for origin in (one, other)):
        return len(hosts) == 1
    sites = set(map(_suffixes().privatesuffix, hosts))
    return len(sites) == 1 and None not in sites


@cache
def _suffixes() -> Any:
    """Read on first use, since few recordings need the list."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
