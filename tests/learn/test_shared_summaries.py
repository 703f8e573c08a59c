"""A summary that one list is seen to keep is kept by the table's other lists too."""

from tests.support.tapes import Tape, named


def test_names_that_never_moved_in_one_list_follow_the_rows_as_in_another(tmp_path):
    tape, tags = Tape(tmp_path), ["home", "work", "home", "trip", "work", "home", "trip"]
    names = ("amber", "birch", "cedar", "delta", "ember", "amber two", "birch two")
    rows = [row | {"tags": [tag]} for row, tag in zip(named(*names), tags, strict=True)]

    def listed(path, matches):
        in_use = sorted({tag for row in rows for tag in row["tags"]})
        tape("GET", path, {"tags": in_use, "notes": [dict(row) for row in matches]})

    listed("/notes", rows)
    for word in ("amber", "birch", "two"):
        listed(f"/search?q={word}", [row for row in rows if word in row["name"]])
    for row, tag in ((rows[0], "bills"), (rows[2], "garden"), (rows[3], "car")):
        row["tags"] = [tag]
        tape("PATCH", f"/notes/{row['id']}", dict(row), sent={"tags": [tag]})
        listed("/notes", rows)
    copy = tape.learn()

    copy("PATCH", "/notes/5", {"tags": ["zoo"]})
    assert copy("GET", "/search?q=cedar")[1]["tags"] == ["home", "trip", "work", "zoo"]
