"""What a search may build on: the request, a row's columns, its related rows and totals over them."""

from collections.abc import Iterator, Sequence

from reapipe.learn import conventions
from reapipe.learn.calls import Endpoint, name_of
from reapipe.learn.rows.drafts import HIDDEN, VARIANT, Binding, Kind
from reapipe.learn.search.goals import Offer
from reapipe.model.expressions import ROW, Apply, Column, Const, Expr, Get, Input, Rows, apply, where
from reapipe.model.values import IDENTITY, as_list, is_blank, is_scalar
from reapipe.model.words import singular


def request_offers(endpoint: Endpoint) -> Iterator[Offer]:
    for pointer in endpoint.pointers:
        yield Offer(Input(pointer), name_of(pointer), 1 + 0.1 * (pointer[0] == "path"), sent=True)


def binding_offers(bindings: Sequence[Binding]) -> Iterator[Offer]:
    """The columns of the rows that a request names."""
    for place, binding in enumerate(reversed(bindings)):
        if not binding.many:
            yield from row_offers(binding.kind, binding.variable, 1.6 + 0.05 * place, hops=1 if place < 2 else 0)


def row_offers(kind: Kind, row: Expr, cost: float = 1.5, hops: int = 2, prefix: str = "") -> Iterator[Offer]:
    for column in kind.columns:
        expr, name = Column(kind.name, column, row), column.partition(VARIANT)[0]
        link = kind.links.get(column)
        target = link.target if link else kind if kind.stable and (column,) == kind.key else None
        yield Offer(
            expr,
            prefix + name,
            cost + 0.05 * (VARIANT in column),
            naming=column in kind.identifying,
            plain=bool(link),
            refers=target,
        )
        if link and hops and not link.many and not (column in kind.computed and hops < 2):
            yield from row_offers(link.target, kind.follow(column, row), cost + 0.4, hops - 1, f"{name.strip(HIDDEN)}_")
        elif link and hops == 2 and link.many:
            for member in link.target.identifying[:4]:
                yield Offer(Column(link.target.name, member, kind.follow(column, row)), f"{name}_{member}", cost + 0.5)
        elif hops == 2 and not link:
            for member in members_of(kind, column):
                yield Offer(Get(expr, (member,)), f"{name}_{member}", cost + 0.3)
    if not kind.stable and kind.key:
        yield Offer(Column(kind.name, IDENTITY, row), prefix + kind.noun, cost, plain=True, refers=kind)


def members_of(kind: Kind, column: str) -> list[str]:
    """The members of an opaque column that holds objects."""
    return list(dict.fromkeys(name for value in kind.values(column) if isinstance(value, dict) for name in value))[:20]


def choices(kind: Kind) -> Iterator[tuple[str, str, Expr]]:
    """Conditions that pick out some rows: a column, a word for the choice, and the condition on `row`."""
    for column in kind.columns:
        values, cell = kind.values(column), Column(kind.name, column)
        if column in kind.identifying or (column in kind.computed and VARIANT in column):
            continue
        if any(isinstance(value, bool) for value in values) and any(values) and not all(values):
            yield column, column, cell
            yield column, f"un{column} not_{column}", apply("not", cell)
        elif any(map(is_blank, values)) and not all(map(is_blank, values)):
            yield column, column, apply("not", apply("blank", cell))
            yield column, f"un{column} no_{column}", apply("blank", cell)
        words = list(dict.fromkeys(value for value in values if is_scalar(value)))
        if (
            column not in kind.links
            and 1 < len(words) <= min(6, len(values) - 1)
            and all(conventions.is_word(w) or type(w) is int for w in words)
        ):
            for word in (
                words if all(map(conventions.is_word, words)) or conventions.has(column, conventions.STATES) else ()
            ):
                yield column, str(word), apply("eq", cell, Const(word))
                if len(words) > 2:
                    yield column, f"not_{word}", apply("ne", cell, Const(word))


def referrers(kinds: Sequence[Kind], kind: Kind, row: Expr) -> Iterator[tuple[Kind, Rows]]:
    """The rows that refer to a row. Everything belongs to a document."""
    for other in kinds:
        if not kind.key and other.key:
            yield other, Rows(other.name)
        for column, link in other.links.items():
            if link.target is kind and column not in other.computed:
                yield other, Rows(other.name, ((column, kind.handle(row)),))


def live(kind: Kind, rows: Expr) -> Iterator[Expr]:
    """Some rows, and the same less those that are marked as deleted."""
    yield rows
    for column, word, condition in choices(kind):
        if conventions.has(column, conventions.REMOVED) and word.startswith("un"):
            yield narrowed(rows, condition)
        elif word.startswith("not_") and conventions.has(word, conventions.REMOVED):
            yield narrowed(rows, condition)


def aggregates(kind: Kind, rows: Expr, cost: float = 2.0) -> Iterator[Offer]:
    """Counts, sums, extremes and distinct values over some rows."""
    yield Offer(apply("count", rows), f"{kind.name}_count", cost, plain=True)
    for _, word, condition in choices(kind):
        yield Offer(apply("count", narrowed(rows, condition)), f"{word}_{kind.name}_count", cost + 0.5, plain=True)
    for column in (
        column for column in kind.stored if column not in (*kind.links, *kind.key) and not column.startswith(HIDDEN)
    ):
        values, cells = (
            [one for value in kind.values(column) for one in as_list(value)],
            Column(kind.name, column, rows),
        )
        if not values or not all(map(is_scalar, values)):
            continue
        if kind.is_clock(column):
            yield from (
                Offer(apply(f, cells), f"{word}_{column}", cost + 1, plain=True)
                for f, word in (("max", "last"), ("min", "first"))
            )
        elif isinstance(values[0], int | float):
            yield from (
                Offer(apply(f, cells), f"{f}_total_{column}", cost + 0.8) for f in ("sum", "max", "min", "mean")
            )
        if column not in kind.identifying and len(set(values)) <= 100:
            spread = apply("flatten", cells)
            yield Offer(apply("distinct", spread), column, cost, plain=False)
            yield Offer(apply("tally", spread), f"{singular(column)}_count", cost + 0.5, plain=True)


def narrowed(rows: Expr, condition: Expr) -> Expr:
    """Some rows, less those that fail a condition. An equality joins the indexed lookup."""
    match rows, condition:
        case Rows(table, equal), Column(_, column, of) if of == ROW:
            return Rows(table, (*equal, (column, Const(True))))
        case Rows(table, equal), Apply("eq", (Column(_, column, _), value)):
            return Rows(table, (*equal, (column, value)))
    return where(rows, condition)
