"""The closed set of expressions in which every learned value is written."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

from msgspec import Struct, structs

from reapipe.jsontext import Json
from reapipe.model.exchange import Ordinal
from reapipe.model.usage import Usage
from reapipe.model.values import Pointer


class Node(Struct, frozen=True, omit_defaults=True, tag=str.lower, tag_field="is"):
    pass


class Const(Node, frozen=True):
    value: Json


class Absent(Node, frozen=True):
    """No value: a member or an item that is left out."""


class Input(Node, frozen=True):
    """A part of the request, under `path`, `query`, `body` or `header`."""

    pointer: Pointer


class Var(Node, frozen=True):
    name: str


class Get(Node, frozen=True):
    of: Expr
    pointer: Pointer


class Column(Node, frozen=True):
    """A stored or computed column of a row, or of each row in a list."""

    table: str
    name: str
    of: Expr = Var("row")


class Follow(Node, frozen=True):
    """The row that a reference names, or the rows that a list of references names."""

    table: str
    of: Expr


class Rows(Node, frozen=True):
    """The rows whose columns have, or as lists hold, the given values."""

    table: str
    where: tuple[tuple[str, Expr], ...] = ()


class Each(Node, frozen=True):
    """A value for each item of a list. Absent values are dropped, so this also filters."""

    of: Expr
    value: Expr
    name: str = "item"


Collation: TypeAlias = Literal["binary", "caseless", "natural", "numeric"]
Nulls: TypeAlias = Literal["low", "high", "first", "last"]
Role: TypeAlias = Literal["term", "expression", "other"]


class SortKey(Struct, frozen=True, omit_defaults=True):
    value: Expr
    descending: bool = False
    collation: Collation = "binary"
    nulls: Nulls = "low"
    ranks: tuple[Json, ...] = ()
    """The order of the values, where it is not their own."""


class Sorted(Node, frozen=True):
    of: Expr
    keys: tuple[SortKey, ...]
    """Each is worked out with the item as `row`."""


class Object(Node, frozen=True):
    members: tuple[tuple[str, Expr], ...]
    rest: Expr | None = None
    """An object of further members."""


class Items(Node, frozen=True):
    items: tuple[Expr, ...]


class Apply(Node, frozen=True):
    """One of the pure functions in `functions.py`."""

    function: str
    arguments: tuple[Expr, ...]


class If(Node, frozen=True):
    condition: Expr
    then: Expr
    otherwise: Expr = Absent()


class Template(Node, frozen=True):
    parts: tuple[Expr, ...]


class Show(Node, frozen=True):
    """A row, or each row in a list, as a shape spells it."""

    shape: str
    of: Expr


class Before(Node, frozen=True):
    """A value as it was before the call's effects."""

    of: Expr


class Now(Node, frozen=True):
    format: str
    offset: float = 0


class Mint(Node, frozen=True):
    """A token that looks random and derives from the state."""

    alphabet: str
    """The characters to draw from, or `uuid`."""
    length: int = 36
    after: str = ""
    """For tokens that ascend, the greatest one recorded."""
    per_request: bool = False
    """Whether it also derives from the request, as the id of an answer does."""


class Next(Node, frozen=True):
    """The next number of a sequence, which several tables may share, or which each parent has for itself."""

    columns: tuple[tuple[str, str], ...]
    per: tuple[tuple[str, Expr], ...] = ()
    floor: int = 0
    step: int = 1
    reuses: bool = False
    """Whether the number of a deleted last row is given out again."""


class Unique(Node, frozen=True):
    """A text, with a number added, before any file extension, if another row already has it."""

    table: str
    column: str
    of: Expr
    separator: str = "-"
    first: int = 2
    per: tuple[tuple[str, Expr], ...] = ()


Reason: TypeAlias = Literal["contradicted", "unexplained", "assumed", "novel", "inherited"]


class Caveat(Struct, frozen=True, omit_defaults=True):
    """What the capture lacks in support of a part of the model. An answer that uses that part is doubted."""

    reason: Reason
    note: str
    """What is in doubt, in words."""
    when: Expr = Const(True)
    """The calls that it applies to."""
    records: tuple[Ordinal, ...] = ()
    """The records that contradict the part."""
    after_writes: bool = False
    """Whether it spares the start state, in which the part was seen to be right."""


class Doubted(Node, frozen=True):
    """The value of `of`, which the capture does not bear out."""

    of: Expr
    caveat: Caveat


class Supplied(Node, frozen=True):
    """The value that one of the user's rules gives. It is put into a loaded model, and never stored."""

    name: str
    compile: Any
    """Gives its formula, for a compiler."""


