"""The operations that were never recorded, and the recorded calls that go against the document."""

import pytest

from tests.openapi.library import Library, document
from tests.support.commands import invoke


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    book = {"required": ["title", "isbn"], "properties": {"author": {"type": "integer"}, "cover": {"enum": ["soft"]}}}
    described = document(book)
    del described["paths"]["/books/{book}"]["get"]
    rooms = {f"/rooms/{n}": {"get": {"summary": f"<b>Room</b> {n}", "x-unneeded": "ballast"}} for n in range(300)}
    return Library(tmp_path_factory.mktemp("gaps"), described | {"paths": rooms | described["paths"]})


def test_each_disagreement_has_its_record(library):
    found = library.conformance()["disagreements"]
    assert {(each["tool"], each["kind"], each["pointer"], each["record"]) for each in found} == {
        ("post_books", "required", "/body/isbn", 8),
        ("post_books", "type", "/body/author", 8),
        ("post_books", "choices", "/body/cover", 11),
        ("get_books_by_book", "route", None, 1),
    }


def test_the_recording_wins(library):
    body = library.arguments("post_books")["body"]
    assert body["required"] == ["title"] and body["properties"]["author"]["type"] == "string"
    assert body["properties"]["cover"]["enum"] == ["soft", "hard"]
    sent = {"title": "Kim", "author": "Kipling", "state": "in", "cover": "hard"}
    result = library.load().start().call("post_books", {"body": sent})
    assert result.content["status"] == 201 and not result.doubts


def test_coverage_lists_the_nearest_gaps_and_its_json_all(library):
    text, gaps = library.run("coverage").stdout, library.conformance()["unrecorded"]
    assert len(gaps) == 301 and gaps[0] == {
        "method": "DELETE",
        "path": "/v1/books/{book}",
        "summary": "Discard a book.",
    }
    assert "Discard a book." in text and "--json lists 281 more." in text and len(text.splitlines()) < 60
    assert 'record 11 sends a value for body.cover that is none of its choices: "hard"' in text


def test_the_build_its_bundle_and_the_report_tell_of_them(library, tmp_path):
    counts = "301 of 303 operations never recorded"
    assert f"{counts}, 4 disagreements" in library.run("build", tmp_path / "bundle").stdout
    assert counts in invoke("coverage", "bundle", cwd=tmp_path).stdout
    assert "ballast" not in next(tmp_path.glob("bundle/envs/*/manifest.json")).read_text()
    invoke("report", "bundle", "--out", "report.html", cwd=tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert counts in page and "leaves out body.isbn" in page and "&lt;b&gt;Room&lt;/b&gt; 299" in page
