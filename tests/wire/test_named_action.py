import pytest

from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows, story

WAYS = {
    "a parameter of any name": lambda verb, sent: (f"/run.php?q=tools/{verb}", sent, {}),
    "a member": lambda verb, sent: ("/run.php", {"cmd": f"{verb}_tool", **sent}, {}),
    "a header": lambda verb, sent: ("/run.php", sent, {"X-Shed-Operation": f"{verb.title()}Tool"}),
}


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_each_action_is_a_tool_and_answers_from_the_state(tmp_path, way):
    def recorded(verb, id, sent, result):
        url, body, headers = way(verb, ({"id": id} if id else {}) | (sent or {}))
        status = 200 if result else 404
        return entry(
            "POST", url, result or {"error": "No such tool"}, sent=body, status=status, request_headers=headers
        )

    def ask(verb, **sent):
        url, body, headers = way(verb, sent)
        return copy.http.post(url, json=body, headers=headers)

    copy = Copy(tmp_path, *(recorded(*step) for step in story(rows())))
    assert (copy.dialects, len(copy.tools)) == (["named-action"], 5)
    ask("remove", id=2)
    assert ask("get", id=2).status_code == 404
    assert ask("list").json() == [row for row in rows() if row["id"] != 2]
    assert ask("polish").json()["error"] == "unknown-route"


def test_a_tool_call_is_written_to_a_har_as_it_would_travel(tmp_path):
    copy = Copy(tmp_path, entry("GET", "/x?do=list", rows()), entry("GET", "/x?do=get&id=2", rows()[1]))
    copy.episode.call("get", {"id": 3})
    assert copy.episode.har()["log"]["entries"][0]["request"]["url"] == "http://app.test/x?do=get&id=3"


def test_values_that_each_keep_to_a_method_are_actions_whatever_their_words(tmp_path):
    reads = [entry("GET", "/x?a=lst", rows()), *(entry("GET", f"/x?a=one&id={row['id']}", row) for row in rows())]
    copy = Copy(tmp_path, *reads, entry("POST", "/x?a=del&id=1", {"ok": True}), entry("GET", "/x?a=lst", rows()[1:]))
    assert [tool.name for tool in copy.environment.served.catalog.api.tools] == ["lst", "one", "del"]


def test_a_filter_called_action_names_no_operation(tmp_path):
    events = [{"id": n, "action": action} for n, action in enumerate(["create", "delete", "update"], 1)]
    assert Copy(tmp_path, *(entry("GET", f"/events?action={e['action']}", [e]) for e in events)).dialects == []


def test_an_action_that_answers_on_several_subjects_is_a_tool_for_each(tmp_path):
    users = [{"login": "mara"}, {"login": "owen"}]
    copy = Copy(
        tmp_path,
        entry("GET", "/x?do=query&list=tools", {"query": {"tools": rows()}}),
        entry("GET", "/x?do=query&list=users", {"query": {"users": users}}),
        entry("POST", "/x?do=delete", {"deleted": True}, sent={"name": rows()[0]["name"]}),
        entry("GET", "/x?do=query&list=tools", {"query": {"tools": rows()[1:]}}),
    )

    copy.episode.call("delete", {"body": {"name": rows()[1]["name"]}})
    copy.episode.call("query_users")

    assert copy.http.get("/x?do=query&list=tools").json() == {"query": {"tools": [rows()[0], *rows()[2:]]}}
    assert copy.episode.har()["log"]["entries"][1]["request"]["url"] == "http://app.test/x?do=query&list=users"
