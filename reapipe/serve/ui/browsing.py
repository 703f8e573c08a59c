"""What a request's headers say of why a browser makes it. Only a secure origin or localhost is sent `Sec-Fetch-*`."""

from reapipe.serve.wire import Incoming


def opens_window(incoming: Incoming) -> bool:
    wants_page = b"text/html" in incoming.headers.get(b"accept", b"")
    destination = incoming.headers.get(b"sec-fetch-dest", b"document" if wants_page else b"")
    return incoming.scope["method"] in ("GET", "HEAD") and destination == b"document"


def is_for_a_script(incoming: Incoming) -> bool:
    """Whether a script makes it, as opposed to a tag or a style that names a file."""
    return incoming.headers.get(b"sec-fetch-dest", b"empty") == b"empty"


def is_from_another_origin(incoming: Incoming) -> bool:
    if (origin := incoming.headers.get(b"origin")) is not None:
        return origin.partition(b"://")[2].lower() != incoming.headers[b"host"].lower()
    return incoming.headers.get(b"sec-fetch-site", b"none") not in (b"none", b"same-origin")


def is_followed_link(incoming: Incoming) -> bool:
    """Whether somebody clicked to open it, as opposed to a script that sends its window there."""
    return opens_window(incoming) and b"sec-fetch-user" in incoming.headers


def wants_pushes(incoming: Incoming) -> bool:
    """Whether it opens a WebSocket, an event stream, or the polling with which Socket.IO begins."""
    scope = incoming.scope
    is_stream = incoming.headers.get(b"accept", b"").startswith(b"text/event-stream")
    is_polling = b"EIO=" in scope["query_string"]
    return scope["type"] == "websocket" or (scope["method"] == "GET" and (is_stream or is_polling))


def registers_worker(incoming: Incoming) -> bool:
    return b"service-worker" in incoming.headers
