"""Captures with calls that are odd on purpose, as `reapipe explore` makes them."""

import pytest

from tests.support.tapes import LONG_AGO, Tape, named

WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "haven", "ivory", "jade", "kelp", "lotus"]


@pytest.fixture
def tape(tmp_path):
    return Tape(tmp_path)


def test_a_value_that_is_tidied_once_casts_doubt_only_on_its_like(tape):
    tags = tape.collection("/tags", *named("travel", "billing", "team"))
    for number, word in enumerate(WORDS, 4):
        tags.create({"name": word}, id=number)
    tape("POST", "/tags", {"id": 16, "name": "ur gent"}, sent={"name": "ur!gent?"}, status=201)
    tags.rows[16] = {"id": 16, "name": "ur gent"}
    copy = tape.learn()

    assert not copy.answer("POST", "/tags", {"name": "orders"}).doubts
    assert "unexplained" in {doubt.reason for doubt in copy.answer("POST", "/tags", {"name": "paid!"}).doubts}


def test_a_rename_that_misses_an_odd_call_still_knows_its_rows_and_errors(tape):
    notes = tape.collection("/notes", *named(*WORDS, tags=[[f"{word}-1"] for word in WORDS]))
    for number, (sent, stored) in enumerate([("ash-2", "ash-2"), ("elm", "elm"), ("o!ak?", "o ak"), ("yew", "yew")], 1):
        tape("PUT", f"/tags/{notes.rows[number]['tags'][0]}", "ok", sent={"to": sent})
        notes.rows[number]["tags"] = [stored]
        notes.list()
    tape("PUT", "/tags/pine-1", {"error": "tag not found: pine-1"}, sent={"to": "fir"}, status=400)
    tape("PUT", "/tags/ash-2", {"error": "tag already exists: elm"}, sent={"to": "elm"}, status=400)
    copy = tape.learn()

    assert copy("PUT", "/tags/reed-1", {"to": "fig"}) == (400, {"error": "tag not found: reed-1"})
    assert copy("PUT", "/tags/jade-1", {"to": "kelp-1"}) == (400, {"error": "tag already exists: kelp-1"})


def test_a_read_marks_its_row_though_most_reads_are_of_marked_rows(tape):
    mails = tape.collection("/mails", *named(*WORDS, read=[True] * 4 + [False] * 8))
    for turn in range(100):
        number = {41: 5, 61: 6}.get(turn, 1 + turn % 4)
        tape("GET", f"/mails/{number}", mails.rows[number] | {"read": True})
        mails.rows[number]["read"] = True
    copy = tape.learn()

    copy("GET", "/mails/9")
    assert [mail["read"] for mail in copy("GET", "/mails")[1][7:10]] == [False, True, False]


def test_a_write_that_changes_nothing_does_not_stop_the_clock(tape):
    books = tape.collection("/books", *named(*WORDS[:5], state=["open"] * 5, updated_at=[LONG_AGO] * 5))
    books.update(1, {"state": "closed"}, updated_at=tape.now)
    books.update(2, {})
    books.update(3, {"state": "closed"}, updated_at=tape.now)
    books.update(4, {"state": "open"})

    assert tape.learn()("PATCH", "/books/5", {"name": "Emma"})[1]["updated_at"] != LONG_AGO


def test_an_update_tidies_a_member_as_the_create_does(tape):
    labels = tape.collection("/labels", *named("bug", "idea", "chore", color=["d73a4a", "a2eeef", "0075ca"]))
    for number, color in ((4, "d93f0b"), (5, "bfd4f2")):
        labels.rows[number] = {"id": number, "name": WORDS[number], "color": color}
        tape("POST", "/labels", labels.rows[number], sent={"name": WORDS[number], "color": f"#{color}"}, status=201)
    labels.update(1, {"color": "e4e669"})

    assert tape.learn()("PATCH", "/labels/2", {"color": "#7057ff"})[1]["color"] == "7057ff"


def test_a_reference_that_is_not_checked_is_stored_as_sent_by_every_write(tape):
    tape.collection("/authors", *named("Austen", "Herbert", "Joyce", first=11))
    books = tape.collection("/books", *named("Emma", "Dune", "Ulysses", author_id=[11, 12, 13]))
    for number, author in enumerate((11, 13, 12, 11, 913685452), 4):
        books.create({"name": WORDS[number], "author_id": author}, id=number)
    books.update(1, {"author_id": 12})
    tape("GET", "/authors/90", {"error": "No author 90"}, status=404)
    copy = tape.learn()

    assert copy("POST", "/books", {"name": "Kim", "author_id": 77})[1]["author_id"] == 77
    assert copy("PATCH", "/books/2", {"author_id": 78})[0] == 200


