"""Make each probe's calls through the tools, as an agent would, and judge the answers."""

from collections import Counter
from collections.abc import Mapping
from typing import Protocol
from urllib.parse import urlencode

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.capture.document import Capture
from reapipe.catalog import Catalog, Result
from reapipe.engine.answer import Answer
from reapipe.engine.environment import Environment
from reapipe.judge import rows
from reapipe.judge.background import Background
from reapipe.judge.correspondence import Correspondence
from reapipe.judge.differences import Comparison, difference, is_refusal
from reapipe.judge.translation import Translation
from reapipe.judge.verdicts import Difference, Probe, Report, Score, Step
from reapipe.manifest import traffic
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.routing import Match
from reapipe.refusal import Refusal

MAX_DIFFERENCES = 20


class Served(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def catalog(self) -> Catalog: ...


def compare(served: Served, probes: Mapping[str, Capture]) -> Report:
    """Run each named probe in an episode of its own."""
    if not probes:
        raise Refusal("compare", "invalid_request", "There is no probe.", "Record one from the application.")
    environment = served.catalog.environment
    records = tuple(environment.recordings.by_ordinal.values())
    background = Background(records, environment.router)
    runs = (
        _Run(served.catalog, _at_first(environment) if probe.records == records else background, name, probe).finish()
        for name, probe in probes.items()
    )
    return Report.of(served.name, list(runs))


def _at_first(environment: Environment) -> Background:
    """What was there before the first write. Replaying the capture itself makes up all that came after once more."""
    records = list(environment.recordings.by_ordinal.values())
    writes = (environment.recordings.of[entry.tool][0] for entry in environment.coverage.values() if entry.writes)
    first_write = min(map(records.index, writes), default=len(records))
    background = Background(records[: max(1, first_write)], environment.router)
    background.vocabulary.add([rows.where() for rows in environment.initial.tables.values()])
    return background


class _Run:
    def __init__(self, catalog: Catalog, background: Background, name: str, probe: Capture) -> None:
        self._catalog, self._name, self._probe = catalog, name, probe
        self._router, self._episode = catalog.environment.router, catalog.environment.start()
        origins = traffic.json_origins(probe.records)
        self._origin, self._recorded_origin = max(origins, key=origins.__getitem__, default=""), background.origin
        began = min((record.started for record in probe.records if record.started is not None), default=None)
        self._pairs = Correspondence(background, began)

    def finish(self) -> Probe:
        steps, unobserved = [], Counter(self._probe.skipped)
        for record in self._probe.records:
            match = self._router.match(record.request)
            if reason := self._unobserved(record, match):
                unobserved[reason] += 1
            else:
                steps.append(self._step(record, match))
        if not steps:
            left_out = ", ".join(f"{reason} ({count})" for reason, count in unobserved.items()) or "nothing"
            cause = f"The probe {self._name} has no API call to compare. Left out: {left_out}."
            raise Refusal("compare", "unsupported_target", cause, "Record it again, with the bodies of its calls.")
        return Probe(self._name, Score.of(steps), tuple(steps), dict(unobserved), dict(self._pairs.normalised))

    def _unobserved(self, record: Record, match: Match | None) -> str | None:
        if self._origin and record.origin != self._origin:
            return "other-origin"
        if record.request.body.kind == "unknown":
            return "request-body-missing"
        return traffic.exclusion(record) or (None if match or traffic.is_api_call(record) else "non-json")

    def _step(self, record: Record, match: Match | None) -> Step:
        live = self._at_recorded_origin(record.response)
        self._pairs.note_request(record.request)
        translation = Translation.of_request(self._pairs, record.request)
        call = match and self._catalog.arguments(translation.request(record.request, match))
        result = self._catalog.call(self._episode, *call) if call else None
        answer = result.answer if result and not result.is_error else None
        found = self._judge(record.request, match, live, result, answer)
        self._pairs.note_answer([live.body.value, live.headers])
        if found and translation.unmapped:
            found.insert(0, difference("unmapped-id", "", translation.unmapped[0]))
        return Step(
            ordinal=record.ordinal,
            request=_line(record.request),
            tool=match.tool.name if match else None,
            source=result.answer.source if result and result.answer else None,
            differences=tuple(found[:MAX_DIFFERENCES]),
            omitted_differences=max(len(found) - MAX_DIFFERENCES, 0),
            only_order={each.kind for each in found} == {"order"},
            false_success=is_refusal(live) and answer is not None and not is_refusal(answer.response),
            body_observed=live.body.kind != "unknown",
        )

    def _judge(
        self, request: Request, match: Match | None, live: Response, result: Result | None, answer: Answer | None
    ) -> list[Difference]:
        if match is None:
            return [difference("no-tool", "", live.status)]
        collection = rows.collection_of(match.tool)
        live, ours = _without_call_id(live), _without_call_id(answer.response) if answer else None
        if request.method != "GET" and not is_refusal(live):
            made = ours.body.value if ours and answer and (answer.source == "state" or answer.exact) else None
            for theirs, mine in rows.own_ids(live.body.value, made, collection):
                if not rows.is_addressed(str(theirs), request, match):
                    self._pairs.pair_created(collection, theirs, mine)
        if result is None:
            return [difference("not-served", "", live.status)]
        if ours is None:
            return [difference("refused", "", live.status, result.content.get("message"))]
        if live.status != ours.status:
            return [difference("status", "", live.status, ours.status)]
        return Comparison(self._pairs, live, ours, match.tool).differences()

    def _at_recorded_origin(self, response: Response) -> Response:
        """An application on another port writes that port into its links."""
        if self._origin in ("", self._recorded_origin) or response.body.kind not in ("json", "text"):
            return response
        data = jsontext.dumps(response.body.value).replace(self._origin.encode(), self._recorded_origin.encode())
        return replace(response, body=replace(response.body, value=jsontext.loads(data)))


def _without_call_id(response: Response) -> Response:
    """A JSON-RPC id belongs to the transport, and a tool's caller does not choose it."""
    body = response.body.value
    if not (isinstance(body, dict) and "jsonrpc" in body):
        return response
    return replace(response, body=replace(response.body, value={k: v for k, v in body.items() if k != "id"}))


def _line(request: Request) -> str:
    query = "?" + urlencode(request.query, safe=",:/[]", errors="replace") if request.query else ""
    return f"{request.method} {request.path}{query}"[:1024]
