"""The user's schema: `reapipe schema` prints one, and a build follows it."""

import json
import re
import tomllib

import httpx
import pytest
from msgspec import to_builtins

import reapipe
from reapipe.compare import check
from reapipe.pipeline.sources import resolve
from reapipe.refusal import Refusal
from reapipe.report.schema import schema_text
from reapipe.serve.in_process import transport_of
from tests.scores.recordings import GROUPS, marks_of
from tests.support.commands import invoke
from tests.support.har import ORIGIN, entry, write_har
from tests.support.tapes import Tape, named

HARS = sorted(har for group in ("examples", "recorded") for har in GROUPS[group].glob("*/capture.har*"))
NEW = {"name": "Lodore", "shelf_id": 1, "state": "draft", "stars": 0, "spot": 1}


def record_library(folder, *, with_errors=False):
    """Books refer to shelves by `shelf_id`, and by `spot`, which nothing suggests. No deleted shelf had a book."""
    tape = Tape(folder)
    shelves = tape.collection("/shelves", *named("Top", "Middle", "Bottom", "Attic", code=["t", "m", "b", "a"]))
    columns = {"shelf_id": [2, 1, 2, 3], "state": ["draft", "out", "out", "draft"], "spot": [3, 3, 1, 2]}
    books = tape.collection("/books", *named("Emma", "Dracula", "Ulysses", "Kim", stars=[0, 4, 0, 0], **columns))
    books.create({"name": "Beloved", "shelf_id": 3, "state": "out", "spot": 2}, id=5, stars=0)
    books.create({"name": "Rebecca", "shelf_id": 1, "state": "draft", "spot": 1}, id=6, stars=0)
    books.update(1, {"name": "Persuasion"})
    books.update(2, {"state": "draft"})
    shelves.create({"name": "Cellar", "code": "c"}, id=5)
    shelves.delete(4)
    tape("GET", "/shelves/4", {"message": "No such shelf"}, status=404)
    if with_errors:
        tape("POST", "/shelves", {"message": "code is required"}, sent={"name": "Hall"}, status=422)
        tape("POST", "/shelves", {"message": "name already exists"}, sent={"name": "Top", "code": "x"}, status=422)
    shelves.list()
    books.list()
    return write_har(tape.path, *tape.entries)


class Corrected:
    """The copy of a capture with a schema, called over HTTP."""

    def __init__(self, har, text):
        file = har.with_name("schema.toml")
        file.write_text(text, encoding="utf-8")
        self.served = resolve(har, schema=file)
        self.episode = reapipe.load(har, schema=file).start()
        self.client = httpx.Client(transport=transport_of(self.episode), base_url=ORIGIN)
        self.tables = {table.name: table for table in self.served.environment.model.tables}

    def __call__(self, method, url, sent=None):
        response = self.client.request(method, url, json=sent)
        return response.status_code, response.json() if response.content else None

    def reasons(self, tool, **arguments):
        return {doubt.reason for doubt in self.episode.fork().call(tool, arguments).doubts}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return record_library(tmp_path_factory.mktemp("library"))


@pytest.fixture(scope="module")
def strict_library(tmp_path_factory):
    return record_library(tmp_path_factory.mktemp("strict"), with_errors=True)


def books(*lines):
    return "\n".join(["[tables.books.columns]", *lines])


def activated(text):
    return re.sub(r"(?m)^# ", "", text)


def program(part):
    """A model without its doubts, and without what it only tells of the schema."""
    if isinstance(part, dict):
        if part.get("is") == "doubted":
            return program(part["of"])
        told = ("schema", "declared", "assumed", "borrowed", "caveats", "usage")
        return {name: program(inner) for name, inner in part.items() if name not in told}
    return [program(inner) for inner in part] if isinstance(part, list | tuple) else part


def assert_round_trip(har, folder, **options):
    served = resolve(har, **options)
    text, file = schema_text(served), folder / "again.toml"
    for variant in (text, activated(text)):
        file.write_text(variant, encoding="utf-8")
        again = resolve(har, schema=file)
        assert program(to_builtins(again.environment.model, enc_hook=str)) == program(
            to_builtins(served.environment.model, enc_hook=str)
        )
        assert check(again).reproduction == check(served).reproduction


