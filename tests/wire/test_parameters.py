"""Brackets, packed parameters and joined ids."""

import base64
import json
import uuid
from urllib.parse import urlencode

import prison
import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.wire.marina import MISSING, Marina

FORM = "application/x-www-form-urlencoded"
SPELLINGS = {
    "json": json.dumps,
    "rison": prison.dumps,
    "base64": lambda value: base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("="),
}


def names(answer):
    return [row["name"] for row in answer.json()]


def test_bracketed_forms(tmp_path):
    marina = Marina(flags=["red"], crew=[], extras={"hull": "oak"}).browse()
    for key, members, form in (
        (11, {"flags": ["blue", "gold"]}, "flags[]=blue&flags[]=gold"),
        (12, {"flags": ["grey"]}, "flags[]=grey"),
        (13, {"extras": {"hull": "oak", "mast": "fir"}}, "extras[mast]=fir"),
        (14, {"extras": {"hull": "oak", "keel": "lead"}, "name": "Auk"}, "extras[keel]=lead&name=Auk"),
        (11, {"crew": [{"who": "Ida", "job": "helm"}]}, "crew[0][who]=Ida&crew[0][job]=helm"),
        (12, {"crew": [{"who": "Bo", "job": "cook"}]}, "crew[][who]=Bo&crew[][job]=cook"),
    ):
        marina.change(key, members, sent=form, sent_type=FORM)
    copy = Copy(tmp_path, *marina.entries)

    def send(form):
        return copy.http.patch("/api/boats/15", content=form, headers={"content-type": FORM})

    def call(body):
        row = copy.episode.call("patch_boats_by_id", {"id": 14, "body": body}).content["body"]
        return row["extras"]["sail"], row["flags"]

    row = send("flags[]=teal&extras[7]=teak&crew[][who]=Al&crew[][job]=bow&crew[][who]=Jo&crew[][job]=aft").json()
    assert (row["flags"], row["extras"]) == (["teal"], {"hull": "oak", "7": "teak"})
    assert row["crew"] == [{"who": "Al", "job": "bow"}, {"who": "Jo", "job": "aft"}]
    assert call({"extras[sail]": "jute", "flags[]": ["pink"]}) == ("jute", ["pink"])
    assert call({"extras": {"sail": "flax"}, "flags": ["lime"]}) == ("flax", ["lime"])
    assert not is_sure(send("extras=1&extras[a]=2"))


def test_brackets_and_commas_in_a_query_need_no_dialect(tmp_path):
    marina = Marina().browse()
    rows = list(marina.rows.values())
    for rig, feet in (("sloop", 30), ("ketch", 45), ("ketch", 30)):
        query = f"filter[_and][0][rig][_eq]={rig}&filter[_and][1][feet][_gt]={feet}"
        marina.note("GET", f"/api/boats?{query}", [row for row in rows if row["rig"] == rig and row["feet"] > feet])
    for keys in ((11, 13), (12, 14, 15)):
        marina.note("GET", "/api/boats?ids=" + ",".join(map(str, keys)), [marina.rows[key] for key in keys])
    copy = Copy(tmp_path, *marina.entries)
    assert copy.dialects == []
    query = "filter[_and][0][feet][_gt]=34&filter[_and][1][rig][_eq]=yawl"
    assert names(copy.http.get(f"/api/boats?{query}")) == ["Merlin"]
    assert names(copy.http.get("/api/boats?ids=11,15")) == ["Petrel", "Curlew"]


