"""Tools numbered from 1, whose cursors are their ids. Until a row goes, those look like positions."""

import base64

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.tables import rows

PAGE = "query Page($after: String) { tools(first: 3, after: $after) { edges { cursor node { id name rack } } } }"
DROP = "mutation Drop($id: Int!) { dropTool(id: $id) { id } }"
TOOL = "query Tool($id: Int!) { tool(id: $id) { id name rack } }"


def cursor(id):
    return base64.b64encode(f"tool:{id}".encode()).decode()


def call(query, data, **variables):
    return entry("POST", "/gql", {"data": data}, sent={"query": query, "variables": variables})


def page(tools, **variables):
    return call(PAGE, {"tools": {"edges": [{"cursor": cursor(row["id"]), "node": row} for row in tools]}}, **variables)


def test_a_cursor_that_could_be_an_id_or_a_position_is_doubted_where_they_differ(tmp_path):
    drops = [
        each
        for row in rows()[4:]
        for each in (
            call(TOOL, {"tool": row}, id=row["id"]),
            call(DROP, {"dropTool": {"id": row["id"]}}, id=row["id"]),
            call(TOOL, {"tool": None}, id=row["id"]),
        )
    ]
    copy = Copy(tmp_path, page(rows()[:3]), page(rows()[3:], after=cursor(3)), *drops)
    assert is_sure(copy.http.post("/gql", json={"query": PAGE}))
    copy.episode.call("drop", {"variables": {"id": 2}})
    assert any("could be an id" in doubt.note for doubt in copy.episode.call("page").doubts)
