"""Writes that tie rows together, and deletes that reach along those ties."""

import pytest

from tests.support.tapes import named

RED, GREEN, BLUE = LABELS = named("urgent", "chore", "idea", first=41, colour=["red", "green", "blue"])


@pytest.mark.parametrize(("member", "by"), [("label_id", "id"), ("label", "name")])
def test_a_reference_is_sent_as_an_id_or_a_name_and_shown_as_an_object(tape, member, by):
    tape.collection("/labels", *LABELS)
    cards = tape.collection("/cards", *named("Plan", "Ship", label=[RED, GREEN]))
    for key, name, label in ((3, "Test", GREEN), (4, "Sell", RED)):
        cards.rows[key] = {"id": key, "name": name, "label": label}
        tape("POST", "/cards", cards.rows[key], sent={"name": name, member: label[by]}, status=201)

    assert tape.learn()("POST", "/cards", {"name": "Rest", member: BLUE[by]})[1]["label"] == BLUE


def test_rows_are_linked_and_unlinked(tape):
    tape.collection("/labels", *LABELS)
    cards = tape.collection("/cards", *named("Plan", "Ship", "Test", labels=[[RED], [GREEN], [RED, GREEN]]))
    cards.act(1, "labels", {"label_id": 42}, labels=[RED, GREEN])
    cards.act(2, "labels", {"label_id": 43}, labels=[GREEN, BLUE])
    cards.act(1, "labels/41", method="DELETE", labels=[GREEN])
    cards.act(2, "labels/43", method="DELETE", labels=[GREEN])
    call = tape.learn()

    call("POST", "/cards/3/labels", {"label_id": 43})
    call("DELETE", "/cards/3/labels/42")

    assert call("GET", "/cards/3")[1]["labels"] == [RED, BLUE]
    assert call("GET", "/labels")[1] == LABELS


@pytest.fixture
def shelves(tape):
    return tape.collection("/shelves", *named("Top", "Middle", "Low", "Spare", first=71))


@pytest.fixture
def jars(tape, shelves):
    return tape.collection("/jars", *named("Honey", "Plums", "Beans", shelf_id=[71, 72, 73]))


def test_a_delete_takes_the_children_with_it(tape, shelves, jars):
    shelves.delete(71)
    del jars.rows[1]
    shelves.list()
    jars.list()
    call = tape.learn()

    call("DELETE", "/shelves/72")

    assert [jar["name"] for jar in call("GET", "/jars")[1]] == ["Honey", "Beans"]


def test_a_delete_clears_the_references_to_its_row(tape, shelves, jars):
    shelves.delete(71)
    jars.rows[1]["shelf_id"] = None
    shelves.list()
    jars.list()
    call = tape.learn()

    call("DELETE", "/shelves/72")

    assert [jar["shelf_id"] for jar in call("GET", "/jars")[1]] == [71, None, 73]


def test_a_row_in_use_is_not_deleted(tape, shelves, jars):
    tape("DELETE", "/shelves/71", {"error": "Shelf is in use"}, status=409)
    shelves.delete(74)
    shelves.list()
    jars.delete(1)
    jars.list()
    call = tape.learn()

    assert call("DELETE", "/shelves/72") == (409, {"error": "Shelf is in use"})
    call("DELETE", "/jars/2")
    assert call("DELETE", "/shelves/72")[0] == 204


def test_a_soft_delete_is_undone_by_a_restore(tape):
    pages = tape.collection("/pages", *named("Home", "About", "Help", deleted=[False] * 3))
    for key in (1, 2):
        tape("DELETE", f"/pages/{key}", status=204)
        pages.rows[key]["deleted"] = True
        pages.get(key)
        pages.act(key, "restore", deleted=False)
    call = tape.learn()

    call("DELETE", "/pages/3")
    assert call("GET", "/pages/3") == (200, {"id": 3, "name": "Help", "deleted": True})
    call("POST", "/pages/3/restore")
    assert call("GET", "/pages/3")[1]["deleted"] is False


@pytest.mark.parametrize("shown", [True, False], ids=["recorded", "by convention"])
def test_a_name_that_is_not_found_makes_its_row(tape, shown):
    tags = tape.collection("/tags", *named("urgent", "chore", first=41))
    tags.create({"name": "idea"}, id=43)
    rows = named("Plan", "Ship", size=[30, 50], tags=[[tags.rows[41]], [tags.rows[42]]])
    cards = tape.collection("/cards", *rows)
    if shown:
        tags.rows[44] = {"id": 44, "name": "later"}
    for key, name, held in ((3, "Test", (42, 43)), (4, "Sell", (41, max(tags.rows)))):
        sent = {"name": name, "size": 7 * key + 1, "tags": [tags.rows[tag]["name"] for tag in held]}
        cards.create(sent, id=key, tags=[tags.rows[tag] for tag in held])
    call = tape.learn()

    _, card = call("POST", "/cards", {"name": "Rest", "size": 2, "tags": ["chore", "someday"]})

    assert card["tags"] == named("chore", "someday", first=42)
    assert call("GET", "/tags")[1] == named("urgent", "chore", "someday", first=41)


def test_unlinking_takes_back_what_linking_counted(tape):
    songs = tape.collection("/songs", *named("Help", "Rain", "Girl", first=11, fans=[14, 30, 52]))

    def list_liked(*keys):
        tape("GET", "/liked", [songs.rows[key] for key in keys])

    list_liked(13)
    tape("PUT", "/liked/11", status=204)
    songs.rows[11]["fans"] += 1
    list_liked(11, 13)
    tape("DELETE", "/liked/11", status=204)
    list_liked(13)
    tape("GET", "/songs/titles", named("Help", "Rain", "Girl", first=11))
    tape.collections.clear()  # No read shows the count after the unlinking.
    call = tape.learn()

    call("DELETE", "/liked/13")

    assert call("GET", "/songs/13")[1]["fans"] == 51


def test_a_post_to_a_rows_list_adds_to_it_though_the_recorded_list_was_empty(tape):
    bug, idea, chore = tape.collection("/labels", *named("bug", "idea", "chore", first=71)).rows.values()
    issues = tape.collection("/issues", *named("Crash", "Typo", "Slow", labels=[[bug], [], [idea]]))
    tape("POST", "/issues/2/labels", [chore], sent={"labels": [73]})
    issues.rows[2]["labels"] = [chore]
    call = tape.learn()

    assert call("POST", "/issues/1/labels", {"labels": [72]}) == (200, [bug, idea])
    assert call("GET", "/issues/1")[1]["labels"] == [bug, idea]
