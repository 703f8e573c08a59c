"""Candidates that put other values inside a text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.search import costs
from reapipe.learn.search.generated import mint_like
from reapipe.learn.search.problems import Fit, Source, SynthesisProblem
from reapipe.learn.search.transforms import Transform, run, transformed
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Const, Expr, Now, Template
from reapipe.model.uuids import UUID
from reapipe.model.values import is_scalar, text
from reapipe.model.words import likeness

_RESPELLINGS = ((("slug",),), (("lower",),), (("upper",),), (("quote",),), (("escape",),), (("digest", "md5"),))
_CLOCK = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?|\d{13}\b|\d{10}\b"
_MADE_UP = re.compile(rf"{_CLOCK}|{UUID.pattern}|[0-9A-Za-z]{{8,}}")
_MORE_OF_A_NUMBER = re.compile(r"\.?\d|v")
_SHORTEST, _LONGEST, _LONGEST_RESPELT, _ATTEMPTS = 3, 4000, 200, 3

_Texts = dict[int, str]
_Places = dict[int, int]
"""How far each text has been read. One that has gone its own way is left out."""


class _Piece(NamedTuple):
    expr: Expr
    texts: _Texts
    cost: float


def template(problem: SynthesisProblem) -> Iterator[Fit]:
    """A template for the first text, and then for the first that none so far gives."""
    texts = {index: value for index, value in problem.of_type(str).items() if len(value) < _LONGEST}
    covered = {index for index, value in texts.items() if len(value) < _SHORTEST}
    for _ in range(_ATTEMPTS):
        seed = next((index for index in texts if index not in covered), None)
        if seed is None or read_clock(texts[seed]):
            return
        parts, hits, cost = _Reading(problem, texts, seed).finish()
        covered |= {seed, *hits}
        if len(parts) > 1:
            yield problem.fit(Template(parts), costs.TEMPLATE + min(cost, costs.MOST_FOR_PIECES), hits)


class _Reading:
    """Reads all the texts along with one of them, at each step taking what most of them go on with."""

    def __init__(self, problem: SynthesisProblem, texts: _Texts, seed: int) -> None:
        self._problem, self._texts, self._seed = problem, texts, seed
        self._at: _Places = dict.fromkeys(texts, 0)
        self._pieces: dict[str, list[_Piece]] = defaultdict(list)
        for piece in _pieces(problem, texts, seed):
            self._pieces[piece.texts[seed][0]].append(piece)

    def finish(self) -> tuple[tuple[Expr, ...], list[int], float]:
        """The parts of the template, the texts that it gives, and what its pieces cost."""
        steps: list[_Piece | str] = []
        while self._at[self._seed] < len(self._texts[self._seed]):
            steps.append(self._step())
        self._problem.context.budget.steps -= len(steps)
        hits = [index for index, place in self._at.items() if place == len(self._texts[index])]
        return tuple(_parts(steps)), hits, sum(step.cost / 10 for step in steps if isinstance(step, _Piece))

    def _step(self) -> _Piece | str:
        """Read a piece or, if more texts go on with that, one character."""
        texts, seed = self._texts, self._seed
        character = texts[seed][self._at[seed]]
        plain = {index: place + 1 for index, place in self._at.items() if texts[index].startswith(character, place)}
        if options := self._options(character):
            piece, ends = max(options, key=lambda option: (len(option[1]), option[1].get(seed, 0), -option[0].cost))
            if seed in ends and len(ends) >= len(plain):
                self._at = ends
                return piece
        self._at = plain
        return character

    def _options(self, character: str) -> list[tuple[_Piece, _Places]]:
        seed, at = self._seed, self._at
        here = [p for p in self._pieces[character] if self._texts[seed].startswith(p.texts[seed], at[seed])]
        options = [(piece, ends) for piece in here if seed in (ends := self._after(piece))]
        if self._problem.generates and all(len(ends) < len(at) for _, ends in options) and (made := self._made_up()):
            options.append((made, self._after(made)))
        return options

    def _after(self, piece: _Piece) -> _Places:
        """Where each text stands after a piece, for those that go on with it as a whole word."""
        return {
            index: start + len(spelt)
            for index, start in self._at.items()
            if (spelt := piece.texts.get(index)) is not None and _stands_at(self._texts[index], start, spelt)
        }

    def _made_up(self) -> _Piece | None:
        """A clock or a random token that starts here."""
        problem, texts, seed, start = self._problem, self._texts, self._seed, self._at[self._seed]
        if texts[seed][start - 1 : start].isalnum() or not _MADE_UP.match(texts[seed], start):
            return None
        found = {index: match[0] for index, place in self._at.items() if (match := _MADE_UP.match(texts[index], place))}
        if clock := read_clock(found[seed]):
            stamped = {index: value for index, value in found.items() if problem.call(index).stamped(value, 2)}
            return _Piece(Now(clock.format), stamped, costs.CLOCK_PIECE) if seed in stamped else None
        if len(set(found.values())) < len(found) or not conventions.looks_random(found[seed]):
            return None
        recurs = problem.table and sum(found[seed] in text(value) for value in problem.table.values(problem.name)) > 1
        return None if recurs else _Piece(mint_like(list(found.values())), found, costs.TOKEN_PIECE)


def _parts(steps: Sequence[_Piece | str]) -> Iterator[Expr]:
    for _, group in groupby(steps, type):
        alike = list(group)
        yield from (step.expr for step in alike if isinstance(step, _Piece))
        if characters := "".join(step for step in alike if isinstance(step, str)):
            yield Const(characters)


def _pieces(problem: SynthesisProblem, texts: _Texts, seed: int) -> Iterator[_Piece]:
    """The values that turn up in one example's text, as they are or respelt."""
    for source in problem.sources:
        transforms = _turning_up(source, seed, texts[seed])
        if transforms and source is not problem.old and _is_no_chance(problem, source, texts, seed):
            operand, values = source
            for transform in transforms:
                spelt = {index: text(run(values[index], transform)) for index in texts if is_scalar(values[index])}
                cost = operand.cost + costs.RESPELT_PIECE * bool(transform) + costs.NAMING_PIECE * operand.naming
                cost += costs.LIKE_PIECE * likeness(operand.name, problem.name)
                yield _Piece(transformed(operand.expr, transform), spelt, cost)


