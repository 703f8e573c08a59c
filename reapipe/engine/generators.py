"""Values that an application makes up, derived here from the state so that the same calls give the same answers."""

import hashlib
import posixpath
import sys
import uuid
from itertools import count

from msgspec.structs import replace

from reapipe.engine.finding import compile_search
from reapipe.engine.formulas import Compile, Formula
from reapipe.engine.indexes import Columns, Values
from reapipe.engine.scope import Scope
from reapipe.engine.state import RowSet
from reapipe.jsontext import Json, dumps
from reapipe.model.clocks import write_clock
from reapipe.model.expressions import Mint, Next, Now, Unique
from reapipe.model.values import IDENTITY

TOKEN_SERIES = "#tokens"
"""The sequence that gives start data tokens of its own, since its rows may hold those that another state drew."""


def compile_now(compile: Compile, node: Now) -> Formula:
    return lambda scope, row: write_clock(scope.now + node.offset, node.format)


def compile_mint(compile: Compile, node: Mint) -> Formula:
    return lambda scope, row: mint(node, scope)


def compile_next(compile: Compile, node: Next) -> Formula:
    (columns, values), tables = compile_search(compile, None, node.per), compile.tables
    recorded = [(RowSet.of(tables[table].rows), name) for table, name in node.columns if table in tables]

    def number(scope: Scope, row: Json) -> int:
        """A recorded row's number stays taken, though the state may have lost all trace of that row."""
        parent = values(scope, row)
        floor = max([node.floor, *(rows.highest(name, columns, parent) for rows, name in recorded)])
        return next_number(replace(node, floor=floor), scope, columns, parent)

    return number


def compile_unique(compile: Compile, node: Unique) -> Formula:
    of, (columns, values) = compile.formula(node.of), compile_search(compile, None, node.per)

    def unique(scope: Scope, row: Json) -> Json:
        stem = of(scope, row)
        return unique_text(node, scope, stem, columns, values(scope, row)) if type(stem) is str else stem

    return unique


def mint(node: Mint, scope: Scope) -> str:
    scope.minted += 1
    seed = f"{scope.salt}/{scope.state.writes}/{scope.minted}".encode()
    seed += b"/%d" % series if (series := scope.state.sequences.get(TOKEN_SERIES)) else b""
    seed += dumps([scope.inputs.get(part) for part in ("url", "query", "body")]) if node.per_request else b""
    noise = hashlib.shake_256(seed).digest(node.length + 16)
    if node.alphabet == "uuid":
        return str(uuid.UUID(bytes=noise[:16], version=4))
    token = "".join(node.alphabet[byte % len(node.alphabet)] for byte in noise[: node.length])
    if not node.after:
        return token
    head = _advance(node.after[: max(8, node.length * 2 // 3)], node.alphabet, scope.state.writes * 64 + scope.minted)
    return head + token[len(head) :]


def next_number(node: Next, scope: Scope, columns: Columns, values: Values) -> int:
    state, name = scope.state, sequence_name(node, values)
    held = (
        state.tables[table].highest(column, columns, values, ever=not node.reuses) for table, column in node.columns
    )
    result = max(*held, 0 if node.reuses else state.sequences.get(name, node.floor)) + node.step
    scope.state = state._replace(sequences={**state.sequences, name: result})
    return result


def sequence_name(node: Next, values: Values) -> str:
    return sys.intern("/".join((*node.columns[0], *values)))


def unique_text(node: Unique, scope: Scope, wanted: str, columns: Columns, values: Values) -> str:
    rows, own = scope.state.tables[node.table], (scope.variables.get("new") or {}).get(IDENTITY)
    candidate, numbers, (stem, ending) = wanted, count(node.first), posixpath.splitext(wanted)
    while any(row[IDENTITY] != own for row in rows.where((node.column, *columns), (candidate, *values))):
        candidate = f"{stem}{node.separator}{next(numbers)}{ending}"
    return candidate


def _advance(token: str, alphabet: str, steps: int) -> str:
    """The token that sorts `steps` places later."""
    characters = []
    for character in reversed(token):
        steps, place = divmod(alphabet.find(character) + steps, len(alphabet))
        characters.append(alphabet[place])
    return "".join(reversed(characters))
