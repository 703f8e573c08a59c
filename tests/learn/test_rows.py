"""Which objects are rows, what identifies them, and whose they are."""

import pytest

from tests.support.har import entry, write_har
from tests.support.learning import Copy

FORM = "application/x-www-form-urlencoded"
PENS = [{"id": 11, "name": "Quill", "slug": "quill"}, {"id": 12, "name": "Biro", "slug": "biro"}]
PENS += [{"id": 13, "name": "Marker", "slug": "marker"}]
MISSING = {"error": "Not found"}


@pytest.fixture
def learn(tmp_path):
    return lambda *entries: Copy(write_har(tmp_path / "capture.har", *entries))


def reads(collection, rows, key="id"):
    """A list, each row but the last, and a row that is not there."""
    return [
        entry("GET", collection, rows),
        *(entry("GET", f"{collection}/{row[key]}", row) for row in rows[:-1]),
        entry("GET", f"{collection}/999", MISSING, status=404),
    ]


@pytest.mark.parametrize("key", ["id", "slug"])
def test_a_row_seen_only_in_a_list_is_found_by_its_key(learn, key):
    app = learn(*reads("/api/pens", PENS, key))

    assert app("GET", f"/api/pens/{PENS[2][key]}") == (200, PENS[2])
    assert app("GET", "/api/pens/998") == (404, MISSING)


def test_one_parameter_takes_an_id_or_a_slug(learn):
    app = learn(*reads("/api/pens", PENS), *(entry("GET", f"/api/pens/{pen['slug']}", pen) for pen in PENS[:2]))

    assert app("GET", "/api/pens/13") == app("GET", "/api/pens/marker") == (200, PENS[2])


def test_rows_of_two_parents_may_have_one_number(learn):
    first = [{"number": 1, "text": "Leaks"}, {"number": 2, "text": "Scratches"}, {"number": 3, "text": "Blots"}]
    second = [{"number": 1, "text": "Dry"}, {"number": 2, "text": "Chewed"}]
    app = learn(
        *reads("/api/pens", PENS),
        *reads("/api/pens/11/faults", first, "number"),
        *reads("/api/pens/12/faults", second, "number"),
    )

    assert app("GET", "/api/pens/12/faults/2") == (200, second[1])
    assert app("GET", "/api/pens/11/faults/3") == (200, first[2])
    assert app("GET", "/api/pens/12/faults/3") == (404, MISSING)


def test_a_row_belongs_to_the_parent_that_only_its_path_names(learn):
    old, new = {"id": 71, "text": "Fine nib"}, {"id": 72, "text": "Smudges"}
    app = learn(
        *reads("/api/pens", PENS),
        entry("GET", "/api/pens/11/notes", [old]),
        entry("GET", "/api/pens/12/notes", []),
        entry("POST", "/api/pens/12/notes", new, sent={"text": "Smudges"}, status=201),
        entry("GET", "/api/pens/12/notes", [new]),
        entry("GET", "/api/pens/11/notes", [old]),
    )

    _, made = app("POST", "/api/pens/13/notes", {"text": "Squeaks"})

    assert made["text"] == "Squeaks"
    assert [app("GET", f"/api/pens/{pen['id']}/notes")[1] for pen in PENS] == [[old], [], [made]]


def test_a_row_embedded_in_another_is_the_same_row(learn):
    makers = [{"id": 41, "name": "Acme"}, {"id": 42, "name": "Bic"}]
    renamed = {"id": 41, "name": "Apex"}
    app = learn(
        *reads("/api/makers", makers),
        entry("GET", "/api/pens", [{**pen, "maker": makers[pen["id"] % 2]} for pen in PENS]),
        entry("PATCH", "/api/makers/41", renamed, sent={"name": "Apex"}),
        entry("GET", "/api/makers", [renamed, makers[1]]),
    )

    app("PATCH", "/api/makers/42", {"name": "Zebra"})

    assert [pen["maker"]["name"] for pen in app("GET", "/api/pens")[1]] == ["Zebra", "Acme", "Zebra"]


