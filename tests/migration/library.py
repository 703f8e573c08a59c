"""A small application, and the builds that differing learners might make of its capture.

The learner gives `authors` and `books`. A book refers to its author, whose `books` is a count. Each
change takes the model as JSON, and gives another.
"""

from tests.support.har import entry


def capture(names=("Jane Austen", "Frank Herbert", "Mary Shelley"), titles=("Emma", "Dune", "Persuasion", "Mathilda")):
    authors = dict(enumerate(names, 1))
    books = {
        10 + number: [title, author] for number, (title, author) in enumerate(zip(titles, (1, 2, 1, 3), strict=True), 1)
    }
    calls = []

    def author(key):
        return {"id": key, "name": authors[key], "books": sum(owner == key for _, owner in books.values())}

    def book(key):
        title, owner = books[key]
        return {"id": key, "title": title, "author": {"id": owner, "name": authors[owner]}, "url": f"/books/{key}"}

    def look():
        calls.append(entry("GET", "/api/authors", list(map(author, authors))))
        calls.append(entry("GET", "/api/books", list(map(book, books))))
        calls.extend(entry("GET", f"/api/books/{key}", book(key)) for key in books)
        calls.extend(entry("GET", f"/api/authors/{key}", author(key)) for key in authors)

    look()
    for key, title, owner in ((15, "Children of Dune", 2), (16, "Sanditon", 1), (17, "Valperga", 3)):
        books[key] = [title, owner]
        calls.append(entry("POST", "/api/books", book(key), sent={"title": title, "author_id": owner}, status=201))
        look()
    for key, title in ((15, "Dune Messiah"), (16, "Lady Susan")):
        books[key][0] = title
        calls.append(entry("PATCH", f"/api/books/{key}", book(key), sent={"title": title}))
        look()
    for key in (15, 16):
        del books[key]
        calls += [entry("DELETE", f"/api/books/{key}", status=204), entry("GET", f"/api/books/{key}", {}, status=404)]
        look()
    return calls


def nodes(value):
    if isinstance(value, dict):
        yield value
    for part in list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from nodes(part)


def renamed(model):
    """Both tables have other names, and no route."""
    names = {"books": "volumes", "authors": "people"}
    for node in nodes(model):
        if isinstance(node.get("table"), str):
            node["table"] = names.get(node["table"], node["table"])
        if node.get("is") == "next":
            node["columns"] = [[names[table], column] for table, column in node["columns"]]
    for table in model["tables"]:
        table |= {"name": names[table["name"]], "route": None}
    return model


def counted_once(model):
    """An author's count of books is stored, and no write moves it."""
    authors = model["tables"][0]
    authors |= {"stored": [*authors["stored"], "books"], "computed": {}}
    for row, count in zip(authors["rows"], (2, 1, 1), strict=True):
        row["books"] = count
    return model


def embedded(model):
    """A book holds its author as an object, and not as a reference."""
    authors, books = counted_once(model)["tables"]
    people = {row["id"]: {"id": row["id"], "name": row["name"]} for row in authors["rows"]}
    books |= {"references": {}, "fields": {}, "defaults": {}}
    for row in books["rows"]:
        row["author"] = people[row["author"]]
    for node in nodes(model):
        if node.get("is") == "show" and node["shape"] == "author":
            column = node["of"]["of"]
            node.clear()
            node |= column
        elif node.get("is") == "insert":
            values = dict(node["values"])
            node["values"] = list(
                (values | {"author": {"is": "show", "shape": "author", "of": values["author"]["of"]}}).items()
            )
    return model


def divided(model):
    """The last two books are in a table of their own, which no tool reads."""
    books = model["tables"][1]
    model["tables"].append(
        books | {"name": "rare", "route": None, "rows": books["rows"][2:], "computed": {}, "fields": {}}
    )
    books["rows"] = books["rows"][:2]
    for node in nodes(model):
        if node.get("is") == "next":
            node["columns"].append(["rare", "id"])
    return model


def untitled(model):
    """Books have no title."""
    books = model["tables"][1]
    books |= {"stored": ["id", "author"], "label": None}
    for row in books["rows"]:
        del row["title"]
    return model


def titled_twice(model):
    """A second column holds each title for some other view, and no write reaches it."""
    books = model["tables"][1]
    books["stored"].append("title~2")
    for row in books["rows"]:
        row["title~2"] = row["title"]
    return model


def misnumbered(model):
    """A book's id was read from the wrong place, so it is not what the row is held by."""
    model["tables"][1]["rows"][0]["id"] = "Id"
    return model


def never_created(model):
    """A seed creates no book, as if the learner took that write for something else."""
    for tool in model["coverage"]:
        if tool["tool"] == "post_books":
            tool["kind"] = "delete"
    return model
