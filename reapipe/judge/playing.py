"""Make a recording's calls in one episode, from the state that it began in, and compare each answer."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeAlias
from urllib.parse import urlencode

from msgspec.structs import replace

from reapipe import jsontext
from reapipe.engine.environment import Environment, Episode
from reapipe.engine.state import State
from reapipe.judge import rows
from reapipe.judge.background import Background
from reapipe.judge.blame import Blamer, Played
from reapipe.judge.correspondence import Correspondence
from reapipe.judge.differences import Comparison, difference, is_refusal
from reapipe.judge.measurements import Measurements
from reapipe.judge.translation import Translation
from reapipe.judge.verdicts import Difference, Judgement, Verdict
from reapipe.manifest import traffic
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request, Response, passing_failures
from reapipe.model.routing import Match

MAX_DIFFERENCES = 20

Send: TypeAlias = Callable[[Episode, Request], Answer | None]
"""How a request reaches an episode. None says that its tool is not served."""


def judge(environment: Environment) -> Judgement:
    """The verdicts on the calls that an environment was built from."""
    return Judge(environment)(environment.records)


def _directly(episode: Episode, request: Request) -> Answer | None:
    answer = episode.call(request)
    return None if answer.reason == "withheld" else answer


class Judge:
    """Judges any number of recordings, each in an episode of its own."""

    def __init__(self, environment: Environment, send: Send = _directly) -> None:
        self._environment, self._send = environment, send

    def from_state(self, records: Sequence[Record], start: State) -> tuple[Verdict, ...]:
        """The verdicts on calls that the application answered while it held these rows. A redirect counts too.

        The copy may have learned from these very calls, and still makes up its own ids and tokens for them.
        """
        environment, origin = self._environment, records[0].origin
        background = Background([one for one in environment.records if not one.invented], environment.router)
        background.measurements = self._background.measurements
        background.add_start_state(start)
        play = _Play(environment, self._send, Correspondence(background, records[0].started), origin, origin)
        play.episode.state = start
        return tuple(map(play.verdict, records))

    def __call__(self, records: Sequence[Record]) -> Judgement:
        environment = self._environment
        origins = traffic.json_origins(records)
        origin = max(origins, key=origins.__getitem__, default="")
        recorded = next((cited[0].origin for cited in environment.recordings.of.values()), origin)
        if is_own := tuple(records) == environment.records:
            records = environment.records
            reasons, captures = self._own_reasons(), environment.captures()
        else:
            reasons, captures = [self._unobserved(record, origin) for record in records], [(environment, records)]
        left_out = {id(record) for record, reason in zip(records, reasons, strict=True) if reason}
        verdicts, normalised = list[Verdict](), Counter[str]()
        for starting, played in captures:
            began = min((record.started for record in played if record.started is not None), default=None)
            pairs = Correspondence(_at_first(starting, played) if is_own else self._background, began)
            play = _Play(starting, self._send, pairs, "" if is_own else origin, recorded)
            verdicts += (play.verdict(record) for record in played if id(record) not in left_out)
            normalised.update(pairs.normalised)
        return Judgement(tuple(verdicts), dict(Counter(filter(None, reasons))), dict(normalised))

    @cached_property
    def _background(self) -> Background:
        """A probe begins from the start state, so what later captures made up is not known to it."""
        (_, records), *later = self._environment.captures()
        background = Background(records, self._environment.router)
        if later:
            background.measurements = Measurements(self._environment.records, self._environment.router)
            background.vocabulary.add([rows.where() for rows in self._environment.initial.tables.values()])
        return background

    def _own_reasons(self) -> list[str | None]:
        """Why each record of the capture is left out. Its tools say which are calls of the API."""
        cited = {record.ordinal for records in self._environment.recordings.of.values() for record in records}
        passing = set(passing_failures(self._environment.records))
        return [
            _unusable(record) or ("passing-failure" if record.ordinal in passing else None)
            if record.ordinal in cited
            else "no-tool"
            for record in self._environment.records
        ]

    def _unobserved(self, record: Record, origin: str) -> str | None:
        if origin and record.origin != origin:
            return "other-origin"
        is_call = self._environment.router.match(record.request) or traffic.is_api_call(record)
        return _unusable(record) or traffic.exclusion(record) or (None if is_call else "non-json")


def _at_first(environment: Environment, records: Sequence[Record]) -> Background:
    """What was there before the first write. Later values are left out, since the copy generates its own."""
    early = [record for record in records if record.ordinal < environment.first_write]
    background = Background(early or records[:1], environment.router)
    background.add_start_state(environment.initial)
    return background


def _unusable(record: Record) -> str | None:
    return "request-body-missing" if record.request.body.kind == "unknown" else None


class _Play:
    """One recording as it is played."""

    def __init__(
        self, environment: Environment, send: Send, pairs: Correspondence, origin: str, recorded_origin: str
    ) -> None:
        self.pairs, self._send, self._origin, self._recorded_origin = pairs, send, origin, recorded_origin
        self._environment, self.episode, self._blamer = environment, environment.start(), Blamer(environment)
        self._in_step = True

    def verdict(self, record: Record) -> Verdict:
        match, live = self._environment.router.match(record.request), self._at_recorded_origin(record.response)
        self.pairs.note_request(record.request)
        translation, before = Translation.of_request(self.pairs, record.request), self.episode.state
        request = translation.request(record.request, match) if match else record.request
        answer = self._send(self.episode, request) if match else None
        served = answer if answer and answer.source != "refused" else None
        found, places = self._compare(record.request, match, live, answer)
        self.pairs.note_answer([live.body.value, live.headers])
        if found and translation.unmapped:
            found.insert(0, difference("unmapped-id", "", translation.unmapped[0]))
        played = Played(record, request, answer, before, self.episode.state)
        found = self._blamer.blame(played, found, places)
        in_step = self._in_step
        self._in_step &= bool(served) or record.request.method == "GET" or is_refusal(live)
        kept = _varied(found)
        return Verdict(
            ordinal=record.ordinal,
            request=_line(record.request),
            tool=match.tool.name if match else None,
            source=answer.source if answer else None,
            differences=kept,
            omitted_differences=len(found) - len(kept),
            only_order={each.kind for each in found} == {"order"},
            false_success=is_refusal(live) and served is not None and not is_refusal(served.response),
            body_observed=live.body.kind != "unknown",
            doubts=tuple(dict.fromkeys(doubt.reason for doubt in answer.doubts)) if answer else (),
            in_step=in_step,
        )

    def _compare(
        self, request: Request, match: Match | None, live: Response, answer: Answer | None
    ) -> tuple[list[Difference], dict[str, list[str]]]:
        """The differences, and for each of their pointers the way to the same place in our body."""
        if match is None:
            return [difference("no-tool", "", live.status)], {}
        ours = answer.response if answer and answer.source != "refused" else None
        if request.method != "GET" and not is_refusal(live):
            made = ours.body.value if ours and answer and (answer.source == "state" or answer.exact) else None
            collection = rows.collection_of(match.tool)
            for theirs, mine in rows.own_ids(live.body.value, made, collection):
                if not rows.is_addressed(str(theirs), request, match):
                    self.pairs.pair_created(collection, theirs, mine)
            self.pairs.note_deleted(collection, rows.deleted_ids(request, match))
        if answer is None:
            return [difference("not-served", "", live.status)], {}
        if ours is None:
            return [difference("refused", "", live.status, answer.response.body.value["message"])], {}
        if live.status != ours.status:
            return [difference("status", "", live.status, ours.status)], {}
        comparison = Comparison(self.pairs, live, ours, match.tool)
        found = comparison.differences()
        return found, {each.pointer: comparison.ours_at(each.pointer) for each in found}

    def _at_recorded_origin(self, response: Response) -> Response:
        """An application on another port writes that port into its links."""
        if self._origin in ("", self._recorded_origin) or response.body.kind not in ("json", "text"):
            return response
        data = jsontext.dumps(response.body.value).replace(self._origin.encode(), self._recorded_origin.encode())
        return replace(response, body=replace(response.body, value=jsontext.loads(data)))


def _varied(found: Sequence[Difference]) -> tuple[Difference, ...]:
    """At most so many differences, in order. Each fault is kept once before any is kept twice."""
    faults = [(each.blame.address, each.blame.cell and each.blame.cell[2]) if each.blame else None for each in found]
    firsts = {fault: place for place, fault in reversed(list(enumerate(faults)))}
    chosen = sorted(range(len(found)), key=lambda place: firsts[faults[place]] != place)[:MAX_DIFFERENCES]
    return tuple(found[place] for place in sorted(chosen))


def _line(request: Request) -> str:
    query = "?" + urlencode(request.query, safe=",:/[]", errors="replace") if request.query else ""
    procedure = f" {request.procedure.name}" if request.procedure else ""
    return f"{request.method} {request.path}{query}{procedure}"[:1024]
