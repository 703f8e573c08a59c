"""The places in an answer from which a client may take a CSRF token."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from reapipe.capture import bodies
from reapipe.capture.limits import Limits
from reapipe.model.exchange import Pairs
from reapipe.model.values import leaves, write_pointer

GUARD = re.compile(
    r"[cx]srf|forgery|authenticity.?token|request(verification)?token|^/?_token$|(^|[/-])crumb$|sesskey"
    r"|x-(wp-nonce|atlassian-token|transmission-session-id)",
    re.IGNORECASE,
)
"""The names that frameworks give to a CSRF token."""

_TAG = re.compile(r"<(?:meta|input)\s[^<>]*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s(name|id|content|value)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""(?<![\w-])([\w-]{1,60})["']?\s*[:=]\s*["']([^\s"'<>]{8,500})["']""")


class Offer(NamedTuple):
    source: Literal["cookie", "header", "member", "page"]
    key: str
    """Its name, or for a member its JSON pointer."""
    value: str


def offers_in(headers: Pairs, body: bytes) -> Iterator[Offer]:
    """Each named text of an answer. `headers` have lower-case names."""
    for name, value in headers:
        if name == "set-cookie":
            yield from (Offer("cookie", *cookie) for line in value.split("\n") for cookie in cookies_in(line)[:1])
        else:
            yield Offer("header", name, value)
    if bodies.opens_as_json(body):
        with suppress(RecursionError):
            members = leaves(bodies.decode(body, "application/json", Limits()).value)
            yield from (Offer("member", write_pointer(*at), text) for at, text in members if isinstance(text, str))
    else:
        yield from _in_page(body.decode(errors="replace"))


def is_token_route(path: str) -> bool:
    """Whether a path ends in a CSRF token's name, as `/security/csrf_token/` does."""
    return GUARD.search(path.rstrip("/").rpartition("/")[2]) is not None


def cookies_in(line: str) -> list[tuple[str, str]]:
    """The names and values of a `Cookie` header."""
    parts = (assignment.partition("=") for assignment in line.split(";"))
    return [(name.strip(), value.strip()) for name, equals, value in parts if equals]


def _in_page(page: str) -> Iterator[Offer]:
    """Meta tags and inputs, then what a script or another attribute holds under a token's name."""
    for tag in _TAG.findall(page):
        held = {name.lower(): html.unescape("".join(values)) for name, *values in _ATTRIBUTE.findall(tag)}
        if (name := held.get("name") or held.get("id")) and (value := held.get("content") or held.get("value")):
            yield Offer("page", name, value)
    for name, value in _ASSIGNMENT.findall(page):
        if GUARD.search(name) or name.lower().endswith(("token", "nonce")):
            yield Offer("page", name, html.unescape(value).replace("\\/", "/"))
