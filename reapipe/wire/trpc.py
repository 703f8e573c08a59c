"""tRPC: the last segment of the path names a procedure, and a query carries its input as JSON in the URL."""

from collections.abc import Iterator, Sequence
from typing import Self
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Procedure, Record, Request, Response
from reapipe.model.values import ABSENT, as_list, leaves, pick
from reapipe.wire.dialect import Dialect, Untranslatable, holding, json_body, members_of, without
from reapipe.wire.slots import Slot

_INPUT, _BATCH = Slot("query", "input"), Slot("query", "batch")


class TrpcBatch(Dialect, frozen=True):
    """`/trpc/a,b?batch=1&input={"0":…,"1":…}` is a call of `/trpc/a` and one of `/trpc/b`."""

    roots: tuple[str, ...]

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        roots = _roots([record for record in records if _BATCH.value(record.request)])
        return cls(roots) if roots else None

    def speaks(self, request: Request) -> bool:
        return _BATCH.value(request) == "1" and _split(request)[0] in self.roots

    def calls(self, request: Request) -> list[Request]:
        (root, names), inputs = _split(request), _input(request)
        bare = replace(_INPUT.removed(_BATCH.removed(request)), body=Body())
        calls = []
        for place, name in enumerate(names.split(",")):
            call = replace(bare, path=f"{root}/{name}")
            if (value := pick(inputs, (str(place),))) is not ABSENT:
                call = (
                    _INPUT.filled(call, jsontext.dumps(value).decode())
                    if call.method == "GET"
                    else holding(call, value)
                )
            calls.append(call)
        return calls

    def results(self, request: Request, response: Response) -> list[Response]:
        replies = response.body.value
        if not isinstance(replies, list) or len(replies) != len(self.calls(request)):
            raise Untranslatable("The batch was not answered call by call.")
        return [replace(holding(response, reply), status=_status(reply, response.status)) for reply in replies]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        status, *others = {result.status for result in results}
        return replace(holding(results[0], [result.body.value for result in results]), status=207 if others else status)


class Trpc(Dialect, frozen=True):
    """Leaves `params`, and `result` or `error`. With superjson, each of those travels as `json` beside its `meta`."""

    roots: tuple[str, ...]
    superjson: bool = False
    marks: dict[str, Json] = {}
    """The members whose type superjson notes, such as those that hold dates, each with its note."""
    meta: dict[str, Json] = {}
    """What stands beside the notes."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (roots := _roots(records)):
            return None
        payloads = [_payload(record.response.body.value) for record in records if cls(roots).speaks(record.request)]
        payloads = [payload for payload in payloads if payload is not ABSENT]
        if not all(isinstance(each, dict) and "json" in each and each.keys() <= {"json", "meta"} for each in payloads):
            return cls(roots)
        metas = [payload["meta"] for payload in payloads if isinstance(pick(payload, ("meta", "values")), dict)]
        marks = {path.rpartition(".")[2]: mark for meta in metas for path, mark in meta["values"].items()}
        return cls(roots, True, marks, without(metas[0], "values", "referentialEqualities") if metas else {})

    def speaks(self, request: Request) -> bool:
        return request.procedure is None and _split(request)[0] in self.roots

    def calls(self, request: Request) -> list[Request]:
        value, reads = _input(request), request.method == "GET" or None
        params = self._unwrapped(value)
        body = Body() if params is ABSENT or params is None else json_body({"params": params})
        procedure = Procedure(_split(request)[1], reads=reads)
        return [replace(_INPUT.removed(request), body=body, procedure=procedure)]

    def results(self, request: Request, response: Response) -> list[Response]:
        reply = members_of(response)
        if "error" in reply:
            return [holding(response, {"error": _naming(self._unwrapped(reply["error"]), "")})]
        value = self._unwrapped(_payload(reply))
        return [holding(response, {} if value is ABSENT else {"result": value}) if "result" in reply else response]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        plain = members_of(results[0])
        if "error" in plain:
            return holding(results[0], {"error": self._wrapped(_naming(plain["error"], _split(request)[1]))})
        if results[0].body.kind != "json" or plain.keys() - {"result"}:
            return results[0]
        data = self._wrapped(plain.get("result", ABSENT))
        return holding(results[0], {"result": {} if data is ABSENT else {"data": data}})

    def _unwrapped(self, payload: Json) -> Json:
        """superjson sends an undefined member as null, with a note."""
        if not self.superjson:
            return payload
        notes = pick(payload, ("meta", "values"))
        if notes == ["undefined"]:
            return ABSENT
        undefined = (
            {path for path, note in notes.items() if note == ["undefined"]} if isinstance(notes, dict) else set()
        )
        return _dropped(pick(payload, ("json",)), undefined, "") if undefined else pick(payload, ("json",))

    def _wrapped(self, value: Json) -> Json:
        if not self.superjson:
            return value
        if value is ABSENT:
            return {"json": None, "meta": {"values": ["undefined"]} | self.meta}
        notes = dict(self._notes(value))
        return {"json": value, "meta": {"values": notes} | self.meta} if notes else {"json": value}

    def _notes(self, value: Json) -> Iterator[tuple[str, Json]]:
        for pointer, leaf in leaves(value):
            if (
                pointer
                and isinstance(leaf, str)
                and (mark := self.marks.get(str(pointer[-1]), ["undefined"])) != ["undefined"]
            ):
                yield ".".join(map(str, pointer)), mark


def _roots(records: Sequence[Record]) -> tuple[str, ...]:
    """The paths beneath which every JSON answer is a reply of tRPC's, and some request shows that it is no chance."""
    by_root: dict[str, list[Record]] = {}
    for record in records:
        if record.response.body.kind == "json" and not record.request.procedure:
            by_root.setdefault(_split(record.request)[0], []).append(record)
    return tuple(
        root
        for root, found in sorted(by_root.items())
        if all(_is_reply(reply) for record in found for reply in as_list(record.response.body.value) or [None])
        and ("trpc" in root or any(_INPUT.value(each.request) or _BATCH.value(each.request) for each in found))
    )


def _is_reply(reply: Json) -> bool:
    if not isinstance(reply, dict):
        return False
    is_result = isinstance(reply.get("result"), dict) and reply["result"].keys() <= {"data", "type"}
    return len(without(reply, "id")) == 1 and (is_result or _status(reply, 0) > 0)


def _split(request: Request) -> tuple[str, str]:
    root, _, names = request.path.rpartition("/")
    return root, unquote(names)


def _input(request: Request) -> Json:
    if request.method != "GET":
        return ABSENT if request.body.kind == "empty" else request.body.value
    try:
        return ABSENT if (given := _INPUT.value(request)) is None else jsontext.loads(given.encode())
    except ValueError as error:
        raise Untranslatable("input must be JSON.") from error


def _payload(reply: Json) -> Json:
    return pick(reply, ("result", "data"))


def _status(reply: Json, of_batch: int) -> int:
    error = pick(reply, ("error",))
    stated = (pick(error, (*wrapper, "data", "httpStatus")) for wrapper in ((), ("json",)))
    return next((status for status in stated if type(status) is int), 200 if of_batch == 207 else of_batch)


def _naming(error: Json, procedure: str) -> Json:
    """An error that names this procedure, if it names any."""
    if not isinstance(pick(error, ("data", "path")), str):
        return error
    return error | {"data": error["data"] | {"path": procedure}}


def _dropped(value: Json, paths: set[str], at: str) -> Json:
    if isinstance(value, list):
        return [_dropped(item, paths, f"{at}{place}.") for place, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    return {name: _dropped(member, paths, f"{at}{name}.") for name, member in value.items() if at + name not in paths}
