"""A recording as its manifest reads it: at the level of tools, and at that of the model."""

from collections.abc import Sequence
from typing import NamedTuple, Self, TypeAlias

from msgspec.structs import replace

from reapipe.manifest.document import Manifest
from reapipe.model.conformance import Conformance
from reapipe.model.exchange import Pairs, Record
from reapipe.model.tools import Tool
from reapipe.wire import Wire

Targets: TypeAlias = dict[int, tuple[str, Pairs]]
"""The path and the query of each record, as they travelled."""


def targets_of(records: Sequence[Record]) -> Targets:
    return {int(record.ordinal): (record.request.path, record.request.query) for record in records}


class Api(NamedTuple):
    wire: Wire
    tools: Sequence[Tool]
    """What agents call."""
    calls: Sequence[Record]
    """The records that the tools cite."""
    operations: Sequence[Tool]
    """What the model learns and the engine runs."""
    plain: Sequence[Record]
    """The records that the operations cite."""
    targets: Targets
    exchanges: Sequence[Record] = ()
    """The records as they travelled."""
    former: Sequence[Tool] = ()
    """The tools that a dialect has replaced, such as `get_acme_books`. They cite `exchanges`, and can be called."""
    former_listed: Sequence[str] = ()
    """The names of the replaced tools that the pipeline file names or describes, which clients are shown."""
    openapi: Conformance | None = None

    def conformance(self) -> Conformance | None:
        """How the tools stand to the document. One that was added without a recording closes its gap too."""
        return self.openapi and self.openapi.served_by([tool for tool in self.tools if not tool.records])

    @classmethod
    def of(cls, manifest: Manifest, records: Sequence[Record]) -> Self:
        tools, dialects = manifest.tools, manifest.dialects
        if unnamed := {ordinal for tool in tools if tool.operation and not tool.procedure for ordinal in tool.records}:
            dialects = {"named-in-body": {"paths": [r.request.path for r in records if r.ordinal in unnamed]}}
        wire = Wire.load(dialects)
        calls = wire.calls(records)
        if unnamed:
            procedures = {call.ordinal: call.request.procedure for call in calls}
            tools = tuple(replace(tool, procedure=procedures.get(tool.records[0])) for tool in tools)
        operations, plain = manifest.operations or tools, wire.conventions.read(calls)
        return cls(
            wire=wire,
            tools=tools,
            calls=calls,
            operations=operations,
            plain=plain,
            targets=targets_of(records),
            exchanges=records,
            former=manifest.former,
            former_listed=manifest.former_listed,
            openapi=manifest.openapi,
        )
