"""An answer as a tool's result: the body within its limit, where it came from, and that it is not to be obeyed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal
from urllib.parse import urlencode

from msgspec import Struct
from msgspec.structs import replace

from reapipe import jsontext
from reapipe.catalog import selection
from reapipe.catalog.doubts import json_of, shortened
from reapipe.catalog.portable import encode
from reapipe.jsontext import Json
from reapipe.manifest.api import Targets
from reapipe.model import files
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Pairs, Request

Answers = Literal["full", "plain"]
"""`plain` shows an agent only what the application sent, and moves provenance to the result's `_meta`."""

MAX_RESULT_BYTES = 256 * 1024
_LINE_CHARACTERS = 1024
_PATH_NAMES = {"list": "collection", "document": "path", "document-write": "path"}
_UNTRUSTED = {"untrusted_content": True, "source": "analysis_target"}


class Result(Struct, frozen=True):
    content: dict[str, Json]
    """`status` and `body`, or `error` and `message`. It shares structure with the state: never change it in place."""
    data: bytes
    """The content as JSON."""
    meta: dict[str, Json]
    is_error: bool = False
    """Whether reapipe refused the call. An error status of the application's is an ordinary result."""
    answer: Answer | None = None
    """The engine's whole answer, unless the call never reached it."""
    request: Request | None = None
    """What the call stood for."""

    def __repr__(self) -> str:
        return f"<Result {self.text[:200]}>"

    @property
    def status(self) -> int | None:
        """The application's HTTP status, or None when reapipe refused the call."""
        return self.content.get("status")

    @property
    def body(self) -> Json:
        """The application's body, as a copy that is the caller's to change."""
        return jsontext.loads(self.data).get("body")

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        """Every way in which the answer rests on more than the capture shows. The provenance has a shorter list."""
        return self.answer.doubts if self.answer else ()

    @property
    def text(self) -> str:
        """What an agent is shown."""
        return self.data.decode()


def failure(error: str, message: str) -> Result:
    """The result of a call that did not reach the engine."""
    content = {"error": error, "message": message}
    return Result(content, encode(content), {"provenance": _UNTRUSTED}, is_error=True)


class Presenter(Struct, frozen=True):
    targets: Targets
    evidence_id: str
    answers: Answers
    limit: int

    def result(
        self, request: Request, answer: Answer, selector: str, pointer: str, entities: Sequence[dict[str, str]] = ()
    ) -> Result:
        """`selector` names the argument that gave `pointer`, and `entities` are the rows that the call was about."""
        response = answer.response
        if answer.source == "refused":
            meta = {"provenance": _UNTRUSTED | {"state": _state(answer)}}
            return Result(response.body.value, encode(response.body.value), meta, True, answer, request)
        given = answer
        if response.body.media_type == files.AS_JSON:
            response = replace(response, body=files.unwrapped(response.body))
            answer = replace(answer, response=response)
        content: dict[str, Json] = {"status": response.status}
        if response.headers and (headers := _headers(response.headers)):
            content["headers"] = headers
        content["body"] = response.body.value
        replay = self._replay(answer)
        provenance = {"replay": replay, "state": _state(answer) | _subject(request, answer, entities)}
        if self.answers == "plain":
            meta = {"provenance": _UNTRUSTED | provenance}
        else:
            meta = {"provenance": _UNTRUSTED}
            content |= {"content_type": response.body.media_type[:_LINE_CHARACTERS] or None, **provenance}
        pointer = pointer if response.status < 400 else ""
        if pointer or len(data := encode(content)) > self.limit:
            part = self._part(answer, selector, pointer)
            replay["truncated"] = "outline" in part
            del content["body"]
            content |= part
            data = encode(content)
        return Result(content, data, meta, False, given, request)

    def _part(self, answer: Answer, selector: str, pointer: str) -> dict[str, Json]:
        """The selected part of the body if it fits, and otherwise an outline that says how to get it."""
        body = answer.response.body
        try:
            value = selection.select(body.value, pointer)
        except LookupError:
            return {"outline": selection.outline(body.value), "note": "The call ran, but its answer has no such part."}
        size = len(value) * 3 // 4 if body.kind == "binary" else len(encode(value))
        if size <= self.limit:
            return {"body": value}
        note = (
            f"The call ran, but its answer is larger than {self.limit} bytes. To read a part, pass its pointer as "
            f"`{selector}`; a last token such as /0:20 takes a range. Calling a write again writes again."
        )
        part = {"outline": selection.outline(value, pointer), "note": note}
        if answer.source == "recording" and body.kind in ("text", "binary"):
            start = value.encode(errors="replace")[: self.limit // 3 * 4 if body.kind == "binary" else self.limit]
            return {"body": start.decode(errors="ignore"), **part}
        return part

    def _replay(self, answer: Answer) -> dict[str, Json]:
        kind, record = answer.response.body.kind, answer.record
        target = None if record is None else self.targets.get(int(record))
        return {
            "record_ordinal": record,
            "evidence_id": self.evidence_id,
            "exact_match": answer.exact,
            **(_recorded_line(*target) if target else {}),
            "body_recorded": kind != "unknown",
            "body_encoding": "base64" if kind == "binary" else "utf-8",
            "truncated": False,
        }


def _headers(headers: Pairs) -> dict[str, str]:
    return {name: value[:_LINE_CHARACTERS] for name, value in headers if name != "content-type"}


@lru_cache(1024)
def _recorded_line(path: str, pairs: Pairs) -> dict[str, Json]:
    query = "?" + urlencode(pairs, errors="replace") if pairs else ""
    return {
        "recorded_path": path[:_LINE_CHARACTERS],
        "recorded_query": query[:_LINE_CHARACTERS] or None,
        "recorded_line_truncated": max(len(path), len(query)) > _LINE_CHARACTERS,
    }


def _subject(request: Request, answer: Answer, entities: Sequence[dict[str, str]]) -> dict[str, Json]:
    """What an answer from the state shows or wrote, as the state document names it."""
    if entities:
        return {"entity": entities[0]} | ({"ids": [entity["id"] for entity in entities]} if entities[1:] else {})
    name = _PATH_NAMES.get(answer.view or "") if answer.response.status < 400 else None
    return {name: request.path[:_LINE_CHARACTERS]} if name else {}


def _state(answer: Answer) -> dict[str, Json]:
    facts: dict[str, Json] = {"source": answer.source}
    if answer.view:
        facts["view"] = answer.view
    if answer.reason:
        facts["reason"] = answer.reason
    if answer.rules:
        facts["rules"] = list(answer.rules)
    if answer.guessed:
        facts["guessed"] = list(answer.guessed)
    if answer.doubts:
        facts["doubt"] = json_of(shortened(answer.doubts))
    return facts
