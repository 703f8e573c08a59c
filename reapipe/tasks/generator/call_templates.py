"""What each argument of a recorded call was for, so that the call can be made about other rows and other values."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reapipe.engine.environment import Episode
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.inputs import inputs_of
from reapipe.model.values import ABSENT, IDENTITY, Pointer, as_list, is_blank, is_scalar, number, pick, same, text
from reapipe.model.words import likeness, normal
from reapipe.tasks.authoring import changed_columns, scalars
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.views import Path, Thing, World, parent_column
from reapipe.tasks.solving import put

How = Literal["set", "add", "remove"]


class Echo(NamedTuple):
    """An argument that repeats something about the anchor: its key, its parent's name, a value to send back."""

    pointer: Pointer
    path: Path


class Field(NamedTuple):
    """An argument that is written to a column."""

    pointer: Pointer
    column: str
    how: How = "set"
    """Whether it is the whole value, or one item that joins or leaves a list."""
    via: str | None = None
    """The column by which it names another row."""
    wrap: str | None = None
    """The member under which each item of its list stands."""
    part: str | None = None
    """The member of a list's entry that it gives."""
    fixed: Json = None
    """What it stores, if only the recorded value is known to work."""


class Recipe(NamedTuple):
    tool: str
    kind: Literal["read", "create", "update", "delete"]
    table: str
    anchor: str | None
    """The table of the row that the call is addressed to. For a create, that is the parent or the original."""
    arguments: dict[str, Json]
    echoes: tuple[Echo, ...]
    fields: tuple[Field, ...] = ()
    sets: tuple[tuple[str, Json], ...] = ()
    """What an update without fields left in the anchor."""


def read_recipe(served: Served, example: Example) -> Recipe:
    table = served.environment.coverage[example.tool].table or ""
    blank = Recipe(example.tool, "read", table, None, example.arguments, ())
    world = World(served.environment, example.before)
    return _best([blank, *(_Reading(anchor).of(blank) for anchor in _bound(served, world, example))])


def write_recipe(served: Served, example: Example) -> Recipe | None:
    environment, tool = served.environment, example.tool
    table = environment.coverage[tool].table or ""
    before, after = World(environment, example.before), World(environment, example.after)
    found = [difference for difference in differences(example.before, example.after) if difference.table == table]
    options = []
    for _, old, new in [difference for difference in found if not difference.old] or found[:8]:
        was, now = before.thing(table, old) if old else None, after.thing(table, new) if new else None
        blank = Recipe(tool, "create" if not old else "update" if new else "delete", table, None, example.arguments, ())
        if was:
            anchors: Sequence[Thing | None] = [was]
        elif now and now.parent:
            anchors = [before.find(*now.parent.id)]
        else:
            anchors = [None, *(thing for thing in _bound(served, before, example) if thing.table.name == table)]
        options += [_Reading(anchor, was, now).of(blank) for anchor in anchors]
    return _best(options) if options else None


def _best(options: Sequence[Recipe]) -> Recipe:
    return max(options, key=lambda recipe: (len(recipe.echoes) + len(recipe.fields), len(recipe.echoes)))


def _bound(served: Served, world: World, example: Example) -> list[Thing]:
    """The rows that the operation takes a call to name, the most specific first."""
    environment = served.environment
    request = served.catalog.call(Episode(environment, example.before), *example[:2]).request
    if request is None or (match := environment.router.match(request)) is None:
        return []
    scope, things = environment.scope(example.before, inputs_of(request, match)), []
    for name, expression in environment.operations[example.tool].bindings:
        row = scope.variables[name] = environment.compiler(expression)(scope)
        if isinstance(row, dict) and IDENTITY in row:
            holders = (table for table, rows in example.before.tables.items() if rows.get(row[IDENTITY]) is row)
            things += [world.thing(table, row) for table in holders]
    return things[::-1]


