"""Choose the recording that answers a call."""

from collections.abc import Sequence

from reapipe.engine.answer import Answer
from reapipe.model.exchange import Record, Request
from reapipe.model.routing import Match
from reapipe.model.tools import Tool


class Recordings:
    def __init__(self, tools: Sequence[Tool], records: Sequence[Record]) -> None:
        by_ordinal = {record.ordinal: record for record in records}
        self.of = {tool.name: [by_ordinal[ordinal] for ordinal in tool.records] for tool in tools}

    def replay(self, match: Match, request: Request) -> Answer:
        """The tool's nearest recording."""
        cited = self.of[match.tool.name]
        record = next((record for record in cited if record.request == request), cited[0])
        return Answer(
            record.response, "recording", match.tool.name, record=record.ordinal, exact=record.request == request
        )
