import re

import pytest

from reapipe.model import expressions as e
from reapipe.model.printing import spell
from reapipe.model.program import Case, ForEach, Insert, Operation, Reference, SideEffect, Table, View
from reapipe.model.reproduction import Count, Reproduction
from reapipe.report.explanation import explain
from reapipe.report.lines import as_text, cite
from reapipe.report.programs import program
from reapipe.report.tables import columns, shape_lines
from tests.engine.library import MODEL, SHAPES, TOOLS, cell, library, sent
from tests.support.commands import invoke
from tests.support.episodes import corpus
from tests.support.paths import APPLICATIONS

A, B, C = map(e.Var, "abc")
OWN = Reproduction(5, 4, tools={"add_book": Count(1, 1)})


def test_a_tool_is_shown_with_its_program_and_shapes():
    (add_book,) = (tool for tool in TOOLS if tool.name == "add_book")
    assert (
        as_text(explain(library(), MODEL, OWN, [add_book]), 120)
        == """\
# The copy reproduces 4 of the capture's 5 API calls (80.0%).

tool add_book
    POST /shelves/{room}/books
    # from the state, record 0
    # reproduces 1 of 1 recorded call

    let shelf = first(shelves(room = path.room))

    when shelf  # success
        insert created into books
            @shelf = shelf.id
            code = new_uuid()
            take from body: title ?? "Untitled", pages
        answer 200 <book>(created)

shape <book> = {
    title, code, pages
    shelf: <shelf>(shelves[row.@shelf])
    after: <book>(books[row.after])
}

shape <shelf> = {id, room, width, books, kind: "shelf"}
"""
    )


def test_a_table_is_shown_with_its_references_and_support():
    text = as_text(explain(library(), MODEL, OWN), 120)
    assert "table shelves  # 3 rows, records 0-1, guessed cells: 1\n    key id\n    stored room, size.width\n" in text
    assert "    books = count(books(@shelf = row.id))\n" in text
    assert "    @shelf -> shelves  # deleted with it\n" in text
    assert "    lent_to -> [shelves]  # may dangle\n" in text


def test_a_query_is_shown_with_its_filters_defaults_order_and_paging():
    title, pages = cell("books", "title"), cell("books", "pages")
    query = e.Query(
        "books",
        e.Rows("books"),
        {"query.q": "expression"},
        {"title": e.Rule((title,), "contains", ",", special={"any": e.TRUE})},
        (e.Default(e.apply("gt", pages, e.Const(0)), ("pages",)),),
        e.Sorting(
            (e.SortKey(title, collation="caseless"),),
            e.Input(("query", "sort")),
            named={"long": (e.SortKey(pages, True),)},
        ),
        e.Paging(limit=e.apply("else", e.Input(("query", "limit")), e.Const(20))),
    )
    copies = ForEach(e.Get(e.Var("page"), ("rows",)), (Insert("books", (("pages", e.Const(0)),)),))
    error = View(400, e.Const("no"))
    cases = (
        Case("missing", error, e.apply("not", e.apply("sent", e.Input(("body", "to")))), records=(4,), fails=True),
        Case("empty", error, e.apply("blank", sent("to", A)), fails=True, borrowed=True),
        Case("success", View(204, headers=(("x-total", e.Get(e.Var("page"), ("total",))),)), effects=(copies,)),
    )
    assert as_text(program(Operation("copy", cases, (("page", query),))), 120).splitlines() == [
        "let page = query(books)",
        "    parse query.q as a filter",
        "    filter title: contains(row.title, value)  # any of a,b",
        '    filter title = "any": every row',
        "    keep row.pages > 0 unless asked for pages",
        "    order by row.title (caseless)",
        "        or by query.sort",
        '            "long": row.pages descending',
        "    limit query.limit ?? 20",
        "",
        "when body.to is absent  # missing: record 4",
        '    fail 400 "no"',
        "when blank(body.to ?? a)  # empty: carried over from a sibling",
        "    fail 400 as above",
        "otherwise  # success",
        "    for item in page.rows",
        "        insert created into books",
        "            pages = 0",
        "    answer 204",
        "        header x-total: page.total",
    ]


