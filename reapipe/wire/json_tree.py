"""One document, any part of which is read, set or removed by its path. The model sees only the whole, as one text.

GET /config/sites/shop/root   is a part of   GET /config/
PUT /config/sites/shop/root   is             PUT /config/, with the document as that leaves it
"""

from collections.abc import Iterator, Sequence
from typing import Self
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.jsontext import Json, dumps, loads
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.values import ABSENT, Pointer, pick, put
from reapipe.wire.dialect import Dialect, Send, Untranslatable, json_body
from reapipe.wire.failures import Failure
from reapipe.wire.last_seen import read_beside
from reapipe.wire.provenance import combined

_WHOLE = "document"
_FEWEST_PARTS, _LEAST_AGREEMENT = 3, 0.9


class JsonTree(Dialect, frozen=True):
    base: str
    """The path of the whole document."""
    merges: bool = False
    """Whether a PATCH keeps the members that it is not sent."""
    successes: dict[str, Response] = {}
    """How each method answers a write."""
    failures: dict[str, Failure] = {}
    """How each method answers for a part that is not there."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """The whole must be read first, and whatever is read later must be what the writes have left."""
        reads = [each for each in records if each.request.method == "GET" and each.response.status == 200]
        paths = {each.request.path for each in reads}
        wholes = dict.fromkeys(each.request.path for each in reads if isinstance(each.response.body.value, dict))
        bases = (base for base in wholes if sum(path.startswith(_folder(base)) for path in paths) >= _FEWEST_PARTS)
        for tree in (cls(base, merges) for base in bases for merges in (False, True)):
            if tree._explains(records):
                return tree._with_answers(records)
        return None

    @property
    def templates(self) -> tuple[str, ...]:
        return (_folder(self.base) + "{path*}",)

    def speaks(self, request: Request) -> bool:
        return not request.procedure and (request.path == self.base or request.path.startswith(_folder(self.base)))

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        for record, _, tree in self._replayed(records):
            request = record.request
            if not self.speaks(request) or tree is ABSENT:
                yield record
            elif request.method != "GET" and record.response.status < 400:
                yield replace(record, request=self._write(request, tree), response=Response(204))
            else:
                yield replace(
                    record, request=read_beside(request, self.base), response=Response(200, body=_whole(tree))
                )

    def answer(self, request: Request, send: Send) -> Answer:
        seen = send(read_beside(request, self.base))
        if seen.source == "refused":
            return seen
        tree = loads(seen.response.body.value[_WHOLE].encode())
        result = pick(tree, self._pointer(request, tree)) if request.method == "GET" else self._edited(request, tree)
        if result is ABSENT:
            failure = self.failures.get(request.method)
            return failure.answer() if failure else Untranslatable("The document has no such part.").refusal()
        if request.method == "GET":
            return combined(Response(200, body=json_body(result)), [seen])
        if request.method not in self.successes:
            return Untranslatable(f"No recorded {request.method} shows what it does to the document.").refusal()
        if (written := send(self._write(request, result))).source == "refused":
            return written
        doubt = Doubt("assumed", "the application may check the part, or add to it", ("",))
        return combined(self.successes[request.method], [written], doubt)

    def _write(self, request: Request, tree: Json) -> Request:
        return replace(read_beside(request, self.base), method="PUT", body=_whole(tree))

    def _pointer(self, request: Request, tree: Json) -> Pointer:
        pointer: Pointer = ()
        for step in filter(
            None, map(unquote, request.path.removesuffix(".json")[len(_folder(self.base)) :].split("/"))
        ):
            pointer += (int(step) if step.isdecimal() and isinstance(pick(tree, pointer), list) else step,)
        return pointer

    def _edited(self, request: Request, tree: Json) -> Json:
        """The document after a write, or ABSENT if that names a part which is not there. A POST adds to a list."""
        pointer, sent = self._pointer(request, tree), request.body.value
        old, above = pick(tree, pointer), pick(tree, pointer[:-1])
        if request.method == "DELETE":
            return put(tree, pointer[:-1], _without(above, pointer[-1])) if pointer and old is not ABSENT else ABSENT
        if request.method == "POST" and isinstance(old, list):
            sent = [*old, sent]
        elif request.method == "PATCH" and self.merges and isinstance(old, dict) and isinstance(sent, dict):
            sent = old | sent
        if old is ABSENT:
            return put(tree, pointer[:-1], above | {pointer[-1]: sent}) if isinstance(above, dict) else ABSENT
        return put(tree, pointer, sent)

    def _replayed(self, records: Sequence[Record]) -> Iterator[tuple[Record, Json, Json]]:
        """Each record, with the document before it and after it. A read corrects the part that it shows."""
        tree = ABSENT
        for record in records:
            request, before = record.request, tree
            if self.speaks(request) and record.response.status < 300:
                pointer = self._pointer(request, tree)
                if request.method != "GET":
                    tree = tree if tree is ABSENT or (edited := self._edited(request, tree)) is ABSENT else edited
                elif not pointer or pick(tree, pointer) is not ABSENT:
                    tree = put(tree, pointer, record.response.body.value)
            yield record, before, tree

    def _explains(self, records: Sequence[Record]) -> bool:
        parts = [
            (pointer, pick(tree, pointer) == record.response.body.value)
            for record, tree, _ in self._replayed(records)
            if self.speaks(record.request) and (record.request.method, record.response.status) == ("GET", 200)
            if (pointer := self._pointer(record.request, tree)) or tree is not ABSENT
        ]
        right = [pointer for pointer, agrees in parts if agrees]
        inner = set(right) - {()}
        is_deep = len(inner) >= _FEWEST_PARTS and len(set(map(len, inner))) > 1
        return is_deep and len(right) >= _LEAST_AGREEMENT * len(parts)

    def _with_answers(self, records: Sequence[Record]) -> Self:
        successes, failed = dict[str, Response](), dict[str, list[Record]]()
        for record, tree, _ in self._replayed(records):
            request = record.request
            if self.speaks(request) and tree is not ABSENT:
                if request.method != "GET" and record.response.status < 300:
                    successes.setdefault(request.method, replace(record.response, headers=()))
                elif pick(tree, self._pointer(request, tree)) is ABSENT:
                    failed.setdefault(request.method, []).append(record)
        failures = {method: failure for method, found in failed.items() if (failure := Failure.of(found))}
        return replace(self, successes=successes, failures=failures)


def _whole(tree: Json) -> Body:
    return json_body({_WHOLE: dumps(tree).decode()})


def _folder(path: str) -> str:
    return path.removesuffix(".json").rstrip("/") + "/"


def _without(whole: Json, step: str | int) -> Json:
    if isinstance(whole, list):
        return [item for place, item in enumerate(whole) if place != step]
    return {name: part for name, part in whole.items() if name != step}
