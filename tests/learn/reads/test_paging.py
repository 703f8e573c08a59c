import base64
import hashlib
import json
import math
from urllib.parse import urlencode

import pytest

from tests.support.har import ORIGIN
from tests.support.lists import TASKS, USERS, Asked, ids, keep


def matching(asked):
    rows = USERS if "users" in asked.path else TASKS
    return keep(asked, rows, status=lambda row, status: row["status"] == status)


def link(asked, **changes):
    query = urlencode(sorted((name, value) for name, value in (asked | changes).items() if value is not None))
    return ORIGIN + asked.path + "?" * bool(query) + query


def numbered(asked, page, size, default=10, first=1):
    rows, number, size = matching(asked), asked.number(page, first), asked.number(size, default)
    start = (number - first) * size
    return rows[start : start + size], len(rows), number, size, math.ceil(len(rows) / size)


def links_in_the_body(asked):
    rows, total, page, _, pages = numbered(asked, "page", "page_size")
    previous = link(asked, page=page - 1 if page > 2 else None) if page > 1 else None
    return {
        "count": total,
        "next": link(asked, page=page + 1) if page < pages else None,
        "previous": previous,
        "results": rows,
    }


def links_by_offset(asked):
    rows, start, limit = matching(asked), asked.number("offset", 0), asked.number("limit", 50)
    following = link(asked, limit=limit, offset=start + limit) if start + limit < len(rows) else None
    previous = link(asked, limit=limit, offset=start - limit if start > limit else None) if start else None
    return {"count": len(rows), "next": following, "previous": previous, "results": rows[start : start + limit]}


def totals_in_headers(asked):
    rows, total, page, _, pages = numbered(asked, "page", "per_page")
    relations = [("prev", page - 1)] * (page > 1) + [("next", page + 1)] * (page < pages)
    links = ", ".join(f'<{link(asked, page=number)}>; rel="{name}"' for name, number in relations)
    return rows, {"x-total": total, "x-totalpages": pages, "link": links}


def flat_envelope(asked):
    rows, total, page, size, pages = numbered(asked, "page", "perPage", 30)
    return {"page": page, "perPage": size, "totalItems": total, "totalPages": pages, "items": rows}


def bracketed(asked):
    rows, total, page, size, pages = numbered(asked, "pagination[page]", "pagination[pageSize]", 25)
    return {"data": rows, "meta": {"pagination": {"page": page, "pageSize": size, "pageCount": pages, "total": total}}}


def from_zero(asked):
    rows, total, page, size, pages = numbered(asked, "page", "size", 20, first=0)
    facts = {"number": page, "size": size, "totalElements": total, "totalPages": pages, "numberOfElements": len(rows)}
    return {"content": rows, "first": page == 0, "last": page >= pages - 1, "empty": not rows} | facts


def embedded(asked):
    rows, total, page, size, pages = numbered(asked, "page", "perPage", 30)
    relations = {"self": page, "first": 1, "last": pages} | ({"next": page + 1} if page < pages else {})
    links = {name: {"href": link(asked, page=number, perPage=size)} for name, number in relations.items()}
    return {"page": page, "limit": size, "pages": pages, "total": total, "_links": links, "_embedded": {"items": rows}}


def first_and_max(asked):
    return matching(asked)[asked.number("first", 0) :][: asked.number("max", 100)]


def start_and_end(asked):
    return matching(asked)[asked.number("_start", 0) : asked.number("_end")], {"x-total-count": len(matching(asked))}


def content_range(asked):
    start = asked.number("offset", 0)
    rows = matching(asked)[start:][: asked.number("limit")]
    return rows, {"content-range": f"{start}-{start + len(rows) - 1}/{len(matching(asked))}"}


def after_a_row(asked):
    rows = matching(asked)[::-1]
    rest = rows[ids(rows).index(asked.number("starting_after")) + 1 :] if "starting_after" in asked else rows
    return {"data": rest[: asked.number("limit", 10)], "has_more": len(rest) > asked.number("limit", 10)}


def above_an_id(asked):
    rows = [row for row in matching(asked) if row["id"] > asked.number("after_task_id", 0)]
    return {"total": len(rows), "tasks": rows[: asked.number("limit")]}


def from_a_row(asked):
    rows, limit = matching(asked)[::-1], asked.number("limit", 20)
    rest = [row for row in rows if row["id"] <= asked.number("from", 99)]
    following = rest[limit]["id"] if rest[limit:] else None
    return {"results": rest[:limit], "total": len(rows), "limit": limit, "from": rest[0]["id"], "next": following}


def capped(asked):
    return {"total_count": len(TASKS), "tasks": TASKS[asked.number("offset", 0) :][: min(8, asked.number("limit", 5))]}


