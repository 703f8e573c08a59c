"""Each tool's recorded calls: as they travelled, as the tool takes them, and as the model does."""

from collections.abc import Mapping
from typing import NamedTuple

from reapipe.manifest.api import Api
from reapipe.model.exchange import Record


class Sample(NamedTuple):
    """One recorded call, at each level."""

    exchange: Record
    call: Record
    plain: Record

    @property
    def succeeded(self) -> bool:
        """The plain call's status counts, since some applications fail with a 200."""
        return self.plain.response.status < 400


def samples_of(api: Api) -> Mapping[str, list[Sample]]:
    exchanges, calls, plain = ({r.ordinal: r for r in records} for records in (api.exchanges, api.calls, api.plain))

    def sample(call: Record) -> Sample:
        return Sample(exchanges[int(call.ordinal)], call, plain.get(call.ordinal, call))

    return {tool.name: [sample(calls[ordinal]) for ordinal in tool.records] for tool in api.tools}
