from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.tables import rows


def warnings(folder, *entries):
    built = invoke("build", write_har(folder / "app.har", *entries), "--json", cwd=folder).json
    return {warning["code"]: warning["message"] for warning in built["warnings"]}


def listing(**beside):
    answer = {"data": {"tools": rows()}, **beside}
    return entry("POST", "/graphql", answer, sent={"query": "{ tools { id name rack } }"})


def test_the_build_warns_of_an_answer_that_a_dialect_cannot_give_back(tmp_path):
    assert "dialect-differs" not in warnings(tmp_path / "usual", listing())
    message = warnings(tmp_path / "odd", listing(), listing(served_by="node-4"))["dialect-differs"]
    assert "(graphql-over-http, graphql)" in message and "record 1" in message