def test_the_printed_schema_has_inferred_lines_as_comments_with_their_evidence(strict_library):
    text = invoke("schema", strict_library, cwd=strict_library.parent).stdout
    assert tomllib.loads(text)["tables"]["books"] == {"columns": {}}
    assert '# key = ["id"]  # or [name]' in text
    assert '# shelf_id.references = "shelves.id"  # 3 of 3 values name a row' in text
    assert '# shelf_id.on_delete = "cascade"  # by convention' in text
    assert re.search(r'# "/body/code".required = true  # record \d+ was refused', text)


def test_the_printed_schema_changes_nothing(strict_library, tmp_path):
    assert_round_trip(strict_library, tmp_path)


@pytest.mark.parametrize("har", [pytest.param(har, id=har.parent.name, marks=marks_of(har)) for har in HARS])
def test_the_printed_schema_of_a_real_application_changes_nothing(har, tmp_path):
    assert_round_trip(har, tmp_path)


def test_a_bundle_prints_the_lines_that_it_was_built_with(library, tmp_path):
    file = tmp_path / "own.toml"
    error = 'name.unique_error = { status = 422, body = { errors = ["taken"] } }'
    file.write_text('[tables.shelves]\nkey = "code"\n' + books("name.unique = true", error))
    invoke("build", library, "out", "--name", "library", "--schema", file, cwd=tmp_path)
    printed = invoke("schema", "out", cwd=tmp_path).stdout.splitlines()
    assert {'key = ["code"]', "name.unique = true", error} <= set(printed)
    assert_round_trip(library, tmp_path, schema=file)


def test_captured_text_stays_text(tmp_path):
    odd = 'a"\n[x]\x1b\x7f\u2028.b'
    rows = [{"id": key, "name": name, odd: f"/things/{name}"} for key, name in enumerate(("ash", "elm", "oak", "yew"))]
    har = write_har(tmp_path / "odd.har", entry("GET", "/trees", rows), entry("GET", "/trees/1", rows[1]))
    text = invoke("schema", har, cwd=tmp_path).stdout
    assert text.replace("\n", "").isprintable()
    assert tomllib.loads(activated(text))["tables"]["trees"]["columns"] == {odd: {"stored": False}}


def test_a_key_may_have_several_members(library):
    copy = Corrected(library, '[tables.shelves]\nkey = ["code", "name"]')
    assert copy.tables["shelves"].key == ("code", "name")
    assert copy("GET", "/shelves/2") == (200, {"id": 2, "name": "Middle", "code": "m"})


def test_a_key_holds_within_a_parent_unless_the_parent_is_taken_out(tmp_path):
    tape = Tape(tmp_path)
    tape.collection("/houses", *named("North", "South"))
    tape.collection("/houses/1/beds", *named("Fern", "Moss", plot=["a1", "a2"]))
    tape.collection("/houses/2/beds", *named("Rose", "Iris", plot=["a1", "b7"]))
    har = write_har(tape.path, *tape.entries)
    tables = [Corrected(har, f"[tables.beds]\nkey = {key}").tables["beds"] for key in (["plot"], ["id"])]
    assert [(table.key, len(table.rows)) for table in tables] == [(("@house", "plot"), 4), (("id",), 2)]


def test_an_embedded_row_without_the_new_key_is_still_that_row(tmp_path):
    tape = Tape(tmp_path)
    owners = tape.collection("/owners", *named("Ann Reed", "Bo Lund", "Cy Moss", login=["ann", "bo", "cy"]))
    short = [{"id": key, "name": owners.rows[key]["name"]} for key in (1, 2, 1)]
    tape.collection("/pets", *named("Rex", "Tom", "Pip", owner=short))
    owners.update(3, {"name": "Cy Hart"})
    owners.list()
    copy = Corrected(write_har(tape.path, *tape.entries), '[tables.owners]\nkey = "login"')
    copy("PATCH", "/owners/1", {"name": "Ann Vale"})
    assert (copy.tables["owners"].key, len(copy.tables["owners"].rows)) == (("login",), 3)
    assert copy("GET", "/pets/3")[1]["owner"] == {"id": 1, "name": "Ann Vale"}


def test_merged_tables_share_their_writes(tmp_path):
    tape = Tape(tmp_path)
    staff = tape.collection("/staff", *named("Ann", "Bo", "Cy"))
    tape("GET", "/rota", [{"id": 1, "shift": "early"}, {"id": 2, "shift": "late"}])
    staff.delete(3)
    staff.list()
    har = write_har(tape.path, *tape.entries)
    apart, merged = Corrected(har, ""), Corrected(har, '[tables.staffs]\nmerge = ["rotas"]')
    for copy in (apart, merged):
        assert copy("DELETE", "/staff/1")[0] == 204
    assert [[row["id"] for row in copy("GET", "/rota")[1]] for copy in (apart, merged)] == [[1, 2], [2]]
    assert list(merged.tables) == ["staffs"]


