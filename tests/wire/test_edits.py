"""JSON Patch and update operators."""

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.wire.marina import MISSING, Marina

PATCH = "application/json-patch+json"
OUTDATED = {"problem": "A test failed"}
CHANGES = (
    (11, {"feet": 30}),
    (12, {"feet": 46, "name": "Siskin"}),
    (13, {"flags": ["red", "blue"]}),
    (14, {"flags": ["red", "gold"]}),
)


def edited(spellings, **how):
    marina = Marina(flags=["red"], hull={"wood": "oak", "coats": 2})
    marina.rows[13]["feet"] = 49  # Otherwise the rigs are in order of length, and might be worked out from it.
    marina.browse()
    for (key, members), sent in zip(CHANGES, spellings, strict=True):
        marina.change(key, members, sent=sent, **how)
    return marina


def op(name, path, value=None, **more):
    return {"op": name, "path": path} | ({} if value is None else {"value": value}) | more


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    marina = edited(
        [
            [op("replace", "/feet", 30)],
            [op("test", "/feet", 41), op("replace", "/feet", 46), op("add", "/name", "Siskin")],
            [op("add", "/flags/-", "blue")],
            [op("add", "/flags/1", "gold")],
        ],
        sent_type=PATCH,
    )
    marina.change(15, {"hull": {"wood": "elm"}}, sent=[op("remove", "/hull/coats"), op("add", "/hull/wood", "elm")])
    marina.note("PATCH", "/api/boats/12", OUTDATED, sent=[op("test", "/feet", 41)], sent_type=PATCH, status=409)
    return Copy(tmp_path_factory.mktemp("patch"), *marina.entries)


@pytest.fixture
def copy(built):
    built.episode.reset()
    return built


def test_a_patch_applies_to_the_row_as_it_stands(copy):
    copy.http.patch("/api/boats/11", json=[op("add", "/flags/0", "teal"), op("replace", "/hull/coats", 3)])
    patch = [op("move", "/flags/-", **{"from": "/flags/0"}), op("copy", "/name", **{"from": "/hull/wood"})]
    row = copy.episode.call("patch_boats_by_id", {"id": 11, "body": patch}).content["body"]
    assert (row["flags"], row["name"], row["hull"]) == (["red", "teal"], "oak", {"wood": "oak", "coats": 3})


def test_a_patch_that_fails_changes_nothing(copy):
    failed = copy.http.patch("/api/boats/11", json=[op("replace", "/name", "Auk"), op("test", "/feet", 1)])
    assert (failed.status_code, failed.json()) == (409, OUTDATED) and is_sure(failed)
    assert copy.http.patch("/api/boats/11", json=[op("remove", "/flags/5")]).json()["error"] == "untranslatable"
    assert copy.http.patch("/api/boats/99", json=[op("remove", "/flags/0")]).json() == MISSING
    assert not copy.episode.diff()


def test_a_removal_that_was_never_recorded_is_doubted(copy):
    assert not is_sure(copy.http.patch("/api/boats/11", json=[op("remove", "/name")]))


def test_paths_that_start_at_an_envelope(tmp_path):
    def enveloped(method, url, answer, **how):
        return entry(method, url, {"doc": answer}, **how)

    marina = Marina(enveloped, flags=["red"]).browse()
    for key, flag in ((11, "blue"), (12, "gold")):
        marina.change(key, {"flags": ["red", flag]}, sent=[op("add", "/doc/flags/-", flag)])
    answer = Copy(tmp_path, *marina.entries).http.patch("/api/boats/13", json=[op("add", "/doc/flags/0", "teal")])
    assert answer.json()["doc"]["flags"] == ["teal", "red"]


def test_other_lists_of_operations_are_not_patches(tmp_path):
    job = entry("POST", "/api/jobs", {"id": 1}, sent=[{"op": "copy", "from": "/tmp/a", "path": "/tmp/b"}])
    assert Copy(tmp_path, *Marina().browse().entries, job).dialects == []


def parse(name, **more):
    return {"__op": name, **more}


