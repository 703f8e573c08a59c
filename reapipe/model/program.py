"""The learned program: tables, shapes and one operation per tool."""

from __future__ import annotations

from typing import Final, Literal, TypeAlias

from msgspec import Struct

from reapipe.jsontext import Json
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Ordinal
from reapipe.model.expressions import TRUE, Absent, Caveat, Expr, Node
from reapipe.model.members import Member
from reapipe.model.schema_lines import Section
from reapipe.model.usage import Usage
from reapipe.model.values import Row

OnDelete = Literal["cascade", "clear", "keep"]

AS_RECORDED: Final = "as-recorded"
"""The name of a case that repeats an error which no check explains, for the very request that got it."""


class Reference(Struct, frozen=True, omit_defaults=True):
    table: str
    many: bool = False
    on_delete: OnDelete = "clear"
    """`keep` also says that the application lets this reference dangle."""
    blank: Json = None
    """What the column holds when it refers to nothing."""
    assumed: bool = False
    """Whether `on_delete` is convention, because no recorded delete showed it."""


class Table(Struct, frozen=True, omit_defaults=True):
    name: str
    key: tuple[str, ...]
    """The columns that tell rows apart. A document has none, and one row."""
    stable: bool = False
    """Whether the key is one column that never changes. A row's identity is then its key's text."""
    route: str | None = None
    """The path template that lists the rows."""
    collection: Expr | None = None
    """That path for one row."""
    stored: tuple[str, ...] = ()
    computed: dict[str, Expr] = {}
    references: dict[str, Reference] = {}
    """Stored and computed columns that hold the identities of other rows."""
    defaults: dict[str, Json] = {}
    fields: dict[str, Expr] = {}
    """What a filter or an order may name, by normal name."""
    label: str | None = None
    """The column by which a person knows a row."""
    rows: tuple[Row, ...] = ()
    """The rows there were when the capture began."""
    records: dict[str, tuple[Ordinal, ...]] = {}
    """The records that show each of those rows, by identity."""


class Insert(Node, frozen=True):
    table: str
    values: tuple[tuple[str, Expr], ...]
    name: str = "created"
    """The variable that holds the row afterwards."""
    when: Expr = TRUE


class Update(Node, frozen=True):
    table: str
    rows: Expr
    values: tuple[tuple[str, Expr], ...]
    """Worked out in order, with the row as it was as `row`."""
    when: Expr = TRUE


class Delete(Node, frozen=True):
    table: str
    rows: Expr
    when: Expr = TRUE


class ForEach(Node, frozen=True):
    """Effects for each `item` of a list. A variable that they set then holds a list."""

    items: Expr
    effects: tuple[Effect, ...]


Effect: TypeAlias = Insert | Update | Delete | ForEach


class SideEffect(Struct, frozen=True, omit_defaults=True):
    """A change that the application may make and the model cannot. What it could reach is doubted from then on."""

    table: str
    rows: Expr
    columns: tuple[str, ...]
    caveat: Caveat
    harmless: tuple[str, ...] | None = None
    """If given, it reaches only a row in which the call has changed some column other than these."""
    if_doubted: bool = False
    """Whether only a call that is itself doubted may have it."""


class View(Struct, frozen=True, omit_defaults=True):
    status: int
    body: Expr = Absent()
    headers: tuple[tuple[str, Expr], ...] = ()
    kind: Literal["empty", "json", "form", "multipart", "text", "binary", "unknown"] = "json"
    media_type: str = "application/json"
    prefix: str = ""


class Case(Struct, frozen=True, omit_defaults=True):
    """One outcome of a call. An error is a case with no effects."""

    name: str
    view: View
    when: Expr = TRUE
    effects: tuple[Effect, ...] = ()
    records: tuple[Ordinal, ...] = ()
    fails: bool = False
    borrowed: bool = False
    """Whether it was carried over from a sibling operation."""
    caveats: tuple[Caveat, ...] = ()
    """Reasons to doubt that the application has this outcome."""
    side_effects: tuple[SideEffect, ...] = ()


class Operation(Struct, frozen=True, omit_defaults=True):
    tool: str
    cases: tuple[Case, ...]
    """The first whose condition holds runs."""
    bindings: tuple[tuple[str, Expr], ...] = ()
    """Variables, worked out in order before any case: the rows that the request names, and its query."""
    members: dict[str, Json] = {}
    """An example of each body member that it takes beyond the recorded ones, by JSON pointer."""
    unexplained: tuple[str, ...] = ()
    """Dotted pointers to the parts of a request for which only a recording can answer."""
    verbatim: tuple[Ordinal, ...] = ()
    """Records from before the first write that the cases do not reproduce. They answer until the state changes."""
    usage: Usage | None = None
    """What its successful calls sent. A success for any other request is doubted."""
    declared: dict[str, Member] = {}
    """What the user's schema says of its requests."""


class LaterStart(Struct, frozen=True, omit_defaults=True):
    """The state that a later capture began in. Only what plays the recorded calls again uses it."""

    session: int
    clock: float
    """When that capture ended."""
    rows: dict[str, tuple[Row, ...]] = {}
    """Of each table that had others than in the start state."""
    sequences: dict[str, int] = {}
    """The last number that each had given, where the capture shows it."""


class Model(Struct, frozen=True, omit_defaults=True):
    coverage: tuple[Coverage, ...]
    tables: tuple[Table, ...] = ()
    shapes: dict[str, Expr] = {}
    operations: tuple[Operation, ...] = ()
    clock: float = 0
    """When the capture that shows the start state ended, in seconds since the epoch."""
    conflicts: tuple[str, ...] = ()
    """What changed between captures of the application, with no call to say why."""
    seed: str = ""
    """What new ids and tokens are drawn from, so that a rebuild draws the same. Without one, its Evidence's id is."""
    stamps: tuple[tuple[str, str], ...] = ()
    """The tables and columns that the user's rules fill from the clock or with a new token."""
    schema: tuple[Section, ...] = ()
    """The user's lines among the inferred ones, if it was learned with a schema."""
    origins: dict[str, tuple[str, ...]] = {}
    """Where each table came from before the user's schema had its say, if it was learned with a lock."""
    later_starts: tuple[LaterStart, ...] = ()