def test_a_renamed_row_answers_to_its_new_key_alone(learn):
    tags = [{"name": "urgent", "colour": "crimson"}, {"name": "later", "colour": "slate"}]
    tags += [{"name": "maybe", "colour": "amber"}]
    renamed = {"name": "today", "colour": "crimson"}
    app = learn(
        *reads("/api/tags", tags, "name"),
        entry("PATCH", "/api/tags/urgent", renamed, sent={"name": "today"}),
        entry("GET", "/api/tags/today", renamed),
        entry("GET", "/api/tags", [renamed, *tags[1:]]),
    )

    app("PATCH", "/api/tags/maybe", {"name": "never"})

    assert app("GET", "/api/tags/never") == (200, {"name": "never", "colour": "amber"})
    assert app("GET", "/api/tags/maybe") == (404, MISSING)


def test_a_delete_that_names_no_row_removes_them_all(learn):
    app = learn(*reads("/api/pens", PENS), entry("DELETE", "/api/pens", status=204), entry("GET", "/api/pens", []))

    app("DELETE", "/api/pens")

    assert app("GET", "/api/pens") == (200, [])
    assert app("GET", "/api/pens/11") == (404, MISSING)


def test_a_post_that_changes_nothing_is_a_read(learn):
    asked = (entry("POST", "/api/pens/matching", [pen], sent={"slug": pen["slug"]}) for pen in PENS[:2])
    app = learn(*reads("/api/pens", PENS), *asked, entry("GET", "/api/pens", PENS))

    assert not app.coverage("POST", "/api/pens/matching").writes
    assert app("POST", "/api/pens/matching", {"slug": "marker"}) == (200, [PENS[2]])


def test_a_text_of_one_row_never_answers_for_another(learn):
    app = learn(*reads("/api/pens", PENS), entry("GET", "/api/pens/11/manual", "Dip it, then write."))

    assert app("GET", "/api/pens/11/manual") == (200, "Dip it, then write.")
    assert app("GET", "/api/pens/12/manual")[1]["error"] == "no-recording"


def test_a_text_that_follows_from_its_row_answers_for_any(learn):
    stickers = (entry("GET", f"/api/pens/{pen['id']}/sticker", f"{pen['name']} no. {pen['id']}") for pen in PENS[:2])
    app = learn(*reads("/api/pens", PENS), *stickers)

    assert app("GET", "/api/pens/13/sticker") == (200, "Marker no. 13")


def test_a_value_that_nothing_explains_is_doubted_even_for_a_recorded_body(learn):
    made = [{"id": 14, "name": "Reed", "grams": 731}, {"id": 15, "name": "Nib", "grams": 96}]
    rows = [{"id": 11, "name": "Quill", "grams": 405}, {"id": 12, "name": "Biro", "grams": 58}]
    writes = (entry("POST", "/api/pens", pen, sent={"name": pen["name"]}, status=201) for pen in made)
    app = learn(*reads("/api/pens", rows), *writes, entry("GET", "/api/pens", rows + made))

    answers = [app.answer("POST", "/api/pens", {"name": name}) for name in ("Nib", "Reed")]
    assert answers[0].response.body.value["grams"] == answers[1].response.body.value["grams"]
    assert all({doubt.pointers for doubt in answer.doubts} == {("/grams",)} for answer in answers)
    assert "pens.grams" in app.coverage("POST", "/api/pens").unexplained


def test_a_missing_child_does_not_show_that_a_write_removed_its_parent(learn):
    old, new = {"id": 71, "text": "Fine nib"}, {"id": 72, "text": "Smudges"}
    app = learn(
        entry("GET", "/api/pens", PENS),
        *reads("/api/pens/11/notes", [old, {"id": 70, "text": "Light"}]),
        entry("POST", "/api/pens/12", new, sent={"text": "Smudges"}, status=201),
        entry("GET", "/api/pens/12/notes/72", new),
        entry("GET", "/api/pens/12/notes/998", MISSING, status=404),
    )

    app("POST", "/api/pens/13", {"text": "Squeaks"})

    assert app("GET", "/api/pens") == (200, PENS)


def test_keys_are_made_up_even_where_most_were_chosen(learn):
    rows = [{"id": pen["slug"], "name": pen["name"]} for pen in PENS]
    made = {"id": "51632971-8856-47e3-80e6-c59aa2ffc244", "name": "Reed"}
    create = entry("POST", "/api/pens", made, sent={"name": "Reed"}, status=201)
    app = learn(*reads("/api/pens", rows), create, entry("GET", "/api/pens", [*rows, made]))

    keys = {app("POST", "/api/pens", {"name": name})[1]["id"] for name in ("Nib", "Brush")}

    assert list(map(len, keys)) == [36, 36]