def test_a_refusal_about_something_else_does_not_make_a_member_required(tape):
    notes = tape.collection("/notes", *named("Flour", "Bank", "Fence", body=["Rye", "", "Mend it"]))
    notes.create({"name": "Rent", "body": "Pay it"}, id=4)
    tape("POST", "/notes", {"message": "name is required"}, sent={"body": "Call"}, status=422)
    tape("POST", "/notes", {"message": "Your quota is used up"}, sent={"name": "Tea"}, status=422)

    assert tape.learn()("POST", "/notes", {"name": "Milk"})[0] == 201


def test_a_null_may_be_a_wrong_type_and_so_may_a_member_of_an_item(tape):
    mails = tape.collection("/mails", *named("Flour", "Bank", to=[[{"email": "a@b.example"}], []]))
    sound = {"name": "Rent", "to": [{"email": "c@d.example"}]}
    mails.create(sound, id=3)
    refusals = (
        ({"name": 7351}, "name must be string"),
        ({"name": ""}, "name must not be empty"),
        ({"name": None}, "name must be string"),
        ({"to": [{"email": "word"}]}, "invalid email address"),
        ({"to": [{"email": 9468}]}, "cannot unmarshal into email of type string"),
    )
    for change, message in refusals:
        tape("POST", "/mails", {"message": message}, sent=sound | change, status=400)
    copy = tape.learn()

    for change, message in refusals:
        assert (
            copy("POST", "/mails", {"name": "Tea", "to": [{"email": "e@f.example"}]} | change)[1]["message"] == message
        )


def test_a_borrowed_error_gets_its_own_member_and_the_tools_envelope(tape):
    fruits = tape.collection("/fruits", *named("Peach", "Lemon", price=[21, 38], stock=[5, 9]))
    sound = {"name": "Grape", "price": 27, "stock": 4}
    fruits.create(sound, id=3)
    fruits.update(1, {"price": 22})
    for sent, issue in (
        ({"price": 9, "stock": 1}, "required field"),
        (sound | {"name": 7351}, "must be of string type"),
        (sound | {"name": "Lemon"}, "is not unique"),
    ):
        tape("POST", "/fruits", {"issues": {"name": issue}, "summary": "Insertion failed"}, sent=sent, status=422)
    tape("PATCH", "/fruits/1", {"issues": {"price": "must be of number type"}}, sent={"price": "low"}, status=422)
    copy = tape.learn()

    expected = {"issues": {"price": "must be of number type"}, "summary": "Insertion failed"}
    assert copy("POST", "/fruits", {"name": "Fig", "price": "cheap", "stock": 1}) == (422, expected)
    assert list(copy("PATCH", "/fruits/2", {"name": 5})[1]["issues"]) == ["name"]


def test_a_missing_parent_keeps_its_own_words_and_an_error_its_code_and_keys(tape):
    tape.collection("/projects", *named("Orchard", "Mill", "Quarry"))
    for project, rows in ((1, named("Prune", "Pick", first=11)), (2, named("Grind", first=21))):
        tape.collection(f"/projects/{project}/tasks", *rows)
    gone = {"code": "ERR_TASK_DOES_NOT_EXIST", "message": "task does not exist [project_id: 2]"}
    tape("GET", "/projects/2/tasks/90", gone, status=404)
    tape("GET", "/projects/77/tasks/11", {"message": "not found"}, status=404)
    copy = tape.learn()

    assert copy("GET", "/projects/1/tasks/91")[1] == gone | {"message": "task does not exist [project_id: 1]"}
    assert copy("GET", "/projects/78/tasks/21")[1] == {"message": "not found"}


def test_a_put_that_also_creates_still_refuses_a_stale_version(tape):
    shops = tape.collection("/shops", *named("Deli", "Dairy", "Bakery", version=[13, 27, 45]))

    def put(number, version, name, answer, status):
        headers = {"If-Match": f'"{version}"'}
        tape("PUT", f"/shops/{number}", answer, sent={"name": name}, status=status, request_headers=headers)

    for number, version, status in ((1, 13, 200), (1, 14, 200), (9, 27, 201)):
        shops.rows[number] = {"id": number, "name": WORDS[number], "version": version + 1 if status == 200 else 1}
        put(number, version, WORDS[number], shops.rows[number], status)
    put(2, 26, "Creamery", {"message": "Precondition failed"}, 412)
    copy = tape.learn()

    assert copy("PUT", "/shops/3", {"name": "Mill"}, {"if-match": '"44"'})[0] == 412


def test_a_row_has_the_groups_that_list_it(tape):
    posts = {post["id"]: post for post in named("Pruning", "Bees", "Compost", first=11)}
    members = {1: [11, 12], 2: [12, 13], 3: [11]}
    tags = {tag["id"]: tag for tag in named("trees", "summer", "soil")}
    tape("GET", "/posts", list(posts.values()))
    tape("GET", "/tags", [tags[tag] | {"posts": [posts[one] for one in members[tag]]} for tag in tags])
    tape("GET", "/posts/11", posts[11] | {"tags": [tags[1], tags[3]]})

    assert [tag["id"] for tag in tape.learn()("GET", "/posts/12")[1]["tags"]] == [1, 2]


