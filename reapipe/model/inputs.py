"""A request as one JSON value, which is what expressions read."""

from collections.abc import Container, Iterator

from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.routing import Match
from reapipe.model.values import Pointer, as_list, is_blank


def inputs_of(request: Request, match: Match) -> dict[str, Json]:
    """The request under `path`, `query`, `body`, `header` and `url`. A repeated query parameter is a list."""
    query: dict[str, Json] = {}
    for name, value in request.query:
        if name not in match.tool.ignored:
            query[name] = [*as_list(query[name]), value] if name in query else value
    inputs = {"path": match.path, "query": query, "header": dict(request.headers), "url": request.path}
    if request.body.kind not in ("empty", "unknown"):
        inputs["body"] = request.body.value
    return inputs


def dotted(pointer: Pointer) -> str:
    return ".".join(map(str, pointer))


def parameters(inputs: dict[str, Json], whole: Container[str]) -> Iterator[tuple[Pointer, Json]]:
    """What a request asks for. Objects are opened, unless `whole` holds their dotted pointer.

    Parts of the path, and the items of a list, count only where `whole` holds theirs.
    """

    def leaves(pointer: Pointer, value: Json) -> Iterator[tuple[Pointer, Json]]:
        if isinstance(value, dict) and dotted(pointer) not in whole:
            for name, member in value.items():
                yield from leaves((*pointer, name), member)
        elif isinstance(value, list) and dotted((*pointer, 0)) in whole:
            for place, item in enumerate(value):
                yield from leaves((*pointer, place), item)
        elif not is_blank(value):
            yield pointer, value

    yield from (part for part in leaves(("path",), inputs.get("path")) if dotted(part[0]) in whole)
    for place in ("query", "body"):
        yield from leaves((place,), inputs.get(place))
