"""Resources, their fields and their rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tests.synthetic.app.errors import ApiError
from tests.synthetic.vocabulary import plural


class Row(dict):
    """Stored values by field name. A reference holds the other row itself. Values are replaced, never edited."""

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__

    def __init__(self, resource):
        super().__init__()
        self.resource = resource

    @property
    def id(self):
        return self[self.resource.id]

    @property
    def key(self):
        return self.resource.fields[self.resource.key].send(self[self.resource.key])

    @property
    def title(self):
        return self[self.resource.title]

    @property
    def parent(self):
        return self[self.resource.parent.name] if self.resource.parent else None

    @property
    def scope(self):
        """The row in whose path this one is listed, if any."""
        return self.parent if self.resource.nested else None

    @property
    def path(self):
        return (*(self.parent.path if self.resource.scoped else ()), (self.resource, self.key))


@dataclass(eq=False)
class Field:
    name: str
    sample: Callable | None = None
    """Makes up a value that a client might send. None for a field that only the server sets."""
    default: Any = None
    """A value, or a function of the row so far."""
    required: bool = False
    unique: bool = False
    fixed: bool = False
    """Whether it can be sent only on creation."""
    hidden: bool = False
    numeric: bool = False
    choices: tuple = ()
    pattern: str = ""
    merge: Callable = lambda old, new: new

    @property
    def sent_name(self):
        return self.name

    def initial(self, row):
        return self.default(row) if callable(self.default) else self.default

    def send(self, value):
        return value

    def accept(self, sent):
        if self.numeric and not isinstance(sent, int | float):
            raise ApiError("wrong_type", field=self.name, value=sent)
        if self.choices and sent not in self.choices:
            raise ApiError("wrong_choice", field=self.name, value=sent, choices=self.choices)
        if self.pattern and not re.fullmatch(self.pattern, sent):
            raise ApiError("wrong_format", field=self.name, value=sent)
        return sent

    def show(self, value):
        return {self.name: value}


@dataclass(eq=False, kw_only=True)
class Reference(Field):
    target: "Resource"
    many: bool = False
    by_name: bool = False
    embedded: bool = False
    on_delete: str = "clear"

    def __post_init__(self):
        self.sample = self.sample or self._some_rows

    def _some_rows(self, rng):
        rows = self.target.live
        chosen = rng.sample(rows, min(len(rows), rng.randint(1, 2)))
        return sorted(chosen, key=rows.index) if self.many else chosen[0]

    @property
    def sent_name(self):
        if self.by_name:
            return self.name
        return (
            f"{self.target.singular}_{plural(self.target.id_word)}"
            if self.many
            else f"{self.name}_{self.target.id_word}"
        )

    def handle(self, row):
        return row.title if self.by_name else row.id

    def rows(self, value):
        return value if self.many else [value] if value else []

    def send(self, value):
        return self._each(self.handle, value)

    def accept(self, sent):
        return self._each(self.find, sent)

    def find(self, handle):
        for row in self.target.rows:
            if self.handle(row) == handle:
                return row
        raise ApiError("bad_reference", noun=self.target.singular, field=self.sent_name, value=handle)

    def show(self, value):
        if self.embedded:
            return {self.name: self._each(self.target.brief, value)}
        return {self.sent_name: self.send(value)}

    def _each(self, function, value):
        return [function(item) for item in value] if self.many else None if value is None else function(value)


@dataclass(eq=False)
class Resource:
    singular: str
    plural: str
    title: str
    """The field by which people know a row."""
    seeded: int
    id: str = ""
    """The field by which other rows refer to a row. Empty where no one field tells rows apart."""
    key: str = ""
    """The field by which a request names a row."""
    scoped: bool = False
    """Whether a key names a row only together with its parent's."""
    parent: Reference | None = None
    nested: bool = False
    writable: bool = True
    replaces: bool = False
    """Whether an update resets the fields that it does not send."""
    guard: str | None = None
    """A field that an update must send back as it was read."""
    trash: str | None = None
    """The field that marks a row as deleted, where rows are never really removed."""
    fields: dict = field(default_factory=dict)
    rows: list = field(default_factory=list)
    operations: dict = field(default_factory=dict)
    filters: dict = field(default_factory=dict)
    """By parameter: whether a row passes, given the parameter's value."""
    default_filters: dict = field(default_factory=dict)
    everything: dict = field(default_factory=dict)
    """The parameters that lift every default filter."""
    default_order: Callable = list
    chosen_order: Callable = lambda rows, params: None
    computed: dict = field(default_factory=dict)
    presenters: list = field(default_factory=list)
    """Each takes a row's view, the row and the call, and gives a new view."""
    on_save: list = field(default_factory=list)
    """Each takes the row, and its earlier values or None."""

    def add(self, new):
        self.fields[new.name] = new
        return new

    @property
    def id_word(self):
        """What ends the name of a reference to a row: the `no` of `ticket_no`."""
        return self.id.removeprefix(f"{self.singular}_")

    @property
    def key_name(self):
        return self.fields[self.key].sent_name

    @property
    def qualified_key_name(self):
        """What the key is called beside the keys of other resources."""
        if isinstance(self.fields[self.key], Reference):
            return self.key_name
        return f"{self.singular}_{self.key.removeprefix(f'{self.singular}_')}"

    @property
    def live(self):
        return [row for row in self.rows if not (self.trash and row[self.trash])]

    @property
    def references(self):
        return [each for each in self.fields.values() if isinstance(each, Reference)]

    @property
    def scope_path(self):
        """The resources that a path names before this one's list."""
        return self.parent.target.row_path if self.nested else ()

    @property
    def row_path(self):
        return (*(self.scope_path if self.scoped else ()), self)

    def sendable(self, *, creating):
        fields = [each for each in self.fields.values() if each.sample and not (self.nested and each is self.parent)]
        return [each for each in fields if creating or not each.fixed]

    def body(self, values):
        """The request body that sends these values."""
        return {self.fields[name].sent_name: self.fields[name].send(value) for name, value in values.items()}

    def rivals(self, name, scope):
        """The rows among which a unique field must not repeat."""
        return [row for row in self.rows if row.scope is scope or not (self.scoped and name == self.key)]

    def brief(self, row):
        return {self.id: row.id, self.title: row.title}

    def present(self, row, call=None):
        view = {}
        for each in self.fields.values():
            view |= {} if each.hidden else each.show(row[each.name])
        view |= {name: compute(row) for name, compute in self.computed.items()}
        for presenter in self.presenters:
            view = presenter(view, row, call)
        return view
