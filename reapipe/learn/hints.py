"""Say which calls to record next, so that a gap closes."""

from collections.abc import Sequence
from typing import Literal

from reapipe.learn.operations import Outline
from reapipe.learn.rows.drafts import Endpoint, Kind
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
    "body-unusable": "Record {call} again with a recorder that keeps whole request and response bodies{then_reads}.",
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


def hint_for(outline: Outline, reason: Reason, kinds: Sequence[Kind]) -> str:
    endpoint = outline.endpoint
    reads, collection = _reads_of(endpoint, _written(outline, kinds)), _collection(endpoint)
    return _HINTS[reason].format(
        call=_named(endpoint),
        reads=reads,
        then_reads="" if endpoint.reads else f", then {reads}",
        such_as=f", such as GET {collection}" if collection else "",
    )


def _named(endpoint: Endpoint) -> str:
    return endpoint.tool.operation or f"{endpoint.tool.method} {endpoint.tool.template}"


def _reads_of(endpoint: Endpoint, kind: Kind | None) -> str:
    """The reads that show what a tool writes: recorded ones where there are any, and otherwise a likely one."""
    sites = [site for site in kind.sites if site.endpoint.reads and not site.parent] if kind else []
    commonest = {site.listed: _named(site.endpoint) for site in sorted(sites, key=lambda site: len(site.sightings))}
    likely = "" if endpoint.tool.operation else f", such as GET {endpoint.tool.template}"
    return " and ".join(dict.fromkeys(commonest.values())) or f"a read of what it writes{likely}"


def _written(outline: Outline, kinds: Sequence[Kind]) -> Kind | None:
    touched = [entity.kind for plan in outline.plans.values() for _, entity in plan.touched]
    named = [kind for kind in kinds if kind.likeness(outline.endpoint.noun) == 1]
    return next(iter([*touched, *named, *(binding.kind for binding in reversed(outline.endpoint.bindings))]), None)


def _collection(endpoint: Endpoint) -> str:
    """The route up to the first parameter that names no known row."""
    bound = {pointer for binding in endpoint.bindings for pointer in binding.pointers}
    segments = endpoint.tool.segments
    loose = (n for n, part in enumerate(segments) if isinstance(part, Parameter) and ("path", part.name) not in bound)
    return "".join(f"/{part}" for part in segments[: next(loose, 0)])
