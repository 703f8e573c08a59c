"""A tool's arguments: their portable names, and the request that they stand for."""

import re
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import chain, count
from types import MappingProxyType
from typing import Literal, NamedTuple, cast
from urllib.parse import unquote

from reapipe.catalog import bodies
from reapipe.catalog.bodies import parsed
from reapipe.catalog.declared import names_within
from reapipe.catalog.invented import Invented
from reapipe.catalog.samples import quoted
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Record, Request
from reapipe.model.members import Member
from reapipe.model.routing import Match, path_filler, path_values
from reapipe.model.tools import Tool
from reapipe.model.values import text as as_text
from reapipe.model.values import write_pointer

Place = Literal["path", "query", "header", "body", "member", "result"]
"""Where an argument goes. A `member` is part of the body of a GraphQL or JSON-RPC call."""

SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS", "TRACE"})
_NO_BODY = Body()


class InvalidArguments(ValueError):
    """Arguments that stand for no request."""


class Argument(NamedTuple):
    place: Place
    key: str
    """Its name in the request."""
    examples: Sequence[Json] = ()

    @property
    def pointer(self) -> str:
        """Where it stands in the request, as declarations spell that."""
        if self.place == "body":
            return "/body"
        return write_pointer("body" if self.place == "member" else self.place, self.key)


class Signature:
    """The two-way mapping between one tool's arguments and its requests."""

    def __init__(
        self,
        tool: Tool,
        records: Sequence[Record],
        members: Mapping[str, Json],
        learned: Iterable[str] = (),
        chosen_headers: Collection[str] = (),
        *,
        checks_types: bool = True,
        declared: Mapping[str, Member] = MappingProxyType({}),
    ) -> None:
        """`members` and `learned` are the body members and query parameters that the model takes, recorded or not.

        `chosen_headers` are sent only if the caller gives them.
        """
        self.tool, self._parameters, self._path_for = tool, tool.parameters, path_filler(tool)
        recorded = [record.request for record in records]
        accepted = [r.request for r in records if r.response.status < 400 and not r.is_odd] or recorded
        self.invented = Invented.among(records)
        sent = _bodies(accepted) or _bodies(recorded)
        self.bodies = [body.value for body in sent]
        self.takes_body = not recorded or any(request.body.kind != "empty" for request in recorded)
        self.repeated = {key for request in accepted for key in _repeated_keys(request)}
        """The query parameters that a call sent more than once."""
        examples = self.bodies + [bodies.example_at(*member) for member in members.items()]
        self.usual_body = sent[0] if sent else Body("json", None, "application/json")
        self._text_fields = bodies.text_fields(sent) if checks_types else set()
        self._envelope = _envelope(tool, examples)
        self._usual_headers = _usual_headers(recorded, chosen_headers)
        known = [*_line_arguments(tool, recorded, accepted, learned), *_body_arguments(tool, examples)]
        known += [Argument("header", key) for key in sorted(chosen_headers) if not records]
        queries = {*tool.ignored, *(key for place, key, _ in known if place == "query")}
        self.declared = declared
        unrecorded = [Argument("query", key) for key in names_within(declared, "/query") if key not in queries]
        self.by_name = _named([*known, Argument("result", "select"), *unrecorded], tool)
        self.lost = _locked_names(tool).keys() - {(place, key) for place, key, _ in known} - {("result", "select")}
        """The places and keys of the arguments that only a lock keeps."""
        self._names = {(argument.place, argument.key): name for name, argument in self.by_name.items()}
        self._path_keys = {self._names["path", parameter.name]: parameter.name for parameter in tool.parameters}
        self._long_integers = examples if bodies.holds_long_integers(examples) else ()
        self.select = self._names["result", "select"]
        """The name of the argument that selects part of the answer."""

    @property
    def names(self) -> Mapping[tuple[Place, str], str]:
        """The name of each argument, by its place and its key."""
        return self._names

    @property
    def query_keys(self) -> list[str]:
        return [key for place, key in self._names if place == "query"]

    def request(self, arguments: Mapping[str, Json]) -> tuple[Request, Match]:
        """The request that these arguments make, or raise InvalidArguments. A null argument is an absent one."""
        path: dict[str, str] = {}
        query: list[tuple[str, str]] = []
        headers = self._usual_headers.copy()
        content: Json = self._envelope.copy() or None
        for name, value in arguments.items():
            if name in self._path_keys and type(value) is str and "%" not in value:
                path[self._path_keys[name]] = value
                continue
            if name not in self.by_name:
                raise InvalidArguments(f"There is no argument {quoted(name)}. It takes: {', '.join(self.by_name)}.")
            place, key, examples = self.by_name[name]
            if value is None and not (place == "query" and "null" in examples):
                continue
            if place == "path":
                path[key] = _segment(_scalar(name, value), examples)
            elif place == "query":
                query += ((key, text) for text in _query_values(value, examples))
            elif place == "header":
                headers[key] = _scalar(name, value)
            elif place == "member":
                content[key] = parsed(value) if isinstance(value, str) and key in ("variables", "params") else value
            elif place == "body":
                content = value
        for parameter in self._parameters:
            if parameter.name not in path or not (path[parameter.name] or parameter.spans):
                raise InvalidArguments(f"{self._names['path', parameter.name]} is required, and cannot be empty.")
        if self._long_integers:
            content = bodies.with_long_integers(content, self._long_integers)
        try:
            body = _NO_BODY if content is None else bodies.body_like(self.usual_body, content, self._text_fields)
        except bodies.InvalidBody as error:
            raise InvalidArguments(str(error)) from None
        tool, sent = self.tool, tuple(headers.items())
        return Request(tool.method, self._path_for(path), tuple(query), body, sent, tool.procedure), Match(tool, path)

    def arguments(self, request: Request, path: Mapping[str, str]) -> dict[str, Json]:
        """The arguments that make this request. A query parameter that the tool lacks is kept, for a call to refuse."""
        arguments: dict[str, Json] = {self._names["path", key]: value for key, value in path.items()}
        query: dict[str, list[str]] = {}
        for key, value in request.query:
            if key not in self.tool.ignored:
                query.setdefault(key, []).append(value)
        for key, values in query.items():
            name = self._names.get(("query", key), f"query_{key}" if key in self.by_name else key)
            arguments[name] = values if len(values) > 1 else values[0]
        content = request.body.value
        sent: list[tuple[Place, str, Json]] = [("header", key, value) for key, value in request.headers]
        sent.append(("body", "body", content))
        if isinstance(content, dict):
            sent += (("member", key, value) for key, value in content.items())
        for place, key, value in sent:
            if value is not None and (place, key) in self._names:
                arguments[self._names[place, key]] = value
        return arguments


