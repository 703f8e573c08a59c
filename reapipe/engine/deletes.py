"""Remove rows, and follow the references to them."""

from collections.abc import Mapping, Sequence

from reapipe.engine.doubts import Cause
from reapipe.engine.marks import doubt_absence, mark_cells, store
from reapipe.engine.scope import Scope
from reapipe.model.expressions import Caveat
from reapipe.model.program import Table
from reapipe.model.values import IDENTITY, Row, as_list, text


def delete(
    scope: Scope, tables: Mapping[str, Table], table: str, rows: Sequence[Row], causes: Sequence[Cause] = ()
) -> None:
    """Remove rows, and do to the rows that refer to them what each reference says."""
    gone = {row[IDENTITY]: None for row in rows}
    if not gone:
        return
    store(scope, table, gone)
    scope.write.changed = True
    if causes:
        doubt_absence(scope, table, rows, causes)
    for other in tables.values():
        for column, reference in other.references.items():
            if reference.table == table and column not in other.computed:
                _release(scope, tables, other, column, gone, causes)


def _release(
    scope: Scope,
    tables: Mapping[str, Table],
    table: Table,
    column: str,
    gone: Mapping[str, None],
    causes: Sequence[Cause],
) -> None:
    """Deal with the rows whose reference leads to one that has gone."""
    reference, rows = table.references[column], scope.state.tables[table.name]
    holders = [row for identity in gone for row in rows.where((column,), (identity,))]
    if holders and reference.assumed:
        note = f"no recorded delete shows what becomes of {table.name} whose {column} is deleted"
        causes = [*causes, Caveat("assumed", note)]
    if reference.on_delete == "cascade":
        delete(scope, tables, table.name, holders, causes)
    elif holders and (causes or reference.on_delete == "clear"):
        changed = [dict(row) for row in holders]
        for row in changed:
            if reference.on_delete == "clear":
                left = [one for one in as_list(row[column]) if text(one) not in gone]
                row[column] = left if reference.many else reference.blank
            mark_cells(scope, table.name, row, {column: causes} if causes else {})
        store(scope, table.name, {row[IDENTITY]: row for row in changed})
