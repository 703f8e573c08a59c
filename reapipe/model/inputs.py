"""A request as one JSON value, which is what expressions read."""

from collections.abc import Container, Iterator

from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.routing import Match
from reapipe.model.values import Pointer, as_list, is_blank, leaves


def inputs_of(request: Request, match: Match) -> dict[str, Json]:
    """The request under `path`, `query`, `body`, `header`, `url` and `selection`. A repeated parameter is a list.

    If the query has parameters that the tool ignores, it stands with those under `whole_query`.
    """
    query: dict[str, Json] = {}
    for name, value in request.query:
        query[name] = [*as_list(query[name]), value] if name in query else value
    inputs = {"path": match.path, "query": query, "header": dict(request.headers), "url": request.path}
    if match.tool.ignored and not query.keys().isdisjoint(match.tool.ignored):
        inputs["whole_query"] = query
        inputs["query"] = {name: value for name, value in query.items() if name not in match.tool.ignored}
    if request.body.kind not in ("empty", "unknown"):
        inputs["body"] = request.body.value
    if request.selection is not None:
        inputs["selection"] = request.selection
    return inputs


def selects(request: Request, pointer: Pointer) -> bool:
    """Whether a request asks for a part of its answer. Only then does that part's absence mean anything."""
    selection = request.selection
    for name in (step for step in pointer if isinstance(step, str) and step != "*"):
        if not selection:
            break
        if (selection := selection.get(name)) is None:
            return False
    return True


def dotted(pointer: Pointer) -> str:
    return ".".join(map(str, pointer))


def name_of(pointer: Pointer) -> str:
    """The last member named in a pointer."""
    return next((step for step in reversed(pointer) if isinstance(step, str) and step != "*"), "")


def parameters(inputs: dict[str, Json], whole: Container[str]) -> Iterator[tuple[Pointer, Json]]:
    """What a request asks for. Objects are opened, unless `whole` holds their dotted pointer.

    Parts of the path, and the items of a list, count only where `whole` holds theirs.
    """

    def keep_whole(pointer: Pointer, part: Json) -> bool:
        return dotted(pointer) in whole if isinstance(part, dict) else dotted((*pointer, 0)) not in whole

    for place in ("path", "query", "body"):
        for pointer, value in leaves(inputs.get(place), (place,), keep_whole):
            if (place != "path" or dotted(pointer) in whole) and not is_blank(value):
                yield pointer, value
