"""The GraphQL spelling of a call, from a client that keeps one document for each operation."""

from tests.synthetic.app.calls import Call, Page, Response
from tests.synthetic.app.conventions import CASINGS, Verbatim
from tests.synthetic.app.errors import ApiError
from tests.synthetic.app.styles import ORIGIN, Style, json_request

pascal = CASINGS["pascal"]


class GraphQL(Style):
    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.qualifies_keys = False
        self.missing_is_null = rng.random() < 0.5
        self.edges = self.conventions.paging == "relay" and rng.random() < 0.6
        paging = app.paging
        self.controls = {paging.size: "Int", paging.position: paging.position_type} if paging.size else {}
        self.controls |= dict.fromkeys(app.order_parameters, "String")
        operations = [operation for resource in app.resources for operation in resource.operations.values()]
        self.documents = {operation: self._document(operation) for operation in operations}

    def request(self, call):
        operation = call.operation
        direct = {name: value for name, value in call.params.items() if name in [*self.controls, *operation.arguments]}
        filters = {name: value for name, value in call.params.items() if name not in direct}
        variables = self.keys(call) | direct
        variables |= {"filter": filters} if filters else {}
        variables |= {"input": call.body} if operation.takes_body else {}
        body = {
            "operationName": pascal(self._field(operation)),
            "query": self.documents[operation],
            "variables": self.sent(variables),
        }
        return json_request("POST", f"{ORIGIN}/graphql", body)

    def response(self, call, outcome):
        field = self._field(call.operation)
        if not isinstance(outcome, ApiError):
            return Response(200, {"data": {field: self.wire(self.payload(call, outcome))}})
        if self.missing_is_null and call.operation.verb == "get":
            return Response(200, {"data": {field: None}})
        message, code = self.app.errors.message(outcome), outcome.kind.upper()
        error = {"message": message, "path": [field], "extensions": {"code": code}}
        return Response(200, {"errors": [error], "data": {field: None}})

    def payload(self, call, outcome):
        if not isinstance(outcome, Page):
            return True if outcome is None else outcome
        if self.conventions.paging != "relay":
            return self.listing(call.operation.resource, outcome.items, self.facts(call, outcome))
        items = {"edges": [{"node": item} for item in outcome.items]} if self.edges else {"nodes": outcome.items}
        return items | outcome.facts

    def _field(self, operation):
        resource = operation.resource
        names = {"list": resource.plural, "get": resource.singular}
        return self.conventions.spell(names.get(operation.verb, f"{operation.verb}_{resource.singular}"))

    def _document(self, operation):
        field = self._field(operation)
        types = dict.fromkeys(self.key_names(operation), "ID!") | dict.fromkeys(operation.arguments, "String!")
        if operation.returns == "page":
            types |= self.controls
        if operation.verb in ("list", "count"):
            types["filter"] = f"{pascal(operation.resource.singular)}Filter"
        if operation.takes_body:
            types["input"] = f"{pascal(field)}Input!"
        declared = ", ".join(f"${name}: {kind}" for name, kind in self.wire(types).items())
        passed = ", ".join(f"{name}: ${name}" for name in self.wire(types))
        declared, passed = (f"({declared})", f"({passed})") if types else ("", "")
        keyword = "query" if operation.method == "GET" else "mutation"
        selection = _selection([self.wire(self._example(operation))])
        return f"{keyword} {pascal(field)}{declared} {{ {field}{passed}{selection} }}"

    def _example(self, operation):
        """A result that shows every member which the operation can return."""
        resource, call = operation.resource, Call(operation, body={})
        if operation.returns == "page":
            params = resource.everything | self.app.paging.sized(len(resource.rows))
            return self.payload(call, operation.handler(None, Call(operation, params=params)))
        if operation.returns == "value":
            return operation.handler(None, call)
        return None if operation.returns == "nothing" else [resource.present(row) for row in resource.rows]


def _selection(values):
    members = {}
    for value in _flattened(values):
        if isinstance(value, dict) and not isinstance(value, Verbatim):
            for name, member in value.items():
                members.setdefault(name, []).append(member)
    return " { " + " ".join(name + _selection(found) for name, found in members.items()) + " }" if members else ""


def _flattened(values):
    for value in values:
        yield from _flattened(value) if isinstance(value, list) else [value]
