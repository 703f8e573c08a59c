"""Which operation a recorded path calls, and which template its tool gets."""

import pytest

from tests.openapi.library import Library, calls, document
from tests.support.commands import invoke
from tests.support.har import entry, write_har


def of_paths(*paths):
    return {"openapi": "3.1.0", "paths": {path: {"get": {"summary": f"Read {path}"}} for path in paths}}


@pytest.mark.parametrize(
    "servers",
    [
        [{"url": "/v1"}],
        [{"url": "https://library.example/v2"}, {"url": "//library.example/v1/"}],
        [{"url": "{scheme}://{host}/{version}", "variables": {"version": {"default": "v1"}}}],
        [{"url": "https://library.example/behind/a/proxy"}],
        [],
    ],
)
def test_paths_stand_on_the_base_that_fits_the_recording(tmp_path, servers):
    assert Library(tmp_path, document() | {"servers": servers}).templates() == {"/v1/books", "/v1/books/{book}"}


def test_the_document_finds_a_parameter_that_one_call_cannot_show(tmp_path):
    recorded = [entry("GET", "/shelves/poetry/size", {"metres": 2}), entry("GET", "/maps/north.json", {"rooms": 3})]
    library = Library(tmp_path, of_paths("/shelves/{shelf-name}/size", "/maps/{wing}.json", "/maps/{wing}"), recorded)
    assert library.templates() == {"/shelves/{shelf_name}/size", "/maps/{wing}.json"}
    assert [gap["path"] for gap in library.conformance()["unrecorded"]] == ["/maps/{wing}"]


@pytest.mark.parametrize("word", ["search", "overdue"])
def test_a_parameter_does_not_swallow_a_route_that_the_document_lacks(tmp_path, word):
    library = Library(tmp_path, recorded=[*calls(), entry("GET", f"/v1/books/{word}", {"hits": 0})])
    assert f"/v1/books/{word}" in library.templates()
    (found,) = library.conformance()["disagreements"]
    assert (found["tool"], found["kind"], found["record"]) == (f"get_books_{word}", "route", 14)
    assert library.load().start().call("get_books_by_book", {"book": word}).content["status"] == 404


def test_tables_behind_one_route_stay_apart(tmp_path):
    tables = {"books": [{"id": 1, "title": "Dune", "pages": 9}], "rooms": [{"id": 1, "floor": 2, "seats": 5}]}
    recorded = [entry("GET", f"/tables/{name}/rows", rows) for name, rows in tables.items()]
    library = Library(tmp_path, of_paths("/tables/{table}/rows"), recorded)
    assert library.templates() == {"/tables/books/rows", "/tables/rooms/rows"}
    assert all("Read /tables/{table}/rows" in tool.description for tool in library.load().tools)


def test_a_parameter_keeps_spanning_segments(tmp_path):
    recorded = [entry("GET", f"/files/{path}", {"path": path, "size": 1}) for path in ("a.txt", "b/c.txt", "b/d/e.txt")]
    library = Library(tmp_path, of_paths("/files/{name}"), recorded)
    assert library.templates() == {"/files/{path}"}
    assert library.conformance() == {"operations": 1, "unrecorded": [], "disagreements": []}


def test_the_users_own_template_and_description_win(tmp_path):
    Library(tmp_path)
    write_har(tmp_path / "pipelines" / "library.har", *calls())
    (tmp_path / "pipelines" / "own.toml").write_text(
        'version = 1\n[[environment]]\nname = "own"\ncapture = "library.har"\nopenapi = "../api.json"\n'
        'templates = ["/v1/books/{mine}"]\ndescriptions = { get_books = "My words." }\n'
    )
    paths = invoke("openapi", "own", "--cache", "cache", cwd=tmp_path).json["paths"]
    assert paths["/v1/books"]["get"]["description"] == "My words."
    shown = paths["/v1/books/{mine}"]["get"]
    assert (shown["description"], shown["parameters"][0]["schema"]["type"]) == ("Show a book.", "integer")
