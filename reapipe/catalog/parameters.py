"""The query parameters that a tool's program reads. It may have learned some from its siblings."""

from collections.abc import Mapping

from reapipe.model.expressions import Expr, Input, Query, Show, walk
from reapipe.model.program import Operation


class Parameters:
    def __init__(self, shapes: Mapping[str, Expr]) -> None:
        self._shapes = {name: _read_by(shape) for name, shape in shapes.items()}

    def of(self, operation: Operation | None) -> list[str]:
        """Those that an operation reads itself, and those of the shapes that it shows, however deep."""
        names, shown = _read_by(operation)
        for shape in shown:
            more, inner = self._shapes[shape]
            names += more
            shown += [name for name in inner if name not in shown]
        return names


def _read_by(part: object) -> tuple[list[str], list[str]]:
    """The parameters and the shapes that a part of a model names."""
    names: list[str] = []
    shown: list[str] = []
    for node in walk(part):
        if isinstance(node, Input) and node.pointer[:1] == ("query",):
            names += map(str, node.pointer[1:2])
        elif isinstance(node, Query):
            names += (name.removeprefix("query.") for name in node.parameters if name.startswith("query."))
        elif isinstance(node, Show):
            shown.append(node.shape)
    return names, shown