def test_zero_names_no_row_of_a_reference_that_is_always_there(learn):
    notes = [{"id": 71, "pen_id": 11, "text": "Fine nib"}, {"id": 72, "pen_id": 12, "text": "Smudges"}]
    made, unknown = {"id": 73, "pen_id": 13, "text": "Squeaks"}, {"error": "No such pen"}
    app = learn(
        *reads("/api/pens", PENS),
        entry("GET", "/api/notes", notes),
        entry("POST", "/api/notes", made, sent={"pen_id": 13, "text": "Squeaks"}, status=201),
        entry("POST", "/api/notes", unknown, sent={"pen_id": 99, "text": "Lost"}, status=422),
        entry("GET", "/api/notes", [*notes, made]),
    )

    assert app("POST", "/api/notes", {"pen_id": 0, "text": "Stray"}) == (422, unknown)


def test_a_list_and_an_item_with_little_else_in_common_show_one_table(learn):
    jobs = [{"job_id": name, "shown_as": name, "paused": False} for name in ("sales", "log_cleanup", "photo_backup")]
    listed = [job | {"summary": f"Runs {job['job_id']}", "runs": 3} for job in jobs]
    items = [job | {"file": f"/srv/{job['job_id']}.py", "slots": 8} for job in jobs]
    app = learn(
        entry("GET", "/ui/jobs", {"jobs": listed}),
        *(entry("GET", f"/api/jobs/{item['job_id']}", item) for item in items[:2]),
        entry("PATCH", "/api/jobs/log_cleanup", items[1] | {"paused": True}, sent={"paused": True}),
    )

    assert [table.name for table in app.model.tables] == ["jobs"]
    assert app("GET", "/api/jobs/photo_backup")[1]["job_id"] == "photo_backup"


def test_a_row_that_only_its_parent_listed_knows_that_parent(learn):
    mara, owen = {"id": 71, "name": "Mara"}, {"id": 72, "name": "Owen"}
    app = learn(
        entry("GET", "/api/pens", PENS),
        entry("GET", "/api/owners/71", mara | {"pens": PENS[:2]}),
        entry("GET", "/api/owners/72", owen | {"pens": PENS[2:]}),
        entry("GET", "/api/owners", [mara, owen]),
        entry("GET", "/api/pens/11", PENS[0] | {"owner": mara}),
        entry("GET", "/api/pens/12", PENS[1] | {"owner": mara}),
    )

    assert app("GET", "/api/pens/13") == (200, PENS[2] | {"owner": owen})


def test_a_401_for_a_deleted_row_is_how_a_missing_row_is_answered(learn):
    app = learn(
        *reads("/api/pens", PENS)[:-1],
        entry("DELETE", "/api/pens/11", status=204),
        entry("GET", "/api/pens/11", MISSING, status=401),
        entry("GET", "/api/pens/12", {"error": "Sign in again"}, status=401),
    )

    assert [app("GET", f"/api/pens/{key}") for key in (12, 99)] == [(200, PENS[1]), (401, MISSING)]


def test_a_write_that_is_named_for_users_and_answers_with_a_group_keeps_them_apart(learn):
    users = [{"id": f"{digit}7c2fd6e8b4", "name": name, "role": "user"} for digit, name in enumerate(("Mara", "Owen"))]
    groups = [{"id": f"{digit}9d4a1c3e7f", "name": name, "size": 0} for digit, name in enumerate(("Cooks", "Drivers"))]
    notes = [{"id": 5, "text": "Order ink", "user": {"id": users[0]["id"], "name": "Mara"}}]
    app = learn(
        entry("GET", "/api/users", users),
        entry("GET", "/api/groups", groups),
        entry("GET", "/api/notes", notes),
        entry("POST", f"/api/groups/{groups[0]['id']}/users/add", groups[0] | {"size": 1}, sent={"ids": ["x"]}),
    )

    assert {table.name for table in app.model.tables} == {"users", "groups", "notes"}


