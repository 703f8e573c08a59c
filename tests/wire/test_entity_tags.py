import json
from hashlib import md5

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.wire.marina import Marina

STALE, BARE = {"problem": "Someone was quicker"}, {"problem": "Say which version"}


def tag(value):
    return f'"{md5(json.dumps(value).encode()).hexdigest()}"'


def tagged(method, url, answer, status=200, **how):
    headers = {"ETag": tag(answer)} if answer and status < 300 else {}
    return entry(method, url, answer, status=status, headers=headers, **how)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    marina = Marina(tagged).browse()
    for key, members in ((11, {"feet": 29}), (12, {"name": "Siskin"})):
        quoting = {"request_headers": {"If-Match": tag(marina.rows[key])}}
        marina.change(key, members, **quoting)
        marina.note("PATCH", f"/api/boats/{key}", STALE, sent={"feet": 5}, status=412, **quoting)
    marina.note("PATCH", "/api/boats/13", BARE, sent={"feet": 5}, status=428)
    marina.add({"name": "Fulmar", "rig": "yawl", "feet": 24})
    marina.add({"name": "Gannet", "rig": "sloop", "feet": 61})
    marina.remove(13)
    marina.remove(14, request_headers={"If-Match": tag(marina.rows[14])})
    return Copy(tmp_path_factory.mktemp("tags"), *marina.entries)


@pytest.fixture
def copy(built):
    built.episode.reset()
    return built


def change(copy, wanted, key=15, feet=53):
    return copy.http.patch(f"/api/boats/{key}", json={"feet": feet}, headers={"if-match": wanted})


def test_a_write_needs_the_latest_tag(copy):
    old = copy.http.get("/api/boats/15").headers["etag"]
    done = change(copy, f'"other", {old}')
    assert done.json()["feet"] == 53 and is_sure(done)
    assert done.headers["etag"] == copy.http.get("/api/boats/15").headers["etag"] != old
    for late in (change(copy, old, feet=9), copy.http.delete("/api/boats/15", headers={"if-match": old})):
        assert (late.status_code, late.json()) == (412, STALE) and is_sure(late)
    assert copy.http.get("/api/boats/15").json()["feet"] == 53
    assert change(copy, "*", feet=54).status_code == 200
    assert change(copy, old, key=99).status_code == 404
    assert copy.http.patch("/api/boats/15", json={"feet": 9}).json() == BARE


def test_a_weak_tag_is_doubted_on_a_write(copy):
    answer = change(copy, "W/" + copy.http.get("/api/boats/15").headers["etag"])
    assert answer.status_code == 200 and not is_sure(answer)


def test_a_list_is_unmodified_until_a_write(copy):
    asking = {"if-none-match": '"x", W/' + copy.http.get("/api/boats").headers["etag"]}
    cached = copy.http.get("/api/boats", headers=asking)
    assert (cached.status_code, cached.content) == (304, b"")
    change(copy, "*")
    assert copy.http.get("/api/boats", headers=asking).status_code == 200


def test_tools_show_and_take_tags(copy):
    made = copy.episode.call("post_boats", {"body": {"name": "Skua", "rig": "yawl", "feet": 19}}).content
    arguments = {"id": made["body"]["id"], "if-match": made["headers"]["etag"], "body": {"feet": 20}}
    assert [copy.episode.call("patch_boats_by_id", arguments).content["status"] for _ in range(2)] == [200, 412]


def test_a_recorded_tag_still_holds(copy):
    assert change(copy, tag(Marina().rows[11]), key=11).status_code == 200


def test_tags_that_no_call_quotes_are_left(tmp_path):
    assert Copy(tmp_path, *Marina(tagged).browse().entries).dialects == []


def test_a_browser_s_cache_adds_no_argument(tmp_path):
    marina = Marina(tagged).browse()
    known = tag(marina.rows[11])
    again = entry("GET", "/api/boats/11", status=304, headers={"ETag": known}, request_headers={"If-None-Match": known})
    copy = Copy(tmp_path, *marina.entries, again)
    assert copy.http.get("/api/boats/11", headers={"if-none-match": known}).status_code == 304
    assert [list(tool.input_schema["properties"]) for tool in copy.environment.tools][1] == ["id", "select"]


def test_a_row_that_cannot_be_read_alone_is_doubted(tmp_path):
    marina = Marina(tagged)
    for key in (11, 12):
        marina.list()
        marina.rows[key]["feet"] = key
        marina.note(
            "PATCH", f"/api/boats/{key}", marina.rows[key], sent={"feet": key}, request_headers={"If-Match": '"a"'}
        )
    marina.list()
    answer = change(Copy(tmp_path, *marina.entries), '"b"')
    assert answer.json()["feet"] == 53 and not is_sure(answer)


def test_a_tag_that_is_a_column_is_the_models(tmp_path):
    def versioned(method, url, answer, **how):
        headers = {"ETag": f'"{answer["version"]}"'} if "version" in answer else {}
        return entry(method, url, answer, headers=headers, **how)

    marina = Marina(versioned, version=1)
    for key in (11, 12, 13):
        marina.get(key, request_headers={"If-None-Match": '"0"'})
        marina.change(key, {"feet": key, "version": 2}, sent={"feet": key}, request_headers={"If-Match": '"1"'})
    marina.change(11, {"feet": 7, "version": 3}, sent={"feet": 7}, request_headers={"If-Match": '"2"'})
    copy = Copy(tmp_path, *marina.entries)
    assert copy.http.get("/api/boats/12", headers={"if-none-match": '"1"'}).status_code == 304
    assert change(copy, '"1"', key=12).headers["etag"] == '"2"'
    assert copy.http.get("/api/boats/12", headers={"if-none-match": '"1"'}).status_code == 200
