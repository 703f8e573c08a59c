from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows, story

MISSING, NAMELESS = {"errno": 7, "errmsg": "tool not found"}, {"errno": 2, "errmsg": "name is required"}


def recorded(verb, id, sent, result):
    answer = {"errno": 0, "errmsg": "", "result": result} if result else MISSING
    return entry("POST", f"/tool/{verb.replace('get', 'open')}", answer, sent=({"id": id} if id else {}) | (sent or {}))


def test_a_failure_that_comes_as_a_200_is_learned_and_given_as_one(tmp_path):
    refused = entry("POST", "/tool/add", NAMELESS, sent={"rack": "AAA"})
    copy = Copy(tmp_path, *(recorded(*step) for step in story(rows())), refused)
    assert copy.gives_back("status-in-body")
    assert copy.http.post("/tool/open", json={"id": 6}).json()["result"] == rows()[5]
    for path, sent, error in (("/tool/open", {"id": 60}, MISSING), ("/tool/add", {"rack": "BBB"}, NAMELESS)):
        response = copy.http.post(path, json=sent)
        assert (response.status_code, response.json(), copy.episode.diff()) == (200, error, [])


def test_a_rows_own_code_is_no_status(tmp_path):
    parts = [{"id": n, "code": code, "description": "A part"} for n, code in enumerate([0, 0, 5], 1)]
    assert Copy(tmp_path, *(entry("GET", f"/parts/{part['id']}", part) for part in parts)).dialects == []


def test_a_flag_of_success_outweighs_a_member_called_error(tmp_path):
    def flagged(verb, id, sent, result):
        answer = {"ok": bool(result), "error": "none" if result else "missing", "data": result}
        return entry("POST", f"/tool/{verb}", answer, sent=({"id": id} if id else {}) | (sent or {}))

    copy = Copy(tmp_path, *(flagged(*step) for step in story(rows())))
    assert copy.http.post("/tool/get", json={"id": 5}).json()["data"] == rows()[4]