def test_a_case_is_shown_with_its_caveats_and_side_effects():
    archived = e.Caveat("novel", "no recorded call named an archived book", A)
    tax = SideEffect("books", B, ("tax", "total"), e.Caveat("unexplained", "nothing explains them"))
    view = View(200, e.Doubted(C, e.Caveat("assumed", "by convention")))
    case = Case("success", view, caveats=(archived, archived), side_effects=(tax,))
    assert as_text(program(Operation("edit", (case,))), 120).splitlines() == [
        "always  # success",
        "    # may be doubted (novel): no recorded call named an archived book",
        "    # may also change books (tax, total): nothing explains them",
        "    answer 200 assumed(c)",
    ]


def test_a_cascade_that_no_delete_showed_is_called_assumed():
    table = Table("books", (), references={"shelf": Reference("shelves", on_delete="cascade", assumed=True)})
    assert as_text(columns(table), 120) == "shelf -> shelves  # deleted with it (assumed)"


def test_a_shape_like_another_is_given_by_its_differences():
    members = SHAPES["book"].members
    shapes = {"book": SHAPES["book"], "brief": e.Object((*members[1:], ("title", e.Const(""))))}
    shapes["bare"] = e.Object(members[1:])
    lines = shape_lines(shapes, shapes)
    assert as_text(lines["brief"], 120) == 'shape <brief> = <book> but\n    title: ""'
    assert as_text(lines["bare"], 120) == "shape <bare> = <book> but\n    without title"


@pytest.mark.parametrize(
    ("node", "text"),
    [
        (e.apply("multiply", e.apply("subtract", A, B), C), "(a - b) * c"),
        (e.apply("subtract", A, e.apply("subtract", B, C)), "a - (b - c)"),
        (e.apply("and", e.apply("or", A, B), e.apply("not", e.apply("eq", B, C))), "(a or b) and not (b == c)"),
        (e.If(A, e.If(B, C), e.If(C, A, B)), "(c if b) if a else a if c else b"),
        (e.Get(e.apply("else", A, B), ("x y", 0)), '(a ?? b)."x y".0'),
        (e.Template((e.Const('"/'), A)), '"\\"/{a}"'),
    ],
)
def test_brackets_and_quotes_appear_where_they_matter(node, text):
    assert spell(node) == text


def test_records_are_cited_in_runs():
    assert [cite([]), cite([3]), cite([5, 1, 2, 3, 5])] == ["", "record 3", "records 1-3, 5"]
    assert cite(range(0, 24, 2)) == "records 0, 2, 4, 6, 8, 10, 12, 14 and 4 more"


@pytest.mark.parametrize("application", APPLICATIONS)
def test_every_tool_and_table_of_a_real_application_is_explained(application):
    environment = corpus(application).served.environment
    text = as_text(explain(environment, environment.model, Reproduction()), 100)
    assert re.findall(r"^tool (\S+)$", text, re.MULTILINE) == [tool.name for tool in environment.router.tools]
    assert len(re.findall(r"^table ", text, re.MULTILINE)) == len(environment.model.tables)
    assert set(re.findall(r"<(\w+)>\(", text)) == set(re.findall(r"^shape <(\w+)>", text, re.MULTILINE))


def test_the_command_takes_names_and_globs(recordings):
    text = invoke("explain", "shop.har", "post_items", "put_*", cwd=recordings).stdout
    assert [name[:4] for name in re.findall(r"^tool (\S+)$", text, re.MULTILINE)] == ["post", "put_"]
    assert "table items" in text
    assert "# Record next: " in text
    assert "Did you mean 'post_items'?" in invoke("explain", "shop.har", "post_item", cwd=recordings, status=1).stderr


def test_captured_text_cannot_drive_the_terminal(recordings):
    text = invoke("explain", "odd.har", cwd=recordings).stdout
    assert "forged" in text
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|^forged", text, re.MULTILINE)