def test_a_split_table_keeps_its_writes_to_itself(tmp_path):
    tape = Tape(tmp_path)
    rows = named("Spring sale", "Winter notes", "Harvest fair")
    drafts = tape.collection("/drafts", *rows)
    tape.collection("/pages", *rows)
    drafts.create({"name": "Summer plans"}, id=4)
    drafts.list()
    har = write_har(tape.path, *tape.entries)
    assert len(Corrected(har, "").tables) == 1
    copy = Corrected(har, '[tables.published]\nshown_by = ["get_pages", "get_pages_by_id /"]')
    assert copy("POST", "/drafts", {"name": "Autumn"})[0] == 201
    assert (len(copy("GET", "/drafts")[1]), copy("GET", "/pages")[1]) == (4, rows)
    assert set(copy.tables) == {"drafts", "published"}


def test_objects_can_be_made_rows_and_rows_plain_objects(tmp_path):
    rates = [{"low": 1.5, "high": 2.5}, {"low": 3.5, "high": 4.5}]
    har = write_har(tmp_path / "a.har", entry("GET", "/rates", rates), entry("GET", "/inks", named("Red", "Blue")))
    copy = Corrected(har, '[tables.bands]\nshown_by = "get_rates"\nkey = "low"\n[tables.inks]\nkey = []')
    assert {name: len(table.rows) for name, table in copy.tables.items() if table.key} == {"bands": 2}
    assert (copy("GET", "/rates")[1], copy("GET", "/inks")[1]) == (rates, named("Red", "Blue"))


@pytest.mark.parametrize(
    ("on_delete", "left"), [("cascade", [1, 3]), ("clear", [None, 1, None, 3]), ("keep", [2, 1, 2, 3])]
)
def test_a_delete_does_what_is_declared_without_doubt(library, on_delete, left):
    copy = Corrected(library, books(f'shelf_id.on_delete = "{on_delete}"'))
    assert copy.reasons("delete_shelves_by_id", id=2) == set()
    copy("DELETE", "/shelves/2")
    assert [book["shelf_id"] for book in copy("GET", "/books")[1]] == left
    assert copy.reasons("get_books") == set()


def test_a_reference_is_set_where_none_was_proposed_and_removed_where_one_was(library):
    assert list(Corrected(library, "").tables["books"].references) == ["shelf_id"]
    lines = "shelf_id.references = false", 'spot.references = "shelves"', 'spot.on_delete = "cascade"'
    copy = Corrected(library, books(*lines))
    copy("DELETE", "/shelves/3")
    assert [book["id"] for book in copy("GET", "/books")[1]] == [3, 4]


def test_a_stored_column_no_longer_follows_another(tmp_path):
    tape = Tape(tmp_path)
    streets = ["4 Mill Lane", "19 Quay Road", "7 High Street", "2 Elm Close"]
    buyers = tape.collection("/buyers", *named("Ann", "Bo", "Cy", "Di", billing=streets, shipping=streets))
    buyers.update(1, {"name": "Anna"})
    buyers.list()
    har, moved = write_har(tape.path, *tape.entries), {"billing": "1 New Way", "shipping": "8 Dock Yard"}
    copies = (
        Corrected(har, ""),
        Corrected(har, "[tables.buyers.columns]\nbilling.stored = true\nshipping.stored = true"),
    )
    computed, stored = (copy("PATCH", "/buyers/2", moved)[1] for copy in copies)
    assert computed["billing"] == computed["shipping"]
    assert stored == {"id": 2, "name": "Bo"} | moved


def test_a_tool_reads_or_writes_whatever_its_method(tmp_path):
    tape = Tape(tmp_path)
    notes = tape.collection("/notes", *named("Milk", "Eggs", "Rice", "Salt"))
    for key in (4, 2):
        del notes.rows[key]
        tape("GET", f"/notes/{key}/remove", status=204)
        tape("GET", f"/notes/{key}", {"message": "No such note"}, status=404)
        notes.list()
    tape("PUT", "/notes/1", notes.rows[1], sent={})
    har = write_har(tape.path, *tape.entries)
    copy = Corrected(har, "[tools.get_notes_remove_by_id]\nreads = false\n[tools.put_notes_by_id]\nreads = true")
    assert copy("PUT", "/notes/3", {}) == (200, {"id": 3, "name": "Rice"})
    assert not copy.served.coverage("put_notes_by_id").writes
    assert copy("GET", "/notes/1/remove")[0] == 204
    assert [note["id"] for note in copy("GET", "/notes")[1]] == [2, 3, 4]


