"""Recorded calls as templates, so that each can be made again about other rows and with other values.

In `PATCH /repos/ada/shop/issues/3 {"title": "Typo"}`, the issue is the *anchor*: the row that the call is addressed to.
`ada`, `shop` and `3` are anchor arguments, which can be read from any other issue, and `title` is a field.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from reapipe.engine.environment import Episode
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.inputs import inputs_of
from reapipe.model.values import (
    ABSENT,
    IDENTITY,
    VARIANT,
    Pointer,
    as_list,
    is_blank,
    is_scalar,
    number,
    pick,
    same,
    scalars,
    text,
)
from reapipe.model.words import likeness, normal
from reapipe.tasks.authoring import changed_columns
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.examples import Example
from reapipe.tasks.generator.views import Path, RowView, StateView, parent_column
from reapipe.tasks.solving import put

How = Literal["set", "add", "remove"]


class AnchorArgument(NamedTuple):
    """An argument whose value is read from the anchor: its key, its parent's name, or a value to send back."""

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

    @property
    def name(self) -> str:
        return f"{self.column} {self.how}"


class CallTemplate(NamedTuple):
    """A recorded call, and the role of each of its arguments."""

    tool: str
    kind: Literal["read", "create", "update", "delete"]
    table: str
    anchor: str | None
    """The table of the row that the call is addressed to. For a create, that is the parent or the original."""
    arguments: dict[str, Json]
    anchor_arguments: tuple[AnchorArgument, ...]
    fields: tuple[Field, ...] = ()
    sets: tuple[tuple[str, Json], ...] = ()
    """For an action with no fields, such as closing an issue: each column that it set, with the value."""
    literals: tuple[tuple[str, Json], ...] = ()
    """Other members that it must send, which an instruction can only quote as they were recorded."""

    @property
    def name(self) -> str:
        return f"{self.tool} {self.form}"

    @property
    def form(self) -> str:
        """What it does to which columns, whatever the values."""
        columns = sorted(f"{field.how} {field.column}" for field in self.fields)
        return " ".join([self.kind, *columns, *sorted(dict(self.sets))])


def template_of_read(served: Served, example: Example) -> CallTemplate:
    table = served.coverage(example.tool).table or ""
    blank = CallTemplate(example.tool, "read", table, None, example.arguments, ())
    view = StateView(served.environment, example.before)
    return _best([blank, *(_Interpretation(anchor).of(blank) for anchor in _bound(served, view, example))])


def template_of_write(served: Served, example: Example) -> CallTemplate | None:
    environment, tool = served.environment, example.tool
    table = served.coverage(tool).table or ""
    before, after = StateView(environment, example.before), StateView(environment, example.after)
    found = [difference for difference in differences(example.before, example.after) if difference.table == table]
    options = []
    for _, old, new in [difference for difference in found if not difference.old] or found[:8]:
        was, now = before.row(table, old) if old else None, after.row(table, new) if new else None
        blank = CallTemplate(
            tool, "create" if not old else "update" if new else "delete", table, None, example.arguments, ()
        )
        if was:
            anchors: Sequence[RowView | None] = [was]
        elif now and now.parent:
            anchors = [before.find(*now.parent.id)]
        else:
            anchors = [None, *(row for row in _bound(served, before, example) if row.table.name == table)]
        options += [_Interpretation(anchor, was, now).of(blank) for anchor in anchors]
    return _best(options) if options else None


def _best(options: Sequence[CallTemplate]) -> CallTemplate:
    """The template that explains the most arguments."""
    return max(
        options,
        key=lambda template: (len(template.anchor_arguments) + len(template.fields), len(template.anchor_arguments)),
    )


def _bound(served: Served, view: StateView, example: Example) -> list[RowView]:
    """The rows that the operation's bindings find for a call, the most specific first."""
    environment = served.environment
    sent = served.catalog.call(Episode(environment, example.before), *example[:2]).request
    request = next(iter(served.wire.conventions.calls(sent)), None) if sent else None
    if request is None or (match := environment.router.match(request)) is None:
        return []
    if not environment.operations[match.tool.name].cases:  # A rule answers, and may have looked up any key that it got.
        said = set(map(text, scalars(example.arguments)))
        keyed = (table for table in view.tables.values() if table.key)
        return [row for table in keyed for row in view.rows(table.name) if text(row[table.key[-1]]) in said]
    scope, rows = environment.scope(example.before, inputs_of(request, match)), []
    for name, expression in environment.operations[match.tool.name].bindings:
        row = scope.variables[name] = environment.compiler(expression)(scope)
        if isinstance(row, dict) and IDENTITY in row:
            holders = (table for table, held in example.before.tables.items() if held.get(row[IDENTITY]) is row)
            rows += [view.row(table, row) for table in holders]
    return rows[::-1]


