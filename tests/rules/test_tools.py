"""Rules that wrap, replace and add tools."""

import uuid

import jsonpointer
import pytest

import reapipe
from tests.scores.recordings import GROUPS
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.ruled import GROSS, MISSING, ruled_shop, write_rules

NEW = {"body": {"name": "box", "price": 100, "shelf_id": 1}}
PRICED = """
@rules.tool("post_items", "patch_*")
def priced(call, state, learned):
    reply = learned(call)
    if reply.body["price"] < 0:
        raise reapipe.ApiError(422, {"message": "price is negative"})
    return reply
"""


def rules_of(result):
    return result.meta["provenance"]["state"].get("rules")


def test_a_refusal_undoes_what_the_learned_program_wrote(tmp_path):
    episode = ruled_shop(tmp_path, PRICED).start()
    refused = episode.call("patch_items_by_id", {"id": 1, "body": {"name": "x", "price": -1}})
    assert (refused.status, refused.body, rules_of(refused)) == (422, {"message": "price is negative"}, ["priced"])
    assert episode.diff() == []


def test_a_wrapper_that_changes_nothing_leaves_the_answer_as_it_was(tmp_path):
    plain, wrapped = (ruled_shop(tmp_path, *texts).start().call("post_items", NEW) for texts in ([], [PRICED]))
    assert wrapped.doubts
    assert (wrapped.body, wrapped.meta, wrapped.doubts) == (plain.body, plain.meta, plain.doubts)


def test_a_wrapper_may_change_the_call_and_the_reply_and_the_later_one_is_outermost(tmp_path):
    rules = """
    @rules.tool("post_items")
    def shout(call, state, learned):
        call.body["name"] = call.body["name"].upper()
        reply = learned(call)
        reply.body["gross"], reply.headers["X-Shouted"] = 1, "yes"
        return reply

    @rules.tool("post_items")
    def suffix(call, state, learned):
        call.body["name"] += "es"
        return learned(call)
    """
    episode = ruled_shop(tmp_path, rules).start()
    made = episode.call("post_items", NEW)
    assert (made.status, made.body["name"], made.content["headers"]) == (201, "BOXES", {"x-shouted": "yes"})
    assert rules_of(made) == ["suffix", "shout"]
    assert not any("/gross" in doubt.pointers for doubt in made.doubts)
    assert episode.call("get_items_by_id", {"id": 4}).body["name"] == "BOXES"


RESTOCK = """
rules.add_columns("items", {"stock": 0})

@rules.tool("post_restock", query="dry")
def restock(call, state):
    if not call.query.get("dry"):
        state["items"].get(call.body["item"])["stock"] += call.body["count"]
    return {"ok": True}
"""


def test_a_withheld_tool_is_served_by_its_rule(tmp_path):
    assert "post_restock" not in [tool.name for tool in ruled_shop(tmp_path).tools]
    shop = ruled_shop(tmp_path, RESTOCK)
    episode, body = shop.start(), {"item": 2, "count": 7}
    assert episode.call("post_restock", {"body": body, "dry": 1}).doubts == ()
    assert episode.diff() == []
    assert episode.call("post_restock", {"body": body}).body == {"ok": True}
    assert [(change.table, change.after) for change in episode.diff()] == [("items", {"stock": 7})]
    assert not next(tool for tool in shop.tools if tool.name == "post_restock").annotations["readOnlyHint"]


def test_an_unrecorded_member_that_the_rule_ignores_is_doubted_and_strict_refuses_it(tmp_path):
    call = "post_restock", {"body": {"item": 2, "count": 7, "urgent": True}}
    (doubt,) = ruled_shop(tmp_path, RESTOCK).start().call(*call).doubts
    assert (doubt.reason, doubt.note) == ("novel", "no recorded call sent body.urgent, and no rule reads it")
    strict = ruled_shop(tmp_path, RESTOCK, strict=True).start()
    assert (strict.call(*call).content["error"], strict.diff()) == ("doubted", [])


def test_doubt_passes_through_a_rule_into_what_it_writes(tmp_path):
    rule = """
    @rules.route("POST /api/items/{id}/label")
    def label(call, state):
        item = state["items"].get(call.path["id"])
        if call.body:
            state.doubt("the wording is a guess")
        item["name"] = f"costs {item['gross']}"
        return reapipe.Reply(204)
    """
    episode = ruled_shop(tmp_path, rule).start()
    episode.call("post_items", NEW)

    def doubted_name(id, **arguments):
        assert episode.call("label", {"id": id, **arguments}).status == 204
        return any("/name" in doubt.pointers for doubt in episode.call("get_items_by_id", {"id": id}).doubts)

    assert [doubted_name(1), doubted_name(4), doubted_name(2, body={"long": True})] == [False, True, True]


