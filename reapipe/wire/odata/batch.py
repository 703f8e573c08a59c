"""`$batch`: several requests in one body, alone or grouped in change sets. Each is a call."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Self
from urllib.parse import quote

from msgspec.structs import replace

from reapipe.capture import bodies
from reapipe.capture.headers import is_optional, of_request, of_response
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request, Response
from reapipe.wire.dialect import Dialect, Send, Untranslatable, members_of
from reapipe.wire.odata.batch_bodies import Message, Part, as_json, as_multipart, parts_of
from reapipe.wire.provenance import combined
from reapipe.wire.rows import Halt, answered, assumed, succeeded

_MOST_CALLS = 1000
_REQUEST_LINE = re.compile(r"(?P<method>[A-Z]+) (?:https?://[^/]+)?(?P<target>.+?)(?: HTTP/[\d.]+)?")
_STATUS_LINE = re.compile(r"HTTP/[\d.]+ (?P<status>\d{3})\b.*")


class ODataBatch(Dialect, frozen=True):
    continues: bool | None = None
    """Whether a batch goes on after an error though it was not asked to, if the recording shows that."""
    answers_in_json: bool = False
    """Whether a multipart batch was answered in JSON."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        if not (batches := [record for record in records if cls().speaks(record.request)]):
            return None
        continues = None
        for record in (record for record in batches if not _asks_to_continue(record.request)):
            with suppress(Untranslatable):
                asked, given = parts_of(record.request.body), parts_of(record.response.body)
                failures = [place for place, part in enumerate(given) if not succeeded(_response(part.messages[0]))]
                if failures and failures[0] + 1 < len(asked):
                    continues = failures[0] + 1 < len(given)
        return cls(
            continues, any(r.request.body.kind == "text" and "responses" in members_of(r.response) for r in batches)
        )

    def speaks(self, request: Request) -> bool:
        is_batch = request.method == "POST" and request.path.endswith(("/$batch", "/%24batch"))
        return is_batch and (request.body.kind == "text" or "requests" in members_of(request))

    def decoded(self, record: Record) -> list[Record]:
        if not self.speaks(record.request):
            return [record]
        try:
            pairs = _paired(parts_of(record.request.body), parts_of(record.response.body))
            return [replace(record, request=_request(record.request, a), response=_response(b)) for a, b in pairs]
        except Untranslatable:
            return [record]

    def answer(self, request: Request, send: Send) -> Answer:
        return answered(lambda: self._answer(request, send))

    def _answer(self, request: Request, send: Send) -> Answer:
        parts, done, answers, doubts = parts_of(request.body), list[tuple[Part, list[Response]]](), [], []
        if sum(len(part.messages) for part in parts) > _MOST_CALLS:
            raise Untranslatable(f"A batch may hold {_MOST_CALLS} calls.")
        for part in parts:
            answers += (given := _run(request, part, send))
            done.append((part, [answer.response for answer in given]))
            if not succeeded(given[-1].response) and len(done) < len(parts) and not _asks_to_continue(request):
                doubts += [assumed("no recorded batch shows what follows an error")] * (self.continues is None)
                if not self.continues:
                    break
        body = as_json(done) if request.body.kind == "json" or self.answers_in_json else as_multipart(done)
        versions = tuple(pair for pair in answers[0].response.headers if pair[0].endswith("version"))
        status = 202 if "dataserviceversion" in dict(versions) else 200
        return combined(Response(status, versions, body), answers, *doubts)


def _run(batch: Request, part: Part, send: Send) -> list[Answer]:
    """A change set is all or nothing, and only a refusal takes writes back."""
    answers: list[Answer] = []
    for message in part.messages:
        if (answer := send(_request(batch, message))).source == "refused":
            raise Halt(answer)
        if not succeeded(answer.response):
            if answers:
                raise Untranslatable(f"A change set fails midway, so nothing is written: {message.line[:200]}")
            return [answer]
        answers.append(answer)
    return answers


def _asks_to_continue(request: Request) -> bool:
    return bool(re.search("continue-on-error(?!=false)", dict(request.headers).get("prefer", "")))


def _paired(asked: Sequence[Part], given: Sequence[Part]) -> list[tuple[Message, Message]]:
    """Each request with its answer, by id or else by place. A change set that failed has none."""
    by_id = {message.id: message for part in given for message in part.messages if message.id}
    pairs = []
    for ours, theirs in zip(asked, _divided_like(asked, given), strict=False):
        answers = [by_id.get(one.id or "", other) for one, other in zip(ours.messages, theirs.messages, strict=False)]
        if len(ours.messages) == len(answers) and (
            not answers[1:] or all(succeeded(_response(one)) for one in answers)
        ):
            pairs += list(zip(ours.messages, answers, strict=True))
    return pairs


def _divided_like(asked: Sequence[Part], given: Sequence[Part]) -> Sequence[Part]:
    """A server may answer change sets of one name as one. If each call has an answer, their order says whose."""
    messages = [message for part in given for message in part.messages]
    if len(messages) != sum(len(part.messages) for part in asked):
        return given
    answers = iter(messages)
    return [part._replace(messages=list(islice(answers, len(part.messages)))) for part in asked]


def _request(batch: Request, message: Message) -> Request:
    if not (line := _REQUEST_LINE.fullmatch(message.line)):
        raise Untranslatable(f"Cannot read {message.line[:100]} as a request.")
    target, _, query = line["target"].partition("?")
    if re.match(r"\$(?!metadata)", target) or target.endswith(("$batch", "%24batch")):
        raise Untranslatable(f"Within a batch, the copy cannot follow {target[:100]}.")
    root = "" if target.startswith("/") else batch.path.rpartition("/")[0] + "/"
    own = tuple(pair for pair in of_request(message.headers) if not is_optional(pair))
    inherited = tuple(pair for pair in batch.headers if is_optional(pair) and pair[0] != "accept")
    path = root + quote(target, "/%!$&'()*+,;=:@", errors="replace")
    return Request(line["method"], path, bodies.split_query(query), message.body, own + inherited)


def _response(message: Message) -> Response:
    if not (line := _STATUS_LINE.fullmatch(message.line)):
        raise Untranslatable("A part of the answer is no HTTP response.")
    headers = tuple(pair for pair in of_response(message.headers) if pair[0] != "content-id")
    return Response(int(line["status"]), headers, message.body)
