"""REST, form, RPC and JSON-RPC spellings of a call and its outcome."""

import json
from dataclasses import replace
from urllib.parse import quote, urlencode

from tests.synthetic.app.calls import Page, Request, Response
from tests.synthetic.app.errors import KINDS, ApiError

ORIGIN = "http://app.example"


def json_request(method, url, body):
    return Request(method, url, "application/json", json.dumps(body))


def _text(value):
    return value if isinstance(value, str) else json.dumps(value)


def _query(params):
    pairs = [(name, item) for name, value in params.items() for item in (value if type(value) is list else [value])]
    return "?" + urlencode([(name, _text(value)) for name, value in pairs]) if pairs else ""


class Style:
    """What the styles share: envelopes, and the answers to writes."""

    def __init__(self, app, rng):
        self.app, self.conventions, self.wire = app, app.conventions, app.conventions.wire
        self.items = rng.choice(["items", "results", "records", "entries"])
        self.meta = rng.choice(["meta", "pagination", "paging"])
        self.done = rng.choice([{}, {"success": True}, {"status": "ok"}])
        self.qualifies_keys = rng.random() < 0.5

    def response(self, call, outcome):
        if isinstance(outcome, ApiError):
            return Response(self.app.errors.status(outcome), self.wire(self.app.errors.body(outcome)))
        return Response(200, self.wire(self.payload(call, outcome)))

    def payload(self, call, outcome):
        operation, resource = call.operation, call.operation.resource
        terse = self.conventions.write_answer == "terse"
        if isinstance(outcome, Page):
            return self.listing(resource, outcome.items, self.facts(call, outcome))
        if operation.verb == "delete" and self.conventions.delete_answer == "receipt":
            return {resource.key: call.path[-1][1], "deleted": True}
        if outcome is None or (terse and operation.verb == "update"):
            return self.done
        if terse and operation.verb == "create":
            return {resource.key: outcome[resource.key]}
        if operation.returns == "rows":
            return self.listing(resource, outcome, {})
        return self.enveloped(resource.singular if operation.returns == "row" else operation.verb, outcome)

    def facts(self, call, page):
        return {self.meta: page.facts} if page.facts and self.conventions.totals == "nested" else page.facts

    def listing(self, resource, items, facts):
        if self.conventions.envelope == "bare":
            return {self.items: items, **facts} if facts else items
        return self.enveloped(resource.plural, items) | facts

    def enveloped(self, name, value):
        envelopes = {"data": {"data": value}, "named": {name: value}, "flagged": {"ok": True, "result": value}}
        return envelopes.get(self.conventions.envelope, value)

    def key_names(self, operation):
        """What the keys in a path are called where they travel as arguments."""
        plain = None if self.qualifies_keys else operation.resource
        return [each.key if each is plain else f"{each.singular}_{each.key}" for each in operation.path]

    def keys(self, call):
        return dict(zip(self.key_names(call.operation), [key for _, key in call.path], strict=True))

    def arguments(self, call):
        """Everything that a call sends, in one object. A new value for a key cannot go under the key's own name."""
        keys = self.keys(call)
        body = {f"new_{name}" if name in keys else name: value for name, value in (call.body or {}).items()}
        return self.wire(keys | call.params | body)


class Rest(Style):
    def __init__(self, app, rng):
        super().__init__(app, rng)
        self.ending = rng.choice(["", "", "", "", "/", ".json"])
        self.created = rng.choice([201, 201, 200])
        self.patch = rng.choice(["PATCH", "PATCH", "PUT"])
        self.wraps_bodies = self.conventions.envelope == "named" and rng.random() < 0.6
        self.no_content = rng.random() < 0.7

    def request(self, call):
        operation, body = call.operation, call.body
        method = self.patch if operation.method == "PATCH" else operation.method
        if body is None:
            return Request(method, self.url(call))
        if self.wraps_bodies and operation.verb in ("create", "update"):
            body = {operation.resource.singular: body}
        return self.with_body(method, self.url(call), self.wire(body))

    def with_body(self, method, url, body):
        return json_request(method, url, body)

    def url(self, call):
        operation = call.operation
        segments = [part for resource, key in call.path for part in (resource.plural, key)]
        segments += [operation.resource.plural] * (operation.on != "row")
        segments += [part.format(**call.params) for part in operation.route.split("/") if part]
        path = "/".join(quote(str(segment), safe="") for segment in segments)
        query = {name: value for name, value in call.params.items() if name not in operation.arguments}
        return f"{ORIGIN}{self.conventions.prefix}/{path}{self.ending}{_query(self.wire(query))}"

    def response(self, call, outcome):
        response = super().response(call, outcome)
        if isinstance(outcome, Page) and outcome.facts and self.conventions.totals == "headers":
            link = ", ".join(f'<{url}>; rel="{name}"' for name, url in self.links(call, outcome).items() if url)
            return replace(response, headers={"X-Total-Count": str(outcome.total)} | ({"Link": link} if link else {}))
        if outcome is None and self.no_content:
            return Response(204)
        if response.status == 200 and call.operation.verb in ("create", "copy", "bulk_create"):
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