COPY = f'''
@rules.route("POST /api/items/{{id}}/copy", body={{"name": "pen 2"}})
def copy_item(call, state):
    """Make another item like this one."""
    if (item := state["items"].get(call.path["id"])) is None:
        raise reapipe.ApiError(404, {MISSING})
    made = state["items"].insert(name=call.body["name"], price=item["price"], shelf_id=item.follow("shelf_id"))
    return reapipe.Reply(201, made, {{"x-request": state.uuid(), "x-day": state.now.date().isoformat()}})
'''


def test_an_added_route_is_a_tool_whose_rows_are_numbered_dated_and_shown_as_the_application_does(tmp_path):
    shop = ruled_shop(tmp_path, GROSS, COPY)
    tool = next(tool for tool in shop.tools if tool.name == "copy_item")
    assert "Make another item like this one." in tool.description
    assert "name" in tool.input_schema["properties"]["body"]["properties"]
    one, other = shop.start(), shop.start()
    made, again = (episode.call("copy_item", {"id": 2, "body": {"name": "ink 2"}}) for episode in (one, other))
    assert made.body == one.call("get_items_by_id", {"id": 4}).body
    assert (made.body["gross"], made.body["shelf_id"], made.body["created"][:10]) == (39, 2, "2026-01-01")
    assert made.content == again.content
    assert uuid.UUID(made.content["headers"]["x-request"]).version == 4
    assert made.content["headers"]["x-day"] == "2026-01-01"
    assert one.call("copy_item", {"id": 9, "body": {"name": "x"}}).body == MISSING


def test_a_route_may_be_a_method_of_json_rpc(tmp_path):
    def rpc(method, result):
        sent = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {}}
        return entry("POST", "/rpc", {"jsonrpc": "2.0", "id": 1, "result": result}, sent=sent)

    har = write_har(tmp_path / "rpc.har", rpc("notes.list", [{"id": 1, "text": "a"}, {"id": 2, "text": "b"}]))
    rule = """
    @rules.route("POST /rpc", body={"jsonrpc": "2.0", "id": 1, "method": "notes.count", "params": {"plus": 0}})
    def notes_count(call, state):
        return {"result": len(state["notes"]) + call.body["params"]["plus"]}
    """
    episode = reapipe.load(har, rules=write_rules(tmp_path, rule)).start()
    assert episode.call("notes_count", {"params": {"plus": 3}}).body == {"jsonrpc": "2.0", "id": 1, "result": 5}


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("raise SystemExit(2)", "SystemExit: 2"),
        ("state['itmes']", "Unknown table 'itmes'. Did you mean 'items'?"),
        ("item.get('prize')", "Unknown column of items 'prize'. Did you mean 'price'?"),
        ("item['name'] = {1}", "A set is not JSON."),
        ("item['id'] = 7", "The id of a row of items cannot change."),
        ("state['items'].insert(id=2)", "items already has a row with the key 2."),
        ("item.follow('shelf')", "Unknown reference of items 'shelf'. Did you mean 'shelf_id'?"),
    ],
)
def test_a_rule_that_raises_leaves_the_state_unchanged_and_names_its_line(tmp_path, statement, cause):
    rule = f"""
    @rules.route("POST /api/try")
    def attempt(call, state):
        item = state["items"].get(1)
        item["name"] = "changed"
        {statement}
    """
    episode = ruled_shop(tmp_path, rule).start()
    result = episode.call("attempt")
    assert (result.is_error, result.content["error"], episode.diff()) == (True, "rule-failed", [])
    assert result.content["message"].startswith(f"rules.py:8: in attempt: {cause}")


@pytest.mark.parametrize("change", ["reply.body[::-1]", "reply.body[2:]", "{'wrapped': reply.body}"])
def test_a_doubted_cell_stays_doubted_wherever_a_wrapper_moves_it(tmp_path, change):
    rule = f"""
    @rules.tool("get_items")
    def rearrange(call, state, learned):
        reply = learned(call)
        return {change}
    """
    episode = ruled_shop(tmp_path, rule).start()
    episode.call("post_items", NEW)
    listed = episode.call("get_items")
    doubted = [jsonpointer.resolve_pointer(listed.body, at) for doubt in listed.doubts for at in doubt.pointers]
    assert doubted in ([59], [listed.body])