class Rule(Struct, frozen=True, omit_defaults=True):
    """What one term of a filter means. A rule with no fields and no special values refuses the term."""

    fields: tuple[Expr, ...] = ()
    """A row passes if any of these does."""
    test: str = "eq"
    separator: str = ""
    """What stands between several values."""
    every: bool = False
    """Whether a row must match all of several values."""
    special: dict[str, Expr] = {}
    """Values that stand for a condition on the row, as `all` and `unread` do."""


class Default(Struct, frozen=True, omit_defaults=True):
    """A filter that applies unless the request has one of the terms that lift it."""

    condition: Expr
    lifted_by: tuple[str, ...] = ()


class Sorting(Struct, frozen=True, omit_defaults=True):
    default: tuple[SortKey, ...] = ()
    by: Expr = Absent()
    direction: Expr = Absent()
    named: dict[str, tuple[SortKey, ...]] = {}
    """What each recorded sort name means when no direction is given. One with no keys is refused."""
    style: SortKey = SortKey(Absent())
    """How to sort by a field that no recorded call sorted by."""
    ties: tuple[SortKey, ...] = ()
    ties_follow: bool = False
    """Whether ties turn round with the direction."""
    recorded: tuple[str, ...] | None = None
    """The names that recorded calls sorted by. Any other is doubted."""


class Paging(Struct, frozen=True, omit_defaults=True):
    limit: Expr = Absent()
    offset: Expr = Absent()
    """Worked out with the limit as `limit`."""
    after: Expr = Absent()
    """The value of `anchor` on the last row of the page before."""
    anchor: Expr = Absent()
    inclusive: bool = False
    """Whether `after` names the first row of this page instead."""


class Query(Node, frozen=True):
    """Filter, sort and page rows as the request asks.

    Gives the page's `rows`, `limit` and `offset`, the row `following` it, and all `matched` rows with their `total`.
    """

    table: str
    of: Expr
    parameters: dict[str, Role] = {}
    """What each part of the request is, by its dotted pointer."""
    rules: dict[str, Rule] = {}
    defaults: tuple[Default, ...] = ()
    sorting: Sorting = Sorting()
    paging: Paging = Paging()
    fields: dict[str, Expr] = {}
    """Names that mean another field in a filter than they would by convention."""
    open: bool = False
    """Whether a parameter that is not listed may filter by the field that it names."""
    recorded: dict[str, Usage] | None = None
    """What recorded calls filtered by, under each term's name. Any other filter is doubted."""


Expr: TypeAlias = (
    Const | Absent | Input | Var | Get | Column | Follow | Rows | Each | Sorted | Object | Items | Apply | If
    | Template | Show | Before | Now | Mint | Next | Unique | Query | Doubted | Supplied
)  # fmt: skip

ROW = Var("row")
NEW = Var("new")
"""The row being written, with the columns that have been worked out so far."""
TRUE = Const(True)

_LEAVES = frozenset({Const, Absent, Input, Var})
_T = TypeVar("_T")


def apply(function: str, *arguments: Expr) -> Apply:
    return Apply(function, arguments)


def where(of: Expr, condition: Expr, name: str = "row") -> Each:
    return Each(of, If(condition, Var(name)), name)


def walk(part: object) -> Iterator[Node]:
    """Every expression within a part of a model."""
    waiting = [part]
    while waiting:
        if type(part := waiting.pop()) is str:
            continue
        if type(part) is Column:
            yield part
            waiting.append(part.of)
        elif isinstance(part, Node):
            yield part
            if type(part) not in _LEAVES:
                waiting += structs.astuple(part)[::-1]
        elif isinstance(part, tuple):
            waiting += part[::-1]
        elif isinstance(part, Struct):
            waiting += structs.astuple(part)[::-1]
        elif isinstance(part, dict):
            waiting += reversed(part.values())


def rewrite(part: _T, change: Callable[[Any], Any]) -> _T:
    """A part of a model with `change` applied to each expression, the innermost first."""
    result: Any = part
    if type(part) is str:
        return part
    if isinstance(part, Struct) and not isinstance(part, Const):
        result = type(part)(*[rewrite(child, change) for child in structs.astuple(part)])
    elif isinstance(part, tuple):
        result = tuple(rewrite(child, change) for child in part)
    elif isinstance(part, dict):
        result = {name: rewrite(child, change) for name, child in part.items()}
    return change(result) if isinstance(result, Node) else result  # type: ignore[no-any-return]


def substitute(part: _T, old: Expr, new: Expr) -> _T:
    return rewrite(part, lambda node: new if node == old else node)
