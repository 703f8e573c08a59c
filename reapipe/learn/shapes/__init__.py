"""How each site spells a row."""

from reapipe.learn.rows.drafts import Kind, Site
from reapipe.learn.rows.tables import fresh_name
from reapipe.learn.search.copies import literal
from reapipe.learn.shapes.departures import lists_rows_when, marker, own_value
from reapipe.learn.shapes.orders import Orders
from reapipe.learn.shapes.pooling import embedded, empty_spelling, fullest, pool_expansions, unseen_members
from reapipe.learn.workshop import Workshop
from reapipe.model.expressions import ROW, Absent, Column, Each, Expr, If, Object, Show, Sorted, Var, apply
from reapipe.model.values import ABSENT, REST, Pointer, as_list, is_blank, pick


class Shaper:
    """Builds shapes, and gives equal ones one name."""

    def __init__(self, workshop: Workshop) -> None:
        self._workshop, self._orders = workshop, Orders(workshop)
        self._names: dict[Site, str] = {}

    def show(self, site: Site, rows: Expr) -> Expr:
        site = fullest(site)
        if site not in self._names:
            self._add(site)
        return Show(self._names[site], rows)

    def _add(self, site: Site) -> None:
        """The name is given out first, since the shape of a tree shows itself."""
        shapes = self._workshop.shapes
        pool_expansions(site)
        self._names[site] = name = fresh_name(site.kind.noun, {*shapes, *self._names.values()})
        shape = self._object(
            site, (), {at: c for at, c in (site.columns | unseen_members(site)).items() if at != (site.implied,)}
        )
        twin = next((other for other, known in shapes.items() if known == shape), None)
        if twin and not site.endpoint.selects and not any(_tree_top(child) is site for child in site.children.values()):
            self._names[site] = twin
        else:
            shapes[name] = shape

    def _object(self, site: Site, pointer: Pointer, columns: dict[Pointer, str]) -> Expr:
        if pointer in columns:
            return self._member(site, pointer, columns[pointer])
        names = dict.fromkeys(str(inner[len(pointer)]) for inner in columns if inner[: len(pointer)] == pointer)
        members = tuple((name, self._object(site, (*pointer, name), columns)) for name in names)
        whole = Object(members, _rest(site) if pointer == site.core else None)
        return _where_shown(site, pointer, whole) if pointer else whole

    def _member(self, site: Site, pointer: Pointer, column: str) -> Expr:
        value: Expr = Column(site.kind.name, column)
        if column in site.kind.links:
            value = self._reference(site, pointer, column)
        elif pointer in site.stale:
            value = marker(self._workshop, site, pointer) or own_value(self._workshop, site, pointer)
        if pointer in site.branches:
            listed = self.show(site.children[*pointer, "*"], self._rows(site, site.branches[pointer]))
            value = If(lists_rows_when(self._workshop, site, pointer, value), listed, value)
        if (empty := empty_spelling(self._workshop, site, pointer, column)) != []:
            value = apply("filled", value, literal(empty))
        return If(site.conditions[pointer], value) if pointer in site.conditions else value

    def _reference(self, site: Site, pointer: Pointer, column: str) -> Expr:
        """The keys of other rows, or the rows themselves."""
        kind, link, rows = site.kind, site.kind.links[column], self._rows(site, column)
        keys: Expr = Column(kind.name, column)
        if isinstance(rows, Sorted) and link.target.stable and link.on_delete != "keep":
            keys = _as_held(kind, column, link.target.handle(rows))
        if not (child := embedded(site, pointer, column)):
            return keys
        shown = self.show(_tree_top(child) or child, rows)
        if ABSENT in kind.values(column) and not child.listed:
            shown = apply("filled", shown, Absent())
        return If(site.expansions[pointer], shown, keys) if pointer in site.expansions else shown

    def _rows(self, site: Site, column: str) -> Expr:
        rows = site.kind.follow(column, ROW)
        order = self._orders.of(site, column) if site.kind.links[column].many else ()
        return Sorted(rows, order) if order else rows


def _rest(site: Site) -> Expr | None:
    """The members that no column names, which a schemaless row shows unless the answer is a mere receipt."""
    receipt = site.stale and site.endpoint.deletes
    return Column(site.kind.name, REST) if site.kind.open and not receipt else None


def _where_shown(site: Site, pointer: Pointer, whole: Expr) -> Expr:
    """An inner object, left out when all its members are, and spelt as the site does when it is empty."""
    conditions = [site.conditions.get(inner) for inner in site.columns if inner[: len(pointer)] == pointer]
    if conditions and conditions[0] and all(condition == conditions[0] for condition in conditions):
        return If(conditions[0], whole)
    blanks = [value for sighting in site.sightings if is_blank(value := pick(sighting.value, pointer))]
    return apply("filled", whole, literal(blanks[0])) if blanks and blanks[0] != {} else whole


def _tree_top(child: Site) -> Site | None:
    """The outermost enclosing site of a tree, whose children are spelt as it is."""
    top, parent = None, child.parent
    while parent and parent.kind is child.kind and parent.members == child.members:
        top, parent = parent, parent.parent
    return top


def _as_held(kind: Kind, column: str, handles: Expr) -> Expr:
    """Keys in the type that a column holds them in."""
    as_text = any(isinstance(one, str) for value in kind.values(column) for one in as_list(value))
    return Each(handles, apply("text", Var("one")), "one") if as_text else handles
