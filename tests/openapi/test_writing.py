"""`reapipe openapi`."""

import json

import httpx
import jsonschema
import pytest
from msgspec.structs import replace
from openapi_spec_validator import OpenAPIV31SpecValidator, validate

import reapipe
from reapipe.catalog import Catalog
from reapipe.model.tools import Parameter, Tool
from reapipe.openapi.writing import document_of
from reapipe.serve.in_process import transport_of
from tests.openapi.library import Library, calls
from tests.scores.recordings import GROUPS, marks_of
from tests.support.commands import invoke
from tests.support.har import ORIGIN, entry, form_data, write_har

RECORDINGS = [
    pytest.param(capture, id=capture.parent.name, marks=marks_of(capture))
    for group in ("examples", "recorded", "dialects")
    for capture in sorted(GROUPS[group].glob("*/capture.har*"))
]


def written(capture, folder):
    """The document, once it has been found valid, and to change nothing when it is fed back."""
    file = folder / "own.json"
    file.write_text(invoke("openapi", capture, "--cache", "cache", cwd=folder).stdout, encoding="utf-8")
    document = json.loads(file.read_text(encoding="utf-8"))
    validate(document, cls=OpenAPIV31SpecValidator)
    plain, fed = (reapipe.load(capture, cache=folder / "cache", openapi=given).served for given in (None, file))
    assert arguments(fed) == arguments(plain) and fed.environment.model == plain.environment.model
    assert (fed.catalog.api.openapi.unrecorded, fed.catalog.api.openapi.disagreements) == ((), ())
    return document


def arguments(served):
    """All that each tool takes. A document also has it show those that it takes on no evidence."""
    tools = served.catalog.presented(all_arguments=True).tools
    return {tool.name: set(tool.input_schema["properties"]) for tool in tools}


def schema_in(holder, media_type="application/json"):
    return holder["content"][media_type]["schema"]


@pytest.mark.parametrize("capture", RECORDINGS)
def test_every_recording_gives_a_valid_and_harmless_document(capture, tmp_path):
    assert written(capture, tmp_path)["paths"]


def test_it_describes_what_the_copy_answers(tmp_path):
    capture = write_har(tmp_path / "library.har", *calls())
    paths = written(capture, tmp_path)["paths"]
    create = paths["/v1/books"]["post"]
    assert create["operationId"] == "post_books" and schema_in(create["requestBody"])["required"] == ["title"]
    assert "missing-member" in create["responses"]["422"]["description"]
    assert "state" in [parameter["name"] for parameter in paths["/v1/books"]["get"]["parameters"]]
    episode = reapipe.load(capture, cache=tmp_path / "cache").start()
    with httpx.Client(transport=transport_of(episode), base_url=ORIGIN) as client:
        for operation, answer in [
            (create, client.post("/v1/books", json={"title": "Kim", "state": "in", "cover": "soft", "author": "K"})),
            (create, client.post("/v1/books", json={})),
            (paths["/v1/books/{id}"]["get"], client.get("/v1/books/77")),
            (paths["/v1/books"]["get"], client.get("/v1/books")),
        ]:
            schema = schema_in(operation["responses"][str(answer.status_code)])
            assert jsonschema.Draft202012Validator(schema).is_valid(answer.json())
            assert not jsonschema.Draft202012Validator(schema).is_valid([{"id": "one"}])


def test_it_passes_on_what_the_applications_document_said(tmp_path):
    document = Library(tmp_path).run("openapi").json
    validate(document)
    create = document["paths"]["/v1/books"]["post"]
    assert create["description"] == "Add a book."
    assert schema_in(create["requestBody"])["properties"]["cover"]["enum"] == ["soft", "hard"]


def test_tools_that_share_a_url_are_one_operation(tmp_path):
    def call(method, result):
        return entry("POST", "/rpc", {"jsonrpc": "2.0", "id": 1, "result": result}, sent=message | {"method": method})

    message = {"jsonrpc": "2.0", "id": 1, "params": {}}
    capture = write_har(tmp_path / "rpc.har", call("listBooks", [{"id": 1}]), call("getVersion", "1.0"))
    shared = written(capture, tmp_path)["paths"]["/rpc"]["post"]
    options = schema_in(shared["requestBody"])["anyOf"]
    assert {option["title"]: option["properties"]["method"]["examples"] for option in options} == {
        "list_books": ["listBooks"],
        "get_version": ["getVersion"],
    }


def test_odd_names_methods_and_bodies_stay_valid(tmp_path):
    upload = form_data(note="hi", scan=("a.png", "image/png", b"\x89PNG\xff"))
    capture = write_har(
        tmp_path / "odd.har",
        entry("GET", "/api/schema?a[b]=1&=2", {"$ref": "#/nowhere", "properties": {"$ref": 1}, "*": [None]}),
        entry("GET", "/api/{braces}", {"ok": True}),
        entry("REPORT", "/api/diary", {"days": []}, sent={"from": 1}),
        entry("POST", "/api/scans", {"id": 1}, sent=upload, sent_type="multipart/form-data; boundary=cut"),
    )
    paths = written(capture, tmp_path)["paths"]
    assert "x-report" in paths["/api/diary"] and "/api/%7Bbraces%7D" in paths
    fields = schema_in(paths["/api/scans"]["post"]["requestBody"], "multipart/form-data")["properties"]
    assert fields["scan"] == {"type": "string", "format": "binary"}


def test_a_tool_with_no_record_is_described_and_closes_its_gap(tmp_path):
    served = Library(tmp_path).load().served
    added = Tool("discard", "DELETE", ("v1", "books", Parameter("n", "declared")), ())
    api = served.catalog.api._replace(tools=(*served.catalog.api.tools, replace(added, description="Gone.")))
    document = document_of("library", "1", Catalog(served.environment, api))
    validate(document)
    assert document["paths"]["/v1/books/{book}"]["delete"]["description"] == "Gone."
    assert served.catalog.api.conformance().unrecorded and not api.conformance().unrecorded
