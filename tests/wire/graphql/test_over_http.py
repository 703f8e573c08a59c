"""One operation, however it travels."""

import hashlib
import json

import pytest

from tests.support.dialects import Copy
from tests.support.har import entry

FERNS = [{"id": "1", "name": "Hart's tongue"}, {"id": "2", "name": "Polypody"}, {"id": "3", "name": "Bracken"}]
LIST, ONE = "query Ferns { ferns { id name } }", "query Fern($id: ID!) { fern(id: $id) { id name } }"
UNKNOWN = {"errors": [{"message": "PersistedQueryNotFound", "extensions": {"code": "PERSISTED_QUERY_NOT_FOUND"}}]}


def hashed(query):
    return {"extensions": {"persistedQuery": {"version": 1, "sha256Hash": hashlib.sha256(query.encode()).hexdigest()}}}


def one(id):
    return {"query": ONE, "variables": {"id": id}}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    return Copy(
        tmp_path_factory.mktemp("ferns"),
        entry("POST", "/api/q", UNKNOWN, sent=hashed(LIST)),
        entry("POST", "/api/q", {"data": {"ferns": FERNS}}, sent=hashed(LIST) | {"query": LIST}),
        entry("POST", "/api/q", [{"data": {"fern": fern}} for fern in FERNS[:2]], sent=[one("1"), one("2")]),
    )


def test_each_operation_is_one_tool(copy):
    assert copy.tools == ["fern", "ferns"]
    assert copy.gives_back("graphql-over-http") and copy.gives_back("graphql")


def test_it_may_come_in_a_url_a_batch_or_a_body_of_its_own(copy):
    third = {"data": {"fern": FERNS[2]}}
    assert copy.http.get("/api/q", params={"query": ONE, "variables": json.dumps({"id": "3"})}).json() == third
    assert copy.http.post("/api/q", json=[one("3"), {"query": LIST}]).json() == [third, {"data": {"ferns": FERNS}}]
    alone = {"content": "{ fern(id: 3) { id name } }", "headers": {"content-type": "application/graphql"}}
    assert copy.http.post("/api/q", **alone).json() == third


def test_a_known_hash_stands_for_its_document_and_an_unknown_one_asks_for_it(copy):
    assert copy.http.post("/api/q", json=hashed(LIST)).json() == {"data": {"ferns": FERNS}}
    assert copy.http.post("/api/q", json=hashed("{ ferns { id } }")).json() == UNKNOWN


def test_the_name_chooses_among_the_operations_of_a_document(copy):
    sent = {"query": f"{LIST} {ONE}", "variables": {"id": "2"}}
    assert copy.http.post("/api/q", json=sent | {"operationName": "Fern"}).json() == {"data": {"fern": FERNS[1]}}
    assert "operationName must name" in copy.http.post("/api/q", json=sent).json()["message"]


def test_a_replys_extensions_are_kept(tmp_path):
    extensions = {"extensions": {"api": "stable"}}
    calls = (entry("POST", "/q", {"data": {"fern": fern}} | extensions, sent=one(fern["id"])) for fern in FERNS)
    assert Copy(tmp_path, *calls).http.post("/q", json={"query": "{ fern(id: 2) { name } }"}).json() == {
        "data": {"fern": {"name": "Polypody"}},
        **extensions,
    }
