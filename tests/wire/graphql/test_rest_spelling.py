"""An application whose interface reads its rows through both REST and GraphQL."""

import pytest

from tests.support.dialects import Copy
from tests.support.har import entry

QUERY = """query GetRun($id: ID!) { run(runId: $id) { __typename info { __typename runUuid runName startTime }
    data { __typename tags { __typename key value } } inputs { __typename files } owner { __typename id name } } }"""
IDS = ["bef8258aa1ab48f69acbbf356a1eb784", "18e83b3f515740b7a80e9d8e519c90a8", "42c12b32f8b440e394c987e119febc48"]
NAMES = ["boost-tuned", "forest-small", "tree-single"]


def rest(number, name=None):
    info = {"run_uuid": IDS[number], "run_name": name or NAMES[number], "start_time": 1767268800000 + number * 7000}
    tags = [{"key": "family", "value": NAMES[number].partition("-")[0]}]
    return {"info": info | {"run_id": IDS[number]}, "data": {"tags": tags}, "inputs": {}}


def graph(number, name=None):
    info, data = rest(number, name)["info"], rest(number)["data"]
    info = {"runUuid": info["run_uuid"], "runName": info["run_name"], "startTime": str(info["start_time"])}
    run = {
        "__typename": "Run",
        "info": {"__typename": "RunInfo", **info},
        "data": {"__typename": "RunData", "tags": [{"__typename": "RunTag", **tag} for tag in data["tags"]]},
        "inputs": {"__typename": "RunInputs", "files": []},
        "owner": {"__typename": "User", "id": 7, "name": "Mara Lind"},
    }
    return {"data": {"run": run}, "errors": None}


def asking(number):
    return {"query": QUERY, "variables": {"id": IDS[number]}}


@pytest.fixture
def copy(tmp_path):
    renamed = {"run_id": IDS[1], "run_name": "forest-baseline"}
    return Copy(
        tmp_path,
        entry("GET", "/api/runs/search", {"runs": list(map(rest, range(3)))}),
        *(entry("POST", "/graphql", graph(number), sent=asking(number)) for number in (0, 1)),
        entry("POST", "/api/runs/update", {}, sent=renamed),
        entry("POST", "/graphql", graph(1, "forest-baseline"), sent=asking(1)),
        entry("GET", "/api/runs/search", {"runs": [rest(0), rest(1, "forest-baseline"), rest(2)]}),
    )


def test_the_recording_is_given_back(copy):
    assert copy.gives_back("rest-spelling") and copy.gives_back("graphql") and copy.replays()


def test_a_row_that_only_rest_listed_is_read_through_graphql_and_follows_a_write_through_rest(copy):
    assert copy.http.post("/graphql", json=asking(2)).json() == graph(2)
    copy.http.post("/api/runs/update", json={"run_id": IDS[2], "run_name": "tree-pruned"})
    assert copy.http.post("/graphql", json=asking(2)).json() == graph(2, "tree-pruned")
    assert copy.http.get("/api/runs/search").json()["runs"][2] == rest(2, "tree-pruned")


def test_apis_that_share_names_but_no_values_are_left_as_they_are(tmp_path):
    other = {"run_uuid": "another-id", "run_name": "another", "start_time": 1}
    copy = Copy(tmp_path, entry("GET", "/api/runs", [other]), entry("POST", "/graphql", graph(0), sent=asking(0)))
    assert "rest-spelling" not in copy.dialects
