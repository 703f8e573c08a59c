"""REST, form, RPC and JSON-RPC spellings of a call and its outcome."""

import json
from dataclasses import replace
from functools import partial
from urllib.parse import quote, urlencode

from tests.synthetic.app.calls import NewRow, Page, Request, Response
from tests.synthetic.app.errors import KINDS, ApiError
from tests.synthetic.app.layouts import LAYOUTS

ORIGIN = "http://app.example"
SAVING = ("create", "update", "put")


def json_request(method, url, body):
    return Request(method, url, "application/json", json.dumps(body))


def _text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _query(params):
    pairs = [(name, item) for name, value in params.items() for item in (value if type(value) is list else [value])]
    return "?" + urlencode([(name, _text(value)) for name, value in pairs]) if pairs else ""


def _joined(keys, body):
    """A new value for a key cannot go under the key's own name."""
    return keys | {f"new_{name}" if name in keys else name: value for name, value in (body or {}).items()}


class Style:
    """What the styles share: envelopes, and the answers to writes."""

    def __init__(self, app, rng):
        self.app, self.conventions, self.wire = app, app.conventions, app.conventions.wire
        self.sent = partial(self.wire, sending=True)
        self.items = rng.choice(["items", "results", "records", "entries"])
        self.meta = rng.choice(["meta", "pagination", "paging"])
        self.done = rng.choice([{}, {"success": True}, {"status": "ok"}])
        self.qualifies_keys = rng.random() < 0.5
        self.layout = LAYOUTS[self.conventions.layout](rng)

    def response(self, call, outcome):
        if isinstance(outcome, ApiError):
            return Response(self.app.errors.status(outcome), self.wire(self.app.errors.body(outcome)))
        return Response(200, self.wire(self.payload(call, outcome)))

    def payload(self, call, outcome):
        operation, resource = call.operation, call.operation.resource
        if isinstance(outcome, Page):
            return self.listing(resource, outcome.items, self.facts(call, outcome))
        if operation.verb == "delete" and self.conventions.delete_answer == "receipt":
            return {resource.key_name: call.path[-1][1], "deleted": True}
        if outcome is None:
            return self.done
        if operation.verb in SAVING:
            return self.saved(call, outcome)
        if operation.returns == "rows":
            return self.listing(resource, outcome, {})
        return self.row(resource, outcome) if operation.returns == "row" else self.enveloped(operation.verb, outcome)

    def saved(self, call, view):
        resource = call.operation.resource
        key = {resource.key_name: view[resource.key_name]}
        match self.conventions.write_answer:
            case "row":
                return self.row(resource, view)
            case "echo":
                return self.row(resource, key | call.body)
            case "terse" if isinstance(view, NewRow):
                return key
        return self.done

    def facts(self, call, page):
        if self.conventions.totals == "separate":
            return {
                name: fact for name, fact in page.facts.items() if name not in (self.app.paging.total, "total_pages")
            }
        return {self.meta: page.facts} if page.facts and self.conventions.totals == "nested" else page.facts

    def row(self, resource, view):
        return self.enveloped(resource.singular, self.layout.row(resource.key_name, view))

    def listing(self, resource, views, facts):
        items, keys = self.layout.rows(resource.key_name, views)
        if self.conventions.envelope == "bare":
            return {self.items: items, **keys, **facts} if keys or facts else items
        return self.enveloped(resource.plural, items) | keys | facts

    def enveloped(self, name, value):
        envelopes = {"data": {"data": value}, "named": {name: value}, "flagged": {"ok": True, "result": value}}
        return envelopes.get(self.conventions.envelope, value)

    def key_names(self, operation):
        """What the keys in a path are called where they travel as arguments."""
        plain = None if self.qualifies_keys else operation.resource
        return [each.key_name if each is plain else each.qualified_key_name for each in operation.path]

    def keys(self, call):
        return dict(zip(self.key_names(call.operation), [key for _, key in call.path], strict=True))

    def arguments(self, call):
        """Everything that a call sends, in one object."""
        return self.sent(_joined(self.keys(call), call.body) | call.params)


