"""A small model written by hand, so that these tests do not move with the learner.

Shelves have a number that never changes. A book is known by its shelf and title, and may follow another book.
"""

from reapipe.engine.environment import Environment
from reapipe.model import expressions as e
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.program import Case, Delete, Insert, Model, Operation, Reference, Table, Update, View
from reapipe.model.tools import Parameter, Tool
from reapipe.model.values import GUESSED, IDENTITY, POSITION, REST

BOOKS = "/shelves/{room}/books"
SHELF, BOOK = e.Var("shelf"), e.Var("book")


def cell(table, name, of=e.ROW):
    return e.Column(table, name, of)


def sent(name, otherwise):
    return e.apply("else", e.Input(("body", name)), otherwise)


def rows(*cells):
    return tuple(row | {IDENTITY: identity, POSITION: place} for place, (identity, row) in enumerate(cells))


ITS_SHELF = e.Follow("shelves", cell("books", "@shelf"))
TABLES = (
    Table(
        "shelves",
        ("id",),
        stable=True,
        route="/shelves",
        stored=("id", "room", "size.width"),
        computed={"books": e.apply("count", e.Rows("books", (("@shelf", cell("shelves", "id")),)))},
        defaults={"size.width": 80},
        rows=rows(
            ("1", {"id": 1, "room": "hall", "size.width": 1}),
            ("2", {"id": 2, "room": "a/b c", "size.width": 80, GUESSED: ["size.width"]}),
            ("3", {"id": 3, "room": "attic"}),
        ),
        records={"1": (0, 1), "2": (0,)},
    ),
    Table(
        "books",
        ("@shelf", "title"),
        route=BOOKS,
        collection=e.Template((e.Const("/shelves/"), cell("shelves", "room", ITS_SHELF), e.Const("/books"))),
        stored=("@shelf", "title", "code", "after", "lent_to", "pages", REST),
        references={
            "@shelf": Reference("shelves", on_delete="cascade"),
            "after": Reference("books"),
            "lent_to": Reference("shelves", many=True, on_delete="keep"),
        },
        defaults={"after": None, "pages": 0},
        rows=rows(
            ("+0", {"@shelf": 1, "title": "Emma", "after": None, "pages": 474}),
            ("+1", {"@shelf": 2, "title": "Ulysses", "after": "+0", "pages": 730}),
        ),
    ),
    Table(
        "settings",
        (),
        route="/settings",
        stored=("theme", "pinned"),
        references={"pinned": Reference("shelves", many=True)},
        rows=rows(("", {"theme": "dark", "pinned": [1, 2]})),
        records={"": (1,)},
    ),
)
SHAPES = {
    "shelf": e.Object(
        (
            ("id", cell("shelves", "id")),
            ("room", cell("shelves", "room")),
            ("width", cell("shelves", "size.width")),
            ("books", cell("shelves", "books")),
            ("kind", e.Const("shelf")),
        )
    ),
    "book": e.Object(
        (
            ("title", cell("books", "title")),
            ("code", cell("books", "code")),
            ("pages", cell("books", "pages")),
            ("shelf", e.Show("shelf", ITS_SHELF)),
            ("after", e.Show("book", e.Follow("books", cell("books", "after")))),
        )
    ),
}


def _find(table, **where):
    return e.apply("first", e.Rows(table, tuple(where.items())))


def _route(name, method, path, view, *effects):
    segments = tuple(Parameter(part[1:-1], "test") if "{" in part else part for part in path.split("/")[1:])
    bindings = [("shelf", _find("shelves", room=e.Input(("path", "room"))))]
    if "{title}" in path:
        key = {"@shelf": cell("shelves", "id", SHELF), "title": e.Input(("path", "title"))}
        bindings.append(("book", _find("books", **key)))
    success = Case("success", View(200, view), e.Var(bindings[-1][0]), effects)
    return Tool(name, method, segments, (0,)), Operation(name, (success,), tuple(bindings))


_NEW_BOOK = (
    ("@shelf", cell("shelves", "id", SHELF)),
    ("title", sent("title", e.Const("Untitled"))),
    ("code", e.Mint("uuid")),
    ("pages", e.Input(("body", "pages"))),
)
_NEW_SHELF = (("id", e.Next((("shelves", "id"),))), ("room", e.Input(("path", "room"))))
_FOLLOWED = cell("books", IDENTITY, _find("books", title=e.Input(("body", "after"))))
_ROUTES = (
    _route("get_shelf", "GET", "/shelves/{room}", e.Show("shelf", SHELF)),
    _route("delete_shelf", "DELETE", "/shelves/{room}", e.Absent(), Delete("shelves", SHELF)),
    _route("add_shelf", "POST", "/shelves/{room}", e.Show("shelf", e.Var("created")), Insert("shelves", _NEW_SHELF)),
    _route("get_book", "GET", BOOKS + "/{title}", e.Show("book", BOOK)),
    _route("add_book", "POST", BOOKS, e.Show("book", e.Var("created")), Insert("books", _NEW_BOOK)),
    _route("order_book", "PUT", BOOKS + "/{title}", e.Absent(), Update("books", BOOK, (("after", _FOLLOWED),))),
    _route(
        "break_shelf",
        "PATCH",
        "/shelves/{room}",
        e.apply("lookup", SHELF, e.Const(0), e.Const(0)),
        Delete("shelves", SHELF),
    ),
)
TOOLS = [tool for tool, _ in _ROUTES]
MODEL = Model(
    tuple(Coverage(tool.name, tool.method != "GET", "state") for tool in TOOLS),
    TABLES,
    SHAPES,
    tuple(operation for _, operation in _ROUTES),
)


def library():
    records = [Record(0, "http://library.test", Request("GET", "/shelves/hall"), Response(200))]
    return Environment(TOOLS, records, MODEL, state_id="ev_library")


def call(episode, method, path, body=None):
    return episode.call(Request(method, path, body=Body() if body is None else Body("json", body)))


def get(episode, path):
    return call(episode, "GET", path).response.body.value
