"""How each location spells a row."""

from reapipe.learn.context import LearningContext
from reapipe.learn.rows.drafts import ResponseLocation, TableDraft
from reapipe.learn.rows.naming import fresh_name
from reapipe.learn.search.copies import literal
from reapipe.learn.shapes.orders import Orders
from reapipe.learn.shapes.pooling import (
    embedded,
    empty_spelling,
    fullest,
    pool_choices,
    pool_expansions,
    unseen_members,
)
from reapipe.learn.shapes.shape_overrides import lists_rows_when, marker, own_value
from reapipe.model.expressions import ROW, Absent, Column, Each, Expr, If, Object, Show, Sorted, Var, apply
from reapipe.model.values import ABSENT, REST, Pointer, as_list, is_blank, pick


class Shaper:
    """Builds shapes, and gives equal ones one name."""

    def __init__(self, learning: LearningContext) -> None:
        self._learning, self._orders = learning, Orders(learning)
        self._names: dict[ResponseLocation, str] = {}

    def show(self, location: ResponseLocation, rows: Expr) -> Expr:
        location = fullest(location)
        if location not in self._names:
            self._add(location)
        return Show(self._names[location], rows)

    def _add(self, location: ResponseLocation) -> None:
        """The name is given out first, since the shape of a tree shows itself."""
        shapes = self._learning.shapes
        pool_expansions(location)
        pool_choices(location)
        self._names[location] = name = fresh_name(location.table.noun, {*shapes, *self._names.values()})
        shape = self._object(
            location,
            (),
            {at: c for at, c in (location.columns | unseen_members(location)).items() if at != (location.implied,)},
        )
        twin = next((other for other, known in shapes.items() if known == shape), None)
        if (
            twin
            and not location.endpoint.selects
            and not any(_tree_top(child) is location for child in location.children.values())
        ):
            self._names[location] = twin
        else:
            shapes[name] = shape

    def _object(self, location: ResponseLocation, pointer: Pointer, columns: dict[Pointer, str]) -> Expr:
        if pointer in columns:
            return self._member(location, pointer, columns[pointer])
        names = dict.fromkeys(str(inner[len(pointer)]) for inner in columns if inner[: len(pointer)] == pointer)
        members = tuple((name, self._object(location, (*pointer, name), columns)) for name in names)
        whole = Object(members, _rest(location) if pointer == location.core else None)
        return _where_shown(location, pointer, whole) if pointer else whole

    def _member(self, location: ResponseLocation, pointer: Pointer, column: str) -> Expr:
        value: Expr = Column(location.table.name, column)
        if column in location.table.links:
            value = self._reference(location, pointer, column)
        elif pointer in location.stale:
            value = marker(self._learning, location, pointer) or own_value(self._learning, location, pointer)
        if pointer in location.branches:
            listed = self.show(location.children[*pointer, "*"], self._rows(location, location.branches[pointer]))
            value = If(lists_rows_when(self._learning, location, pointer, value), listed, value)
        if (empty := empty_spelling(self._learning, location, pointer, column)) != []:
            value = apply("filled", value, literal(empty))
        return If(location.conditions[pointer], value) if pointer in location.conditions else value

    def _reference(self, location: ResponseLocation, pointer: Pointer, column: str) -> Expr:
        """The keys of other rows, or the rows themselves."""
        table, link, rows = location.table, location.table.links[column], self._rows(location, column)
        keys: Expr = Column(table.name, column)
        if isinstance(rows, Sorted) and link.target.stable and link.on_delete != "keep":
            keys = _as_held(table, column, link.target.handle(rows))
        if not (child := embedded(location, pointer, column)):
            return keys
        shown = self.show(_tree_top(child) or child, rows)
        if ABSENT in table.values(column) and not child.listed:
            shown = apply("filled", shown, Absent())
        return If(location.expansions[pointer], shown, keys) if pointer in location.expansions else shown

    def _rows(self, location: ResponseLocation, column: str) -> Expr:
        rows = location.table.follow(column, ROW)
        order = self._orders.of(location, column) if location.table.links[column].many else ()
        return Sorted(rows, order) if order else rows


def _rest(location: ResponseLocation) -> Expr | None:
    """The members that no column names, which a schemaless row shows unless the answer is a mere receipt."""
    receipt = location.stale and location.endpoint.deletes
    return Column(location.table.name, REST) if location.table.open and not receipt else None


def _where_shown(location: ResponseLocation, pointer: Pointer, whole: Expr) -> Expr:
    """An inner object, left out when all its members are, and spelt as the location does when it is empty."""
    conditions = [location.conditions.get(inner) for inner in location.columns if inner[: len(pointer)] == pointer]
    if conditions and conditions[0] and all(condition == conditions[0] for condition in conditions):
        return If(conditions[0], whole)
    blanks = [value for observation in location.observations if is_blank(value := pick(observation.value, pointer))]
    return apply("filled", whole, literal(blanks[0])) if blanks and blanks[0] != {} else whole


def _tree_top(child: ResponseLocation) -> ResponseLocation | None:
    """The outermost enclosing location of a tree, whose children are spelt as it is."""
    top, parent = None, child.parent
    while parent and parent.table is child.table and parent.members == child.members:
        top, parent = parent, parent.parent
    return top


def _as_held(table: TableDraft, column: str, handles: Expr) -> Expr:
    """Keys in the type that a column holds them in."""
    as_text = any(isinstance(one, str) for value in table.values(column) for one in as_list(value))
    return Each(handles, apply("text", Var("one")), "one") if as_text else handles
