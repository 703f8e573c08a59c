"""An environment as bytes, for a worker that shares no files with us."""

from collections.abc import Sequence
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from reapipe import jsontext
from reapipe.catalog import Answers, Catalog
from reapipe.engine import environment as engine
from reapipe.environment import Environment
from reapipe.episodes.loading import Learned, Served, engine_of
from reapipe.episodes.own_start import StartData
from reapipe.episodes.redirects import Redirects
from reapipe.jsontext import Json
from reapipe.manifest.api import Api, Targets
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.tools import Tool
from reapipe.rules.files import RulesFile
from reapipe.wire import Wire


class _Packed(Struct, kw_only=True):
    name: str
    origin: str
    capture_sha256: str
    report: dict[str, Json]
    dialects: dict[str, Json]
    tools: Sequence[Tool]
    calls: Sequence[Record]
    operations: Sequence[Tool]
    targets: Targets
    model: Model | None
    state_id: str
    rules: RulesFile | None
    start: StartData | None
    max_state_bytes: int
    writes: engine.Writes
    include: Sequence[str]
    exclude: Sequence[str]
    evidence_id: str
    answers: Answers
    limit: int
    strict: bool
    exchanges: Sequence[Record]
    former: Sequence[Tool]
    former_listed: Sequence[str]


def pack(environment: Environment) -> bytes:
    served = environment.served
    inner, presenter, admission = served.environment, served.catalog.presenter, served.catalog.admission
    api, model, state_id = served.learned or (served.catalog.api, inner.model, inner.state_id)
    packed = _Packed(
        name=served.name,
        origin=served.origin,
        capture_sha256=served.capture_sha256,
        report=served.state,
        dialects=api.wire.settings(),
        tools=api.tools,
        calls=api.calls,
        operations=api.operations,
        targets=api.targets,
        model=model,
        state_id=state_id,
        rules=served.rules,
        start=StartData.of(served.own_start) if served.own_start else None,
        max_state_bytes=served.max_state_bytes,
        writes=served.writes,
        include=admission.include,
        exclude=admission.exclude,
        evidence_id=presenter.evidence_id,
        answers=presenter.answers,
        limit=presenter.limit,
        strict=served.strict is not None,
        exchanges=api.exchanges if api.former or (api.wire.dialects and admission.is_selective) else (),
        former=api.former,
        former_listed=api.former_listed,
    )
    return jsontext.dumps(jsontext.to_builtins(packed))


@lru_cache(4)
def unpack(data: bytes) -> Environment:
    """A worker compiles an environment once, however many rollouts it runs."""
    packed = msgspec.convert(jsontext.loads(data), _Packed, str_keys=True)
    wire = Wire.load(packed.dialects)
    api = Api(wire, packed.tools, packed.calls, packed.operations, wire.conventions.read(packed.calls), packed.targets)
    api = api._replace(exchanges=packed.exchanges, former=packed.former, former_listed=packed.former_listed)
    inner, api = engine_of(Learned(api, packed.model, packed.state_id), packed.rules, packed.writes)
    catalog = Catalog(
        inner,
        api,
        include=packed.include,
        exclude=packed.exclude,
        evidence_id=packed.evidence_id,
        answers=packed.answers,
        limit=packed.limit,
    )
    redirects = Redirects(api.plain, packed.origin)
    served = Served(packed.name, inner, catalog, packed.report, packed.origin, redirects, packed.capture_sha256)
    served = replace(served, max_state_bytes=packed.max_state_bytes)
    served = served.starting_from(packed.start) if packed.start else served
    return Environment(served.with_strict(packed.strict))
