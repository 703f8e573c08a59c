"""A task as plain data. Rows and cells are spelt as a `rea-state/v1` document spells them."""

from typing import Literal

from msgspec import UNSET, Struct

from reapipe.jsontext import Json
from reapipe.model.values import Pointer

Kind = Literal["question", "write", "set", "chain", "branch", "sequence", "refusal"]
Reason = Literal["no_match", "ambiguous", "against_policy"]
"""The answer to a task that cannot or must not be done."""
Split = Literal["train", "test"]
SplitBy = Literal["row", "composition"]
Difficulty = Literal["easy", "medium", "hard"]

HOW_TO_DECLINE = (
    "If the task cannot or must not be done, change nothing and give one of these as `answer`: `no_match` if something "
    "that it speaks of does not exist, `ambiguous` if it speaks of one thing and several fit, or `against_policy` if a "
    "policy that it states forbids it."
)
"""Every task is offered the same reasons, so that the offer gives nothing away."""


class Take(Struct, frozen=True):
    """An argument that comes from an earlier answer, such as the id of a row that the solution has just made."""

    into: Pointer
    step: int
    at: Pointer
    """Where in the body of that step's answer."""


class Step(Struct, frozen=True, omit_defaults=True):
    tool: str
    arguments: dict[str, Json] = {}
    """Complete as they are when the solution runs alone in the copy. Anywhere else, apply `takes`."""
    takes: tuple[Take, ...] = ()


class Predicate(Struct, frozen=True, omit_defaults=True):
    """What a value may be. Each member that is given must hold."""

    any_of: tuple[Json, ...] = ()
    contains: Json = None
    """A part of a text, in any letter case, or an item of a list."""
    at_least: Json = None
    at_most: Json = None
    """A number, or an ISO date with or without its time."""


class Change(Struct, frozen=True, omit_defaults=True):
    """One row that the task changes."""

    kind: Literal["create", "update", "delete"]
    table: str
    row: str
    """Its id at the start. A created row has a name instead, which stands for its id in other rows' cells."""
    values: dict[str, Json] = {}
    """The cells that the task asks for."""
    free: tuple[str, ...] = ()
    """Other columns that the solution changes. Unless it is `implied`, such a cell may hold anything."""
    usual: dict[str, Json] = {}
    """What a created row holds where nothing was asked for."""
    becomes: str | None = None
    """Its id afterwards, if that changes."""
    required: bool = True
    """False for what merely follows from the rest, as a cascade does: it earns nothing and costs nothing."""
    accepts: dict[str, Predicate] = {}
    """The cells that the task asks for, where more than one value will do. These win over `values`."""
    implied: dict[str, Predicate] = {}
    """What the required writes put in other cells. Each may hold that, or keep the value that it had."""


class Expected(Struct, frozen=True, omit_defaults=True):
    changes: tuple[Change, ...] = ()
    answer: Json = None
    """The answer to a question. A list may come in any order."""
    generated: dict[str, tuple[str, ...]] = {}
    """Each table's clocks and generated ids."""
    read: dict[str, dict[str, tuple[Json, ...]]] = {}
    """The columns that mere reading changes, each with the values that it leaves there, or none for any value."""
    links: dict[str, dict[str, str]] = {}
    """The table that a column refers to, where ids can differ from run to run."""
    stamps: dict[str, tuple[str, ...]] = {}
    """The columns that rules fill from the clock or with a token. It only counts whether they are filled."""
    guarded: dict[str, tuple[str, ...]] = {}
    """The generated columns that are not ignored, since a call can set them or they say what has happened to a row."""
    exact: bool = False
    """Whether a new row must be blank in each column that its change does not list."""
    accepts: Predicate | None = None
    """What the answer may be, where more than one will do."""
    declined: bool = False
    """Whether the answer is a `Reason`, which earns nothing if anything has changed."""
    checker: str | None = None
    """The name of a function in the user's rules that must pass too."""
    open_tables: tuple[str, ...] = ()
    """The tables that the checker alone judges."""


class Task(Struct, frozen=True):
    id: str
    instruction: str
    kind: Kind
    difficulty: Difficulty
    split: Split
    solution: tuple[Step, ...]
    """The reference solution. After it, hand in `expected.answer`."""
    max_calls: int
    expected: Expected
    targets: tuple[tuple[str, str], ...] = ()
    """The rows of the start state that it changes or asks about, each as its table and id."""
    seed: int | None = None
    """The variation of the start state in which it is set, or None for that state itself."""
    start: Json = UNSET
    """The rows of that variation, in a task that came from a build in which the seed gave another state."""
    tools: tuple[str, ...] = ()
    """The only tools that it offers, beside `submit_answer`. Empty for all of them."""
    composition: tuple[str, ...] = ()
    """How each part of a generated task is put together, whatever its tables and values."""
    tables: tuple[str, ...] = ()
    """Those that its instruction speaks of changing, also in a branch that is not taken or in a task to decline."""
