import re
from base64 import b64encode

from tests.support.mockups import Mockup, route


def encoded(kind, number):
    return b64encode(f"{kind}:{number}".encode()).decode()


class GlobalIds(Mockup):
    """One GraphQL field fetches a row of any table, by an id that holds its type and its number in base64."""

    def seed(self):
        self.rows = {}
        for title in ("Emma", "Dracula", "Kim"):
            self.add("Book", {"title": title})
        for room in ("Attic", "Cellar", "Hall", "Study"):
            self.add("Shelf", {"room": room})

    def of(self, kind):
        return [row for row in self.rows.values() if row["__typename"] == kind]

    def add(self, kind, members):
        key = encoded(kind, len(self.of(kind)) + 1)
        return self.rows.setdefault(key, {"__typename": kind, "id": key} | members)

    @route("POST /graphql")
    def answer(self):
        field, sent = re.search(r"\{ (\w+)", self.body["query"])[1], self.body["variables"]
        if field == "node":
            return {"data": {field: self.rows[sent["id"]]}}
        if field == "addBook":
            return {"data": {field: self.add("Book", sent)}}
        return {"data": {field: self.of("Book" if field == "books" else "Shelf")}}

    def ask(self, query, **variables):
        return self("POST", "/graphql", {"query": query, "variables": variables})["data"]

    def fetch(self, key):
        members = "__typename id ... on Book { title } ... on Shelf { room }"
        self.ask(f"query One($id: ID!) {{ node(id: $id) {{ {members} }} }}", id=key)

    def work(self, shelf, title):
        self.ask("query Shelves { shelves { __typename id room } }")
        self.fetch(encoded("Shelf", shelf))
        add = "mutation Add($title: String!) { addBook(title: $title) { __typename id title } }"
        self.fetch(self.ask(add, title=title)["addBook"]["id"])
        self.ask("query Books { books { __typename id title } }")

    def capture(self):
        self.ask("query Books { books { __typename id title } }")
        self.work(1, "Ulysses")
        self.work(2, "Persuasion")

    def probe(self):
        self.work(4, "Middlemarch")
        self.fetch(encoded("Book", 4))
