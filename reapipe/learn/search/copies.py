"""Candidates that are a constant, or another value as it is or respelt."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.search.goals import Fit, Goal, Source
from reapipe.model.clocks import read_clock
from reapipe.model.expressions import Absent, Const, Expr, Sorted, SortKey, Var, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, frozen, is_blank, is_scalar, same, text
from reapipe.model.words import likeness

Transform = tuple[tuple[Json, ...], ...]
"""Functions to apply in turn, each with its further arguments."""


def _each(*steps: tuple[Json, ...]) -> tuple[Transform, ...]:
    return tuple((step,) for step in steps)


_OF_TEXT = (
    *_each(("number",), ("boolean",), ("lower",), ("upper",), ("capitalize",), ("strip",), ("squeeze",)),
    *_each(("strip", "#"), ("strip", "/"), ("slug",), ("slug", "_"), ("slug", "-", "ascii"), ("slug", "-", "any")),
    *_each(("parse",)),
    *_each(("split", ","), ("split", " "), ("head", "/"), ("tail", "/"), ("tail", "."), ("head", "@"), ("tail", "@")),
    *_each(("size",), ("count",), ("word_count",), ("escape",), ("untag",), ("quote",), ("base64",), ("list",)),
    *_each(("media_type",), ("digest", "md5"), ("digest", "sha1"), ("digest", "sha256")),
    (("parse",), ("collect", "text"), ("join", " ")),
    (("untag",), ("squeeze",)),
    (("blank",), ("not",)),
)
TRANSFORMS: dict[type, tuple[Transform, ...]] = {
    str: _OF_TEXT,
    int: (*_each(("text",), ("boolean",), ("decimal", 2), ("list",)),),
    float: _each(("text",), ("round", 2), ("round", 1), ("round",), ("floor",), ("decimal", 2)),
    bool: (*_each(("not",), ("text",)), (("lookup", {"true": 1}, 0),)),
    list: (
        *_each(("count",), ("first",), ("last",), ("distinct",), ("join", ","), ("join", ", "), ("join", " ")),
        (("blank",), ("not",)),
    ),
    dict: _each(("print",), ("print", " "), ("list",)),
    type(None): (*_each(("blank",)), (("blank",), ("not",))),
}


_CASTS = ("text", "number", "boolean", "list")
_MEASURES = ("size", "count", "word_count", "blank")
"""Functions that leave so little of a value that a match may well be chance."""


def literal(value: Json) -> Expr:
    return Absent() if value is ABSENT else Const(value)


def transformed(expr: Expr, transform: Transform) -> Expr:
    for function, *arguments in transform:
        expr = apply(function, expr, *map(Const, arguments))
    return expr


def run(value: Json, transform: Transform) -> Json:
    for function, *arguments in transform:
        value = FUNCTIONS[function](value, *arguments)
    return value


def constant(goal: Goal) -> Iterator[Fit]:
    counts = Counter(map(frozen, goal.wanted.values()))
    for common, _ in counts.most_common(2):
        value = next(value for value in goal.wanted.values() if frozen(value) == common)
        made_up = goal.generates and counts[common] == 1 and (conventions.looks_random(value) or read_clock(value))
        forgets = goal.old and isinstance(value, list | dict) and len(value) > 1
        yield goal.judge(literal(value), 4 if made_up or forgets else 2, [value] * len(goal.context.examples))


def copy(goal: Goal) -> Iterator[Fit]:
    if goal.old:
        yield goal.judge(goal.old.offer.expr, 0, goal.old.values)
    for source in _holders(goal):
        yield from weighed(goal, source, goal.judge(source.offer.expr, source.offer.cost, source.values))


def _holders(goal: Goal) -> list[Source]:
    if goal.unordered:
        return [s for s in goal.sources if any(goal.matches(s.values[seed], goal.wanted[seed]) for seed in goal.seeds)]
    found = (source for seed in goal.seeds for source in goal.context.holding(seed).get(frozen(goal.wanted[seed]), ()))
    return [source for source in {id(source): source for source in found}.values() if goal.admits(source.offer)]


def blanked(goal: Goal) -> Iterator[Fit]:
    """A fit that is only wrong in how it spells nothing."""
    for fit in sorted((fit for fit in goal.found if fit.wrong), key=lambda fit: fit.score)[:3]:
        missed = [value for index, value in goal.wanted.items() if index not in fit.hits]
        if missed and is_blank(missed[0]) and not isinstance(fit.expr, Const | Absent):
            yield goal.judge(apply("filled", fit.expr, literal(missed[0])), fit.cost + 0.3)


def weighed(goal: Goal, source: Source, fit: Fit) -> Iterator[Fit]:
    """A fit made cheaper by a like name, or dearer where the match could be chance."""
    values = list({frozen(goal.wanted[index]): goal.wanted[index] for index in fit.hits}.values())
    alike, sent = likeness(source.offer.name, goal.name), source.offer.sent
    if conventions.has(goal.name, conventions.FORMER) and goal.generates and not sent and source.offer.cost < 1.7:
        doubt = 0.0
    elif all(map(conventions.is_trivial, values)):
        doubt = 0.0 if alike >= 0.5 and (sent or len(values) > 1) else 2.5 if len(values) < 2 else 1.5
    elif (
        len(values) < 2
        and not sent
        and (source.offer.refers or not (source.offer.naming and conventions.is_distinctive(values[0])))
    ):
        doubt = 1.6 if alike < 0.5 or not goal.generates else 1.0
    else:
        doubt = 0.7 * (len(values) < 2 and alike == 0 and not conventions.is_distinctive(values[0]))
    yield fit._replace(cost=fit.cost - alike + doubt)


def respelling(goal: Goal) -> Iterator[Fit]:
    tried: set[tuple[int, str]] = set()
    for seed in goal.seeds:
        wanted = goal.wanted[seed]
        candidates = [*sorted(_respelt(goal, seed), key=lambda pair: pair[0].offer.cost), *_shortened(goal, seed)]
        if goal.old:
            candidates += [(goal.old, t) for t, value in _spellings(goal.old.values[seed]) if same(value, wanted)]
        for source, transform in candidates[:60]:
            if (id(source), str(transform)) not in tried and (source is goal.old or goal.admits(source.offer)):
                tried.add((id(source), str(transform)))
                values = [
                    run(value, transform) if index in goal.wanted else value
                    for index, value in enumerate(source.values)
                ]
                expr, cost = transformed(source.offer.expr, transform), _price(goal, source, transform)
                fit = goal.judge(expr, cost, values)
                yield from (fit,) if source is goal.old else weighed(goal, source, fit)
        if isinstance(wanted, list) and len(wanted) > 1 and all(map(is_scalar, wanted)) and not goal.unordered:
            yield from _sorted(goal, seed)


def _price(goal: Goal, source: Source, transform: Transform) -> float:
    function = transform[0][0]
    if source is goal.old:
        toggles = function == "not" and (goal.varies or "toggle" in goal.context.examples[0].call.endpoint.tool.name)
        return 1 if toggles else 3
    if function in _MEASURES:
        chance = len(goal.seeds) < 3 and not likeness(source.offer.name, goal.name)
        return source.offer.cost + 0.9 + 1.5 * chance + (function == "blank" and len(goal.wanted) < 6)
    named = function == "slug" and likeness(goal.name, "slug handle key") > 0
    return source.offer.cost + (0.3 if function in _CASTS else 0.7) - 0.1 * named


def _respelt(goal: Goal, seed: int) -> Iterator[tuple[Source, Transform]]:
    """The sources that some transform turns into the wanted value."""
    wanted = goal.wanted[seed]
    for sources in goal.context.holding(seed).values():
        for transform, value in _spellings(sources[0].values[seed]):
            if value == wanted and same(value, wanted):
                selects = transform[0][0] in (*_CASTS, "first", "last")
                yield from ((s, transform) for s in sources if not s.offer.plain or (s.offer.refers and selects))


def _spellings(value: Json) -> list[tuple[Transform, Json]]:
    return _spell(value) if isinstance(value, list | dict) else _scalar_spellings(value)


@lru_cache(maxsize=8192, typed=True)
def _scalar_spellings(value: Hashable) -> list[tuple[Transform, Json]]:
    return _spell(value)


def _spell(value: Json) -> list[tuple[Transform, Json]]:
    results = ((transform, run(value, transform)) for transform in TRANSFORMS.get(type(value), ()))
    return [
        (transform, result)
        for transform, result in results
        if result is not ABSENT and result is not None and not same(result, value)
    ]


def _shortened(goal: Goal, seed: int) -> Iterator[tuple[Source, Transform]]:
    wanted = goal.wanted[seed]
    if isinstance(wanted, str) and len(stem := wanted.removesuffix("...").removesuffix("…")) >= 7:
        for source in goal.sources:
            if isinstance(whole := source.values[seed], str) and whole != stem and whole.startswith(stem):
                yield source, (("truncate", len(stem), wanted[len(stem) :]),)


def _sorted(goal: Goal, seed: int) -> Iterator[Fit]:
    wanted = sorted(map(text, goal.wanted[seed]))
    for source in goal.sources:
        if isinstance(value := source.values[seed], list) and sorted(map(text, value)) == wanted:
            for collation in ("binary", "caseless"):
                expr = Sorted(source.offer.expr, (SortKey(Var("row"), collation=collation),))
                yield from weighed(goal, source, goal.judge(expr, source.offer.cost + 0.5))


def reclocked(goal: Goal) -> Iterator[Fit]:
    """Another clock in this one's format, or a fixed time after it."""
    seed = goal.seeds[0]
    if not (clock := read_clock(goal.wanted[seed])):
        return
    format = clock_format(goal)
    for source in goal.sources:
        if (other := read_clock(source.values[seed])) and source is not goal.old:
            gap = clock.seconds - other.seconds
            offset = 0 if abs(gap) < max(clock.resolution, other.resolution) else round(gap)
            if offset % 3600 == 0 and (offset == 0 or goal.varies):
                expr = apply("clock", source.offer.expr, Const(format), *[Const(offset)] * bool(offset))
                yield from weighed(goal, source, goal.judge(expr, source.offer.cost + 0.5 + bool(offset)))


def clock_format(goal: Goal) -> str:
    """The fullest spelling among the wanted clocks, since some applications trim zeros."""
    clocks = [(len(text(value)), clock.format) for value in goal.wanted.values() if (clock := read_clock(value))]
    return max(clocks)[1]
