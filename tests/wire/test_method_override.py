from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows, story

METHODS = {"list": "GET", "get": "GET", "add": "POST", "edit": "POST", "remove": "POST"}
OVERRIDES = {"edit": "?_method=put", "remove": "?_method=DELETE"}


def recorded(verb, id, sent, result):
    url = f"/tools{f'/{id}' if id else ''}{OVERRIDES.get(verb, '')}"
    return entry(METHODS[verb], url, result or {"error": "gone"}, sent=sent, status=200 if result else 404)


def test_the_method_that_a_post_names_is_the_one_that_counts(tmp_path):
    copy = Copy(tmp_path, *(recorded(*step) for step in story(rows())))
    assert {"put_tools_by_id", "delete_tools_by_id"} < set(copy.tools)
    copy.http.post("/tools/5?_method=PUT", json={"name": "Rasp"})
    copy.episode.call("delete_tools_by_id", {"id": 1})
    assert [row["name"] for row in copy.http.get("/tools").json()] == ["Bellows", "Chisel", "Drift", "Rasp", "Gouge"]
    written = copy.episode.har()["log"]["entries"][1]["request"]
    assert (written["method"], written["url"]) == ("POST", "http://app.test/tools/1?_method=DELETE")
