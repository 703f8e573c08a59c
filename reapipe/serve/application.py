"""`--http`: the application's own routes, for clients that were written for it."""

import re
from collections.abc import Callable
from functools import lru_cache
from urllib.parse import quote

from reapipe.capture import Limits, bodies
from reapipe.capture.headers import of_request
from reapipe.episodes.http import JSON, media_type_of, provenance_of
from reapipe.episodes.session import Session
from reapipe.limits import MAX_REQUEST_BYTES
from reapipe.model.answer import Answer
from reapipe.model.exchange import Body, Request, Response
from reapipe.serve.links import Moved
from reapipe.serve.wire import JSON_HEADERS, Headers, Incoming, Reply
from reapipe.wire import Wire

_LIMITS = Limits(opaque_body_bytes=MAX_REQUEST_BYTES)
_NO_BODY = Body()
_ADDRESS_HEADERS = ("location", "content-location", "link")
_TRANSPORT_HEADERS = ("content-length", "content-encoding", "transfer-encoding", "content-type", "connection")
_COMMON_HEADERS = frozenset(
    b"host accept accept-encoding accept-language authorization connection content-length content-type cookie "
    b"origin referer user-agent".split()
)
_UNSENDABLE = re.compile(r"[^\x20-\x7e]+")


def answer(session: Session, incoming: Incoming, *, rewrite_links: bool = False) -> Reply:
    origin = incoming.headers.get(b"origin")
    if origin and incoming.scope["method"] == "OPTIONS" and b"access-control-request-method" in incoming.headers:
        return _preflight(incoming, origin)
    request, recorded = request_of(incoming, session.served.wire), session.served.origin
    if rewrite_links:
        here = incoming.base + incoming.prefix
        given = session.send(Moved({here: recorded}).request(request))
        response = Moved({recorded: here}).response(given.response)
    else:
        given = session.send(request)
        response = given.response
    return reply_of(given, response, lambda name, value: _pointed_here(name, value, recorded, incoming), origin)


def reply_of(given: Answer, response: Response, point: Callable[[str, str], str], origin: bytes | None = None) -> Reply:
    """`point` gives the value of a header that holds addresses. `origin` is that of a page which may read the reply."""
    headers = [(b"reapipe-source", sendable(provenance_of(given)))]
    for name, value in response.headers:
        if name in _ADDRESS_HEADERS:
            value = point(name, value)
        if name not in _TRANSPORT_HEADERS:
            headers.append((sendable(name), sendable(value)))
    if origin:
        headers += [(b"access-control-expose-headers", b", ".join(name for name, _ in headers)), *_allow(origin)]
    if response.body.kind not in ("empty", "unknown"):
        headers += _content_headers(response.body.kind, media_type_of(response.body))
    return Reply(response.status, bodies.content_of(response.body), headers)


def request_of(incoming: Incoming, wire: Wire) -> Request:
    scope, body = incoming.scope, _NO_BODY
    if incoming.body:
        media_type = incoming.headers.get(b"content-type", b"").decode("latin-1").partition(";")[0].strip().lower()
        body = bodies.decode(incoming.body, media_type, _LIMITS, sent=len(incoming.body))
        if body.kind == "unknown":  # in a capture, broken JSON was cut short; here it is what the caller sent
            body = Body("text", incoming.body.decode(errors="replace"), media_type)
    query = bodies.split_query(scope["query_string"].decode(errors="replace")) if scope["query_string"] else ()
    if incoming.headers.keys() <= _COMMON_HEADERS and not wire.headers:
        return Request(scope["method"], incoming.path, query, body)
    headers = tuple((name.decode("latin-1"), value.decode("latin-1")) for name, value in scope["headers"])
    headers += tuple(("x-forwarded-host", value) for name, value in headers if name == "host")
    return wire.heard(Request(scope["method"], incoming.path, query, body, of_request(headers)))


def _pointed_here(name: str, value: str, recorded: str, incoming: Incoming) -> str:
    """A client that follows a redirect or a link to the next page must stay with us."""
    here = incoming.base + incoming.prefix
    start = "(?<=<)" if name == "link" else "^"
    pattern = rf"{start}(?:(?P<origin>{re.escape(recorded)})(?=[/?#>]|$)|(?=/(?!/)))"
    return re.sub(pattern, lambda found: here if found["origin"] else incoming.prefix, value)


def _preflight(incoming: Incoming, origin: bytes) -> Reply:
    headers = [
        (b"access-control-allow-methods", incoming.headers[b"access-control-request-method"]),
        (b"access-control-allow-headers", incoming.headers.get(b"access-control-request-headers", b"")),
        (b"access-control-max-age", b"600"),
    ]
    return Reply(204, headers=[*headers, *_allow(origin)])


def _allow(origin: bytes) -> list[tuple[bytes, bytes]]:
    """The guard has already turned away every origin that is not welcome."""
    return [
        (b"access-control-allow-origin", origin),
        (b"access-control-allow-credentials", b"true"),
        (b"vary", b"origin"),
    ]


@lru_cache(64)
def _content_headers(kind: str, media_type: str) -> Headers:
    """A browser that opens a captured page must not run it: its scripts could reach the data plane."""
    if media_type == JSON:
        return JSON_HEADERS
    if media_type.startswith("text/") and kind != "binary":
        media_type += "; charset=utf-8"
    return (b"content-type", sendable(media_type)), (b"content-security-policy", b"sandbox")


def sendable(text: str) -> bytes:
    """Captured text cannot end a header or start another."""
    if not (text.isascii() and text.isprintable()):
        text = _UNSENDABLE.sub(lambda found: quote(found[0], errors="replace"), text)
    return text.strip().encode()