def test_members_are_checked_with_plain_errors_where_the_capture_has_none(library):
    lines = 'state.choices = ["draft", "out", "lost"]', "name.required = true", 'name.unique = ["shelf_id"]'
    copy = Corrected(library, books(*lines))
    assert copy("POST", "/books", NEW | {"state": "eaten"}) == (400, {"error": "eaten is not a valid state."})
    assert copy("PATCH", "/books/1", {"state": "eaten"})[0] == 400
    assert copy("POST", "/books", {"shelf_id": 1}) == (400, {"error": "name is required."})
    assert copy("POST", "/books", NEW | {"name": "Dracula"})[0] == 409
    assert copy("PATCH", "/books/1", {"name": "Ulysses"})[0] == 409
    assert copy.reasons("patch_books_by_id", id=1, body={"state": "eaten"}) == {"novel"}
    assert copy.reasons("patch_books_by_id", id=1, body={"state": "lost"}) == set()
    assert copy("PATCH", "/books/1", {"name": "Emma"})[0] == 200
    assert copy("POST", "/books", NEW | {"name": "Emma"})[0] == 201
    assert copy("PATCH", "/books/1", {"shelf_id": 1})[0] == 409
    declared = copy.served.environment.operations["post_books"].declared
    assert (declared["/body/state"].choices, declared["/body/name"].required) == (("draft", "out", "lost"), True)


def test_refusals_are_worded_as_the_application_words_them(strict_library):
    copy = Corrected(strict_library, books("state.required = true", "name.unique = true"))
    stateless = {name: value for name, value in NEW.items() if name != "state"}
    assert copy("POST", "/books", stateless) == (422, {"message": "state is required"})
    assert copy("PATCH", "/books/1", {"name": "Kim"}) == (422, {"message": "name already exists"})
    assert copy.reasons("post_books", body=stateless) == set()
    assert copy.reasons("patch_books_by_id", id=1, body={"name": "Kim"}) == {"novel"}  # The words are the shelves'.


def test_a_write_that_is_said_to_read_changes_nothing(library):
    copy = Corrected(library, "[tools.patch_books_by_id]\nreads = true")
    copy("PATCH", "/books/3", {"name": "Nostromo"})
    assert copy.episode.diff() == []


def test_the_user_words_an_error_and_a_tool_overrules_its_column(library):
    error = 'state.choices_error = { status = 422, body = { bad = ["{member}: {value}"] } }'
    tool = '[tools.patch_books_by_id.members]\n"/body/state".choices = ["draft", "out", "lost"]'
    copy = Corrected(library, books('state.choices = ["draft", "out"]', error, tool))
    assert copy("POST", "/books", NEW | {"state": "lost"}) == (422, {"bad": ["state: lost"]})
    assert copy.reasons("post_books", body=NEW | {"state": "lost"}) == set()
    assert [copy("PATCH", "/books/1", {"state": state})[0] for state in ("lost", "eaten")] == [200, 422]


def test_a_borrowed_check_is_lifted(strict_library):
    nameless = {"code": "h"}
    assert Corrected(strict_library, "")("POST", "/shelves", nameless)[0] == 422
    copy = Corrected(strict_library, "[tables.shelves.columns]\nname.required = false")
    assert copy("POST", "/shelves", nameless)[0] == 201


