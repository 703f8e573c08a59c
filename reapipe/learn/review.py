"""Replay the capture through the engine, and say for each tool how far the model can be trusted."""

from msgspec.structs import replace

from reapipe.engine.operations import CompiledOperation
from reapipe.engine.scope import Scope, Unanswerable
from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call
from reapipe.learn.hints import hint_for
from reapipe.learn.operations import Outline
from reapipe.learn.rows.drafts import Entity
from reapipe.learn.workshop import Workshop
from reapipe.model.clocks import read_clock
from reapipe.model.coverage import Coverage, Kind, Source
from reapipe.model.program import Operation
from reapipe.model.values import ABSENT, same

_MOST_CITED = 20


class Review:
    """One tool's calls, replayed."""

    def __init__(self, workshop: Workshop, outline: Outline) -> None:
        self._workshop, self._outline, self._endpoint = workshop, outline, outline.endpoint
        self.differing = self._replay(outline.operation) if outline.operation else list(self._endpoint.calls)
        self.coverage = self._judge()

    @property
    def operation(self) -> Operation | None:
        if self._outline.operation is None or self.coverage.source in ("recorded", "withheld"):
            return None
        start = self._workshop.timeline.calls
        first_write = next((call.time for call in start if call.writes), len(start))
        early = [
            call for call in self.differing if call.time < first_write and not self._outline.operation.cases[-1].effects
        ]
        return replace(self._outline.operation, verbatim=tuple(call.record.ordinal for call in early))

    def _replay(self, operation: Operation) -> list[Call]:
        """The calls whose answers differ, each run from the state before it."""
        compiled, timeline = CompiledOperation(self._workshop.compile, operation), self._workshop.timeline
        differing = []
        for call in self._endpoint.calls:
            idle = self._endpoint.reads and not any(case.effects for case in operation.cases)
            scope = Scope(
                timeline.after(call) if idle else timeline.before(call), call.inputs, call.record.started or 0
            )
            try:
                _, response = compiled.run(scope)
            except (Unanswerable, RecursionError):
                differing.append(call)
                continue
            answer = ABSENT if response.body.kind == "empty" else response.body.value
            if response.status != call.status or not _agree(answer, call.answer, makes=scope.minted > 0 or not idle):
                differing.append(call)
        return differing

    def _judge(self) -> Coverage:
        endpoint, outline, workshop = self._endpoint, self._outline, self._workshop
        source, reason = self._read_standing() if endpoint.reads else self._write_standing()
        unexplained = list(workshop.unexplained[endpoint])
        unexplained += [
            f"{step.assignments.kind.name}.{column}"
            for plan in outline.plans.values()
            for step in plan.steps
            for column in step.assignments.wrong
        ]
        unexplained += [f"parameter {name}" for name in (outline.draft.unexplained if outline.draft else ())]
        if outline.operation and source == "state":
            unexplained += [f"the answer of record {call.record.ordinal}" for call in self.differing[:5]]
        if workshop.budget.spent:
            unexplained.append("the search ran out of steps")
        assumed = list(workshop.assumed[endpoint])
        borrowed = dict.fromkeys(
            case.name for case in (outline.operation.cases if outline.operation else ()) if case.borrowed
        )
        assumed += [f"errors worded as on other tools: {', '.join(borrowed)}"] * bool(borrowed)
        kind, table = self._kind()
        return Coverage(
            endpoint.tool.name,
            not endpoint.reads,
            source,
            kind,
            table,
            reason,
            hint_for(workshop, outline, reason) if reason else None,
            tuple(call.record.ordinal for call in endpoint.calls[:_MOST_CITED]),
            self.differing[0].record.ordinal if reason == "contradicted" else None,
            tuple(dict.fromkeys(unexplained)),
            tuple(dict.fromkeys(assumed)),
        )

    def _read_standing(self) -> tuple[Source, str | None]:
        outline, endpoint = self._outline, self._endpoint
        if not outline.operation:
            return "recorded", "no-call" if endpoint.calls else "body-unusable"
        successes = outline.successes
        bound = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
        loose = [pointer for pointer in endpoint.arguments if pointer[0] == "path" and pointer not in bound]
        if not all(outline.draft and outline.draft.explains(pointer) for pointer in loose):
            return "recorded", "path-varies"
        if outline.draft:
            return ("state", None) if outline.draft.sound else ("recorded", "list-differs")
        if not endpoint.sites and (self._workshop.unexplained[endpoint] or any(call.options for call in successes)):
            return "recorded", "query-body" if endpoint.tool.method == "POST" else "query-varies" if any(
                c.options for c in successes
            ) else "no-identity"
        return "state", None

    def _write_standing(self) -> tuple[Source, str | None]:
        outline = self._outline
        if not outline.operation:
            return "withheld", "no-call" if self._endpoint.calls else "body-unusable"
        if not any(case.effects for case in outline.operation.cases):
            return "withheld", "no-observation" if self._endpoint.bindings else "no-state-target"
        touched = [pair for plan in outline.plans.values() for pair in plan.touched]
        if any(self._is_read_back(call, entity) for call, entity in touched):
            return "state", None
        return "inferred", "unconfirmed"

    def _is_read_back(self, call: Call, entity: Entity) -> bool:
        later = [other for other in self._workshop.timeline.calls[call.time + 1 :] if other.endpoint.reads]
        if entity.died is not call:
            return any(sighting.call.time > call.time and sighting.call.endpoint.reads for sighting in entity.sightings)
        listing = {site.endpoint for site in entity.kind.sites}
        return any(
            other.endpoint in listing and (not other.failed or any(entity in rows for rows in other.named.values()))
            for other in later
        )

    def _kind(self) -> tuple[Kind, str | None]:
        outline, endpoint = self._outline, self._endpoint
        if endpoint.reads:
            if outline.draft:
                return "list" if outline.draft.site else "document", outline.draft.kind.name
            if (site := next(iter(endpoint.sites), None)) is None:
                return "document", None
            return "item" if site.key else "document", site.kind.name
        steps = sorted(
            (step for plan in outline.plans.values() for step in plan.steps if step.assignments.values),
            key=lambda step: not step.main,
        )
        for effect in (effect for plan in outline.plans.values() for effect in plan.deletes):
            return "delete", effect.table
        for step in steps:
            kind = step.assignments.kind
            return "create" if step.assignments.inserts else "update" if kind.key else "document-write", kind.name
        return "unknown", None


def _agree(ours: Json, theirs: Json, makes: bool) -> bool:
    """Whether two answers are equal, but for the clocks and tokens that a call makes up."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours.keys() == theirs.keys() and all(_agree(ours[name], theirs[name], makes) for name in ours)
    if isinstance(ours, list) and isinstance(theirs, list):
        return len(ours) == len(theirs) and all(_agree(a, b, makes) for a, b in zip(ours, theirs, strict=True))
    if same(ours, theirs):
        return True
    if (a := read_clock(ours)) and (b := read_clock(theirs)):
        return abs(a.seconds - b.seconds) < 5
    return makes and isinstance(ours, str) and isinstance(theirs, str) and _masked(ours) == _masked(theirs)


def _masked(value: str) -> str:
    return conventions.MADE_UP.sub("", value)
