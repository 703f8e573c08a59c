"""Reading a document: its versions, its syntaxes, its references and its mistakes."""

import json
import socket

import pytest

from tests.openapi.library import BOOK, Library, document
from tests.support.har import entry

SWAGGER = """\
swagger: 2.0
basePath: /v1/
parameters:
  state: {name: state, in: query, type: string, enum: [in, out, no, 12:30, 2024-05-01]}
paths:
  /books:
    get:
      parameters:
        - $ref: '#/parameters/state'
        - {name: covers, in: query, type: array, items: {type: string, enum: [soft, hard]}}
        - {name: tag, in: query, type: array, collectionFormat: multi, items: {type: string, enum: [new]}}
      responses: {200: {description: Fine}}
    post:
      parameters:
        - {name: book, in: body, schema: {required: [title], properties: {title: {type: string}}}}
"""


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def test_swagger_in_yaml_is_read_with_its_texts_as_texts(tmp_path):
    library = Library(tmp_path, SWAGGER)
    listing = library.arguments("get_books")
    assert listing["state"]["enum"] == ["in", "out", "no", "12:30", "2024-05-01"]
    assert listing["covers"]["type"] == "string" and "by commas: soft, hard" in listing["covers"]["description"]
    assert listing["tag"]["items"]["enum"] == ["new"]
    assert library.arguments("post_books")["body"]["required"] == ["title"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_does_not_matter_how_the_file_was_saved(tmp_path, encoding):
    library = Library(tmp_path, SWAGGER)
    plain = library.run("manifest", "--json").stdout
    library.file.write_text(SWAGGER, encoding=encoding, newline="\r\n")
    again = library.run("manifest", "--json")
    assert again.ran == {"manifest:library"} and again.stdout == plain


def test_combinations_and_recursion_give_what_holds_of_every_request(tmp_path):
    described = document(
        {"allOf": [ref("Work"), {"oneOf": [ref("Soft"), ref("Hard")]}]},
        Work={"required": ["title"], "properties": {"title": {"type": ["string", "null"]}, "sequel": ref("Book")}},
        Soft={"allOf": [ref("Book")], "required": ["cover", "glue"], "properties": {"cover": {"const": "soft"}}},
        Hard={"required": ["cover"], "properties": {"cover": {"anyOf": [{"enum": ["hard"]}, {"type": "null"}]}}},
    )
    body = Library(tmp_path, described | {"openapi": "3.1.0"}).arguments("post_books")["body"]
    assert sorted(body["required"]) == ["cover", "title"]
    assert body["properties"]["cover"]["anyOf"] == [{"type": "string", "enum": ["soft", "hard"]}, {"type": "null"}]
    assert body["properties"]["title"]["anyOf"] == [{"type": "string"}, {"type": "null"}]
    assert "properties" not in body["properties"]["sequel"]


@pytest.mark.parametrize(
    "described",
    [
        {"swagger": "2.0", "paths": {"/notes": {"post": {"parameters": [
            {"name": "text", "in": "formData", "type": "string", "required": True},
            {"name": "stars", "in": "formData", "type": "integer", "enum": [1, 2]},
        ]}}}},
        {"openapi": "3.0.0", "paths": {"/notes": {"post": {"requestBody": {"content": {
            "application/json": {"schema": {"required": ["other"]}},
            "application/x-www-form-urlencoded": {"schema": {
                "required": ["text"], "properties": {"stars": {"type": "integer", "enum": [1, 2]}},
            }},
        }}}}}},
    ],
)  # fmt: skip
def test_a_form_has_members_whose_values_are_texts(tmp_path, described):
    note, form = {"id": 1, "text": "hi", "stars": 2}, "application/x-www-form-urlencoded"
    made = entry("POST", "/notes", note, sent="text=hi&stars=2", sent_type=form, status=201)
    library = Library(tmp_path, described, [entry("GET", "/notes", []), made, entry("GET", "/notes", [note])])
    body = library.arguments("post_notes")["body"]
    assert body["required"] == ["text"] and body["properties"]["stars"]["description"] == "one of 1, 2"
    assert [each["kind"] for each in library.conformance()["disagreements"]] == ["route"]


def test_invalid_parts_are_passed_over(tmp_path):
    odd = {"pages": {"type": "int", "required": True, "enum": {}}, "isbn": 7, "tags": {"type": "array", "items": [1]}}
    described = document(BOOK | {"properties": BOOK["properties"] | odd, "allOf": "all", "oneOf": [None, 3]})
    described["paths"] |= {"/none": None, "x-note": "text", "/odd": {"get": [], "put": {"servers": [1], "summary": 1}}}
    described["paths"]["/books"]["get"]["parameters"] += [None, {"in": "query"}, {"name": [], "in": {}}]
    library = Library(tmp_path, described)
    assert library.arguments("post_books")["body"]["required"] == ["author", "title"]
    assert library.arguments("get_books")["state"]["enum"] == ["in", "out"]


def test_a_reference_out_of_the_file_or_to_nothing_is_a_warning(tmp_path):
    (tmp_path / "other.json").write_text(json.dumps({"enum": ["leaked"]}))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        references = {
            "cover": "#/components/schemas/Bok",
            "state": "other.json",
            "title": (tmp_path / "other.json").as_uri(),
            "author": f"http://127.0.0.1:{server.getsockname()[1]}/author.json",
        }
        library = Library(tmp_path, document({"properties": {name: {"$ref": to} for name, to in references.items()}}))
        said = library.run("manifest").stdout
        with pytest.raises(BlockingIOError):
            server.accept()
    line = library.file.read_text().partition("/Bok")[0].count("\n") + 1
    assert (
        f"Line {line}: Unknown reference '#/components/schemas/Bok'. Did you mean '#/components/schemas/Book'?" in said
    )
    assert "leads out of the file" in said
    evidence = library.run("manifest", "--json").stdout
    assert "leaked" not in evidence and str(tmp_path) not in evidence


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"openapi": "3.0.0",\n "paths": {,}}', "api.yaml:2: It is not JSON"),
        ("openapi: 3.0.0\npaths:\n  a: b: c", "api.yaml:3: It is not YAML"),
        ("info: {}\nopenapi: 3.9\npaths: {/a: {}}", "api.yaml:2: Unknown version '3.9'"),
        ("openapi: 3.0.0\npaths: []", "api.yaml:2: It has no `paths`"),
        ("openapi: 3.0.0\npaths: {/pets: {get: {}}}", "api.yaml:2: No recorded call fits any of its operations"),
        ("openapi: !!bool maybe", "It cannot be read"),
        ("openapi: !!python/name:os.getcwd", "api.yaml:1: It is not YAML"),
        ("<html>Sign in</html>", "It is no OpenAPI document"),
        ("", "It is no OpenAPI document"),
        pytest.param("[" * 5000, "nest", id="deep-yaml"),
        pytest.param('{"a":' * 5000, "nested too deeply", id="deep-json"),
    ],
)
def test_a_file_that_is_no_use_is_refused_with_its_line(tmp_path, content, words):
    assert words in Library(tmp_path, content).run("manifest", status=1).stderr
