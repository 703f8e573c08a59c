"""Put a list's filters, order and paging together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.engine.paging import Pager
from reapipe.engine.queries import Orderer
from reapipe.engine.scope import Unanswerable
from reapipe.learn import conventions
from reapipe.learn.context import LearningContext
from reapipe.learn.reads.controls import (
    Controls,
    Sent,
    around_rows,
    filter_role,
    fixed_roles,
    free_parameters,
    inputs_in,
    order_controls,
    paging_controls,
)
from reapipe.learn.reads.filtering import Filters
from reapipe.learn.reads.forms import of_each_form
from reapipe.learn.reads.listings import Fields, Listing, identities
from reapipe.learn.reads.paging import Pages
from reapipe.learn.reads.sorting import learn_sorting
from reapipe.learn.rows.drafts import Call, Endpoint, ResponseLocation, TableDraft, belonging
from reapipe.learn.rows.relations import APPLICATION, member_column, owner, route_to
from reapipe.model import lexicon
from reapipe.model.expressions import Expr, Paging, Query, Role, Rows, Sorting, apply
from reapipe.model.filters import read_filter
from reapipe.model.inputs import dotted, name_of, parameters
from reapipe.model.terms import Group, UnreadableFilter, all_of, terms
from reapipe.model.values import IDENTITY, Pointer, Row, as_list, frozen, number, text

_MOST_LISTINGS = 80
_SHORTEST_TELLING_PAGE = 3
_LEAST_RIGHT = 0.25
"""The share of its listings that a query must get right, or else half of them but for their order."""


class Verdict(NamedTuple):
    """How a query does on its listings. The lesser is the better."""

    wrong: int
    totals_unsaid: int
    """How many answers state its total nowhere."""


@dataclass(eq=False)
class Draft:
    """A query, with what is needed to judge it and to lend its parts."""

    endpoint: Endpoint
    table: TableDraft
    query: Query
    location: ResponseLocation | None = None
    """Where the answer shows the rows, unless it only sums them up."""
    listings: Sequence[Listing] = ()
    filters: Filters | None = None
    controls: Controls = field(default_factory=Controls)
    unexplained: list[str] = field(default_factory=list)
    """Parameters whose effect was not found."""
    totals: dict[Pointer, Expr] = field(default_factory=dict)
    """The parts of its answers that state a total only when asked."""
    wrong: list[Call] = field(default_factory=list)
    sound: bool = True
    """Whether it is right often enough to be served."""

    def take(self, roles: Mapping[str, Role]) -> None:
        """Accept further parameters. Those that it has keep their roles."""
        own = self.query.parameters
        self.query = replace(self.query, parameters={**own, **roles, **own})

    def explains(self, pointer: Pointer) -> bool:
        return dotted(pointer) in self.query.parameters and dotted(pointer) not in self.unexplained

    @property
    def later_pages(self) -> int:
        """How many listings show paging at work."""
        return sum(not listing.whole for listing in self.listings)


def rows_of(learning: LearningContext, location: ResponseLocation) -> Expr:
    """All the rows that a location could list: those under the bound row, or the whole table."""
    if parent := owner(location):
        if route := route_to(location, parent):
            return belonging(location.table, route, parent)
        if column := member_column(location, parent.table, parent):
            rows = parent.table.follow(column, parent.variable)
            return rows if parent.table.links[column].many else apply("list", rows)
    for table in (table for table in learning.tables if table.name == APPLICATION):
        if column := member_column(location, table, None):
            return table.follow(column, apply("first", Rows(table.name)))
    return Rows(location.table.name)


def learn_query(learning: LearningContext, location: ResponseLocation, calls: Sequence[Call]) -> Draft:
    """Try each reading of the paging parameters, for as long as the pages are not explained."""
    learner = _QueryLearner(learning, location, calls)
    attempts: dict[Draft, Verdict] = {}
    for draft in map(learner.draft, learner.readings()):
        attempts[draft] = choose_paging(learning, draft)
        if not _is_in_doubt(draft, attempts[draft]):
            break
    draft = min(attempts, key=attempts.__getitem__)
    for screen in draft.filters.screens if draft.filters else ():
        if screen.choice.column == IDENTITY:
            learning.unexplained[location.endpoint].append(f"why the list leaves out {screen.choice.words}")
    return draft


def _is_in_doubt(draft: Draft, verdict: Verdict) -> bool:
    """Whether what was taken for a position might be a filter, as `after_id` and `start` can be."""
    if (position := draft.controls.position) is None:
        return False
    placed = [listing.call for listing in draft.listings if position in listing.call.options]
    placed += [listing.call for listing in draft.listings if draft.controls.start in listing.call.options]
    miscounted = 0 < verdict.totals_unsaid <= len(placed)
    return miscounted or sum(call in draft.wrong for call in placed) > len(placed) / 2


class _QueryLearner:
    def __init__(self, learning: LearningContext, location: ResponseLocation, calls: Sequence[Call]) -> None:
        self._location, self._fields = location, Fields(learning, location.table)
        self._source = rows_of(learning, location)
        self._listings = [_listing(learning, location, call, self._source) for call in _telling(learning, calls)]
        self._fixed = fixed_roles(location.endpoint)
        sent = free_parameters(self._listings, self._fixed)
        self._order = order_controls(sent, self._fields.vocabulary)
        self._sent = {pointer: found for pointer, found in sent.items() if pointer not in inputs_in(self._order)}

    def readings(self) -> list[Controls]:
        return list(paging_controls(self._listings, self._sent, self._fields.vocabulary))

    def draft(self, controls: Controls) -> Draft:
        """All of a query but its paging."""
        table, roles = self._location.table, self._roles(controls)
        listings = [
            Listing(one.call, one.scope, one.shown, one.pool, _asked(one.call, roles)) for one in self._listings
        ]
        sorting = learn_sorting(self._fields, listings, *self._order)
        self._note_cuts(listings, controls, sorting)
        filters = Filters(self._fields, listings)
        free = {pointer: found for pointer, found in self._sent.items() if roles[dotted(pointer)] == "term"}
        unexplained = [dotted(pointer) for pointer in free if _term_names(pointer, free) & filters.unexplained]
        roles |= {dotted(pointer): "other" for pointer in free if _is_idle(pointer, free, filters)}
        query = Query(table.name, self._source, roles, filters.rules, filters.defaults, sorting, fields=filters.aliases)
        return Draft(self._location.endpoint, table, query, self._location, listings, filters, controls, unexplained)

    def _note_cuts(self, listings: Sequence[Listing], controls: Controls, sorting: Sorting) -> None:
        """Tell the rows that paging left out of each listing from those that a filter did."""
        pages = Pages(self._location.table, listings, controls)
        order = Orderer(self._fields.learning.compile, sorting, self._fields.vocabulary)
        for listing in listings:
            listing.whole = pages.is_whole(listing)
            listing.passed_over = listing.unshown if listing.whole else _gaps(listing, order, pages.is_first(listing))

    def _roles(self, controls: Controls) -> dict[str, Role]:
        roles = dict(self._fixed)
        for pointer in filter(None, (*inputs_in(self._order), *controls)):
            roles[dotted(pointer)] = "other"
        for pointer, sendings in self._sent.items():
            roles.setdefault(dotted(pointer), filter_role(pointer, sendings, self._fields.vocabulary))
        return roles


def _telling(learning: LearningContext, calls: Sequence[Call]) -> list[Call]:
    """The calls to learn from: no call twice in one state, and some of each that sends other parameters."""
    distinct = {(frozen(call.inputs), id(learning.timeline.after(call))): call for call in reversed(calls)}
    return of_each_form(sorted(distinct.values(), key=lambda call: call.time), _MOST_LISTINGS)


def _listing(learning: LearningContext, location: ResponseLocation, call: Call, source: Expr) -> Listing:
    scope = learning.scope(call)
    table = scope.state.tables[location.table.name]
    rows = (table.get(observation.entity.identity) for observation in call.observed_at(location))
    return Listing(call, scope, [row for row in rows if row], as_list(learning.compile(source)(scope)))


def _gaps(listing: Listing, order: Orderer, from_the_top: bool) -> list[Row]:
    """The rows that belong among those of one page, if the order is understood."""
    try:
        rows = order(listing.scope, listing.pool) if len(listing.shown) >= _SHORTEST_TELLING_PAGE else []
    except Unanswerable:
        return []
    shown = set(identities(listing.shown))
    places = [place for place, row in enumerate(rows) if row[IDENTITY] in shown]
    if not places or not listing.shows([rows[place] for place in places]):
        return []
    return [row for row in rows[0 if from_the_top else places[0] : places[-1]] if row[IDENTITY] not in shown]


def _asked(call: Call, roles: Mapping[str, Role]) -> Group:
    try:
        return read_filter(parameters(call.inputs, roles), roles)
    except UnreadableFilter:
        return all_of(())


def _term_names(pointer: Pointer, sent: Sent) -> set[str]:
    """The terms that one plain parameter has spelt."""
    try:
        return {term.name for _, value in sent[pointer] for term in terms(read_filter([(pointer, value)], {}))}
    except UnreadableFilter:
        return set()


def _is_idle(pointer: Pointer, sent: Sent, filters: Filters) -> bool:
    """Whether a parameter can be ignored. One word that had no effect says nothing of other words."""
    names, values = _term_names(pointer, sent), {text(value) for _, value in sent[pointer]}
    if not names <= filters.meanings.keys() - filters.unexplained or any(map(filters.lifts, names)):
        return False
    shapes = conventions.has(name_of(pointer), lexicon.SELECTIONS | lexicon.PRESENTATIONS)
    settled = shapes or len(values) > 1 or not all(map(conventions.is_word, values))
    return settled and all(filters.meanings[name].is_idle for name in names)


def choose_paging(
    learning: LearningContext, draft: Draft, preferred: Sequence[Paging] = (), limit: int | None = None
) -> Verdict:
    """Give a draft the paging that explains most listings. `limit` is the default that its siblings have."""
    matched = _matched(learning, replace(draft.query, paging=Paging()), draft.listings)
    best: tuple[Paging, dict[Listing, list[Row]], int] | None = None
    ways = Pages(draft.table, draft.listings, draft.controls)
    for paging in map(ways.capped, (*preferred, *ways.pagings(limit))):
        cut = Pager(learning.compile, paging)
        pages = {listing: cut(listing.scope, rows)["rows"] for listing, rows in matched.items()}
        learning.budget.steps -= len(pages)
        right = sum(listing.shows(rows) for listing, rows in pages.items())
        if best is None or right > best[2]:
            best = paging, pages, right
        if right == len(pages) or learning.budget.spent:
            break
    assert best is not None, "there is always some way to page"
    paging, pages, right = best
    draft.query = replace(draft.query, paging=paging)
    draft.wrong = [one.call for one in draft.listings if one not in pages or not one.shows(pages[one])]
    members = sum(sorted(identities(rows)) == sorted(identities(one.shown)) for one, rows in pages.items())
    draft.sound = right >= _LEAST_RIGHT * len(draft.listings) or members > len(draft.listings) / 2
    return Verdict(len(draft.wrong), sum(not _states(one, len(rows)) for one, rows in matched.items()))


def _matched(learning: LearningContext, query: Query, listings: Sequence[Listing]) -> dict[Listing, list[Row]]:
    """The rows that a query finds for each listing that it can answer."""
    run, matched = learning.compile(query), {}
    for listing in listings:
        learning.budget.steps -= len(listing.pool)
        try:
            matched[listing] = run(listing.scope)["matched"]
        except Unanswerable:
            continue
    return matched


def _states(listing: Listing, total: int) -> bool:
    return total in map(number, around_rows(listing.call).values())
