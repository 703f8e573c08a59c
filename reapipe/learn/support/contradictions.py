"""Doubt each part of a model that the judge blames for a difference from the capture."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from reapipe.judge import Verdict
from reapipe.learn.rows.drafts import Call
from reapipe.learn.support.oddities import when_odd
from reapipe.model.addresses import Address, edited, part_at
from reapipe.model.exchange import Ordinal
from reapipe.model.expressions import TRUE, Apply, Caveat, Doubted, Expr, Input, Items, Rows, Var, apply, walk
from reapipe.model.program import Case, Insert, Model, Operation, SideEffect, Update

_MOST_CITED = 5
_RARELY = 1 / 3
"""How many calls of a read may be wrong for each right one, for the fault to be put down to their circumstances."""
_FEWEST_AGREEING = 3
"""How many calls without some parameter must agree, before a difference is put down to that parameter."""

_Column = tuple[str, str]


def mark_contradictions(model: Model, verdicts: Sequence[Verdict], calls: Sequence[Call]) -> Model:
    """A write that the copy does not serve makes later answers differ too, but has no part to blame."""
    by_ordinal, views = {call.record.ordinal: call for call in calls}, dict(_views_of_writes(model))
    agreed = {verdict.ordinal for verdict in verdicts if verdict.agrees}
    first_write = next((call.time for call in calls if call.writes), len(calls))
    blamed: dict[tuple[Address, _Column | None], dict[Call, None]] = defaultdict(dict)
    for blame in (each.blame for verdict in verdicts for each in verdict.differences if each.blame):
        if blame.address and (call := by_ordinal.get(blame.record)):
            is_lagging = blame.address[0] != "operations" and blame.record in views
            column = blame.cell[::2] if blame.cell and not is_lagging else None
            blamed[views[blame.record] if is_lagging else blame.address, column][call] = None
    for address, column in sorted(blamed, key=lambda place: -len(place[0])):  # Wrapping a part moves what it holds.
        wrong, is_shared = list(blamed[address, column]), address[0] != "operations"
        right = [call for call in wrong[0].endpoint.calls if call.record.ordinal in agreed]
        is_local = len(wrong) <= _RARELY * len(right) and all(c.endpoint.reads and not c.failed for c in wrong)
        when = _when_sent(wrong, right) if is_local and not is_shared else TRUE
        if "effects" in address and "values" in address:
            when = when_odd(part_at(model, address), wrong, [c for c in right if not (c.failed or c in wrong)])
        caveat = Caveat(
            "contradicted",
            f"the copy gets record {wrong[0].record.ordinal} wrong in this respect",
            when,
            tuple(call.record.ordinal for call in wrong[:_MOST_CITED]),
            after_writes=is_local and any(call.time < first_write <= wrong[0].time for call in right),
        )
        model = edited(model, address, partial(_doubted, caveat, part_at(model, address[:2]), column))
    return model


def _when_sent(wrong: Sequence[Call], right: Sequence[Call]) -> Expr:
    """Whether a call sends a parameter that each wrong one did, if the tool does well enough without those."""
    common = [pointer for pointer in wrong[0].options if all(pointer in call.options for call in wrong)]
    suspects = [pointer for pointer in common if not all(pointer in call.options for call in right)]
    without = sum(call.options.keys().isdisjoint(suspects) and not call.failed for call in right)
    if not suspects or without < _FEWEST_AGREEING:
        return TRUE
    return apply("or", *(apply("sent", Input(pointer)) for pointer in suspects))


def _views_of_writes(model: Model) -> Iterator[tuple[Ordinal, Address]]:
    """The body that answers each recorded write. It may lag behind the rows, which says nothing against their reads."""
    for at, operation in enumerate(model.operations):
        for place, case in enumerate(operation.cases):
            view = ("operations", at, "cases", place, "view", "body")
            yield from ((record, view) for record in case.records if case.effects)


def _doubted(caveat: Caveat, operation: Operation, column: _Column | None, part: Case | Expr) -> Case | Expr:
    if not isinstance(part, Case):
        return Doubted(part, caveat)
    if column is None:
        return replace(part, caveats=(*part.caveats, caveat))
    effect = SideEffect(column[0], _rows_of(operation, part, column[0]), column[1:], caveat)
    return replace(part, side_effects=(*part.side_effects, effect))


def _rows_of(operation: Operation, case: Case, table: str) -> Expr:
    """The rows of a table that a case writes or names, or else all of them."""
    rows: list[Expr] = [effect.rows for effect in case.effects if isinstance(effect, Update) and effect.table == table]
    rows += (Var(node.name) for node in walk(case.effects) if isinstance(node, Insert) and node.table == table)
    for name, lookup in operation.bindings:
        if next((node.table for node in walk(lookup) if isinstance(node, Rows)), None) == table:
            rows.append(Var(name))
    return Apply("flatten", (Items(tuple(rows)),)) if rows else Rows(table)
