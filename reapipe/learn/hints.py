"""Say which calls to record next, so that a gap closes."""

from collections.abc import Mapping, Sequence
from typing import Literal

from reapipe.learn.context import LearningContext
from reapipe.learn.outlines import Outline
from reapipe.learn.rows.drafts import Endpoint, TableDraft
from reapipe.model.exchange import Ordinal, Record
from reapipe.model.tools import Parameter

Reason = Literal[
    "no-call",
    "body-unusable",
    "unconfirmed",
    "contradicted",
    "no-observation",
    "no-state-target",
    "unexplained-change",
    "path-varies",
    "query-varies",
    "query-body",
    "list-differs",
    "no-identity",
    "own-text",
]
"""Why a tool does not answer from the state."""

_HINTS: dict[Reason, str] = {
    "no-call": "Record a call of {call} that succeeds{then_reads}.",
    "body-unusable": "The HAR lacks the {lost} bodies of {call}. Export it again with them, or use `reapipe record`.",
    "unconfirmed": "Record {call} again{then_reads}.",
    "contradicted": "Record {call} twice more, each time waiting until the change has taken hold{then_reads}.",
    "no-observation": "Record {reads}, then {call} so that it changes something, then the same reads again.",
    "no-state-target": "Record {reads}, then {call}, then the same reads again.",
    "unexplained-change": "Record {call} twice more, each time between {reads}.",
    "path-varies": "Record the list of the things that the path of {call} names{such_as}, then {call} for two of them.",
    "query-varies": "Record {call} with each value that agents will need. Only recordings answer it.",
    "query-body": "Record {call} with each body that agents will need. Only recordings answer it.",
    "list-differs": "Record {call} with no filter and every page, then with each parameter alone.",
    "no-identity": "Record the lists that {call} is worked out from, or name its table's key in the pipeline file.",
    "own-text": "Record {call} for each row that agents will need.",
}


def hint_for(outline: Outline, reason: Reason, learning: LearningContext, records: Mapping[Ordinal, Record]) -> str:
    """It names only routes that were recorded. Where a write's body was lost, more reads would not help."""
    endpoint = outline.endpoint
    lacks_request = any(records[ordinal].request.body.kind == "unknown" for ordinal in endpoint.tool.records)
    reads = _reads_of(_written(outline, learning.tables))
    lists = (other for other in learning.endpoints if other.reads and other.route == _collection(endpoint))
    return _HINTS["body-unusable" if lacks_request and not endpoint.reads else reason].format(
        call=_named(endpoint),
        lost="request" if lacks_request else "response",
        reads=reads,
        then_reads="" if endpoint.reads else f", then {reads}",
        such_as=next((f", such as {_named(other)}" for other in lists), ""),
    )


def _named(endpoint: Endpoint) -> str:
    return endpoint.tool.operation or f"{endpoint.tool.method} {endpoint.tool.template}"


def _reads_of(table: TableDraft | None) -> str:
    """The recorded reads that show what a tool writes."""
    locations = (
        [location for location in table.locations if location.endpoint.reads and not location.parent] if table else []
    )
    commonest = {
        location.listed: _named(location.endpoint)
        for location in sorted(locations, key=lambda location: len(location.observations))
    }
    return " and ".join(dict.fromkeys(commonest.values())) or "a read of what it writes"


def _written(outline: Outline, tables: Sequence[TableDraft]) -> TableDraft | None:
    touched = [entity.table for plan in outline.plans.values() for _, entity in plan.touched]
    named = [table for table in tables if table.likeness(outline.endpoint.noun) == 1]
    return next(iter([*touched, *named, *(binding.table for binding in reversed(outline.endpoint.bindings))]), None)


def _collection(endpoint: Endpoint) -> tuple[str | None, ...] | None:
    """The route up to the first parameter that names no known row."""
    bound = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
    segments = endpoint.tool.segments
    loose = (n for n, part in enumerate(segments) if isinstance(part, Parameter) and ("path", part.name) not in bound)
    return endpoint.route[: next(loose, 0)] or None
