"""Work out from an expression's text what its value depends on, and so how long that value may be kept."""

from collections.abc import Hashable, Iterable, Mapping

from reapipe.model import expressions as e
from reapipe.model.program import Table

_ROW = frozenset([e.ROW.name])


class Reads:
    """What some expressions of `row` read, through every shape and computed column that they use."""

    def __init__(self, tables: Mapping[str, Table], shapes: Mapping[str, e.Expr], nodes: Iterable[e.Expr]) -> None:
        self._tables, self._shapes = tables, shapes
        self._settled: dict[Hashable, bool] = {}
        self.tables: set[str] = set()
        self.clock = self.start = False
        """Whether they read the clock, and whether they ask if the state is the start state."""
        self.columns: set[str] = set()
        """The names of the columns that they read, in any table."""
        self.outer: list[e.Expr] = []
        """Their parts that are the same for every row: values of the request, and of variables other than `row`."""
        self.shows = False
        """Whether they use a shape."""
        self.are_known = all(self._note(node, _ROW) for node in nodes)
        """Whether they read nothing but the above. They may if they hold a kind of node that `_note` does not name."""

    def _note(self, node: e.Expr, bound: frozenset[str]) -> bool:
        parts: list[e.Expr] = []
        inner: list[e.Expr] = []
        name = e.ROW.name
        match node:
            case e.Var(variable) | e.Column(of=e.Var(variable)) if variable not in bound:
                self.outer.append(node)
            case e.Input():
                self.outer.append(node)
            case e.Const() | e.Absent() | e.Var():
                pass
            case e.Now():
                self.clock = True
            case e.Get():
                self.columns.update(map(str, node.pointer))
                parts = [node.of]
            case e.Doubted():
                parts, self.start = [node.of, node.caveat.when], self.start or node.caveat.after_writes
            case e.Column():
                self.columns.add(node.name)
                return self._note(node.of, bound) and self._column(node.table, node.name)
            case e.Show():
                self.shows = True
                return self._note(node.of, bound) and self._definition(node.shape, self._shapes[node.shape])
            case e.Follow():
                self.tables.add(node.table)
                parts = [node.of]
            case e.Rows():
                self.tables.add(node.table)
                parts = [value for _, value in node.where]
                inner = [e.Column(node.table, column) for column, _ in node.where]
            case e.Each():
                parts, inner, name = [node.of], [node.value], node.name
            case e.Sorted():
                parts, inner = [node.of], [key.value for key in node.keys]
            case e.Object():
                parts = [*(value for _, value in node.members), node.rest or e.Absent()]
            case e.Items(items) | e.Template(items) | e.Apply(_, items):
                parts = [*items]
            case e.If():
                parts = [node.condition, node.then, node.otherwise]
            case _:
                return False
        within = bound | {name}
        return all(self._note(p, bound) for p in parts) and all(self._note(p, within) for p in inner)

    def _column(self, table: str, column: str) -> bool:
        computed = self._tables[table].computed if table in self._tables else {}
        return column not in computed or self._definition((table, column), computed[column])

    def _definition(self, name: Hashable, body: e.Expr) -> bool:
        """One that uses itself counts as unsettled, since where it is cut off depends on the way in."""
        if name not in self._settled:
            self._settled[name] = False
            self._settled[name] = self._note(body, _ROW)
        return self._settled[name]
