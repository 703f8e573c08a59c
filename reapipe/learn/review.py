"""Say for each tool how it can be served, going by what its calls show."""

from collections.abc import Iterator, Mapping

from reapipe.learn.calls import is_download, is_lost
from reapipe.learn.confirmation import contradiction, is_confirmed
from reapipe.learn.context import LearningContext
from reapipe.learn.hints import Reason, hint_for
from reapipe.learn.operations import with_cases
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.drafts import ResponseLocation
from reapipe.learn.sessions import is_session_call, session_operation
from reapipe.model.coverage import Coverage, Kind, Source
from reapipe.model.exchange import Ordinal, Record
from reapipe.model.program import Operation
from reapipe.model.words import listed

_MOST_CITED, _MOST_NAMED = 20, 5
_RAN_OUT = "the search ran out of steps"


class Review:
    """What becomes of one tool's outline: the operation that the engine gets, and its entry in the coverage."""

    def __init__(self, learning: LearningContext, outline: Outline, records: Mapping[Ordinal, Record]) -> None:
        self._learning, self._outline, self._endpoint, self._records = learning, outline, outline.endpoint, records
        self._contradiction = None if self._endpoint.reads else contradiction(learning.timeline, outline)
        self._is_session_call = is_session_call(outline)
        self._source, self._reason = self._standing()

    @property
    def operation(self) -> Operation | None:
        """Of a tool that the state cannot answer for, that is its errors alone."""
        if self._is_session_call:
            return session_operation(self._outline)
        if self._is_modelled:
            return self._outline.operation
        errors = tuple(case for case in self._outline.operation.cases if case.fails)
        return with_cases(self._outline, errors) if errors else None

    @property
    def coverage(self) -> Coverage:
        endpoint, reason = self._endpoint, self._reason
        return Coverage(
            endpoint.tool.name,
            not (endpoint.reads or self._is_session_call),
            self._source,
            *self._kind(),
            reason=reason,
            hint=hint_for(self._outline, reason, self._learning, self._records) if reason else None,
            records=tuple(call.record.ordinal for call in endpoint.calls[:_MOST_CITED]),
            contradicted_by=self._contradiction.record.ordinal if self._contradiction else None,
            unexplained=tuple(dict.fromkeys(self._unexplained())),
            assumed=tuple(dict.fromkeys(self._assumed())),
        )

    @property
    def _is_modelled(self) -> bool:
        return self._source in ("state", "inferred")

    def _standing(self) -> tuple[Source, Reason | None]:
        reason = self._missing_call() or (self._read_gap() if self._endpoint.reads else self._write_gap())
        if reason is None or self._is_session_call:
            return "state", None
        return "recorded" if self._endpoint.reads else "inferred" if reason == "unconfirmed" else "withheld", reason

    def _missing_call(self) -> Reason | None:
        if self._outline.successes:
            return None
        lost = any(is_lost(self._records[ordinal]) for ordinal in self._endpoint.tool.records)
        return "body-unusable" if lost else "no-call"

    def _read_gap(self) -> Reason | None:
        endpoint, draft = self._endpoint, self._outline.draft
        bound = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
        loose = [pointer for pointer in endpoint.arguments if pointer[0] == "path" and pointer not in bound]
        if not all(draft and draft.explains(pointer) for pointer in loose):
            return "path-varies"
        if any(is_download(call.record) for call in self._outline.successes):
            return "own-text"
        if draft:
            return None if draft.sound else "list-differs"
        asks = any(call.options for call in self._outline.successes)
        if endpoint.locations and not (asks and all(map(self._is_a_snapshot, endpoint.locations))):
            return "own-text" if any(map(_is_own_text, endpoint.locations)) else None
        if asks and not endpoint.checks:
            return "query-body" if endpoint.tool.method == "POST" else "query-varies"
        return "no-identity" if self._learning.unexplained[endpoint] else None

    def _is_a_snapshot(self, location: ResponseLocation) -> bool:
        """Whether a location shows a document that follows neither the state nor the request."""
        table, writers = location.table, self._learning.timeline.writers
        written = any(not other.endpoint.reads for other in table.locations) or any(map(writers, table.entities))
        return not (table.key or table.computed or table.links or location.conditions or location.stale or written)

    def _write_gap(self) -> Reason | None:
        if self._contradiction:
            return "contradicted"
        if any(case.effects for case in self._outline.operation.cases):
            return None if is_confirmed(self._learning.timeline, self._outline) else "unconfirmed"
        if any(self._learning.timeline.born.get(call) for call in self._outline.successes):
            return "unexplained-change"
        return "no-observation" if self._endpoint.bindings else "no-state-target"

    def _unexplained(self) -> Iterator[str]:
        outline = self._outline
        yield from self._learning.unexplained[self._endpoint]
        for assignments in (step.assignments for plan in outline.plans.values() for step in plan.steps):
            yield from (f"{assignments.table.name}.{column}" for column in assignments.wrong)
        yield from (f"parameter {name}" for name in outline.operation.unexplained)
        for case in (case for case in outline.operation.cases if case.name == "as-recorded"):
            yield f"the {case.view.status} of record {case.records[0]}"
        if self._learning.budget.spent:
            yield _RAN_OUT
        elif unfinished := list(dict.fromkeys(self._unfinished())):
            yield f"{_RAN_OUT} for {listed(unfinished, _MOST_NAMED)}"

    def _unfinished(self) -> Iterator[str]:
        """The columns that the tool writes or shows, and that a longer search might have explained."""
        for assignments in (step.assignments for plan in self._outline.plans.values() for step in plan.steps):
            yield from (f"{assignments.table.name}.{column}" for column in assignments.unfinished)
        for location in self._endpoint.locations:
            table, shown = location.table, set(location.columns.values())
            yield from (f"{table.name}.{column}" for column in self._learning.unfinished[table] if column in shown)

    def _assumed(self) -> Iterator[str]:
        yield from self._learning.assumed[self._endpoint]
        if priors := self._outline.priors:
            yield f"priors: {', '.join(priors)}"
        if borrowed := dict.fromkeys(case.name for case in self._outline.operation.cases if case.borrowed):
            yield f"errors worded as on other tools: {', '.join(borrowed)}"

    def _kind(self) -> tuple[Kind, str | None]:
        """What sort of tool it is, and of which table."""
        draft, plans = self._outline.draft, self._outline.plans.values()
        if draft:
            return "list" if draft.location else "document", draft.table.name
        if self._endpoint.reads:
            location = next(iter(self._endpoint.locations), None)
            return "item" if location and location.key else "document", location.table.name if location else None
        if delete := next((delete for plan in plans for delete in plan.deletes), None):
            return "delete", delete.table
        steps = [step for plan in plans for step in plan.steps if step.assignments.values]
        if not steps:
            return "unknown", None
        written = max(steps, key=lambda step: step.main).assignments
        return "create" if written.inserts else "update" if written.table.key else "document-write", written.table.name


def _is_own_text(location: ResponseLocation) -> bool:
    """Whether a whole answer is a text that follows from nothing, no call writes, and some row never showed."""
    table, column = location.table, location.columns.get(())
    if (
        location.pointer
        or column not in table.stored
        or not all(isinstance(text, str) for text in table.values(column))
    ):
        return False
    changes = any(len(set(row.values(column))) > 1 or (row.born and column in row.cells) for row in table.entities)
    return not changes and any(column not in row.cells for row in table.entities)
