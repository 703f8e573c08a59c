"""An environment as bytes, for a worker that shares no files with us."""

from functools import lru_cache

import msgspec
from msgspec import Struct

from reapipe import jsontext
from reapipe.catalog import Answers, Catalog
from reapipe.engine import environment as engine
from reapipe.environment import Environment
from reapipe.episodes.loading import Served
from reapipe.episodes.redirects import Redirects
from reapipe.jsontext import Json
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool


class _Packed(Struct, kw_only=True):
    name: str
    origin: str
    capture_sha256: str
    report: dict[str, Json]
    tools: tuple[Tool, ...]
    records: tuple[Record, ...]
    model: Model | None
    state_id: str
    writes: engine.Writes
    left_out: list[str]
    evidence_id: str
    answers: Answers
    limit: int
    strict: bool


def pack(environment: Environment) -> bytes:
    served = environment.served
    inner, presenter = served.environment, served.catalog.presenter
    packed = _Packed(
        name=served.name,
        origin=served.origin,
        capture_sha256=served.capture_sha256,
        report=served.state,
        tools=inner.router.tools,
        records=tuple(inner.recordings.by_ordinal.values()),
        model=inner.model,
        state_id=inner.state_id,
        writes=served.writes,
        left_out=[tool.name for tool in inner.tools if tool.name not in served.catalog],
        evidence_id=presenter.evidence_id,
        answers=presenter.answers,
        limit=presenter.limit,
        strict=served.strict is not None,
    )
    return jsontext.dumps(msgspec.to_builtins(packed))


@lru_cache(4)
def unpack(data: bytes) -> Environment:
    """A worker compiles an environment once, however many rollouts it runs."""
    packed = msgspec.convert(jsontext.loads(data), _Packed)
    inner = engine.Environment(
        packed.tools, packed.records, packed.model, state_id=packed.state_id, writes=packed.writes
    )
    catalog = Catalog(
        inner, exclude=packed.left_out, evidence_id=packed.evidence_id, answers=packed.answers, limit=packed.limit
    )
    redirects = Redirects(packed.records, packed.origin)
    served = Served(packed.name, inner, catalog, packed.report, packed.origin, redirects, packed.capture_sha256)
    return Environment(served.with_strict(packed.strict))