class _Interpretation:
    """Gives each argument a role, supposing that the call was addressed to `anchor` and turned `was` into `now`."""

    def __init__(self, anchor: RowView | None, was: RowView | None = None, now: RowView | None = None) -> None:
        self._anchor, self._was, self._now = anchor, was, now
        self._attributes = list(anchor.attributes()) if anchor else []
        written = changed_columns(was.stored if was else {}, now.stored) if now else []
        self._written = [name for name in written if was or not now or name != parent_column(now.table)]

    def of(self, blank: CallTemplate) -> CallTemplate:
        arguments, anchor_arguments, fields = blank.arguments, [], []
        for role in self._roles((), arguments):
            if isinstance(role, Field):
                fields.append(role)
                continue
            anchor_arguments.append(role)
            if role.pointer[-1] == 0:  # A call about several rows becomes one about the first.
                arguments = put(arguments, role.pointer[:-1], [pick(arguments, role.pointer)])
        addressed = self._anchor and (anchor_arguments or not self._anchor.table.key)
        sets = [(name, self._now[name]) for name in self._written if self._was and self._now and not fields]
        anchor = self._anchor.table.name if self._anchor and addressed else None
        return blank._replace(
            anchor=anchor,
            arguments=arguments,
            anchor_arguments=tuple(anchor_arguments),
            fields=tuple(fields),
            sets=tuple(sets),
        )

    def _roles(self, pointer: Pointer, value: Json) -> Iterator[AnchorArgument | Field]:
        name = next((step for step in reversed(pointer) if isinstance(step, str)), "")
        if role := self._role(pointer, name, value) if pointer else None:
            yield role
        elif isinstance(value, dict):
            for member, part in value.items():
                yield from self._roles((*pointer, member), part)
        elif isinstance(value, list) and value and is_scalar(value[0]):
            yield from filter(None, [self._anchor_argument((*pointer, 0), name, value[0])])
        elif isinstance(value, list) and len(value) == 1:
            yield from self._roles((*pointer, 0), value[0])

    def _role(self, pointer: Pointer, name: str, value: Json) -> AnchorArgument | Field | None:
        """An argument that fits both roles is a field, unless its name resembles only the anchor's column."""
        field, anchored = self._field(pointer, name, value), self._anchor_argument(pointer, name, value)
        if field and anchored and not likeness(name, field.column) and likeness(name, " ".join(anchored.path)):
            return anchored
        return field or anchored or self._field_by_name(pointer, name, value)

    def _anchor_argument(self, pointer: Pointer, name: str, value: Json) -> AnchorArgument | None:
        def fit(path: Path) -> float:
            named = max(likeness(name, column) for column in path) + likeness(name, " ".join(path))
            table = self._anchor.table if self._anchor else None
            own = table is not None and path[0] in (*table.key, table.label, parent_column(table))
            return named + own / 2 - len(path) / 10 - (VARIANT in path[-1]) - (not named and _is_trivial(value)) * 9

        paths = [path for path, held in self._attributes if _spells(value, held)]
        best = max(paths, key=fit, default=None)
        return AnchorArgument(pointer, best) if best and fit(best) > -2 else None

    def _field(self, pointer: Pointer, name: str, value: Json) -> Field | None:
        if is_blank(value):
            return None
        for column in sorted(self._written, key=lambda column: -likeness(name, column) + (VARIANT in column)):
            field = self._writes(Field(pointer, column), name, value)
            if field and (
                not _is_trivial(value) or any(likeness(name, n or "") for n in (column, field.via, field.part))
            ):
                return field
        return None

    def _field_by_name(self, pointer: Pointer, name: str, value: Json) -> Field | None:
        """A field for the written column of the argument's name, where the value was stored in another spelling."""
        now = self._now
        columns = [
            column for column in self._written if normal(column) == normal(name) and now and is_scalar(now[column])
        ]
        return Field(pointer, columns[0]) if columns and is_scalar(value) and value != "" else None

    def _writes(self, field: Field, name: str, value: Json) -> Field | None:
        """The field with its details filled in, if this value is what was written to its column."""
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
        """The same for a reference column, where the value names a row that was linked or unlinked."""
        assert self._now
        item, now = as_list(value)[0], self._now.follow(field.column)
        if isinstance(item, dict) and len(item) == 1 and isinstance(value, list):
            ((name, item),) = item.items()
            field = field._replace(wrap=name)
        gone = self._was.follow(field.column) if self._was else []
        gone = [row for row in gone if row.id not in {other.id for other in now}]
        one_of_many = self._now.table.references[field.column].many and not isinstance(value, list)
        for row in (*now, *gone) if is_scalar(item) else ():
            columns = [column for column in row.columns if _spells(item, row[column]) and VARIANT not in column]
            columns = [column for column in columns if column in row.table.key or not _is_trivial(item)]
            if columns:
                via = max(columns, key=lambda column: (likeness(name, column), column in row.table.key))
                return field._replace(via=via, how=("remove" if row in gone else "add") if one_of_many else "set")
        return None


def spelt_like(recorded: Json, value: Json) -> Json:
    """A number is sent as text where the recorded call sent text."""
    return text(value) if isinstance(recorded, str) and is_scalar(value) else value


def _spells(sent: Json, held: Json) -> bool:
    """Whether two values are equal, with `3` equal to `"3"`."""
    return same(sent, held) or (is_scalar(sent) and is_scalar(held) and text(sent) == text(held))


def _is_trivial(value: Json) -> bool:
    """Whether a value could match by chance."""
    size = number(value)
    return is_blank(value) or isinstance(value, bool) or (size is not None and abs(size) < 1000)
