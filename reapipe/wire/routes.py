"""Tell routes apart before their templates are known."""

import re
from collections.abc import Collection

from reapipe.model.exchange import Request

_ID = re.compile(r"(?!v\d{1,2}(?:[.a-z]\w*)?$).*?[\d%@].*?(?P<ending>\.[a-z]+)?")


def route_of(request: Request) -> str:
    """`GET /v1/books/7.xml` is `GET /v1/books/*.xml`."""
    return f"{request.method} {_shape(request.path)}"


def nearest_route(request: Request, known: Collection[str]) -> str | None:
    """The known route that a request takes. An id may be a word where the recorded ones were not."""
    if (route := route_of(request)) in known:
        return route
    ours = route.split("/")
    for other in known:
        theirs = other.split("/")
        if len(ours) == len(theirs) and all(map(_fits, ours, theirs)):
            return other
    return None


def _fits(segment: str, pattern: str) -> bool:
    return segment == pattern or (pattern.startswith("*") and segment.partition(".")[2] == pattern[2:])


def _shape(path: str) -> str:
    return "/".join(
        "*" + (found["ending"] or "") if (found := _ID.fullmatch(segment[:300])) else segment
        for segment in path.split("/")
    )