def test_joined_ids_in_the_query_of_a_write(tmp_path):
    marina = Marina().browse()
    for keys in ((11, 13), (12, 15)):
        marina.note("DELETE", "/api/boats?ids=" + ",".join(map(str, keys)), status=204)
        marina.rows = {key: row for key, row in marina.rows.items() if key not in keys}
        marina.list()
    copy = Copy(tmp_path, *marina.entries)
    copy.http.delete("/api/boats?ids=14,11,12")
    assert names(copy.http.get("/api/boats")) == ["Avocet", "Curlew"]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_packed_query(tmp_path, spelling):
    def query(rig, column, way, page, size):
        filters = [{"col": "rig", "opr": "eq", "value": rig}] if rig else []
        return {"filters": filters, "order_column": column, "order_direction": way, "page": page, "page_size": size}

    marina = Marina()
    for asked in (
        ("", "name", "asc", 0, 9), ("", "feet", "desc", 0, 2), ("", "feet", "desc", 1, 2), ("", "name", "desc", 1, 3),
        ("sloop", "name", "asc", 0, 9), ("ketch", "feet", "asc", 0, 9),
    ):  # fmt: skip
        rig, column, way, page, size = asked
        rows = [row for row in marina.rows.values() if rig in ("", row["rig"])]
        rows.sort(key=lambda row: row[column], reverse=way == "desc")
        packed = urlencode({"ask": SPELLINGS[spelling](query(*asked))})
        marina.note("GET", f"/api/boats?{packed}", rows[page * size :][:size])
    copy = Copy(tmp_path, *marina.entries)
    assert copy.dialects == ["packed-parameter"]
    asked = query("ketch", "name", "asc", 1, 1)
    assert names(copy.http.get("/api/boats", params={"ask": SPELLINGS[spelling](asked)})) == ["Dunlin"]
    searching = query("", "name", "asc", 0, 9) | {"filters": [{"col": "name", "opr": "ct", "value": "lin"}]}
    assert names(copy.http.get("/api/boats", params={"ask": SPELLINGS[spelling](searching)})) == ["Dunlin", "Merlin"]
    for argument in (asked, SPELLINGS[spelling](asked)):
        assert copy.episode.call("get_boats", {"ask": argument}).content["body"] == [marina.rows[12]]
    assert not is_sure(copy.http.get("/api/boats", params={"ask": "(page:"}))


def test_a_cursor_and_a_search_are_not_packed(tmp_path):
    mark, rows = SPELLINGS["base64"]({"offset": 2}), list(Marina().rows.values())
    copy = Copy(
        tmp_path,
        entry("GET", "/api/boats", {"boats": rows[:2], "more": mark}),
        entry("GET", f"/api/boats?resume={mark}", {"boats": rows[2:], "more": None}),
        entry("GET", "/api/boats?q=(old)", {"boats": [], "more": None}),
    )
    assert copy.dialects == []


def test_joined_ids(tmp_path):
    marina = Marina().browse()
    marina.note("GET", "/api/boats/11,14", [marina.rows[11], marina.rows[14]])
    marina.remove(11, 12, answer={"removed": 2, "ok": True})
    marina.remove(13, answer={"removed": 1, "ok": True})
    copy = Copy(tmp_path, *marina.entries)
    assert copy.gives_back("joined-ids")
    assert names(copy.http.get("/api/boats/15%2C12,13")) == ["Curlew", "Dunlin", "Avocet"]
    failed = copy.http.delete("/api/boats/15,99")
    assert (failed.status_code, failed.json()) == (404, MISSING) and not is_sure(failed) and not copy.episode.diff()
    assert copy.http.delete("/api/boats/15,12,13").json() == {"removed": 3, "ok": True}
    assert copy.episode.call("delete_boats_by_id", {"id": "11,14"}).content["body"]["removed"] == 2
    assert copy.http.get("/api/boats").json() == []


def test_a_position_is_not_two_ids(tmp_path):
    tides = [entry("GET", f"/api/tides/{at}", {"metres": 2}) for at in ("11,12", "50.7,-1.3")]
    assert Copy(tmp_path, *Marina().browse().entries, *tides).dialects == []


def test_one_id_and_several_are_one_tool(tmp_path):
    rows = [{"id": str(uuid.UUID(int=n << 100 | n, version=4)), "name": f"Boat {n}"} for n in range(1, 7)]
    paths = [",".join(row["id"] for row in some) for some in (rows[:2], rows[2:3], rows[3:5])]
    deletes = (entry("DELETE", f"/boats/{path}", status=204) for path in paths)
    copy = Copy(tmp_path, entry("GET", "/boats", rows), *deletes, entry("GET", "/boats", rows[5:]))
    assert copy.tools == ["get_boats", "delete_boats_by_uuid"]
