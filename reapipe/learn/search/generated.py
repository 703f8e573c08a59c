"""Candidates that the application makes up: clocks, random tokens and numbered duplicates."""

import re
import string
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.rows.trees import PARENT
from reapipe.learn.search import costs
from reapipe.learn.search.problems import Fit, SynthesisProblem
from reapipe.learn.search.respellings import clock_format
from reapipe.model.clocks import CLOCK_TOLERANCE, Clock, read_clock
from reapipe.model.expressions import NEW, Column, Const, Expr, Mint, Now, Template, Unique
from reapipe.model.uuids import UUID
from reapipe.model.values import same, text

_QUARTER_HOUR = 900
_NUMBERED = re.compile(r"(.*?)([-_ ]?)(\d{1,3})(\.\w+|)")
_ALPHABETS = (
    string.digits,
    string.digits + "abcdef",
    string.digits + "ABCDEF",
    string.digits + string.ascii_uppercase,
    string.digits + string.ascii_lowercase,
    string.digits + string.ascii_uppercase + string.ascii_lowercase,
)


def clock(problem: SynthesisProblem) -> Iterator[Fit]:
    """The time of the call."""
    clocks = {index: found for index, value in problem.wanted.items() if (found := read_clock(value))}
    if not problem.generates or not clocks:
        return
    moved = {index: found for index, found in clocks.items() if _changed(problem, index)}
    stamped = [i for i in clocks if problem.call(i).stamped(problem.wanted[i], CLOCK_TOLERANCE if i in moved else 0)]
    undated = [index for index in moved if problem.call(index).record.started is None]
    yield problem.fit(Now(clock_format(problem)), costs.NOW, stamped + undated)
    yield from _shifted_clock(problem, moved)


def _changed(problem: SynthesisProblem, index: int) -> bool:
    return not problem.old or not same(problem.old.values[index], problem.wanted[index])


def _shifted_clock(problem: SynthesisProblem, clocks: Mapping[int, Clock]) -> Iterator[Fit]:
    """A fixed time from the call: a round one, as a time zone or an expiry is, or one seen at several instants."""
    gaps = {i: clocks[i].seconds - started for i in clocks if (started := problem.call(i).record.started) is not None}
    if not gaps or abs(gap := gaps[min(gaps)]) <= CLOCK_TOLERANCE:
        return
    near = [index for index in gaps if abs(gaps[index] - gap) < CLOCK_TOLERANCE]
    rounded = round(gap / _QUARTER_HOUR) * _QUARTER_HOUR
    if abs(rounded - gap) < CLOCK_TOLERANCE:
        yield problem.fit(Now(clock_format(problem), rounded), costs.SHIFTED_NOW, near)
    elif len({clocks[index].seconds for index in near}) > 1:
        yield problem.fit(Now(clock_format(problem), round(gap)), costs.SHIFTED_NOW, near)


def token(problem: SynthesisProblem) -> Iterator[Fit]:
    """A random text, in the format of the column's other values."""
    fresh = {index: value for index, value in problem.of_type(str).items() if _changed(problem, index)}
    made, table = list(fresh.values()), problem.table
    keyed = table if table and problem.name in table.key else None
    distinct = {(value, keyed and problem.call(index).session) for index, value in fresh.items()}
    if not problem.generates or not made or len(distinct) < len(made):
        return
    held = [value for value in table.values(problem.name) if isinstance(value, str) and value] if table else []
    peers = list(dict.fromkeys(held + made))
    prefix = _shared_prefix(peers)
    tails = [peer.removeprefix(prefix) for peer in peers]
    uniform = _are_uniform(tails)
    random = sum(map(conventions.looks_random, tails)) >= len(tails) / 2 or all(map(conventions.looks_random, made))
    if random or (keyed and uniform and len(tails) > 1):
        models = tails if uniform else [value.removeprefix(prefix) for value in made]
        expr = mint_like(models, ascending=keyed is not None and _ascend(keyed, problem.name, made))
        yield problem.fit(Template((Const(prefix), expr)) if prefix else expr, costs.TOKEN, fresh)


def _shared_prefix(tokens: Sequence[str]) -> str:
    """What all tokens start with, up to a mark such as the underscore of `cus_`."""
    if len(tokens) < 2 or all(map(UUID.fullmatch, tokens)):
        return ""
    return re.sub(r"[^\W_]*$", "", _common_start(tokens))


def _common_start(texts: Sequence[str]) -> str:
    columns = takewhile(lambda characters: len(set(characters)) == 1, zip(*texts, strict=False))
    return "".join(characters[0] for characters in columns)


def _are_uniform(tokens: Sequence[str]) -> bool:
    return len(set(map(len, tokens))) == 1 and all(re.fullmatch(r"[\w-]{4,}", token) for token in tokens)


def _ascend(table: TableDraft, column: str, made: list[str]) -> bool:
    """Whether each token is just above the one before, as those that start with the time are."""
    older = [text(entity.near(column, 0)) for entity in table.entities if entity.is_first]
    ordered = made == sorted(made) and made[0] > max(older, default="")
    shared = _common_start([made[0], max(older, default=made[-1])])
    return ordered and len(older) + len(made) > 4 and len(shared) >= 3


def mint_like(tokens: Sequence[str], ascending: bool = False) -> Mint:
    if all(map(UUID.fullmatch, tokens)):
        return Mint("uuid")
    used = {character for token in tokens for character in token if character.isalnum()}
    alphabet = next((alphabet for alphabet in _ALPHABETS if used <= set(alphabet)), _ALPHABETS[-1])
    return Mint(alphabet, len(tokens[-1]), max(tokens) if ascending else "")


def numbered(problem: SynthesisProblem) -> Iterator[Fit]:
    """A text that gets a number when it is taken, as `intro-2` or `Untitled1.txt` does."""
    table = problem.table
    if not problem.generates or table is None or not problem.nesting:
        return
    stems, forms = dict(problem.wanted), []
    for index, value in problem.of_type(str).items():
        if match := _NUMBERED.fullmatch(value):
            stem, separator, count, ending = match.groups()
            if problem.context.examples[index].scope.state.tables[table.name].where((problem.name,), (stem + ending,)):
                stems[index] = stem + ending
                forms.append((separator, min(int(count), 2)))
    if forms:
        inner = problem.within(stems, nesting=0).solve()
        yield inner._replace(
            expr=_kept_unique(table, problem.name, inner.expr, *forms[0]), cost=inner.cost + costs.NUMBERING
        )


def _kept_unique(table: TableDraft, column: str, value: Expr, separator: str, first: int) -> Expr:
    """A text, numbered if another row of the same parent has it."""
    parents = [c for c, _ in table.parents() if c in table.key or (table.tree_name and c == PARENT)]
    return Unique(table.name, column, value, separator, first, tuple((c, Column(table.name, c, NEW)) for c in parents))