def _bodies(requests: Sequence[Request]) -> list[Body]:
    return [request.body for request in requests if request.body.kind not in ("empty", "unknown")]


def _repeated_keys(request: Request) -> list[str]:
    return [key for key, times in Counter(key for key, _ in request.query).items() if times > 1]


def _line_arguments(
    tool: Tool, recorded: Sequence[Request], accepted: Sequence[Request], learned: Iterable[str]
) -> Iterable[Argument]:
    """A value that the application refused makes a poor example, but its parameter is still an argument."""
    examples = _line_values(tool, accepted)
    paths = [("path", parameter.name) for parameter in tool.parameters]
    queries = [("query", key) for key in dict.fromkeys([*tool.query, *learned]) if key not in tool.ignored]
    headers = [where for where in _line_values(tool, recorded) if where[0] == "header"]
    if tool.method in SAFE_METHODS:  # only a cache asks whether an answer has changed
        headers = [where for where in headers if where[1] != "if-none-match"]
    for place, key in (*paths, *queries, *headers):
        yield Argument(cast(Place, place), key, tuple(examples.get((place, key), ())))


def _line_values(tool: Tool, requests: Sequence[Request]) -> dict[tuple[str, str], dict[str, None]]:
    values: dict[tuple[str, str], dict[str, None]] = {}
    for request in requests:
        path = (path_values(tool, request.path) or {}).items()
        for place, pairs in (("path", path), ("query", request.query), ("header", request.headers)):
            for key, value in pairs:
                values.setdefault((place, key), {})[value] = None
    return values


