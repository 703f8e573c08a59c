"""Values that look like ids or codes, but stand where a secret may. They are only ever listed for the user."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reapipe.capture import credentials, randomness
from reapipe.capture.places import Place
from reapipe.model.uuids import UUID

_KEY_WORDS = ("key", "licen", "serial", "activation", "backup", "recovery", "codes")
_HOOK_WORDS = ("hook", "callback", "ping.", "/ping", "ping_url", "pingurl", "heartbeat", "/trigger")
_REACH = 200
"""How many characters before a value may tell what it is."""


def doubtful(place: Place, text: str) -> Iterator[str]:
    if _is_community(place):
        yield text
    if "-" not in text or credentials.is_id(place.name):
        return
    name = place.name.lower()
    if "://" in text and _mentions(name + text, _HOOK_WORDS):
        yield from (found[0] for found in UUID.finditer(text) if _is_in_hook(name, text, found.start()))
    if _names_a_key(name) or (" " in text and _mentions(text, _KEY_WORDS)):
        for found in randomness.grouped_keys(text):
            if _names_a_key(name) or _mentions(_before(text, found.start()), _KEY_WORDS):
                yield found[0]


def _is_community(place: Place) -> bool:
    """SNMP's word for a password."""
    if "communit" not in place.name.lower() or credentials.is_descriptive(place.name):
        return False
    around = (place.record.request.path, *place.steps, *(place.holder or {}).items())
    return _mentions(str(around), ("snmp", "v2c", "community_string", "communitystring"))


def _is_in_hook(name: str, text: str, start: int) -> bool:
    link = re.split(r"""[\s"'<>]""", _before(text, start))[-1]
    return "://" in link and link.endswith("/") and _mentions(name + link, _HOOK_WORDS)


@lru_cache(maxsize=8192)
def _names_a_key(name: str) -> bool:
    return _mentions(name, _KEY_WORDS)


def _before(text: str, start: int) -> str:
    return text[max(start - _REACH, 0) : start]


def _mentions(text: str, words: tuple[str, ...]) -> bool:
    return any(map(text.lower().__contains__, words))