def _turning_up(source: Source, seed: int, whole: str) -> list[Transform]:
    """The spellings in which a text holds a source's value."""
    value = source.values[seed]
    if not is_scalar(value) or value == "":
        return []
    found: list[Transform] = [()] if text(value) in whole else []
    if isinstance(value, str) and not source.operand.plain and len(value) < _LONGEST_RESPELT:
        found += [transform for transform, spelt in _respellings(value) if spelt in whole]
    return found


@lru_cache(maxsize=8192)
def _respellings(value: str) -> list[tuple[Transform, str]]:
    return [(transform, spelt) for transform in _RESPELLINGS if (spelt := run(value, transform)) and spelt != value]


def _is_no_chance(problem: SynthesisProblem, source: Source, texts: _Texts, seed: int) -> bool:
    operand, value = source.operand, source.values[seed]
    own_key = operand.refers is not None and operand.refers is problem.table and not conventions.is_trivial(value)
    if operand.sent or (operand.naming and (own_key or conventions.is_distinctive(value))):
        return True
    return len({text(source.values[index]) for index in texts}) > 1


def _stands_at(whole: str, start: int, word: str) -> bool:
    if not whole.startswith(word, start):
        return False
    before, after = whole[max(0, start - 2) : start][::-1], whole[start + len(word) :][:2]
    return not _joins(word[:1], before) and not _joins(word[-1:], after)


def _joins(edge: str, beyond: str) -> bool:
    """Whether a character runs on into its neighbours, as in the middle of a word or of `127.0.0.1`."""
    if edge.isdigit():
        return bool(_MORE_OF_A_NUMBER.match(beyond))
    return edge.isalpha() and beyond[:1].isalpha()
