"""Link tools to the operations of the model, where conventions make a tool's call into other calls."""

from bisect import bisect_right
from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.manifest.naming import named
from reapipe.model.exchange import Ordinal
from reapipe.model.tools import Tool


def linked(
    tools: Sequence[Tool], operations: Sequence[Tool], calls: Sequence[Ordinal]
) -> tuple[list[Tool], list[Tool]]:
    """Each tool with the operations that it uses, and each operation named after the first tool that leads with it.

    A tool whose calls a dialect answered by itself, every time, is left out.
    """
    made_by = {ordinal: tool.name for tool in tools for ordinal in tool.records}
    uses: dict[str, dict[int, None]] = {tool.name: {} for tool in tools}
    for ordinal, index in sorted((ordinal, index) for index, each in enumerate(operations) for ordinal in each.records):
        if name := made_by.get(calls[bisect_right(calls, ordinal) - 1]):
            uses[name][index] = None
    names: dict[int, str] = {}
    for name in sorted(filter(uses.get, uses), key=lambda name: len(uses[name]) > 1):
        names.setdefault(next(iter(uses[name])), name)
    unnamed = [each for index, each in enumerate(operations) if index not in names]
    by_records = {each.records: each.name for each in named(unnamed, taken=uses)}
    operations = [replace(each, name=names.get(i) or by_records[each.records]) for i, each in enumerate(operations)]
    used = {name: tuple(operations[index].name for index in indexes) for name, indexes in uses.items()}
    return (
        [
            replace(tool, uses=() if used[tool.name] == (tool.name,) else used[tool.name])
            for tool in tools
            if used[tool.name]
        ],
        sorted(operations, key=lambda each: (each.template, each.method, each.operation or "", each.records)),
    )
