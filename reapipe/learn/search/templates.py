"""Candidates that put other values inside a text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.search.copies import run, transformed
from reapipe.learn.search.generated import mint_like
from reapipe.learn.search.goals import Fit, Goal
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, Expr, Now, Template
from reapipe.model.values import is_scalar, text
from reapipe.model.words import likeness

_RESPELLINGS = ((("slug",),), (("lower",),), (("upper",),), (("quote",),), (("escape",),), (("digest", "md5"),))
_CLOCK = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?|\d{13}\b|\d{10}\b"
_MADE_UP = re.compile(rf"{_CLOCK}|{conventions.UUID.pattern}|[0-9A-Za-z]{{8,}}")
_LONGEST = 4000


class _Piece(NamedTuple):
    expr: Expr
    texts: dict[int, str]
    cost: float


def template(goal: Goal) -> Iterator[Fit]:
    texts = {index: value for index, value in goal.wanted.items() if isinstance(value, str) and len(value) < _LONGEST}
    covered: set[int] = set()
    for _ in range(3):
        seed = max(
            (index for index in texts if index not in covered),
            key=lambda index: min(len(texts[index]), 3),
            default=None,
        )
        if seed is None or len(texts[seed]) < 3 or read_clock(texts[seed]):
            return
        parts, hits, cost = _read_along(goal, texts, seed, _pieces(goal, texts, seed))
        covered |= {seed, *hits}
        if len(parts) > 1:
            yield goal.fit(Template(tuple(parts)), 1.2 + min(cost, 0.7), hits)


def _pieces(goal: Goal, texts: dict[int, str], seed: int) -> list[_Piece]:
    """The values that turn up in one example's text, and that would hardly do so by chance."""
    pieces = []
    for source in goal.sources:
        offer, value = source.offer, source.values[seed]
        if not is_scalar(value) or value == "" or source is goal.old:
            continue
        varies = len({text(source.values[index]) for index in texts}) > 1
        own_key = offer.naming and offer.refers and goal.kind is offer.refers and not conventions.is_trivial(value)
        if not (varies or offer.sent or own_key or (offer.naming and conventions.is_distinctive(value))):
            continue
        for transform in (
            (),
            *(_RESPELLINGS if isinstance(value, str) and not offer.plain and len(value) < 200 else ()),
        ):
            spelt = text(run(value, transform))
            if spelt and spelt in texts[seed] and (not transform or spelt != value):
                found = {i: text(run(v, transform)) for i in texts if is_scalar(v := source.values[i])}
                cost = offer.cost + 0.5 * bool(transform) - 0.2 * offer.naming - 0.1 * likeness(offer.name, goal.name)
                pieces.append(_Piece(transformed(offer.expr, transform), found, cost))
    return pieces


def _read_along(
    goal: Goal, texts: dict[int, str], seed: int, pieces: Sequence[_Piece]
) -> tuple[list[Expr], list[int], float]:
    """Read all the texts together, at each step taking what most of them go on with."""
    at = dict.fromkeys(texts, 0)
    parts: list[Expr] = []
    cost = 0.0
    while at[seed] < len(texts[seed]):
        character = texts[seed][at[seed]]
        literal = {index: place + 1 for index, place in at.items() if texts[index][place : place + 1] == character}
        options = [
            (piece, _advance(piece, texts, at))
            for piece in pieces
            if texts[seed].startswith(piece.texts[seed], at[seed])
        ]
        options = [(piece, ends) for piece, ends in options if seed in ends]
        if (
            goal.generates
            and not any(len(ends) == len(at) for _, ends in options)
            and (made := _made_up(goal, texts, at, seed))
        ):
            options.append((made, _advance(made, texts, at)))
        best = max(options, key=lambda o: (len(o[1]), o[1].get(seed, 0), -o[0].cost), default=None)
        if best and seed in best[1] and len(best[1]) >= len(literal):
            parts.append(best[0].expr)
            at, cost = best[1], cost + best[0].cost / 10
        else:
            head = parts.pop().value if parts and isinstance(parts[-1], Const) else ""  # type: ignore[union-attr]
            parts.append(Const(head + character))
            at = literal
    return parts, [index for index, place in at.items() if place == len(texts[index])], cost


def _advance(piece: _Piece, texts: dict[int, str], at: dict[int, int]) -> dict[int, int]:
    """Where each text stands after a piece, for those that go on with it as a whole word."""
    ends = {}
    for index, start in at.items():
        whole, spelt = texts[index], piece.texts.get(index)
        if spelt is not None and whole.startswith(spelt, start):
            end = start + len(spelt)
            if not spelt or not (
                _joins(spelt[0], whole[max(0, start - 2) : start][::-1]) or _joins(spelt[-1], whole[end : end + 2])
            ):
                ends[index] = end
    return ends


def _joins(edge: str, beyond: str) -> bool:
    """Whether a character runs on into its neighbours, as in the middle of a word or of `127.0.0.1`."""
    if edge.isdigit():
        return bool(re.match(r"\.?\d|v", beyond))
    return edge.isalpha() and beyond[:1].isalpha()


def _made_up(goal: Goal, texts: dict[int, str], at: dict[int, int], seed: int) -> _Piece | None:
    """A clock or a random token that starts here."""
    if texts[seed][at[seed] - 1 : at[seed]].isalnum():
        return None
    found = {index: match[0] for index, place in at.items() if (match := _MADE_UP.match(texts[index], place))}
    if seed not in found:
        return None
    if clock := read_clock(found[seed]):
        stamped = {
            index: value for index, value in found.items() if goal.context.examples[index].call.stamped(value, 2)
        }
        return _Piece(Now(clock.format), stamped, 2) if seed in stamped else None
    recurs = goal.kind and sum(found[seed] in text(value) for value in goal.kind.values(goal.name)) > 1
    if len(set(found.values())) == len(found) and conventions.looks_random(found[seed]) and not recurs:
        return _Piece(mint_like(list(found.values())), found, 3)
    return None
