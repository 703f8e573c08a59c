"""A library whose capture leaves plain gaps: no PATCH sent an author, and no deleted author had a book."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import reapipe
from tests.migration import library
from tests.support.har import entry, write_har

RETITLE = "patch_books_by_id", {"id": 12, "body": {"title": "Arrakis"}}
"""A sure write."""
REASSIGN = "patch_books_by_id", {"id": 12, "body": {"title": "Children of Men", "author_id": 3}}
"""Doubts a book's title and author."""
ADD = "post_books", {"body": {"title": "Lodore", "author_id": 3, "colour": "red"}}
"""Doubts a row."""
REMOVE = "delete_authors_by_id", {"id": 1}
"""Doubts that the author's books have gone."""
MARK = "patch_books_by_id", {"id": 13, "body": {"title": "Persuasion", "colour": "red"}}
"""Doubts cells, and changes none."""


def write_library(path):
    calls = library.capture(("Jane Austen", "Frank Herbert", "Mary Shelley", "Anne Bronte", "Bram Stoker"))
    left = [(1, "Jane Austen", 2), (2, "Frank Herbert", 1), (3, "Mary Shelley", 2), (4, "Anne Bronte", 0)]
    for key in (5, 4):
        listed = [{"id": number, "name": name, "books": books} for number, name, books in left[: key - 1]]
        calls += [
            entry("DELETE", f"/api/authors/{key}", status=204),
            entry("GET", f"/api/authors/{key}", {}, status=404),
            entry("GET", "/api/authors", listed),
        ]
    return write_har(path, *calls)


@cache
def loaded(**options):
    with TemporaryDirectory() as folder:
        return reapipe.load(write_library(Path(folder, "library.har")), **options)


def after(*calls, **options):
    episode = loaded(**options).start()
    for call in calls:
        assert episode.call(*call).status < 300
    return episode


def doubted(result):
    """Each reason with each of its pointers."""
    return {(doubt.reason, pointer) for doubt in result.doubts for pointer in doubt.pointers}
