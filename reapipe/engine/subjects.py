"""Which rows a call was about: those that it made, or else the last that its request named."""

from reapipe.engine.scope import Scope
from reapipe.model.coverage import Coverage
from reapipe.model.values import IDENTITY, POSITION, as_list

_OF_ROWS = ("item", "create", "update", "delete")


def subjects_of(scope: Scope, entry: Coverage) -> tuple[str, ...]:
    """Their identities, once the call has run in this scope."""
    if entry.kind not in _OF_ROWS or entry.table not in scope.state.tables:
        return ()
    held = (scope.state if entry.kind == "create" else scope.before).tables[entry.table]
    for value in reversed(scope.variables.values()):
        if type(value) is dict and (identity := value.get(IDENTITY)) and held.get(identity) is value:
            return (identity,)
        rows = [row for row in as_list(value) if type(row) is dict and IDENTITY in row]
        if rows and all((held.get(row[IDENTITY]) or {}).get(POSITION) == row.get(POSITION, -1) for row in rows):
            return tuple([row[IDENTITY] for row in rows])
    return ()