def test_a_doubted_value_that_a_wrapper_stores_is_doubted_and_its_own_is_not(tmp_path):
    rule = """
    @rules.tool("post_items")
    def note(call, state, learned):
        reply = learned(call)
        state["items"].get(1)["price"] = reply.body["gross"]
        state["items"].get(2)["price"] = 7
        return reply
    """
    episode = ruled_shop(tmp_path, rule).start()
    episode.call("post_items", NEW)
    assert [bool(episode.call("get_items_by_id", {"id": id}).doubts) for id in (1, 2)] == [True, False]


def test_an_api_error_undoes_the_write_whatever_its_status(tmp_path):
    episode = ruled_shop(tmp_path, PRICED.replace("422", "200")).start()
    refused = episode.call("patch_items_by_id", {"id": 1, "body": {"price": -1}})
    assert (refused.body, episode.diff()) == ({"message": "price is negative"}, [])


def test_learned_does_not_answer_for_another_tool(tmp_path):
    rule = """
    @rules.tool("delete_items_by_id")
    def soften(call, state, learned=None):
        call.tool = "patch_items_by_id"
        return learned(call)
    """
    episode = ruled_shop(tmp_path, rule).start()
    assert "`learned` answers the same tool" in episode.call("delete_items_by_id", {"id": 1}).content["message"]
    assert episode.diff() == []


def test_an_ignored_member_is_noticed_within_an_envelope(tmp_path):
    sent = {"jsonrpc": "2.0", "id": 1, "method": "notes.list", "params": {"tag": "a"}}
    har = write_har(tmp_path / "rpc.har", entry("POST", "/rpc", {"id": 1, "result": [{"id": 1}, {"id": 2}]}, sent=sent))
    rule = """
    @rules.tool("notes_list")
    def notes(call, state):
        return {"result": list(state["notes"])[: call.body["params"].get("limit")]}
    """
    episode = reapipe.load(har, rules=write_rules(tmp_path, rule)).start()
    assert episode.call("notes_list", {"params": {"limit": 1}}).doubts == ()
    (doubt,) = episode.call("notes_list", {"params": {"sort": "id"}}).doubts
    assert "body.params.sort" in doubt.note


def test_a_route_under_a_tenants_resource_knows_its_tenant(tmp_path):
    rows = {"acme": [{"id": 1, "name": "pen"}], "zeta": [{"id": 2, "name": "ink"}]}
    calls = (entry("GET", "/api/items", rows[name], request_headers={"X-Tenant": name}) for name in [*rows] * 3)
    rule = """
    @rules.route("GET /api/items/{id}/stock")
    def stock(call, state):
        return [call.tenant, call.path["id"]]
    """
    episode = reapipe.load(write_har(tmp_path / "shop.har", *calls), rules=write_rules(tmp_path, rule)).start()
    assert episode.call("stock", {"id": 2, "x-tenant": "zeta"}).body == ["zeta", "2"]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [("seats.insert(row='c')", "needs its number"), ("seats.get('a', 2)['number'] = 1", "already has a row")],
)
def test_a_key_of_two_columns_stays_whole_and_unique(tmp_path, statement, cause):
    rule = f"""
    rules.table("seats", key=["row", "number"])

    @rules.start
    def first(state):
        seats = state["seats"]
        seats.insert(row="a", number=1), seats.insert(row="a", number=2)
        {statement}
    """
    with pytest.raises(reapipe.Refusal, match=cause):
        ruled_shop(tmp_path, rule)


def test_a_wrapper_that_changes_nothing_leaves_a_recording_in_place_of_a_wrong_program(tmp_path):
    rule = """
    @rules.tool("*")
    def passed_on(call, state, learned):
        return learned(call)
    """
    capture = GROUPS["recorded"] / "etcd/capture.har.gz"
    found = invoke("check", capture, "--rules", write_rules(tmp_path, rule), "--json", cwd=tmp_path).json
    assert any(step["tool"] == "post_kv_range" and step["source"] == "recording" for step in found["steps"])
    assert found["edit"] == {"since": "learned", "fixed": [], "broke": []}