def test_a_request_that_an_error_repeats_gives_neither_choices_nor_bounds(tape):
    books = list(tape.collection("/books", *named(*WORDS)).rows.values())
    for skip in (5, 6):
        tape("GET", f"/books?limit=5&skip={skip}", books[skip : skip + 5])
    tape("GET", "/books?limit=5&skip=-1", {"message": 'Invalid data {"limit":5,"skip":-1}'}, status=400)
    copy = tape.learn()

    assert [copy("GET", f"/books?limit=2&skip={skip}")[0] for skip in (-4, 0, 3, 9)] == [400, 200, 200, 200]


def test_one_call_that_takes_a_label_off_an_issue_does_not_delete_the_label(tape):
    tape.collection("/repos", *named("storefront", "billing"))
    bug, idea, chore = named("bug", "idea", "chore", first=21)
    tape("GET", "/repos/1/labels", [bug, idea])
    tape("GET", "/repos/2/labels", [chore])
    crash, typo = named("Crash", "Typo", first=11, labels=[[bug, idea], [bug]])
    tape("GET", "/repos/1/issues", [crash, typo])
    tape("GET", "/repos/1/issues/11", crash)
    tape("DELETE", "/repos/1/issues/11/labels/22", status=204)
    tape("GET", "/repos/1/issues/11", crash | {"labels": [bug]})
    copy = tape.learn()

    copy("DELETE", "/repos/1/issues/12/labels/21")
    assert copy("GET", "/repos/1/issues/12")[1]["labels"] == []
    assert copy("GET", "/repos/1/labels")[1] == [bug, idea]


def test_a_rename_is_learned_though_half_of_the_new_names_were_tidied(tape):
    notes = tape.collection("/notes", *named(*WORDS, tags=[[f"{word}-1"] for word in WORDS]))
    for number, (sent, stored) in enumerate(
        [("ash", "ash"), ("Oak!", "Oak"), ("elm", "elm"), ("y" * 300, "y" * 255)], 1
    ):
        tape("PUT", f"/tags/{notes.rows[number]['tags'][0]}", "ok", sent={"to": sent})
        notes.rows[number]["tags"] = [stored]
        notes.update(number, {"name": f"Note {number}"})
    copy = tape.learn()

    copy("PUT", "/tags/jade-1", {"to": "fig"})
    assert copy("GET", "/notes/10")[1]["tags"] == ["fig"]


def test_a_reference_that_is_null_only_when_expanded_keeps_its_key(tape):
    authors = tape.collection("/authors", *named("Austen", "Herbert", "Joyce", first=11))
    books = tape.collection("/books", *named("Emma", "Dune", "Ulysses", author=[11, 12, 13]))
    tape(
        "GET", "/books?expand=author", [book | {"author": authors.rows[book["author"]]} for book in books.rows.values()]
    )
    authors.delete(12)
    tape(
        "GET",
        "/books?expand=author",
        [book | {"author": authors.rows.get(book["author"])} for book in books.rows.values()],
    )
    copy = tape.learn()

    copy("DELETE", "/authors/13")
    assert copy("GET", "/books/3")[1]["author"] == 13
    assert copy("GET", "/books?expand=author")[1][2]["author"] is None


def test_a_list_that_was_sent_whole_owes_nothing_to_a_create_that_had_one_of_its_old_items(tape):
    tape.collection("/farms", *named("Hill", "Dale", first=71))
    fruit = tape.collection(
        "/fruit", *named("Plum", "Fig", "Yuzu", farm_id=[71, 71, 72], tags=[["stone"], ["dry"], []])
    )
    fruit.create({"name": "Peach", "farm_id": 71, "tags": ["stone"]}, id=4)
    tape("PATCH", "/fruit/1", {"ok": True}, sent={"tags": ["blue", "late"]})
    fruit.rows[1]["tags"] = ["blue", "late"]
    copy = tape.learn()

    copy("POST", "/fruit", {"name": "Date", "farm_id": 71, "tags": ["dry"]})
    assert [row["tags"] for row in copy("GET", "/fruit")[1]] == [["stone"], ["dry"], [], ["dry"]]


def test_a_deleted_row_that_can_still_be_read_leaves_the_list(tape):
    books = tape.collection("/books", *named(*WORDS[:6]))
    for number in (2, 3):
        book = books.rows[number]
        books.delete(number)
        tape("GET", f"/books/{number}", book)
        books.list()
    copy = tape.learn()

    assert copy("DELETE", "/books/5")[0] == 204
    assert [book["id"] for book in copy("GET", "/books")[1]] == [1, 2, 3, 4, 6]
    assert copy("GET", "/books/5") == (200, {"id": 5, "name": "ember"})


