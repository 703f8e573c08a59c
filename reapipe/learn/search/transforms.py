"""The ways in which one value may be a respelling of another."""

from collections import defaultdict
from collections.abc import Hashable
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.model.expressions import Const, Expr, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, frozen, same

Transform = tuple[tuple[Json, ...], ...]
"""Functions to apply in turn, each with its further arguments."""


def _each(*steps: tuple[Json, ...]) -> tuple[Transform, ...]:
    return tuple((step,) for step in steps)


_OF_TEXT = (
    *_each(("number",), ("boolean",), ("lower",), ("upper",), ("capitalize",), ("strip",), ("squeeze",)),
    *_each(("strip", "#"), ("strip", "/"), ("slug",), ("slug", "_"), ("slug", "-", "ascii"), ("slug", "-", "any")),
    (("parse",),),
    *_each(("split", ","), ("split", " "), ("head", "/"), ("tail", "/"), ("tail", "."), ("head", "@"), ("tail", "@")),
    *_each(("size",), ("count",), ("word_count",), ("escape",), ("untag",), ("quote",), ("base64",), ("list",)),
    *_each(("media_type",), ("digest", "md5"), ("digest", "sha1"), ("digest", "sha256")),
    (("parse",), ("collect", "text"), ("join", " ")),
    (("untag",), ("squeeze",)),
    (("blank",), ("not",)),
)
_TRANSFORMS: dict[type, tuple[Transform, ...]] = {
    str: _OF_TEXT,
    int: _each(("text",), ("boolean",), ("decimal", 2), ("list",)),
    float: _each(("text",), ("round", 2), ("round", 1), ("round",), ("floor",), ("decimal", 2)),
    bool: (*_each(("not",), ("text",)), (("lookup", {"true": 1}, 0),)),
    list: (
        *_each(("count",), ("first",), ("last",), ("distinct",), ("join", ","), ("join", ", "), ("join", " ")),
        (("blank",), ("not",)),
    ),
    dict: _each(("print",), ("print", " "), ("list",)),
    type(None): (*_each(("blank",)), (("blank",), ("not",))),
}


def transformed(expr: Expr, transform: Transform) -> Expr:
    for function, *arguments in transform:
        expr = apply(function, expr, *map(Const, arguments))
    return expr


def run(value: Json, transform: Transform) -> Json:
    for step in transform:
        value = FUNCTIONS[step[0]](value, *step[1:])
    return value


def spellings(value: Json) -> list[tuple[Transform, Hashable]]:
    """Each transform that makes something else of a value, with the frozen result."""
    return _spell(value) if isinstance(value, list | dict) else _spell_scalar(value)


def _spell(value: Json) -> list[tuple[Transform, Hashable]]:
    results = ((transform, run(value, transform)) for transform in _TRANSFORMS.get(type(value), ()))
    return [
        (transform, frozen(result))
        for transform, result in results
        if result is not ABSENT and result is not None and not same(result, value)
    ]


_spell_scalar = lru_cache(maxsize=8192, typed=True)(_spell)


class SpellingIndex:
    """From what transforms make of some values, back to those values. Both are frozen."""

    def __init__(self) -> None:
        self._added: set[Hashable] = set()
        self._origins: dict[Hashable, list[tuple[Hashable, Transform]]] = defaultdict(list)

    def add(self, twin: Hashable, value: Json) -> None:
        if twin not in self._added:
            self._added.add(twin)
            for transform, result in spellings(value):
                self._origins[result].append((twin, transform))

    def of(self, result: Hashable) -> list[tuple[Hashable, Transform]]:
        return self._origins.get(result, [])
