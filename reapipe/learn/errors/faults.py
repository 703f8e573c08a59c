"""What can be wrong with a call."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal, get_args

from reapipe.learn.rows.drafts import Binding, TableDraft
from reapipe.model.expressions import Expr, Input, substitute
from reapipe.model.inputs import name_of
from reapipe.model.values import Pointer

Fault = Literal[
    "as-recorded",
    "malformed-key",
    "missing-row",
    "forbidden",
    "wrong-type",
    "missing-member",
    "empty-member",
    "unknown-name",
    "bad-value",
    "missing-reference",
    "state",
    "stale",
    "duplicate",
    "in-use",
    "out-of-range",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)
"""In the order in which applications usually check for them."""


@dataclass(frozen=True, eq=False)
class Check:
    fault: Fault
    holds: Expr
    """Whether a call has the fault."""
    pointer: Pointer = ()
    """The part of the request at fault."""
    table: TableDraft | None = None
    column: str = ""
    binding: Binding | None = None
    expected: str = ""
    """The type, format or sort of name that was called for, or the state that was in the way."""
    facts: tuple[Expr, ...] = ()
    """What the answer may quote, besides the request."""
    doubt: float = 0
    """How much the answer must speak for it to be believed."""

    @property
    def member(self) -> str:
        """The name under which the faulty value was sent. A part of a path has none."""
        return name_of(self.pointer[1:]) if self.pointer[:1] != ("path",) else ""

    def moved(self, pointer: Pointer) -> Check:
        """The same check of another part of the request."""
        holds, facts = substitute((self.holds, self.facts), Input(self.pointer), Input(pointer))
        return replace(self, holds=holds, facts=facts, pointer=pointer)