def test_an_edit_that_needs_a_header_does_not_need_the_members_of_a_create(tape):
    books, version = tape.collection("/books", *named(*WORDS[:4], shelf=["top"] * 4)), {"if-match": "*"}
    books.create({"name": "Emma", "shelf": "low"}, id=5)
    tape("POST", "/books", {"error": "shelf is required"}, sent={"name": "Kim"}, status=400)
    books.rows[1]["shelf"] = "low"
    tape("PUT", "/books/1", books.rows[1], sent={"shelf": "low"}, request_headers=version)
    tape("PUT", "/books/2", {"error": "If-Match is missing"}, sent={"shelf": "low"}, status=428)

    assert tape.learn()("PUT", "/books/3", {"name": "Dune"}, headers=version)[0] == 200


def test_an_unknown_member_far_within_a_body_is_not_taken_for_another_fault(tape):
    tape.collection("/authors", *named("Austen", "Herbert", "Joyce", first=11))
    books = tape.collection("/books", *named("Emma", "Dune", "Ulysses", author_id=[11, 12, 12]))

    def moving(author, **more):
        return {"data": {"author": {"connect": {"id": author, **more}}}}

    books.rows[3]["author_id"] = 13
    tape("PATCH", "/books/3", books.rows[3], sent=moving(13))
    said = 'Invalid value { id: 12, extra: 1 } at "data.author.connect": the field "extra" is not defined'
    tape("PATCH", "/books/1", {"error": said}, sent=moving(12, extra=1), status=400)
    copy = tape.learn()

    assert copy("PATCH", "/books/2", moving(11))[0] == 200
    assert copy("PATCH", "/books/2", moving(13, extra=1))[0] == 400


ODD = {"_invented": {"odd": True}}


def test_a_tool_that_took_an_unknown_member_is_lent_no_check_of_it_or_of_others(tape):
    shelves = tape.collection("/shelves", *named(*WORDS[:3], height=[3, 4, 5]))
    books = tape.collection("/books", *named(*WORDS[3:6]))
    shelves.create({"name": "Top"}, id=4, height=3)
    books.create({"name": "Emma"}, id=4)
    tape("POST", "/shelves", {"error": "unknown field: extra"}, sent={"name": "Low", "extra": "a"}, status=400, **ODD)
    tape("POST", "/shelves", {"error": "name must be a string"}, sent={"name": 7}, status=400, **ODD)
    books.rows[5] = {"id": 5, "name": "Kim"}
    tape("POST", "/books", books.rows[5], sent={"name": "Kim", "extra": "a"}, status=201, **ODD)
    copy = tape.learn()

    assert [copy("POST", "/books", {"name": "Dune"} | more)[0] for more in ({"extra": 3}, {"other": "a"})] == [201, 201]


def test_the_crash_that_a_guess_caused_is_not_lent(tape):
    shelves = tape.collection("/shelves", *named(*WORDS[:3], height=[3, 4, 5]))
    books = tape.collection("/books", *named(*WORDS[3:6]))
    shelves.create({"name": "Top"}, id=4, height=3)
    books.create({"name": "Emma"}, id=4)
    tape("POST", "/shelves", {"error": "TypeError: expected a string"}, sent={"name": 7}, status=500, **ODD)

    assert tape.learn()("POST", "/books", {"name": 7})[0] != 500


def test_an_error_that_repeats_the_whole_body_is_about_the_member_that_was_odd(tape):
    users = tape.collection("/users", *named(*WORDS[:4], kind=["user"] * 4))
    users.update(1, {"name": "birch-2"})
    sent, mark = {"name": "Olga", "kind": "user"}, {"odd": True, "members": ["kind"]}
    tape("PATCH", "/users/2", {"error": f"Invalid JSON keys: {sent}"}, sent=sent, status=400, _invented=mark)
    copy = tape.learn()

    assert copy("PATCH", "/users/3", {"name": "Piet"})[0] == 200
    assert copy("PATCH", "/users/3", {"name": "Rune", "kind": "user"})[0] == 400


def test_a_create_makes_a_row_of_each_item_though_a_made_up_one_was_stored_otherwise(tape):
    users = tape.collection("/users", *named(*WORDS[:3]))
    for names, stored in ((["kiwi", "lime"],) * 2, (["fig"],) * 2, (["plum"],) * 2, (["No way!"], ["no-way"])):
        made = named(*stored, first=len(users.rows) + 1)
        users.rows |= {row["id"]: row for row in made}
        tape("POST", "/users", made, sent={"names": names}, status=201, **(ODD if names != stored else {}))

    assert [user["name"] for user in tape.learn()("POST", "/users", {"names": ["yuzu", "date"]})[1]] == ["yuzu", "date"]
