"""What the tools show of a document, and how they answer a call that goes against it."""

import httpx
import jsonschema
import pytest

from reapipe.catalog.schemas import UNRECORDED
from reapipe.serve.in_process import transport_of
from tests.openapi.library import BOOK, Library, document
from tests.support.builds import rebuilt_with
from tests.support.dialects import is_sure
from tests.support.har import ORIGIN, entry

NEW = {"title": "Kim", "author": "Kipling", "state": "in", "cover": "soft"}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return Library(tmp_path_factory.mktemp("library"))


@pytest.fixture
def episode(library):
    return library.load().start()


def test_tools_have_their_descriptions_types_choices_and_required_members(library):
    tools = {tool.name: tool for tool in library.load().tools}
    assert "Add a book. POST /v1/books" in tools["post_books"].description
    assert tools["get_books_by_book"].input_schema["properties"]["book"]["type"] == "integer"
    schema = tools["post_books"].input_schema
    body = schema["properties"]["body"]
    assert (schema["required"], body["required"]) == (["body"], ["author", "title"])
    assert body["properties"]["title"]["description"].startswith("As on the spine")
    assert body["properties"]["state"]["enum"] == ["in", "out", "ordered"]
    assert body["properties"]["pages"] == {"description": UNRECORDED, "type": "integer"}
    assert "id" not in body["properties"]
    jsonschema.validate({"body": NEW}, schema)


@pytest.mark.parametrize(
    ("body", "error", "is_recorded"),
    [
        ({"author": "Kipling"}, "title is required", True),
        ({"title": "Kim"}, "author is required", False),
        (NEW | {"state": "burnt"}, "state is not valid", True),
        (NEW | {"cover": "none"}, "cover is not valid", False),
    ],
)
def test_a_call_against_the_document_gets_the_applications_error(episode, body, error, is_recorded):
    result = episode.call("post_books", {"body": body})
    assert result.content == {"status": 422, "body": {"error": error}}
    assert bool(result.doubts) is not is_recorded


def test_a_choice_that_was_never_recorded_is_taken(episode):
    assert episode.call("post_books", {"body": NEW | {"state": "ordered"}}).content["status"] == 201


def test_a_parameter_that_was_never_recorded_is_offered_and_reaches_the_model(library, episode):
    assert UNRECORDED in library.arguments("get_books")["year"]["description"]
    assert episode.call("get_books", {"year": 1965}).content["error"] == "unknown-filter"


@pytest.fixture(scope="module")
def silent(tmp_path_factory):
    """The recording shows no error, and any title goes. The document allows only some."""
    notes, recorded = [], [entry("GET", "/v1/books", [])]
    for title in ("Dune", "Emma", "Ada"):
        notes.append({"id": len(notes) + 1, "title": title})
        recorded += [entry("POST", "/v1/books", notes[-1], sent={"title": title}, status=201)]
        recorded += [entry("GET", f"/v1/books/{len(notes)}", notes[-1]), entry("GET", "/v1/books", notes)]
    book = {"properties": {"title": {"enum": ["Dune", "Emma", "Ada", "Kim"]}}}
    return Library(tmp_path_factory.mktemp("silent"), document(book), recorded)


def test_with_no_error_to_give_the_success_and_what_it_wrote_are_doubted(silent):
    episode = silent.load().start()
    assert not episode.call("post_books", {"body": {"title": "Kim"}}).doubts
    made = episode.call("post_books", {"body": {"title": "Walden"}})
    assert made.content["status"] == 201 and "body.title that is none of its choices" in made.doubts[0].note
    assert {doubt.reason for doubt in episode.call("get_books_by_book", {"book": 2}).doubts} == {"inherited"}


def test_so_it_is_over_http_and_a_strict_copy_refuses(silent):
    with httpx.Client(transport=transport_of(silent.load().start()), base_url=ORIGIN) as client:
        assert is_sure(client.post("/v1/books", json={"title": "Kim"}))
        assert not is_sure(client.post("/v1/books", json={"title": "Walden"}))
    strict = silent.load(strict=True).start()
    assert strict.call("post_books", {"body": {"title": "Walden"}}).content["error"] == "doubted"
    assert strict.call("get_books").content["body"] == []


def test_the_schema_wins_over_the_document(library, tmp_path):
    def with_schema(model):
        (create,) = (operation for operation in model["operations"] if operation["tool"] == "post_books")
        create["declared"] = {"/body/title": {"choices": ["Kim"]}, "/body/author": {"read_only": True}}
        return model

    library.run("build", tmp_path / "bundle")
    (create,) = (tool for tool in rebuilt_with(tmp_path / "bundle", tmp_path, with_schema).tools if "post" in tool.name)
    body = create.input_schema["properties"]["body"]
    assert body["required"] == ["title"] and "author" not in body["properties"]
    assert (body["properties"]["title"]["enum"], body["properties"]["title"]["type"]) == (["Kim"], "string")


def test_the_schema_lifts_what_the_document_insists_on(library, tmp_path):
    (schema := tmp_path / "schema.toml").write_text(
        '[tools.post_books.members]\n"/body/author".required = false\n"/body/state".choices = []\n'
    )
    environment = library.load(schema=schema)
    (body,) = (tool.input_schema["properties"]["body"] for tool in environment.tools if tool.name == "post_books")
    assert body["required"] == ["title"] and "enum" not in body["properties"]["state"]
    result = environment.start().call("post_books", {"body": {"title": "Kim", "state": "lent"}})
    assert (result.content["status"], result.body["state"]) == (201, "lent")
    assert not [doubt for doubt in result.doubts if "OpenAPI" in doubt.note]


def test_a_vast_document_leaves_the_tools_within_their_limit(tmp_path):
    many = {f"member_{n}": {"type": "string", "description": "Of little use. " * 20} for n in range(4000)}
    library = Library(tmp_path, document(BOOK | {"properties": many | BOOK["properties"]}))
    body = library.arguments("post_books")["body"]
    assert 100 < len(body["properties"]) < 4000 and body["properties"]["cover"]["enum"] == ["soft", "hard"]
    assert library.load().served.state["served"]