def _usual_headers(recorded: Sequence[Request], chosen: Container[str]) -> dict[str, str]:
    """Those that every call sent alike, such as an API version, go without saying. A precondition never does."""
    return {
        key: value
        for first in recorded[:1]
        for key, value in first.headers
        if not key.startswith("if-")
        and key not in chosen
        and all((key, value) in request.headers for request in recorded)
    }


def _body_arguments(tool: Tool, examples: Sequence[Json]) -> Iterable[Argument]:
    if tool.envelope:
        members = bodies.members_of(examples)
        members.setdefault("params" if "method" in tool.envelope else "variables", [])
        yield from (
            Argument("member", key, values) for key, values in members.items() if key not in _envelope(tool, examples)
        )
    elif examples or tool.method not in SAFE_METHODS:
        yield Argument("body", "body", examples)


def _envelope(tool: Tool, examples: Sequence[Json]) -> dict[str, Json]:
    """What every call of an operation sends. A JSON-RPC call without an id would get no reply."""
    ids = bodies.members_of(examples).get("id") if "method" in tool.envelope else None
    return tool.envelope | ({"id": ids[0]} if ids else {})


def _named(arguments: Sequence[Argument], tool: Tool) -> dict[str, Argument]:
    """Give each argument a name that every client accepts. Names that need no change are taken first.

    A locked argument has its name before all those, and stays though nothing shows it any more.
    """
    locked = _locked_names(tool)
    known = {(place, key) for place, key, _ in arguments}
    arguments = [*arguments, *(Argument(*where) for where in sorted(locked.keys() - known))]
    positions = {locked[place, key]: at for at, (place, key, _) in enumerate(arguments) if (place, key) in locked}
    unnamed = (pair for pair in enumerate(arguments) if (pair[1].place, pair[1].key) not in locked)
    for position, (place, key, _) in sorted(unnamed, key=lambda pair: _clean(pair[1].key) != pair[1].key):
        prefix, clean = "request" if place == "body" else place, _clean(key)
        numbered = (f"{prefix}_{number}" for number in count(position + 1))
        choices = chain((clean, f"{prefix}_{clean}") if clean else (), numbered)
        name = next(name for name in choices if is_portable(name) and name not in positions)
        positions[name] = position
    return {name: arguments[positions[name]] for name in sorted(positions, key=positions.__getitem__)}


def _locked_names(tool: Tool) -> dict[tuple[Place, str], str]:
    """A tool takes either a body or its members."""
    places = tool.locked.arguments.items() if tool.locked else ()
    fitting = (
        (cast(Place, place), names) for place, names in places if place != ("body" if tool.envelope else "member")
    )
    return {(place, key): name for place, names in fitting for key, name in names.items()}


def is_portable(name: str) -> bool:
    """The agentenv gateway makes each argument a pydantic field, and pydantic keeps `model_` to itself."""
    return bodies.PORTABLE_NAME.fullmatch(name) is not None and not name.startswith("model_")


def _clean(key: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "_", key).strip("_")


def _scalar(name: str, value: Json) -> str:
    if isinstance(value, dict | list):
        raise InvalidArguments(f"{name} takes a string, a number or a boolean.")
    return as_text(value)


def _segment(text: str, recorded: Sequence[str]) -> str:
    """A path value is taken literally, unless it is a recorded one with its percent-encoding left on."""
    return unquote(text) if "%" in text and text not in recorded and unquote(text) in recorded else text


def _query_values(value: Json, recorded: Sequence[str]) -> list[str]:
    """An array repeats its parameter, unless it is JSON that a gateway parsed on the way."""
    if not isinstance(value, dict | list):
        return [as_text(value)]
    if isinstance(value, list):
        spelled = bool(value) and all(isinstance(item, str) and parsed(item) is not item for item in value)
        if spelled or not any(isinstance(parsed(text), list) for text in recorded):
            return [as_text(item) for item in value]
    return [next((text for text in recorded if parsed(text) == value), None) or as_text(value)]
