"""Writes to rows whose key is a path."""

import pytest

BEFORE = {"docs": "folder", "docs/plan.txt": "file", "docs/memo.txt": "file", "art": "folder", "art/sun.png": "file"}


def node(path, type):
    return {"path": path, "name": path.rpartition("/")[2], "type": type}


@pytest.fixture
def call(tape):
    files = tape.collection("/files", *(node(*pair) for pair in BEFORE.items()), key="path")
    for path in ("docs/todo.txt", "art/moon.png"):
        files.rows[path] = node(path, "file")
        tape("POST", "/files", files.rows[path], sent={"path": path, "type": "file"}, status=201)
    return tape.learn()


def test_a_file_is_put_in_the_folder_that_its_path_names(call):
    assert call("POST", "/files", {"path": "art/sea.png", "type": "file"}) == (201, node("art/sea.png", "file"))


def test_a_rename_moves_a_file_though_the_recorded_ones_stayed_in_their_folders(tape):
    files = tape.collection("/files", *(node(*pair) for pair in BEFORE.items()), key="path")
    for old, new in (("docs/plan.txt", "docs/idea.txt"), ("art/sun.png", "art/star.png")):
        files.rows = {
            new if path == old else path: node(new, "file") if path == old else row for path, row in files.rows.items()
        }
        tape("PATCH", f"/files/{old}", files.rows[new], sent={"path": new})
        files.list()

    assert tape.learn()("PATCH", "/files/docs/memo.txt", {"path": "art/memo.txt"}) == (
        200,
        node("art/memo.txt", "file"),
    )
