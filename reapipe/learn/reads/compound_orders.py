"""Orders that no run of plain keys gives: a tree from the top down, and groups that each have an order of their own."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from reapipe.engine.queries import Orderer
from reapipe.learn import conventions
from reapipe.learn.operands import columns_read
from reapipe.learn.reads.listings import Fields
from reapipe.learn.reads.ordering import Pair, best_key, ranks_of, usual_merit
from reapipe.learn.rows.drafts import TableDraft
from reapipe.model import lexicon
from reapipe.model.expressions import ROW, Column, Const, Expr, If, Sorting, SortKey, apply
from reapipe.model.values import IDENTITY, PLACE
from reapipe.model.words import normal

_DEEPEST = 4
_FEWEST_PAIRS = 3
"""How many neighbours must bear out each key, so that it hardly fits by chance."""
_BARRED = -9.0

Keys = tuple[SortKey, ...]


def compound_order(fields: Fields, pairs: Sequence[Pair]) -> Keys:
    """The first such order in which all neighbours stand, if any."""
    distinct = len({(pair.first[IDENTITY], pair.second[IDENTITY]) for pair in pairs})
    for keys in (*_of_trees(fields.table), *_of_groups(fields, pairs)):
        order = Orderer(fields.learning.compile, Sorting(keys), fields.vocabulary)
        is_borne_out = distinct >= _FEWEST_PAIRS * min(len(keys), 3)
        if is_borne_out and all(order(scope, [second, first])[0] is first for scope, first, second in pairs):
            return keys
    return ()


def _of_trees(table: TableDraft) -> Iterator[Keys]:
    """Each row before those beneath it, and those of one parent by label or by key."""
    labels = [column for column in table.identifying if normal(column) in lexicon.LABELS]
    for parent in (column for column, link in table.parents() if link.target is table):
        lineage = [table.along((parent,) * steps, ROW) for steps in range(_DEEPEST)]
        for column in (*labels, *table.key[-1:]):
            names = [Column(table.name, column, row) for row in lineage]
            yield tuple(SortKey(_at_level(lineage, names, level), collation="natural") for level in range(_DEEPEST))


def _at_level(lineage: Sequence[Expr], names: Sequence[Expr], level: int) -> Expr:
    """The name of the ancestor so many levels below the top. A row that lies higher up has none."""
    name: Expr = Const(None)
    for steps in range(level, len(lineage)):
        name = If(lineage[steps], names[steps - level], name)
    return name


def _of_groups(fields: Fields, pairs: Sequence[Pair]) -> Iterator[Keys]:
    """By a state, as with open rows by their due date and then closed ones by when they were closed."""
    for name in (name for name in fields.exprs if conventions.has(name, lexicon.STATES)):
        states = [(fields.value(name, scope, a), fields.value(name, scope, b)) for scope, a, b in pairs]
        groups = defaultdict(list)
        for pair, (one, other) in zip(pairs, states, strict=True):
            if one == other and isinstance(one, str):
                groups[one].append(pair)
        state, ranks = fields.exprs[name], ranks_of([pair for pair in states if pair[0] != pair[1]], fewest=2)
        merit = partial(_merit, {column for _, column in columns_read(fields.table.computed.get(name, state))})
        found = {word: best_key(fields, within, merit) for word, within in groups.items() if ranks}
        keys = [
            replace(each.key, value=If(apply("eq", state, Const(word)), each.key.value))
            for word, each in found.items()
            if each
        ]
        if keys:
            yield SortKey(state, ranks=ranks), *keys


def _merit(deciding: Container[str], name: str, descending: bool) -> float:
    """The columns that decide a row's state are the likeliest to order it within that."""
    return _BARRED if name == PLACE else usual_merit(name, descending) + (name in deciding)