def test_a_read_only_member_is_ignored(library):
    assert Corrected(library, "")("PATCH", "/books/2", {"stars": 5})[1]["stars"] == 5
    copy = Corrected(library, books("stars.read_only = true"))
    assert copy.reasons("patch_books_by_id", id=2, body={"name": "Carmilla", "stars": 5}) == set()
    _, book = copy("PATCH", "/books/2", {"name": "Carmilla", "stars": 5})
    assert (book["name"], book["stars"]) == ("Carmilla", 4)
    assert copy("POST", "/books", NEW | {"stars": 5})[1]["stars"] == 0


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[tables.books]\nkey = "state"', "lists different rows with one key"),
        (books('state.choices = ["draft"]'), r"accepted record \d+ \(post_books\)"),
        (books("shelf_id.unique = true"), r"accepted record \d+ \(post_books\)"),
        (books("state.read_only = true"), "stored it in record"),
        (books('name.references = "shelves.name"'), "name no row of shelves"),
        ("[tables.shelves.columns]\ncode.required = false", r"refused record \d+ \(post_shelves\)"),
        ("[tools.patch_books_by_id]\nreads = true", "later reads show changes"),
    ],
)
def test_a_line_that_the_capture_contradicts_is_reported(strict_library, tmp_path, text, cause):
    (tmp_path / "own.toml").write_text(f"# Mine.\n{text}")
    built = invoke("build", strict_library, "--name", "library", "--schema", "own.toml", "--json", cwd=tmp_path)
    assert re.search(f'Line 3 of the schema .* is followed, but [^"]*{cause}', json.dumps(built.json))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[tables.boks]\nkey = "name"', "1: Unknown table 'boks'. Did you mean 'books'?"),
        ('[tables.books]\nkey = "nme"', "2: Unknown member of books 'nme'. Did you mean 'name'?"),
        ('[tables.books]\nkye = "name"', "2: Unknown key 'kye'. Did you mean 'key'?"),
        ('[tables.books]\nmerge = "shelfs"', "2: Unknown other table 'shelfs'. Did you mean 'shelves'?"),
        ('[tables.a]\nshown_by = "get_boks"', "2: Unknown tool or place 'get_boks'. Did you mean 'get_books'?"),
        (
            '[tables.a]\nshown_by = "get_books"\n[tables.b]\nshown_by = "get_books"',
            "4: 'get_books /*' cannot show both",
        ),
        (
            '[tables.books]\nmerge = "shelves"\n[tables.shelves]\nkey = "id"',
            "4: The table shelves is merged into books",
        ),
        (books("stat.required = true"), "2: Unknown column of books 'stat'. Did you mean 'state'?"),
        (books('spot.references = "shelves.cod"'), "2: Unknown column of shelves 'cod'. Did you mean 'code'?"),
        (books('spot.on_delete = "keep"'), "2: This line has no effect on spot. It refers to no table"),
        (books('shelf_id.on_delete = "drop"'), "Input should be 'cascade', 'clear' or 'keep'"),
        (books('name.unique = ["shelf"]'), "2: Unknown column 'shelf'. Did you mean 'shelf_id'?"),
        (books("name.unique = 1"), "2: unique must be true, false or some columns."),
        (books("name.stored = false"), "2: No formula was found for name."),
        (books("name.unique_error = { status = 409 }"), "2: This error is never given"),
        (books("name.unique_error = { state = 409 }"), "2: Unknown key 'state'. Did you mean 'status'?"),
        (books("stars.read_only = true", "stars.choices = [1]"), "3: This line has no effect"),
        ("[tools.post_book]\nreads = true", "2: Unknown tool 'post_book'. Did you mean 'post_books'?"),
        ("[tools.post_books.members]\nstate.required = true", "Did you mean '/body/state'?"),
        ("version = 2", "1: version: Input should be 1."),
        ("tables = 3", "1: tables: Input should be a table."),
        ("[tables", "It is not TOML"),
    ],
)
def test_a_mistake_gets_its_line_and_the_nearest_name(library, text, cause):
    with pytest.raises(Refusal, match=r"schema\.toml") as refusal:
        Corrected(library, text)
    assert cause in refusal.value.cause


@pytest.mark.integration
def test_repair_leaves_a_declared_reference_alone(tmp_path):
    """Repair would gain by dropping these references, or else the table that they lead to."""
    har = tmp_path / "wiki.har.gz"
    har.write_bytes((GROUPS["recorded"] / "tiddlywiki" / "capture.har.gz").read_bytes())
    lines = [f'"/body/fields/draft.{name}".references = "tiddlers.title"' for name in ("of", "title")]
    text = "\n".join(["[tools.put_recipes_default_tiddlers_by_path.members]", *lines])
    repaired, declared = (check(Corrected(har, each).served).reproduction.reproduced for each in ("", text))
    assert declared < repaired


def test_a_schema_beside_finished_state_evidence_is_refused(library, tmp_path):
    (tmp_path / "state.json").write_text(invoke("state", library, "--json", cwd=tmp_path).stdout)
    (tmp_path / "own.toml").write_text(books("name.unique = true"))
    with pytest.raises(Refusal, match="`schema` has no effect"):
        resolve(library, state=tmp_path / "state.json", schema=tmp_path / "own.toml")