@pytest.mark.parametrize(("fraction", "are_the_same"), [(".482913", True), ("", False)])
def test_two_lists_show_the_same_rows_if_their_clocks_agree_to_less_than_a_second(learn, fraction, are_the_same):
    rows = [{"id": key, "state": "open", "created": f"2025-03-0{key}T10:1{key}:07{fraction}Z"} for key in (1, 2, 3)]
    orders, queue = ([row | {name: row["id"] + more} for row in rows] for name, more in (("size", 2), ("rank", 4)))
    app = learn(
        entry("GET", "/api/orders", orders),
        entry("GET", "/api/queue", queue),
        entry("DELETE", "/api/orders/3", status=204),
        entry("GET", "/api/orders", orders[:2]),
    )

    assert app("DELETE", "/api/orders/1")[0] == 204
    assert app("GET", "/api/queue") == (200, queue[1:] if are_the_same else queue)


@pytest.mark.parametrize(
    ("query", "body"), [("?format=json", {}), ("", {"sent": "format=json", "sent_type": FORM})], ids=["query", "form"]
)
def test_a_parameter_that_every_form_and_query_sends_does_not_hide_what_an_action_did(learn, query, body):
    def form(url, answer, fields):
        return entry("POST", url, answer, sent=f"{fields}&format=json", sent_type=FORM)

    quill, biro, marker = ({"id": pen["id"], "name": pen["name"]} for pen in PENS)
    fude, bic, listing = {"id": 14, "name": "Fude"}, biro | {"name": "Bic"}, "/api/pens?format=json"
    app = learn(
        entry("GET", listing, [quill, biro, marker]),
        form("/api/pens/add", fude, "name=Fude"),
        form("/api/pens/rename", bic, "id=12&name=Bic"),
        entry("GET", listing, [quill, bic, marker, fude]),
        entry("POST", f"/api/pens/13/retire{query}", {"ok": True}, **body),
        entry("GET", listing, [quill, bic, fude]),
    )

    assert app("POST", f"/api/pens/11/retire{query}", {"format": "json"} if body else None) == (200, {"ok": True})
    assert app("GET", listing) == (200, [biro, marker])


def test_objects_that_share_a_word_for_a_key_under_different_parents_stay_apart(learn):
    def form(key, *fields):
        return {
            "key": key,
            "title": key.title(),
            "fields": [{"key": n, "label": n, "hint": f"{key} {n}"} for n in fields],
        }

    forms = [form("author", "name", "posts"), form("tag", "name", "posts", "colour")]
    app = learn(
        entry("GET", "/api/forms", forms),
        entry("GET", "/api/layout", {"fields": forms[1]["fields"]}),
        *reads("/api/pens", PENS),
        entry("DELETE", "/api/pens/13", status=204),
        entry("GET", "/api/pens", PENS[:2]),
    )

    assert app("DELETE", "/api/pens/11")[0] == 204
    assert app("GET", "/api/forms") == (200, forms)


def test_an_answer_about_several_rows_is_kept_whole(learn):
    asked = [entry("POST", "/api/pens/search-inks", {}, sent={"pen_ids": [pen["id"]]}) for pen in PENS]
    app = learn(
        *reads("/api/pens", PENS),
        *asked,
        entry("DELETE", "/api/pens/13", status=204),
        entry("GET", "/api/pens", PENS[:2]),
    )

    assert app("DELETE", "/api/pens/11")[0] == 204
    assert app("POST", "/api/pens/search-inks", {"pen_ids": [12]}) == (200, {})


def test_a_time_that_stands_alone_in_a_query_only_defeats_caches(learn):
    def stamped(second):
        return f"/api/spaces/default?{1767225600000 + second * 1000}"

    spaces = [{"id": name, "layout": {"tabs": size}} for size, name in enumerate(("review", "writing"), 1)]
    blank, saved = {"id": "/default", "layout": {}}, {"id": "default", "layout": {"tabs": 5}}
    app = learn(
        entry("GET", "/api/spaces", spaces),
        entry("GET", stamped(1), blank),
        *reads("/api/pens", PENS),
        entry("PUT", stamped(6), sent=saved, status=204),
        entry("GET", stamped(7), saved),
        entry("GET", "/api/spaces", [*spaces, saved]),
        entry("DELETE", "/api/pens/13", status=204),
        entry("GET", "/api/pens", PENS[:2]),
    )

    assert [tool.query for tool in app.tools if tool.query] == []
    assert app("GET", "/api/spaces/default?=1798778484970") == (200, blank)
    assert app("PUT", "/api/spaces/default", saved)[0] == 204
    assert app("GET", "/api/spaces/default") == (200, saved)
