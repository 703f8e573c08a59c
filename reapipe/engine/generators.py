"""Values that an application makes up, derived here from the state so that the same calls give the same answers."""

import hashlib
import posixpath
import sys
import uuid
from itertools import count

from reapipe.engine.indexes import Columns, Values
from reapipe.engine.scope import Scope
from reapipe.jsontext import dumps
from reapipe.model.expressions import Mint, Next, Unique
from reapipe.model.values import IDENTITY


def mint(node: Mint, scope: Scope) -> str:
    scope.minted += 1
    seed = f"{scope.salt}/{scope.state.writes}/{scope.minted}".encode()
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
    state, name = scope.state, sys.intern("/".join((*node.columns[0], *values)))
    held = (
        state.tables[table].highest(column, columns, values, ever=not node.reuses) for table, column in node.columns
    )
    result = max(*held, 0 if node.reuses else state.sequences.get(name, node.floor)) + node.step
    scope.state = state._replace(sequences={**state.sequences, name: result})
    return result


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