@pytest.mark.parametrize(
    ("recorded", "new"),
    [
        (
            [{"$inc": {"feet": 2}}, {"$inc": {"feet": 5}, "$set": {"name": "Siskin"}}, {"$push": {"flags": "blue"}},
             {"$addToSet": {"flags": "gold"}}],
            [{"$mul": {"feet": 2}, "$addToSet": {"flags": {"$each": ["red", "teal"]}}}, {"$pull": {"flags": "red"}}],
        ),
        (
            [{"feet": parse("Increment", amount=2)}, {"feet": parse("Increment", amount=5), "name": "Siskin"},
             {"flags": parse("Add", objects=["blue"])}, {"flags": parse("AddUnique", objects=["gold"])}],
            [{"feet": parse("Increment", amount=52), "flags": parse("AddUnique", objects=["red", "teal"])},
             {"flags": parse("Remove", objects=["red"])}],
        ),
        (
            [{"data": {"feet": {"increment": 2}}}, {"data": {"feet": {"increment": 5}, "name": {"set": "Siskin"}}},
             {"data": {"flags": {"push": "blue"}}}, {"data": {"flags": {"push": ["gold"]}}}],
            [{"data": {"feet": {"multiply": 2}, "flags": {"set": ["teal"]}}}, {"data": {"flags": {"push": []}}}],
        ),
    ],
    ids=["mongo", "parse", "prisma"],
)  # fmt: skip
def test_operators(tmp_path, recorded, new):
    copy = Copy(tmp_path, *edited(recorded).entries)
    assert copy.dialects == ["update-operators"]
    assert is_sure(copy.http.patch("/api/boats/15", json=new[0]))
    row = copy.episode.call("patch_boats_by_id", {"id": 15, "body": new[1]}).content["body"]
    assert (row["feet"], row["flags"]) == (104, ["teal"])
    if "$pull" in new[1]:
        assert copy.http.patch("/api/boats/15", json={"$inc": {"hull.coats": 1}}).json()["hull"]["coats"] == 3
        for wrong in ({"$inc": {"name": 1}}, {"$bit": {"feet": {"and": 1}}}):
            assert copy.http.patch("/api/boats/15", json=wrong).json()["error"] == "untranslatable"


def test_an_answer_that_shows_only_what_was_computed(tmp_path):
    marina = Marina().browse()
    for key, sent, members in (
        (11, {"feet": parse("Increment", amount=2)}, {"feet": 30}),
        (12, {"feet": 7}, {"feet": 7}),
        (13, {"feet": parse("Increment", amount=1), "name": "Auk"}, {"feet": 34, "name": "Auk"}),
    ):
        marina.rows[key] |= members
        computed = {name: members[name] for name in sent if isinstance(sent[name], dict)}
        marina.note("PUT", f"/api/boats/{key}", computed | {"saved": True}, sent=sent)
        marina.get(key)
    copy = Copy(tmp_path, *marina.entries)
    assert copy.http.put("/api/boats/15", json={"feet": 9}).json() == {"saved": True}
    added = copy.http.put("/api/boats/15", json={"feet": parse("Increment", amount=3)})
    assert added.json() == {"feet": 12, "saved": True}


def test_a_search_is_not_an_update(tmp_path):
    marina = edited([{"$inc": {"feet": 2}}] + [{"$set": members} for _, members in CHANGES[1:]])
    marina.note("POST", "/api/boats/search", [marina.rows[15]], sent={"feet": {"$min": 50}})
    found = Copy(tmp_path, *marina.entries).http.post("/api/boats/search", json={"feet": {"$min": 50}})
    assert [row["name"] for row in found.json()] == ["Curlew"]


def test_an_operator_that_is_stored_is_a_value(tmp_path):
    marina = Marina(rule={"set": "dawn"}).browse()
    marina.change(11, {"rule": {"set": "dusk"}})
    marina.change(12, {"rule": {"$max": 3}})
    assert Copy(tmp_path, *marina.entries).dialects == []
