"""Draw a selection that leads to a given row, nested as deeply as is asked for.

The work goes backwards, from the row to what is true of it. Each condition has to rule out a row that all the others
let through, so every selection has its near misses.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple, TypeVar

from reapipe.model.values import as_list, is_blank, same
from reapipe.model.words import words
from reapipe.tasks.generator.columns import is_amount, is_link, is_round, is_wordy, moment_of
from reapipe.tasks.generator.conditions import Blank, Contains, Exceeds, Has, Links, Referred, Shares, words_in
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.english import is_sayable, noun, quoted
from reapipe.tasks.generator.measures import DAY, Amount, Moment
from reapipe.tasks.generator.reading import MOST_ROWS
from reapipe.tasks.generator.selections import (
    Condition,
    Every,
    Given,
    Measure,
    Named,
    One,
    Only,
    Ranked,
    Through,
    Where,
)
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.generator.views import RowView, fits_under, items_of

_T = TypeVar("_T")

_TRIES = 5


class Describer(NamedTuple):
    draft: Draft
    depth: int = 0
    """How many more selections may nest. At 0, a row goes by its name."""
    within: Mapping[RowView, One | None] = {}
    """The parents that a name may leave unsaid, each with the description that the instruction has for it, if any."""
    secret: Sequence[RowView] = ()
    """The rows that are being described, which their own descriptions must not speak of."""
    known: Sequence[str] = ()
    """The subjects that no further condition may have, since the instruction has told of them."""

    def one(self, row: RowView) -> One:
        require(row not in self.secret)
        if self.depth and row.table.key and not row.is_given and not self.draft.is_new(row):
            ways = self.draft.draws.shuffled([self._only, self._ranked, self._through])
            with suppress(UnfairTask):
                return self._first(partial(self._leading_to, row, way) for way in ways)
        return self._first([partial(self.name, row), partial(self._leading_to, row, self._replace(depth=1)._only)])

    def name(self, row: RowView) -> One:
        """By a cell that none of its siblings has. Its parent is left to be searched for, if that is safe or secret."""
        draft, table = self.draft, row.table
        if draft.is_new(row):
            return Given(table, row.id, f"the new {noun(table)}")
        if row.is_given:
            return Given(table, row.id, f"the {noun(table)} {quoted(row.id[1])}")
        if not table.key:
            return Given(table, row.id, f"the {' '.join(words(table.name))}")
        if (column := draft.facts.naming_column(row)) is None:
            raise UnfairTask
        anywhere = Named(Every(table), column, row[column])
        if row.parent and row.parent in self.within:
            return Named(Every(table, Given(row.parent.table, row.parent.id)), column, row[column])
        if row.parent:
            is_wanted = row.parent in self.secret or (self.depth > 0 and draft.draws.happens(0.3))
            if is_wanted and isinstance(row[column], str) and self._is_fair(anywhere, row):
                return anywhere
        return Named(self._siblings(row), column, row[column])

    def peer(self, row: RowView) -> One:
        """A row that others are compared with. Nothing implies its parent, so its name alone must be enough."""
        one = self.one(row)
        if (
            isinstance(one, Named)
            and row.parent in self.within
            and len(row.view.rows(row.table.name).spelling(one.column, one.value)) > 1
        ):
            return Named(self._siblings(row), one.column, one.value)
        return one

    def some(self, row: RowView, sizes: range, fits: Callable[[RowView], bool] = bool) -> Where:
        """So many rows, with this one among them, all of which fit."""
        among, inner = self.domain(row)
        rows, conditions = among.rows(row.view), list[Condition]()
        wanted = self.draft.choose(range(1, min(self.depth, 2) + 1)) if self.depth else 1
        while len(conditions) < wanted or len(rows) not in sizes or not all(map(fits, rows)):
            if conditions and len(rows) == sizes.start and all(map(fits, rows)):
                break
            require(len(conditions) < 3)
            used = [one.subject for one in conditions]
            conditions.append(inner._replace(known=[*inner.known, *used]).condition(row, rows, at_least=sizes.start))
            rows = list(filter(conditions[-1].test(row.view), rows))
        return _checked(Where(among, tuple(conditions)), row)

    def domain(self, row: RowView) -> tuple[Every, "Describer"]:
        """The rows to choose among: a row's siblings, or all of its table. With the describer of their conditions."""
        is_spread = row.parent in self.secret or (self.depth > 1 and self.draft.draws.happens(0.3))
        among = Every(row.table) if is_spread and row.parent not in self.within else self._siblings(row)
        require(len(among.group(row.view)) <= MOST_ROWS and self.draft.facts.can_show(among.needs(row.view)))
        within = {**dict.fromkeys(row.lineage()[1:]), row.parent: among.parent} if row.parent and among.parent else {}
        return among, self._replace(within=within, secret=(*self.secret, row))

    def condition(self, row: RowView, rows: Sequence[RowView], *, at_least: int = 1) -> Condition:
        """Something that is true of a row, and of at least so many of some rows, but not of all."""

        def checked(make: Callable[[RowView, Sequence[RowView]], Condition]) -> Condition:
            test = (made := make(row, rows)).test(row.view)
            require(test(row) and at_least <= sum(map(test, rows)) < len(rows))
            require(self.draft.facts.can_show(made.needs(row.view, rows)))
            return made

        require(len(rows) > at_least)
        ways = [self._has, self._links, self._blank, self._contains, self._exceeds, self._referred]
        ways += [self._shares] * (self.depth > 1)
        return self._first(partial(checked, way) for way in self.draft.draws.shuffled(ways))

    @property
    def _inner(self) -> "Describer":
        return self._replace(depth=max(self.depth - 1, 0), known=())

    def _siblings(self, row: RowView) -> Every:
        if row.parent is None:
            return Every(row.table)
        if row.parent in self.within:
            require(parent := self.within[row.parent])
            return Every(row.table, parent)
        depth = self.depth - 1 if self.depth > 1 and self.draft.draws.happens(0.4) else 0
        return Every(row.table, self._replace(depth=depth, secret=(*self.secret, row)).one(row.parent))

    def _leading_to(self, row: RowView, way: Callable[[RowView], One]) -> One:
        require(self._is_fair(made := way(row), row))
        return made

    def _is_fair(self, one: One, row: RowView) -> bool:
        is_small = len(row.view.rows(row.table.name)) <= MOST_ROWS or not isinstance(one, Named)
        return is_small and one.rows(row.view) == [row] and self.draft.facts.can_show(one.needs(row.view))

    def _only(self, row: RowView) -> One:
        return Only(self.some(row, range(1, 2)))

    def _ranked(self, row: RowView) -> One:
        draws = self.draft.draws
        is_filtered = self.depth > 1 and draws.happens(0.5)
        among = self._inner.some(row, range(3, MOST_ROWS)) if is_filtered else Where(self.domain(row)[0])
        rows = among.rows(row.view)
        measures: list[Measure] = [*self._measures(row, rows), *self.draft.facts.referrers(row.table.name)]
        require(len(rows) > 2)
        for measure in islice(draws.shuffled(measures), _TRIES):
            sizes = sorted(size for size in map(measure.of, rows) if size is not None)
            for is_highest in draws.shuffled([True, False]) if (own := measure.of(row)) is not None else ():
                place = (sizes[::-1] if is_highest else sizes).index(own or 0)
                is_near_its_end = place < min(self.depth, len(Ranked.ORDINALS), len(sizes) // 2)
                if is_near_its_end and (ranked := Ranked(among, measure, is_highest, place)).rows(row.view):
                    unfiltered = Ranked(Where(among.among), measure, is_highest, place)
                    require(not is_filtered or unfiltered.rows(row.view) != [row])
                    return ranked
        raise UnfairTask

    def _through(self, row: RowView) -> One:
        links = (
            one for one in self.draft.facts.referrers(row.table.name) if not one.source.references[one.column].many
        )
        link = self.draft.choose(one for one in links if one.rows(row))
        source = self.draft.choose(link.rows(row))
        return Through(self._inner._replace(secret=(*self.secret, row)).one(source), link.column, row.table)

    def _has(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        column = self._column(row, rows, lambda name: name not in row.table.references and not _is_own(name, rows))
        holder = self._holder(row, rows, column)
        value = self.draft.choose(one for one in as_list(holder[column]) if is_sayable(one) and is_round(one))
        require(moment_of(holder, column) is None and (isinstance(value, str) or holder is row))
        return Has(column, value, isinstance(holder[column], list), holder is not row)

    def _links(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        column = self._column(row, rows, partial(is_link, row.table))
        holder = self._holder(row, rows, column)
        other = self.draft.choose(holder.follow(column))
        require(other.parent not in holder.lineage() or other.parent in self.within)
        require(fits_under(other, row.lineage()))
        return Links(column, row.table, self._inner.one(other), holder is not row)

    def _blank(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        column = self._column(row, rows, lambda name: len({_is_empty(one, name) for one in rows}) > 1)
        require(not any(isinstance(one[column], bool | dict) or str(one[column]).startswith("0001-") for one in rows))
        require(column in row.table.references or not any(one[column] == 0 for one in rows))
        return Blank(column, any(isinstance(one[column], list) for one in rows), not _is_empty(row, column))

    def _contains(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        def is_phrase(name: str) -> bool:
            return is_sayable(row[name]) and " " in str(row[name]) and is_wordy(row[name])

        column = self._column(row, rows, is_phrase)
        word = self.draft.choose(one for one in words_in(row[column]) if len(one) > 3 and one.isalpha())
        return Contains(column, word)

    def _shares(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        column = self._column(row, rows, lambda name: is_sayable(row[name]) or is_link(row.table, name))
        require(not isinstance(row[column], bool | list) and not _is_empty(row, column) and not moment_of(row, column))
        other = self.draft.choose(one for one in rows if same(one[column], row[column]) and one is not row)
        return Shares(column, self._inner.peer(other), is_amount(row, column))

    def _exceeds(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        measure = self.draft.choose(self._measures(row, rows))
        sizes = {one: size for one in rows if (size := measure.of(one)) is not None}
        own = measure.of(row) or 0
        other = self.draft.choose(one for one, size in sizes.items() if size != own)
        is_higher = own > sizes[other]
        if self.depth > 1 and self.draft.draws.happens(0.5):
            return Exceeds(measure, is_higher, self._inner.peer(other))
        if not isinstance(measure, Moment):
            return Exceeds(measure, is_higher, sizes[other])
        noon = (own + sizes[other]) / 2 // DAY * DAY + DAY / 2
        require(all(abs(size - noon) > 1.2 * DAY for size in sizes.values()))  # So that no time zone matters.
        return Exceeds(measure, is_higher, noon)

    def _referred(self, row: RowView, rows: Sequence[RowView]) -> Condition:
        link = self.draft.choose(
            one for one in self.draft.facts.referrers(row.table.name) if one.subject not in self.known
        )
        others = list(dict.fromkeys(other for one in rows for other in link.rows(one)))
        require(len(row.view.rows(link.source.name)) <= MOST_ROWS)
        if self.depth < 2 or not link.rows(row):
            return Referred(link, None, not link.rows(row))
        example = self.draft.choose(link.rows(row) if self.draft.draws.happens(0.7) else others)
        inner = self._replace(depth=1, secret=(*self.secret, example), known=()).condition(example, others)
        return Referred(link, inner, not Referred(link, inner).test(row.view)(row))

    def _column(self, row: RowView, rows: Sequence[RowView], suits: Callable[[str], bool]) -> str:
        """A column that suits, and in which the rows differ."""
        columns = self.draft.draws.shuffled(self._topics(row))
        differing = (name for name in columns if any(not same(one[name], row[name]) for one in rows))
        return self.draft.choose(islice(filter(suits, differing), 1))

    def _topics(self, row: RowView) -> list[str]:
        facts = self.draft.facts
        return [name for name in facts.topics(row) if name not in self.known and facts.differs(row.table.name, name)]

    def _holder(self, row: RowView, rows: Sequence[RowView], column: str) -> RowView:
        """Whose value a condition speaks of: the row's own, or now and then one that it lacks."""
        if _is_empty(row, column) or self.draft.draws.happens(0.2):
            return self.draft.choose(one for one in rows if not _is_empty(one, column))
        return row

    def _measures(self, row: RowView, rows: Sequence[RowView]) -> list[Amount]:
        columns = self._topics(row)
        found = [Amount(name) for name in columns if is_amount(row, name)]
        found += [Moment(name) for name in columns if moment_of(row, name)]
        differing = (one for one in found if any(not same(other[one.column], row[one.column]) for other in rows))
        return [one for one in differing if all(_is_measured(one, other) for other in rows)]

    @staticmethod
    def _first(attempts: Iterable[Callable[[], _T]]) -> _T:
        for attempt in islice(attempts, _TRIES):
            with suppress(UnfairTask):
                return attempt()
        raise UnfairTask


def _checked(where: Where, row: RowView) -> Where:
    """A selection in which no condition is idle. One with a clause of its own comes last, where it cannot mislead."""
    size, conditions = len(where.rows(row.view)), where.conditions
    for idle in conditions[:-1]:
        require(len(Where(where.among, tuple(one for one in conditions if one is not idle)).rows(row.view)) > size)
    nested = [one for one in conditions if isinstance(one, Referred) and one.condition]
    require(len(nested) < 2)
    return Where(where.among, tuple(sorted(conditions, key=nested.__contains__)))


def _is_empty(row: RowView, column: str) -> bool:
    return all(map(is_blank, items_of(row, column)))


def _is_own(column: str, rows: Sequence[RowView]) -> bool:
    """Whether most rows have a value of their own, which would name a row rather than describe it."""
    return column == rows[0].table.label or len({str(row[column]) for row in rows}) > max(0.8 * len(rows), 2)


def _is_measured(measure: Amount, row: RowView) -> bool:
    """Whether a cell is blank or a true measure, and no stand-in for "never" such as the year 1970."""
    size = measure.of(row)
    return is_blank(row[measure.column]) or (size is not None and (not isinstance(measure, Moment) or size > DAY))
