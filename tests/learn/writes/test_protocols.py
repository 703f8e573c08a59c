"""Writes whose operation and ids travel in the body."""

from urllib.parse import urlencode

from reapipe.model.exchange import Body, Request
from tests.support.tapes import named

FORM = "application/x-www-form-urlencoded"
BEFORE = named("Milk", "Bread", "Eggs")
RENAMES = ((1, "Cream"), (2, "Rolls"))
AFTER = named("Cream", "Rolls", "Eggs")
WANTED = named("Milk", "Bread", "Quail")


def test_json_rpc(tape):
    def rpc(method, **params):
        return {"jsonrpc": "2.0", "id": 900, "method": method, "params": params}

    def record(sent, result):
        tape("POST", "/rpc", {"jsonrpc": "2.0", "id": 900, "result": result}, sent=sent)

    record(rpc("listItems"), BEFORE)
    for key, name in RENAMES:
        record(rpc("updateItem", id=key, name=name), True)
    record(rpc("listItems"), AFTER)
    call = tape.learn()

    call("POST", "/rpc", rpc("updateItem", id=3, name="Quail"))

    assert call("POST", "/rpc", rpc("listItems"))[1]["result"] == WANTED


def test_graphql(tape):
    listing = {"query": "query Items { items { id name } }"}

    def rename(key, name):
        query = "mutation Rename($id: Int!, $name: String!) { updateItem(id: $id, name: $name) { id name } }"
        return {"query": query, "variables": {"id": key, "name": name}}

    tape("POST", "/graphql", {"data": {"items": BEFORE}}, sent=listing)
    for key, name in RENAMES:
        tape("POST", "/graphql", {"data": {"updateItem": {"id": key, "name": name}}}, sent=rename(key, name))
    tape("POST", "/graphql", {"data": {"items": AFTER}}, sent=listing)
    call = tape.learn()

    call("POST", "/graphql", rename(3, "Quail"))

    assert call("POST", "/graphql", listing)[1] == {"data": {"items": WANTED}}


def test_a_form(tape):
    tape("GET", "/items", BEFORE)
    for key, name in RENAMES:
        tape("POST", "/items/update", {"ok": True}, sent=urlencode({"id": key, "name": name}), sent_type=FORM)
    tape("GET", "/items", AFTER)
    call = tape.learn()

    call.episode.call(Request("POST", "/items/update", (), Body("form", {"id": "3", "name": "Quail"}, FORM)))

    assert call("GET", "/items")[1] == WANTED