class _Reading:
    """One way to read a call: as addressed to `anchor`, and as turning the row `was` into `now`."""

    def __init__(self, anchor: Thing | None, was: Thing | None = None, now: Thing | None = None) -> None:
        self._anchor, self._was, self._now = anchor, was, now
        self._attributes = list(anchor.attributes()) if anchor else []
        written = changed_columns(was.row if was else {}, now.row) if now else []
        self._written = [name for name in written if was or not now or name != parent_column(now.table)]

    def of(self, blank: Recipe) -> Recipe:
        arguments, echoes, fields = blank.arguments, [], []
        for role in self._roles((), arguments):
            if isinstance(role, Field):
                fields.append(role)
                continue
            echoes.append(role)
            if role.pointer[-1] == 0:  # A call about several rows becomes one about the first.
                arguments = put(arguments, role.pointer[:-1], [pick(arguments, role.pointer)])
        addressed = self._anchor and (echoes or not self._anchor.table.key)
        sets = [(name, self._now[name]) for name in self._written if self._was and self._now and not fields]
        anchor = self._anchor.table.name if self._anchor and addressed else None
        return blank._replace(
            anchor=anchor, arguments=arguments, echoes=tuple(echoes), fields=tuple(fields), sets=tuple(sets)
        )

    def _roles(self, pointer: Pointer, value: Json) -> Iterator[Echo | Field]:
        name = next((step for step in reversed(pointer) if isinstance(step, str)), "")
        if role := self._role(pointer, name, value) if pointer else None:
            yield role
        elif isinstance(value, dict):
            for member, part in value.items():
                yield from self._roles((*pointer, member), part)
        elif isinstance(value, list) and value and is_scalar(value[0]):
            yield from filter(None, [self._echo((*pointer, 0), name, value[0])])
        elif isinstance(value, list) and len(value) == 1:
            yield from self._roles((*pointer, 0), value[0])

    def _role(self, pointer: Pointer, name: str, value: Json) -> Echo | Field | None:
        """A value that was both there and written is a field, unless only the former explains its name."""
        field, echo = self._field(pointer, name, value), self._echo(pointer, name, value)
        if field and echo and not likeness(name, field.column) and likeness(name, " ".join(echo.path)):
            return echo
        return field or echo or self._namesake(pointer, name, value)

    def _echo(self, pointer: Pointer, name: str, value: Json) -> Echo | None:
        def fit(path: Path) -> float:
            named = max(likeness(name, column) for column in path) + likeness(name, " ".join(path))
            table = self._anchor.table if self._anchor else None
            own = table is not None and path[0] in (*table.key, table.label, parent_column(table))
            return named + own / 2 - len(path) / 10 - ("~" in path[-1]) - (not named and _is_trivial(value)) * 9

        paths = [path for path, held in self._attributes if _spells(value, held)]
        best = max(paths, key=fit, default=None)
        return Echo(pointer, best) if best and fit(best) > -2 else None

    def _field(self, pointer: Pointer, name: str, value: Json) -> Field | None:
        if is_blank(value):
            return None
        for column in sorted(self._written, key=lambda column: -likeness(name, column) + ("~" in column)):
            field = self._writes(Field(pointer, column), name, value)
            if field and (
                not _is_trivial(value) or any(likeness(name, n or "") for n in (column, field.via, field.part))
            ):
                return field
        return None

    def _namesake(self, pointer: Pointer, name: str, value: Json) -> Field | None:
        """A column of the argument's name that stored it in another spelling."""
        now = self._now
        columns = [
            column for column in self._written if normal(column) == normal(name) and now and is_scalar(now[column])
        ]
        return Field(pointer, columns[0]) if columns and is_scalar(value) and value != "" else None

    def _writes(self, field: Field, name: str, value: Json) -> Field | None:
        """The field, if this value is what its column was given."""
        assert self._now
        column, new = field.column, self._now[field.column]
        if column in self._now.table.references:
            return self._refers(field, name, value)
        if _spells(value, new):
            plain = not isinstance(new, dict) and not any(isinstance(item, dict | list) for item in as_list(new))
            return field if plain else field._replace(fixed=new)
        if isinstance(value, list) and likeness(name, column) and set(scalars(value)) & set(scalars(new)):
            if all(map(is_scalar, [*value, *as_list(new)])):
                return field
            return field._replace(fixed=new) if len(value) == len(as_list(new)) else None
        old = self._was[column] if self._was else []
        if is_scalar(value) and isinstance(new or old, list) and self._was:
            for how, items, others in (("add", new, old), ("remove", old, new)):
                for item in (item for item in as_list(items) if item not in as_list(others)):
                    if _spells(value, item):
                        return field._replace(how=how)  # type: ignore[arg-type]
                    if isinstance(item, dict) and _spells(value, item.get(name, ABSENT)):
                        return field._replace(how=how, part=name)  # type: ignore[arg-type]
        return None

    def _refers(self, field: Field, name: str, value: Json) -> Field | None:
        assert self._now
        item, now = as_list(value)[0], self._now.follow(field.column)
        if isinstance(item, dict) and len(item) == 1 and isinstance(value, list):
            ((name, item),) = item.items()
            field = field._replace(wrap=name)
        gone = self._was.follow(field.column) if self._was else []
        gone = [thing for thing in gone if thing.id not in {other.id for other in now}]
        one_of_many = self._now.table.references[field.column].many and not isinstance(value, list)
        for thing in (*now, *gone) if is_scalar(item) else ():
            columns = [column for column in thing.columns if _spells(item, thing[column]) and "~" not in column]
            columns = [column for column in columns if column in thing.table.key or not _is_trivial(item)]
            if columns:
                via = max(columns, key=lambda column: (likeness(name, column), column in thing.table.key))
                return field._replace(via=via, how=("remove" if thing in gone else "add") if one_of_many else "set")
        return None


def _spells(sent: Json, held: Json) -> bool:
    return same(sent, held) or (is_scalar(sent) and is_scalar(held) and text(sent) == text(held))


def _is_trivial(value: Json) -> bool:
    """Whether a value could match by chance."""
    size = number(value)
    return is_blank(value) or isinstance(value, bool) or (size is not None and abs(size) < 1000)
