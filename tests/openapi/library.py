"""A small library, its recording, and its document in OpenAPI 3."""

import json
from copy import deepcopy

import reapipe
from tests.support.commands import invoke
from tests.support.har import entry, write_har


def calls():
    """Record 6 is refused for want of a title, and record 7 for its `state`."""
    books = [
        {"id": 1, "title": "Dune", "state": "in", "cover": "soft", "author": "Herbert"},
        {"id": 2, "title": "Emma", "state": "out", "cover": "hard", "author": "Austen"},
    ]
    made = [entry("GET", "/v1/books", books), entry("GET", "/v1/books/1", books[0])]
    made += [entry("GET", "/v1/books/9", {"error": "no such book"}, status=404)]
    made += [entry("GET", f"/v1/books?state={book['state']}", [book]) for book in books]
    made += [entry("GET", "/v1/books/2", books[1])]
    rest = {"state": "in", "cover": "soft", "author": "Joyce"}
    made += [entry("POST", "/v1/books", {"error": "title is required"}, sent=rest, status=422)]
    lost = rest | {"title": "Ada", "state": "lost"}
    made += [entry("POST", "/v1/books", {"error": "state is not valid"}, sent=lost, status=422)]
    for sent in (rest | {"title": "Ulysses"}, {"title": "Ada", "state": "out", "cover": "hard", "author": "Nabokov"}):
        books.append({"id": len(books) + 1, **sent})
        made += [entry("POST", "/v1/books", books[-1], sent=sent, status=201)]
        made += [entry("GET", f"/v1/books/{len(books)}", books[-1]), entry("GET", "/v1/books", books)]
    return made


BOOK = {
    "type": "object",
    "required": ["id", "title", "author"],
    "properties": {
        "id": {"type": "integer", "readOnly": True},
        "title": {"type": "string", "description": "As on the spine."},
        "author": {"type": "string"},
        "state": {"type": "string", "enum": ["in", "out", "ordered"]},
        "cover": {"type": "string", "enum": ["soft", "hard"]},
        "pages": {"type": "integer"},
    },
}
_DOCUMENT = {
    "openapi": "3.0.3",
    "servers": [{"url": "https://library.example/v1"}],
    "paths": {
        "/books": {
            "get": {
                "summary": "List the books",
                "parameters": [
                    {"name": "state", "in": "query", "schema": {"type": "string", "enum": ["in", "out"]}},
                    {"name": "year", "in": "query", "description": "Of printing.", "schema": {"type": "integer"}},
                ],
            },
            "post": {
                "summary": "Add a book",
                "requestBody": {
                    "required": True,
                    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Book"}}},
                },
            },
        },
        "/books/{book}": {
            "parameters": [{"name": "book", "in": "path", "required": True, "schema": {"type": "integer"}}],
            "get": {"summary": "Show a book"},
            "delete": {"summary": "Discard a book"},
        },
    },
}


def document(book=BOOK, **schemas):
    return deepcopy(_DOCUMENT | {"components": {"schemas": {"Book": book, **schemas}}})


class Library:
    """The files of one build. A document is JSON unless it is given as a text."""

    def __init__(self, folder, described=None, recorded=None):
        self.folder, self.har = folder, write_har(folder / "library.har", *(recorded or calls()))
        is_text = isinstance(described, str)
        self.file = folder / ("api.yaml" if is_text else "api.json")
        self.file.write_text(described if is_text else json.dumps(described or document(), indent=1), encoding="utf-8")

    def load(self, **options):
        return reapipe.load(self.har, openapi=self.file, cache=self.folder / "cache", **options)

    def run(self, command, *arguments, status=0):
        common = (self.har.name, "--openapi", self.file.name, "--cache", "cache")
        return invoke(command, *common, *arguments, cwd=self.folder, status=status)

    def arguments(self, tool):
        return next(each.input_schema for each in self.load().tools if each.name == tool)["properties"]

    def templates(self):
        return {word for word in self.run("manifest").stdout.partition("Evidence:")[0].split() if word[0] == "/"}

    def conformance(self):
        return self.run("coverage", "--json").json["openapi"]
