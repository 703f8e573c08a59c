"""What rules can draw on of the capture and of the learned model, even where they replace its programs."""

from collections.abc import Sequence
from functools import cached_property

from reapipe.model import expressions as e
from reapipe.model.exchange import Record
from reapipe.model.program import Insert, Model
from reapipe.model.routing import match_of
from reapipe.model.tools import Tool
from reapipe.rules.calls import Call, Reply
from reapipe.rules.exchanges import call_of, reply_of


class Knowledge:
    def __init__(self, model: Model, tools: Sequence[Tool], records: Sequence[Record]) -> None:
        self._model, self._tools = model, {tool.name: tool for tool in tools}
        by_ordinal = {record.ordinal: record for record in records}
        self.records = {tool.name: [by_ordinal[ordinal] for ordinal in tool.records] for tool in tools}
        self.failures = [record.response for record in records if record.response.status >= 400]

    def exchanges(self, *names: str) -> list[tuple[Call, Reply]]:
        """The recorded calls of some tools with their replies, in order, as fresh copies."""
        found = [(record, self._tools[name]) for name in names for record in self.records[name]]
        return [
            (
                call_of(record.request, match_of(tool, record.request.path)),
                reply_of(record.response),
            )
            for record, tool in sorted(found, key=lambda pair: pair[0].ordinal)
        ]

    @cached_property
    def shapes(self) -> dict[str, dict[str, str]]:
        """The shape in which each tool shows a table's rows, by table. The tools that show one row come first."""
        kinds = {entry.tool: entry.kind for entry in self._model.coverage}
        found: dict[str, dict[str, str]] = {}
        for operation in sorted(self._model.operations, key=lambda one: kinds[one.tool] not in ("item", "document")):
            for node in e.walk(tuple(case.view for case in operation.cases if not case.fails)):
                if isinstance(node, e.Show) and (table := _table_of(self._model.shapes[node.shape])):
                    found.setdefault(table, {}).setdefault(operation.tool, node.shape)
        return found

    @cached_property
    def generators(self) -> dict[str, dict[str, e.Expr]]:
        """How the application numbers and dates a new row, by table and column."""
        found: dict[str, dict[str, e.Expr]] = {}
        for insert in (node for node in e.walk(self._model.operations) if isinstance(node, Insert)):
            for column, value in insert.values:
                if _is_generator(value):
                    found.setdefault(insert.table, {}).setdefault(column, value)
        return found


def _table_of(shape: e.Expr) -> str | None:
    return next((node.table for node in e.walk(shape) if isinstance(node, e.Column) and node.of == e.ROW), None)


def _is_generator(value: e.Expr) -> bool:
    """Whether it makes a value up, and needs nothing of the call."""
    nodes = list(e.walk(value))
    is_alone = not any(isinstance(node, e.Input | e.Var) and node != e.NEW for node in nodes)
    return is_alone and any(isinstance(node, e.Now | e.Mint | e.Next) for node in nodes)
