"""Make a new row from an example: other ids, names, texts, amounts and times, and everything else as it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

from reapipe.jsontext import NUMBERS, Json
from reapipe.model import lexicon
from reapipe.model.expressions import Mint
from reapipe.model.values import IDENTITY, Pointer, Row, leaves, put, text
from reapipe.model.words import stems
from reapipe.start_data.counters import Generated, token_in
from reapipe.start_data.fields import Field
from reapipe.start_data.profiles import Profile, instant
from reapipe.start_data.texts import Texts, numbered, slug
from reapipe.start_data.times import Year, moved_times

_SHORTEST_ECHO = 3
_TRIES = 8
_NAMES = frozenset((*lexicon.IDS, *lexicon.NATURAL_KEYS))


class Variation:
    """Varies the examples of one table."""

    def __init__(self, profile: Profile, rows: Iterable[Row], generated: Generated, texts: Texts, year: Year) -> None:
        self._profile, self._generated, self._texts, self._rng = profile, generated, texts, texts.rng
        self._year = year
        self._leaves = cache(self._leaves_of)
        self._by_identity = {example[IDENTITY]: example for example in profile.examples}
        held: dict[Pointer, list[Json]] = defaultdict(list)
        for identity in self._by_identity:
            for pointer, value in self._leaves(identity):
                held[_general(pointer)].append(value)
        self._fields = {pointer: Field(profile, pointer, held) for pointer in held}
        label = self._fields.get((profile.table.label or "",))
        self._recurring = set(label.values if label and label.unique_within else ())
        """Names that recur under each parent, as `bug` does. A row that keeps one keeps its description too."""
        self._taken = {
            claim
            for row in rows
            for pointer, value in leaves(row)
            if (field := self._fields.get(pointer)) and field.is_unique
            for claim in [self._claim(field, row, value)]
        }

    def of(self, example: Row, links: Row, replaced: Sequence[tuple[Row, Row]], born: float) -> Row:
        """`links` are the new row's references, and `replaced` pairs the example's related rows with its own."""
        row = {column: cell for column, cell in example.items() if column in self._profile.table.stored} | links
        echoes, parts, people = _Echoes(), self._leaves(example[IDENTITY]), cache(lambda _: self._texts.person())
        for pair in replaced:
            echoes.add_names(*pair)
        generated = set()
        for column, node in self._profile.generators.items():
            like = example.get(column)
            is_chosen = isinstance(node, Mint) and isinstance(like, str) and not token_in(node, like)
            if like not in (None, "") and not is_chosen:
                row[column] = self._generated.value(node, row, echoes.within(like), int(born - self._year.begins))
                echoes.add(like, row[column])
                generated.add(column)
        new: Json
        times = self._times(example, born)
        for pointer, old in parts:
            field, column = self._fields[_general(pointer)], str(pointer[0])
            if column in generated:
                continue
            if pointer in times:
                new = times[pointer]
            elif field.choices:
                new = self._choice(field, row, old)
            elif isinstance(old, str):
                new = self._text(field, row, old, echoes, partial(people, (column.rpartition(".")[0], pointer[:-1])))
            else:
                new = self._amount(field, old)
                new = self._free_amount(field, row, new) if field.must_differ else new
            row[column] = put(row[column], pointer[1:], new)
        self._repeat_keys(row)
        return row

    def _repeat_keys(self, row: Row) -> None:
        """A column that repeats the key goes on doing so. If it names the parent, the key is the parent's."""
        profile = self._profile
        for column in list(row):
            for key in (key for key in profile.twins(column) if key in profile.table.key and key in row):
                row |= {key: row[column]} if column in profile.owners else {column: row[key]}

    def _leaves_of(self, identity: str) -> list[tuple[Pointer, Json]]:
        """The texts and numbers of an example, those that name it first, so that the others can repeat them."""
        example, profile = self._by_identity[identity], self._profile
        columns = sorted(
            profile.table.stored, key=lambda name: (name != profile.table.label, name not in profile.looked_up)
        )
        cells = {
            column: example[column] for column in columns if column in example and column not in profile.references
        }
        return [(pointer, value) for pointer, value in leaves(cells) if value and type(value) in (str, *NUMBERS)]

    def _text(self, field: Field, row: Row, old: str, echoes: "_Echoes", person: Callable[[], Json]) -> str:
        """A text that repeats another of the row follows it, as a slug does its title."""
        echoed = old if field.is_choice else echoes.within(old)
        is_echo = echoed != old and (not field.kind or old in echoes)
        recurs = text(row.get(self._profile.table.label or "")) in self._recurring
        if field.kind == "prose" and recurs and not (is_echo or field.must_differ):
            return old
        new = echoed if is_echo else self._texts.vary(field, old, person, is_first=True)
        for attempt in range(len(self._taken) + _TRIES) if field.is_unique else ():
            if self._take(field, row, new):
                break
            again = self._texts.vary(field, echoed if is_echo else old, person if attempt < 2 else self._texts.person)
            new = again if attempt < _TRIES else numbered(again, self._rng.randint(2, attempt**2))
        echoes.add(old, new)
        return new

    def _choice(self, field: Field, row: Row, old: Json) -> Json:
        """The example's, or if that is taken, another of the schema's choices."""
        free = (one for one in (old, *field.choices) if not field.is_unique or self._take(field, row, one))
        return next(free, old)

    def _free_amount(self, field: Field, row: Row, amount: float) -> float:
        """One that no row has. Where the examples' range is crowded, it lies above it."""
        digits, reach = min(len(text(amount).partition(".")[2]), 6), 2
        while not self._take(field, row, amount):
            step = self._rng.randint(1, reach := reach * 2)
            amount = round(amount + step / 10**digits, digits) if digits else int(amount) + step
        return amount

    def _amount(self, field: Field, old: float) -> float:
        """A number near the example's and within the range of all. An id, a code, a count or a constant stays."""
        is_code = field.is_choice or not lexicon.COUNTS.union(lexicon.IDS).isdisjoint(stems(field.name)[-1:])
        if is_code or len(field.numbers) < 3 or not field.is_column:
            return old
        low, high = field.numbers[0], field.numbers[-1]
        near = self._rng.triangular(max(low, old - (high - low) / 4), min(high, old + (high - low) / 4), old)
        return round(near) if type(old) is int else round(near, min(len(text(old).partition(".")[2]) or 1, 6))

    def _times(self, example: Row, born: float) -> dict[Pointer, Json]:
        parts = self._leaves(example[IDENTITY])
        clocks = {at: clock for at, value in parts if (clock := instant(self._fields[_general(at)].name, value))}
        return moved_times(self._profile, clocks, self._rng, born, self._year)

    def _take(self, field: Field, row: Row, value: Json) -> bool:
        """Claim a value for a row, unless another has it."""
        is_free = (claim := self._claim(field, row, value)) not in self._taken
        self._taken.add(claim)
        return is_free

    def _claim(self, field: Field, row: Row, value: Json) -> tuple[object, ...]:
        return field.pointer, text(value).casefold(), *(text(row.get(column)) for column in field.unique_within)


class _Echoes:
    """The values of a row that have been replaced, for the cells that repeat them, as a URL does an id."""

    def __init__(self) -> None:
        self._new: dict[str, str] = {}

    def __contains__(self, old: str) -> bool:
        return old in self._new

    def add(self, old: Json, new: Json) -> None:
        if isinstance(old, str) and isinstance(new, str) and old != new and len(old) >= _SHORTEST_ECHO:
            self._new.setdefault(old, new)
            if len(slug(old)) >= _SHORTEST_ECHO:
                self._new.setdefault(slug(old), slug(new))

    def add_names(self, old: Row, new: Row) -> None:
        for column, value in old.items():
            if not _NAMES.isdisjoint(stems(column)[-1:]):
                self.add(value, new.get(column))

    def within(self, value: Json) -> Json:
        if not isinstance(value, str) or not (found := [old for old in self._new if old in value]):
            return value
        pattern = "|".join(map(re.escape, sorted(found, key=len, reverse=True)))
        return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", lambda match: self._new[match[0]], value)


def _general(pointer: Pointer) -> Pointer:
    """A pointer that stands for every item of the lists on its way."""
    return tuple("*" if isinstance(step, int) else step for step in pointer)
