"""Columns that a rule computes, and tables that rules add."""

import pytest

import reapipe
from reapipe.training.evaluation.packing import pack, unpack
from tests.support.commands import invoke
from tests.support.ruled import GROSS, ruled_shop, write_rules, write_shop

NEW = {"body": {"name": "box", "price": 100, "shelf_id": 1}}


def test_a_computed_column_follows_every_write_and_is_sure(tmp_path):
    episode = ruled_shop(tmp_path, GROSS).start()
    made = episode.call("post_items", NEW)
    assert (made.body["gross"], made.doubts, made.meta["provenance"]["state"]["rules"]) == (129, (), ["gross"])
    episode.call("patch_items_by_id", {"id": 1, "body": {"price": 50}})
    assert [item["gross"] for item in episode.call("get_items").body] == [69, 39, 9, 129]
    assert "rules" not in episode.call("get_shelves").meta["provenance"]["state"]
    assert all("gross" not in change.after for change in episode.diff())


def test_a_column_may_read_other_tables_and_follows_their_writes(tmp_path):
    rule = """
    @rules.column("shelves", "name")
    def name(row, state):
        return "/".join(item["name"] for item in state["items"].where(shelf_id=row))
    """
    episode = ruled_shop(tmp_path, rule).start()
    assert episode.call("get_shelves").body[0]["name"] == "pen/nib"
    episode.call("delete_items_by_id", {"id": 3})
    assert episode.call("get_shelves").body[0]["name"] == "pen"


STOCK = """
rules.add_columns("items", {"stock": 2})
rules.table("orders", key="id", columns={"state": "open"}, references={"item": "items"})
rules.table("till", columns={"taken": 0})

@rules.start
def first_order(state):
    state["orders"].insert(item=state["items"].get(1))
    for call, reply in state.recorded("post_restock"):
        state["items"].get(call.body["item"])["stock"] = call.body["count"]

@rules.route("POST /api/items/{id}/orders")
def order(call, state):
    item = state["items"].get(call.path["id"])
    item["stock"] -= 1
    state["till"].get()["taken"] += item["price"]
    made = state["orders"].insert(item=item)
    return {"order": made, "left": made.follow("item")["stock"], "taken": state["till"].get()["taken"]}

@rules.route("GET /api/orders")
def orders(call, state):
    return state["orders"]
"""


@pytest.fixture
def shop(tmp_path):
    return ruled_shop(tmp_path, STOCK)


def test_added_tables_and_columns_start_as_the_start_rule_leaves_them(shop):
    episode = shop.start()
    order = {"id": 2, "state": "open", "item": 2}
    assert episode.call("order", {"id": 2}).body == {"order": order, "left": 4, "taken": 25}
    assert {change.table for change in episode.diff()} == {"items", "orders", "till"}
    episode.reset()
    assert episode.call("orders").body == [{"id": 1, "state": "open", "item": 1}]


def test_a_learned_insert_gives_an_added_column_its_default(shop):
    episode = shop.start()
    assert episode.call("order", {"id": episode.call("post_items", NEW).body["id"]}).body["left"] == 1


def test_a_learned_delete_cascades_to_an_added_table(shop):
    episode = shop.start()
    episode.call("delete_items_by_id", {"id": 1})
    assert episode.call("orders").body == []


def test_forks_documents_and_snapshots_hold_what_rules_wrote(shop, tmp_path):
    episode = shop.start()
    episode.call("order", {"id": 1})
    fork, loaded = episode.fork(), shop.start()
    loaded.load(episode.dump())
    episode.snapshot().save(tmp_path / "moment.json")
    edited = ruled_shop(tmp_path, STOCK, "# An edit that leaves the tables alone.")
    for other in (episode, fork, loaded, edited.resume(tmp_path / "moment.json")):
        assert other.call("order", {"id": 1}).body["taken"] == 20


def test_a_snapshot_from_before_the_rules_opens_with_them(tmp_path):
    episode = ruled_shop(tmp_path).start()
    episode.call("post_items", NEW)
    episode.snapshot().save(tmp_path / "moment.json")
    resumed = ruled_shop(tmp_path, GROSS, STOCK).resume(tmp_path / "moment.json")
    assert [item["name"] for item in resumed.call("get_items").body] == ["pen", "ink", "nib", "box"]
    assert resumed.call("order", {"id": 4}).body["left"] == 1


def test_start_data_fills_an_added_table_in_a_bundle_and_on_a_worker(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/orders.csv").write_text("item,state\nink,paid\nnib,\n")
    options = "--rules", write_rules(tmp_path, GROSS, STOCK), "--start-data", "data", "--grow", 60
    invoke("build", write_shop(tmp_path), "out", *options, cwd=tmp_path)
    bundled = reapipe.load(tmp_path / "out", allow_rules=True)
    for shop in (bundled, unpack(pack(bundled))):
        episode = shop.start()
        assert episode.call("orders").body[:2] == [
            {"id": 2, "state": "paid", "item": 2},
            {"id": 3, "state": "open", "item": 3},
        ]
        items = episode.call("get_items").body
        assert len(items) > 10
        assert all(item["gross"] == round(item["price"] * 1.2) // 10 * 10 + 9 for item in items)


def test_what_a_start_rule_doubts_is_guessed(tmp_path):
    rule = """
    @rules.start
    def unseen(state):
        assert [call.method for call, _ in state.recorded("*_items_by_id")][:3] == ["GET", "PATCH", "GET"]
        state["items"].get(1)["price"] = 11
        state.doubt("no list showed it")
        state["items"].insert(id=9, name="wax")
    """
    episode = ruled_shop(tmp_path, rule).start()
    known, unseen = (episode.call("get_items_by_id", {"id": id}) for id in (1, 9))
    assert (known.body["price"], known.doubts) == (11, ())
    assert "items/9/name" in unseen.meta["provenance"]["state"]["guessed"]
