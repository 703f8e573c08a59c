"""Say in a tool's coverage which rules have a part in its answers."""

from collections.abc import Iterator

from msgspec.structs import replace

from reapipe.model import expressions as e
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model


def with_rules_named(entry: Coverage, model: Model) -> Coverage:
    """Whether a tool that has rules is still `inexact` is for the judge to find out anew."""
    columns = dict(_ruled_columns(entry.tool, model))
    entry = replace(
        entry,
        rules=tuple(dict.fromkeys([*entry.rules, *columns.values()])),
        unexplained=tuple(value for value in entry.unexplained if value not in columns),
    )
    is_in_question = entry.rules and entry.source == "inexact"
    return replace(entry, source="state", reason=None, contradicted_by=None) if is_in_question else entry


def _ruled_columns(tool: str, model: Model) -> Iterator[tuple[str, str]]:
    """Each `table.column` that a tool's program reads and a rule computes, with the rule's name."""
    computed = {f"{table.name}.{name}": node for table in model.tables for name, node in table.computed.items()}
    pending: list[object] = [operation for operation in model.operations if operation.tool == tool]
    shapes = dict(model.shapes)
    while pending:
        for node in e.walk(pending.pop()):
            if isinstance(node, e.Show):
                pending.append(shapes.pop(node.shape, None))
            elif isinstance(node, e.Column):
                pending.append(formula := computed.pop(column := f"{node.table}.{node.name}", None))
                if isinstance(formula, e.Supplied):
                    yield column, formula.name
