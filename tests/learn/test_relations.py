"""A relation that an interface shows from both ends, and only for the rows that somebody opened."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

AUTHORS = {"a1": "Ines Duarte", "a2": "Owen Price", "a3": "Mara Lind"}
TITLES = ["Plum jam", "Honey cake", "Cider", "Sharpening shears", "Life on clay", "Storing apples", "Nest boxes"]


def post(number, author=None):
    row = {"id": 100 + number, "title": TITLES[number]}
    return row | ({"author": {"id": author, "name": AUTHORS[author]}} if author else {})


def author(key, *posts):
    return {"id": key, "name": AUTHORS[key], "email": f"{key}@orchard.example", "posts": list(map(post, posts))}


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Nothing shows who wrote "Storing apples". Owen's post is first opened after another was made for him."""
    return write_har(
        tmp_path_factory.mktemp("magazine") / "capture.har",
        entry("GET", "/api/authors", [{"id": key, "name": name} for key, name in AUTHORS.items()]),
        entry("GET", "/api/posts", list(map(post, range(6)))),
        entry("GET", "/api/authors/a1", author("a1", 0, 1, 2)),
        entry("GET", "/api/posts/100", post(0, "a1")),
        entry("GET", "/api/posts/104", post(4, "a3")),
        entry("POST", "/api/posts", post(6, "a2"), sent={"title": TITLES[6], "author": "a2"}, status=201),
        entry("GET", "/api/posts/106", post(6, "a2")),
        entry("GET", "/api/posts/103", post(3, "a2")),
        entry("GET", "/api/authors/a2", author("a2", 3, 6)),
        entry("DELETE", "/api/authors/a2", status=204),
        entry("GET", "/api/authors", [{"id": key, "name": AUTHORS[key]} for key in ("a1", "a3")]),
        entry("GET", "/api/posts", list(map(post, range(7)))),
    )


@pytest.fixture
def app(recording):
    return Copy(recording)


def test_making_a_sibling_did_not_give_a_row_its_parent(app):
    assert app("GET", "/api/posts/103") == (200, post(3, "a2"))


def test_a_row_is_not_guessed_to_belong_to_a_parent_that_listed_its_rows_without_it(app):
    assert app("GET", "/api/posts/105")[1]["author"]["id"] == "a3"
    assert app("GET", "/api/authors/a1") == (200, author("a1", 0, 1, 2))
    assert [doubt.reason for doubt in app.answer("GET", "/api/authors/a3").doubts if "parent" in doubt.note] == [
        "assumed"
    ]


def test_rows_that_were_listed_after_their_parent_s_delete_do_not_go_with_it(app):
    assert app("DELETE", "/api/authors/a1")[0] == 204
    assert app("GET", "/api/posts") == (200, list(map(post, range(6))))
