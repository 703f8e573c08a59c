"""Each view spells a row in its own way, also for rows that it never showed."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

AUTHORS = {21: "Ann Ito", 22: "Bo Berg", 23: "Cy Diaz"}
TAGS = {31: "sea", 32: "art", 33: "myth", 34: "war"}
BOOKS = {
    41: ("Tides", 21, [32, 31]),
    42: ("Embers", 22, [32, 33, 34]),
    43: ("Quiet", 21, []),
    44: ("Sirens", 23, [33, 31]),
}


def author(number, name=None):
    return {"id": number, "name": name or AUTHORS[number], "city": f"Town {number % 7}"}


def book(number, title, author_id, tags):
    """With a short form of its author, and its tags by name or else null."""
    labels = sorted(({"id": tag, "name": TAGS[tag]} for tag in tags), key=lambda tag: tag["name"])
    return {
        "id": number,
        "title": title,
        "author": {"id": author_id, "name": AUTHORS[author_id]},
        "tags": labels or None,
    }


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    books = [book(number, *row) for number, row in BOOKS.items()]
    made = book(45, "Salt", 22, [34, 31, 32])
    return write_har(
        tmp_path_factory.mktemp("shapes") / "books.har",
        entry("GET", "/authors", [author(number) for number in AUTHORS]),
        entry("GET", "/tags", [{"id": number, "name": name} for number, name in TAGS.items()]),
        entry("GET", "/books", books),
        *(entry("GET", f"/books/{shown['id']}", shown) for shown in books[:2]),
        entry("POST", "/books", made, sent={"title": "Salt", "author_id": 22, "tag_ids": [34, 31, 32]}, status=201),
        entry("GET", "/books", [*books, made]),
        entry("PATCH", "/authors/23", author(23, "Cy Dean"), sent={"name": "Cy Dean"}),
        entry("GET", "/authors/23", author(23, "Cy Dean")),
    )


def test_an_embedded_row_follows_its_table_and_keeps_its_short_form(capture):
    copy = Copy(capture)
    copy("PATCH", "/authors/21", {"name": "Ann Oda"})
    assert copy("GET", "/books/41")[1]["author"] == {"id": 21, "name": "Ann Oda"}


def test_an_empty_list_is_spelt_as_another_view_spelt_it(capture):
    assert Copy(capture)("GET", "/books/43") == (200, book(43, *BOOKS[43]))


def test_embedded_rows_come_in_their_order_however_they_were_sent(capture):
    copy = Copy(capture)
    _, made = copy("POST", "/books", {"title": "Ash", "author_id": 21, "tag_ids": [34, 33, 31]})
    assert copy("GET", f"/books/{made['id']}") == (200, book(made["id"], "Ash", 21, [33, 31, 34]))


def test_an_embedded_row_is_a_pointer_unless_the_request_includes_it(tmp_path):
    def shown(number, *, included):
        title, author_id, _ = BOOKS[number]
        writer = author(author_id) | {"form": "whole"} if included else {"id": author_id, "form": "pointer"}
        return {"id": number, "title": title, "author": writer}

    calls = (
        entry("GET", "/authors", [author(number) for number in AUTHORS]),
        entry("GET", "/books", [{"id": number, "title": title} for number, (title, *_) in BOOKS.items()]),
        *(entry("GET", f"/books/{number}", shown(number, included=False)) for number in (41, 42, 43)),
        *(entry("GET", f"/books/{number}?include=author", shown(number, included=True)) for number in (41, 44)),
    )
    copy = Copy(write_har(tmp_path / "pointers.har", *calls))
    assert copy("GET", "/books/44") == (200, shown(44, included=False))
    assert copy("GET", "/books/42?include=author,tags") == (200, shown(42, included=True))


def test_a_view_that_left_out_an_empty_list_which_another_shows_leaves_out_a_full_one(tmp_path):
    names = "Quill", "Biro", "Marker", "Crayon", "Fude"
    pens = [{"id": number, "name": name, "ink": "blue"} for number, name in enumerate(names, 1)]
    tags = {"tags": []}, {"tags": []}, {"tags": ["old"]}, {"tags": ["new", "red"]}, {}
    calls = (
        entry("GET", "/api/pens", [pen | more for pen, more in zip(pens, tags, strict=True)]),
        *(entry("GET", f"/api/pens/{pen['id']}", pen) for pen in pens[:2]),
    )
    assert Copy(write_har(tmp_path / "pens.har", *calls))("GET", "/api/pens/3") == (200, pens[2])


@pytest.mark.parametrize("typename", [7, ["Pen"], {"name": "Pen"}])
def test_a_typename_that_is_not_text_is_answered_as_it_was_recorded(tmp_path, typename):
    sent = {"query": "query Pens { pens { __typename id ... on Named { name } } }"}
    pens = [{"__typename": "Pen", "id": 1, "name": "Quill"}, {"__typename": typename, "id": 2, "name": "Biro"}]
    answer = {"data": {"pens": pens}}
    copy = Copy(write_har(tmp_path / "pens.har", entry("POST", "/graphql", answer, sent=sent)))
    assert copy("POST", "/graphql", sent) == (200, answer)


def test_two_tools_may_each_sort_one_list_in_their_own_way(tmp_path):
    def shown(number, tags, by):
        listed = sorted(({"id": tag, "name": TAGS[tag]} for tag in tags), key=lambda tag: tag[by])
        return {"id": number, "tags": listed}

    held = {41: [31, 32], 42: [32, 33, 34], 43: [31, 33, 34]}
    listing = entry("GET", "/books", [shown(*book, "id") for book in held.items()])
    calls = (
        entry("GET", "/tags", [{"id": tag, "name": name} for tag, name in TAGS.items()]),
        listing,
        *(entry("GET", f"/books/{book[0]}", shown(*book, "name")) for book in held.items()),
        listing,
        entry("PATCH", "/books/41", shown(41, [33, 34], "name"), sent={"tag_ids": [33, 34]}),
        entry("GET", "/books/41", shown(41, [33, 34], "name")),
    )
    copy = Copy(write_har(tmp_path / "books.har", *calls))

    copy("PATCH", "/books/42", {"tag_ids": [34, 31, 32]})

    assert copy("GET", "/books")[1][1] == shown(42, [31, 32, 34], "id")
    assert copy("GET", "/books/42")[1] == shown(42, [31, 32, 34], "name")


def test_a_write_may_answer_with_the_rows_that_it_was_sent_in_an_order_of_its_own(tmp_path):
    def by_name(tags):
        return sorted(({"id": tag, "name": TAGS[tag]} for tag in tags), key=lambda tag: tag["name"])

    def tagged(number, *tags):
        yield entry("PUT", f"/books/{number}/tags", by_name(tags), sent=[{"id": tag} for tag in tags])
        yield entry("GET", f"/books/{number}", {"id": number, "tags": by_name(tags)})

    calls = (
        entry("GET", "/tags", [{"id": tag, "name": name} for tag, name in TAGS.items()]),
        entry("GET", "/books", [{"id": number, "tags": by_name([34])} for number in (41, 42, 43)]),
        *tagged(41, 31, 32, 34),
        *tagged(42, 34, 33, 31),
    )
    copy = Copy(write_har(tmp_path / "books.har", *calls))

    assert copy("PUT", "/books/43/tags", [{"id": 34}, {"id": 31}, {"id": 32}]) == (200, by_name([31, 32, 34]))
