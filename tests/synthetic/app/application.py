"""An application's data and the rules for changing it."""

from contextlib import contextmanager
from random import Random

from tests.synthetic.app.calls import NewRow, Operation
from tests.synthetic.app.conventions import IDS, Instant
from tests.synthetic.app.errors import ApiError, Errors
from tests.synthetic.app.paging import PAGINGS
from tests.synthetic.app.schema import Row


class Application:
    def __init__(self, conventions, rng):
        self.conventions = conventions
        self.errors = Errors(conventions, rng)
        self.paging = PAGINGS[conventions.paging](rng, odd=conventions.controls == "odd")
        self.resources = []
        self.order_parameters = []
        self.serials = {}
        self.first_serial = rng.choice([1, 1, 1, 101, 5001])
        self.shares_sequence = False
        self.entropy = Random(rng.random())
        self.now = Instant(0)

    def wait(self, seconds):
        self.now = Instant(self.now + seconds)

    def mount(self, resource):
        """Add a resource with the usual operations."""
        self.resources.append(resource)
        self.route(resource, "list", "GET", self.page, on="scope", returns="page")
        self.route(resource, "get", "GET", lambda row, call: row)
        if resource.writable:

            def create(parent, call):
                return self.create(resource, call.body, parent)

            answer = "row" if self.conventions.delete_answer == "row" else "nothing"
            self.route(resource, "create", "POST", create, on="scope", takes_body=True)
            self.route(resource, "update", "PATCH", lambda row, call: self.update(row, call.body), takes_body=True)
            self.route(resource, "delete", "DELETE", lambda row, call: self.delete(row), returns=answer)
        return resource

    def write_by_put(self, resource):
        """Make one operation of create and update, which names the row and replaces it if it exists."""

        def create(parent, call):
            return self.create(resource, call.body | {resource.key_name: call.path[-1][1]}, parent)

        operations, resource.replaces = resource.operations, True
        self.route(resource, "put", "PUT", operations["update"].handler, takes_body=True, if_absent=create)
        operations["create"] = operations["update"] = operations["put"]

    def route(self, resource, verb, method, handler, **options):
        resource.operations[verb] = Operation(resource, verb, method, handler, **options)

    def handle(self, call):
        """What a call returns, or the ApiError that refused it."""
        operation, earlier = call.operation, set(call.operation.resource.rows)
        try:
            with self._transaction():
                result = self._run(call)
        except ApiError as error:
            return error
        match operation.returns:
            case "row":
                view = result.resource.present(result, call)
                return view if result in earlier else NewRow(view)
            case "rows":
                return [row.resource.present(row, call) for row in result]
        return None if operation.returns == "nothing" else result

    def matching(self, scope, call):
        """The rows that a call's filters let through."""
        resource = call.operation.resource
        rows = [row for row in resource.rows if scope is None or row.scope is scope]
        for name, value in (resource.default_filters | call.params).items():
            if name in resource.filters:
                rows = [row for row in rows if resource.filters[name](row, value)]
        return rows

    def page(self, scope, call):
        resource, rows = call.operation.resource, self.matching(scope, call)
        rows = resource.chosen_order(rows, call.params) or resource.default_order(rows)
        return self.paging.cut(rows, call.params, lambda row: resource.present(row, call))

    def create(self, resource, body, parent=None):
        values = self._accept(resource.sendable(creating=True), body, whole=True)
        return self.insert(resource, values | ({resource.parent.name: parent} if parent else {}))

    def insert(self, resource, values):
        row = Row(resource)
        for name, field in resource.fields.items():
            row[name] = values[name] if name in values else field.initial(row)
        resource.rows.append(row)
        return self._saved(row, None)

    def update(self, row, body):
        resource = row.resource
        if resource.guard and body.get(resource.guard) != row[resource.guard]:
            raise ApiError("stale", noun=resource.singular, value=self.conventions.wire(body.get(resource.guard)))
        fields = resource.sendable(creating=False)
        values = self._accept(fields, body, whole=resource.replaces)
        if resource.replaces:
            return self.change(row, {field.name: field.initial(row) for field in fields} | values)
        return self.change(row, {name: resource.fields[name].merge(row[name], new) for name, new in values.items()})

    def change(self, row, values):
        before = dict(row)
        row.update(values)
        return self._saved(row, before)

    def delete(self, row):
        if row.resource.trash:
            return self.change(row, {row.resource.trash: self.now})
        return self._remove(row)

    def dependants(self, row):
        """Each row that refers to this one, with the reference by which it does."""
        references = [(resource, each) for resource in self.resources for each in resource.references]
        return [
            (other, reference)
            for resource, reference in references
            for other in resource.rows
            if row in reference.rows(other[reference.name])
        ]

    def mint(self, resource):
        sequence = "" if self.shares_sequence else resource.singular
        self.serials[sequence] = self.serials.get(sequence, self.first_serial - 1) + 1
        return IDS[self.conventions.ids](resource.singular, self.serials[sequence], self.entropy)

    def _run(self, call):
        try:
            row = self._locate(call.path)
        except ApiError:
            if not call.operation.if_absent:
                raise
            return call.operation.if_absent(self._locate(call.path[:-1]), call)
        return call.operation.handler(row, call)

    def _remove(self, row):
        for other, reference in self.dependants(row):
            if reference.on_delete == "restrict":
                raise ApiError("in_use", noun=row.resource.singular, value=row.key)
            if reference.on_delete == "cascade":
                self._remove(other)
            else:
                kept = [each for each in reference.rows(other[reference.name]) if each is not row]
                other[reference.name] = kept if reference.many else None
        row.resource.rows.remove(row)
        return row

    def _locate(self, path):
        found = None
        for resource, key in path:
            fits = [row for row in resource.rows if row.key == key and (found is None or row.parent is found)]
            if not fits:
                raise ApiError("not_found", noun=resource.singular, value=key)
            found = fits[0]
        return found

    def _accept(self, fields, body, *, whole):
        for field in fields:
            if whole and field.required and field.sent_name not in body:
                raise ApiError("required", field=field.sent_name)
        return {field.name: field.accept(body[field.sent_name]) for field in fields if field.sent_name in body}

    def _saved(self, row, before):
        resource = row.resource
        for name, field in resource.fields.items():
            rivals = resource.rivals(name, row.scope) if field.unique else ()
            if any(other is not row and other[name] == row[name] for other in rivals):
                raise ApiError("duplicate", noun=resource.singular, field=name, value=row[name])
        for hook in resource.on_save:
            hook(row, before)
        return row

    @contextmanager
    def _transaction(self):
        serials = dict(self.serials)
        tables = {resource: {row: dict(row) for row in resource.rows} for resource in self.resources}
        try:
            yield
        except ApiError:
            self.serials = serials
            for resource, rows in tables.items():
                resource.rows[:] = rows
                for row, values in rows.items():
                    row.update(values)
            raise