class Rest(Style):
    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.ending = rng.choice(["", "", "", "", "/", ".json"])
        self.created = rng.choice([201, 201, 200])
        self.patch = rng.choice(["PATCH", "PATCH", "PUT"])
        self.wraps_bodies = self.conventions.envelope == "named" and rng.random() < 0.6
        self.no_content = rng.random() < 0.7
        self.rows_apart = self.conventions.addressing == "body" or rng.random() < 0.5
        """Whether one row is at `/ticket` and the list at `/tickets`, where paths hold no keys."""

    def request(self, call):
        operation, body = call.operation, call.body
        method = self.patch if operation.method == "PATCH" else operation.method
        if self.wraps_bodies and operation.verb in SAVING:
            body = {operation.resource.singular: body}
        if call.path and self.place(operation) == "body":
            body = _joined(self.keys(call), body)
        if body is None:
            return Request(method, self.url(call))
        return self.with_body(method, self.url(call), self.sent(body))

    def with_body(self, method, url, body):
        return json_request(method, url, body)

    def place(self, operation):
        """Where an operation takes its keys."""
        addressing = self.conventions.addressing
        return "query" if addressing == "body" and operation.method == "GET" else addressing

    def url(self, call):
        operation, resource, place = call.operation, call.operation.resource, self.place(call.operation)
        route = [part for part in operation.route.split("/") if part]
        if place == "path":
            segments = [part for each, key in call.path for part in (each.plural, key)]
            segments += [resource.plural] * (operation.on != "row") + [part.format(**call.params) for part in route]
            query = {name: value for name, value in call.params.items() if name not in operation.arguments}
        else:
            segments = [resource.singular if operation.on == "row" and self.rows_apart else resource.plural]
            segments += [part for part in route if not part.startswith("{")]
            query = (self.keys(call) if place == "query" else {}) | call.params
        path = "/".join(quote(str(segment), safe="") for segment in segments)
        return f"{ORIGIN}{self.conventions.prefix}/{path}{self.ending}{_query(self.sent(query))}"

    def response(self, call, outcome):
        response = super().response(call, outcome)
        if isinstance(outcome, ApiError):
            return response
        if isinstance(outcome, Page) and outcome.facts and self.conventions.totals == "headers":
            link = ", ".join(f'<{url}>; rel="{name}"' for name, url in self.links(call, outcome).items() if url)
            return replace(response, headers={"X-Total-Count": str(outcome.total)} | ({"Link": link} if link else {}))
        if self.no_content and self.payload(call, outcome) is self.done:
            response = Response(204)
        if isinstance(outcome, NewRow) or call.operation.verb == "bulk_create":
            return replace(response, status=self.created)
        return response

    def facts(self, call, page):
        if page.facts and self.conventions.totals == "links":
            return {self.app.paging.total: page.total, **self.links(call, page)}
        return {} if self.conventions.totals == "headers" else super().facts(call, page)

    def links(self, call, page):
        pages = {"next": page.following, "previous": page.preceding}
        return {name: params and self.url(replace(call, params=params)) for name, params in pages.items()}


class Form(Rest):
    """REST with form bodies, nested by brackets."""

    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.patch = rng.choice(["POST", "PUT"])

    def with_body(self, method, url, body):
        pairs = [pair for name, value in body.items() for pair in self._pairs(name, value)]
        return Request(method, url, "application/x-www-form-urlencoded", urlencode(pairs))

    def _pairs(self, name, value):
        if isinstance(value, dict):
            return [pair for key, member in value.items() for pair in self._pairs(f"{name}[{key}]", member)]
        if isinstance(value, list):
            return [pair for item in value for pair in self._pairs(f"{name}[]", item)]
        return [(name, _text(value))]


class Rpc(Style):
    """A verb in the path, and every id in the query or the body."""

    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.joint = rng.choice("/.")
        self.posts_reads = rng.random() < 0.5

    def request(self, call):
        operation = call.operation
        verb = operation.verb.replace("_", "-")
        url = f"{ORIGIN}{self.conventions.prefix}/{operation.resource.plural}{self.joint}{verb}"
        if operation.method == "GET" and not self.posts_reads:
            return Request("GET", url + _query(self.arguments(call)))
        return json_request("POST", url, self.arguments(call))


class JsonRpc(Style):
    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.done = True
        self.naming = rng.choice(["{noun}.{verb}", "{verb}_{noun}"])
        self.calls = 0

    def request(self, call):
        self.calls += 1
        method = self.naming.format(noun=call.operation.resource.singular, verb=call.operation.verb)
        body = {"jsonrpc": "2.0", "id": self.calls, "method": method, "params": self.arguments(call)}
        return json_request("POST", f"{ORIGIN}{self.conventions.prefix}/jsonrpc", body)

    def response(self, call, outcome):
        if isinstance(outcome, ApiError):
            code = -32001 - list(KINDS).index(outcome.kind)
            member = {"error": {"code": code, "message": self.app.errors.message(outcome)}}
        else:
            member = {"result": self.wire(self.payload(call, outcome))}
        return Response(200, {"jsonrpc": "2.0", "id": self.calls, **member})
