"""What an expression is compiled to, and what the modules that compile one kind of node need of the compiler."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple, Protocol, TypeAlias, TypeGuard

from reapipe.engine.indexes import Columns, Values
from reapipe.engine.scope import Evaluate, Scope
from reapipe.jsontext import Json
from reapipe.model.expressions import Column, Expr
from reapipe.model.program import Table

Formula: TypeAlias = Callable[[Scope, Json], Json]
"""Takes the value of `row` beside the scope, since that variable is bound and read far more often than any other."""

Where: TypeAlias = Iterable[tuple[str, Expr]]


class Search(NamedTuple):
    """Some stored columns, and how to work out the values to look for in them."""

    columns: Columns
    values: Callable[[Scope, Json], Values]


class Compile(Protocol):
    @property
    def tables(self) -> Mapping[str, Table]: ...

    @property
    def shapes(self) -> Mapping[str, Expr]: ...

    def __call__(self, node: Expr) -> Evaluate: ...

    def formula(self, node: Expr) -> Formula: ...

    def reader(self, table: str, column: str) -> Formula: ...

    def renderer(self, shape: str) -> Formula: ...

    def search(self, table: str, where: Where) -> Search: ...

    def is_cell(self, node: Expr) -> TypeGuard[Column]: ...

    def is_computed(self, table: str, column: str) -> bool: ...