STYLES = [
    (
        links_in_the_body,
        " page=2 page_size=4 page_size=4&page=2 page_size=3&page=3 status=done",
        "page_size=5&page=2 page_size=2&page=4&status=open page_size=20",
    ),
    (
        links_by_offset,
        " limit=4 limit=4&offset=4 limit=3&offset=9 limit=5&offset=10 status=done",
        "limit=5&offset=5 limit=2&offset=4&status=open limit=6",
    ),
    (
        totals_in_headers,
        " page=2 per_page=4 per_page=4&page=2 per_page=3&page=5 status=done",
        "per_page=5&page=2 per_page=2&status=open per_page=20",
    ),
    (flat_envelope, " perPage=4 perPage=4&page=2 status=done", "perPage=5&page=3 status=open&perPage=2 page=2"),
    (
        bracketed,
        " pagination[pageSize]=4&pagination[page]=2 pagination[pageSize]=3 status=done",
        "pagination[pageSize]=5&pagination[page]=3",
    ),
    (from_zero, " size=4&page=0 size=4&page=1 size=5&page=2 status=done", "size=3&page=2 size=6&page=2&status=open"),
    (
        embedded,
        " perPage=4 perPage=4&page=2 perPage=5&page=3 status=done",
        "perPage=3&page=2 perPage=6&status=open perPage=20",
    ),
    (first_and_max, " first=0&max=5 first=5&max=5", "first=3&max=4 first=11 max=2"),
    (start_and_end, " _start=0&_end=5 _start=5&_end=10 status=done", "_start=3&_end=7 _start=1&_end=3&status=open"),
    (
        content_range,
        " limit=4 limit=4&offset=4 limit=3&offset=5 status=done",
        "limit=5&offset=10 limit=2&offset=3&status=open",
    ),
    (
        after_a_row,
        " limit=20 limit=4 limit=4&starting_after=10 status=done",
        "limit=3&starting_after=5 limit=6&starting_after=7 status=open&limit=2&starting_after=9",
    ),
    (
        above_an_id,
        " limit=4 limit=4&after_task_id=4 status=done",
        "after_task_id=9 after_task_id=2&status=open&limit=3",
    ),
    (from_a_row, " limit=4 limit=4&from=9 status=done", "limit=3&from=5 limit=6&from=4 limit=2&status=open"),
    (capped, " offset=5 offset=10 limit=50 limit=3", "limit=9&offset=2 offset=3 limit=7"),
]


@pytest.mark.parametrize(("app", "recorded", "unseen"), STYLES, ids=[style[0].__name__ for style in STYLES])
def test_pages_and_what_is_said_of_them(copy_of, app, recorded, unseen):
    copy = copy_of(app, [f"/api/tasks/?{query}" for query in recorded.split(" ")])
    copy.agrees_on(*(f"/api/tasks/?{query}" for query in unseen.split()))


def test_a_list_that_was_never_paged_pages_as_its_sibling_does(copy_of):
    queries = ("", "page=2", "page_size=4", "page_size=4&page=2", "page_size=3&page=3")
    copy = copy_of(links_in_the_body, ["/api/users/", *(f"/api/tasks/?{query}" for query in queries)])
    copy.agrees_on("/api/users/?page_size=2", "/api/users/?page_size=1&page=3")


def encoded(value):
    return base64.b64encode(value.encode()).decode()


CURSORS = {
    "offset in JSON": lambda rows, end: encoded(json.dumps({"v": 1, "skip": end})),
    "offset in text": lambda rows, end: encoded(f"o={end}"),
    "index of the last row": lambda rows, end: encoded(f"arrayconnection:{end - 1}"),
    "key of the last row": lambda rows, end: encoded(json.dumps({"id": rows[end - 1]["id"]})),
    "clock of the last row": lambda rows, end: encoded(rows[end - 1]["created_at"]),
    "plain number": lambda rows, end: str(end),
}


def by_cursor(write):
    def app(asked):
        rows = matching(asked)[::-1]
        ends = {write(rows, end): end for end in range(1, len(rows) + 1)}
        start = ends.get(asked.get("page_token"), 0)
        end = start + asked.number("page_size", 50)
        return {"tasks": rows[start:end], "next_page_token": write(rows, end) if end < len(rows) else ""}

    return app


def pages(ask, query):
    """The calls that walk a list to its end, and the rows that they show."""
    calls, rows, token = [], [], ""
    while token or not calls:
        calls.append(f"/api/tasks?{query}&{urlencode({'page_token': token} if token else {})}")
        body = ask(calls[-1])
        rows, token = rows + body["tasks"], body["next_page_token"]
    return calls, rows


@pytest.mark.parametrize("cursor", CURSORS)
def test_cursors_are_read_and_written(copy_of, cursor):
    app = by_cursor(CURSORS[cursor])

    def walk(query):
        return pages(lambda call: app(Asked(call)), query)[0]

    copy = copy_of(app, [*walk("page_size=5"), *walk("status=done")])
    copy.agrees_on(*walk("page_size=4"), *walk("page_size=3&status=open"))


def test_cursors_that_cannot_be_read_still_walk_the_list(copy_of):
    app = by_cursor(lambda rows, end: hashlib.sha256(bytes([end])).hexdigest()[:20])
    copy = copy_of(app, pages(lambda call: app(Asked(call)), "page_size=5")[0])
    assert pages(lambda call: copy.ask(call).response.body.value, "page_size=3")[1] == TASKS[::-1]


def test_a_connection_of_edges(copy_of):
    node = " ".join(TASKS[0])
    page = f"totalCount edges {{ cursor node {{ {node} }} }} pageInfo {{ hasNextPage startCursor endCursor }}"
    document = f"query Tasks($first: Int, $after: String) {{ tasks(first: $first, after: $after) {{ {page} }} }}"

    def cursor(row):
        return encoded(f"task:{row['id']}")

    def app(asked):
        variables, cursors = asked["variables"], list(map(cursor, TASKS))
        rest = TASKS[cursors.index(variables["after"]) + 1 :] if "after" in variables else TASKS
        rows = rest[: variables["first"]]
        info = {"hasNextPage": rest != rows, "startCursor": cursor(rows[0]), "endCursor": cursor(rows[-1])}
        edges = [{"cursor": cursor(row), "node": row} for row in rows]
        return {"data": {"tasks": {"totalCount": len(TASKS), "edges": edges, "pageInfo": info}}}

    def call(**variables):
        return "/graphql", {"operationName": "Tasks", "query": document, "variables": variables}

    copy = copy_of(app, [call(first=20), call(first=5), call(first=5, after=cursor(TASKS[4]))])
    copy.agrees_on(call(first=3), call(first=4, after=cursor(TASKS[2])), call(first=9, after=cursor(TASKS[8])))
