import copy
import re
from random import Random

import pytest

from reapipe.engine.environment import InvalidState
from reapipe.jsontext import dumps, loads
from reapipe.model.exchange import Request
from tests.engine.library import BOOKS, call, get, library
from tests.engine.mutation import mutated
from tests.support.episodes import corpus, shop
from tests.support.paths import ROOT

GONE = object()


@pytest.fixture
def episode():
    return library().start()


def state_of(episode):
    return loads(dumps(episode.dump()))["rea_state"]


def edited(document, pointer, value):
    *steps, last = (int(step) if step.isdigit() else step for step in pointer.split("/")[1:])
    part = document = copy.deepcopy(document)
    for step in steps:
        part = part[step]
    if value is GONE:
        del part[last]
    else:
        part[last] = value
    return document


def add(episode, type, collection, id, fields):
    state = state_of(episode)
    state["entities"].append({"type": type, "collection": collection, "id": id, "fields": fields})
    episode.load({"rea_state": state})


def test_an_entity_holds_stored_columns_with_references_as_keys(episode):
    state = state_of(episode)
    assert state["entities"][0]["fields"] == {"id": 1, "room": "hall", "size.width": 1}
    assert state["entities"][4] == {
        "type": BOOKS,
        "collection": "/shelves/a%2Fb%20c/books",
        "id": "2/Ulysses",
        "fields": {"@shelf": 2, "title": "Ulysses", "after": "1/Emma", "pages": 730},
        "record_ordinals": [],
    }
    value = {"theme": "dark", "pinned": [1, 2]}
    assert state["documents"] == [{"tool": "settings", "path": "/settings", "value": value, "record_ordinal": 1}]


@pytest.mark.parametrize(
    ("where", "value", "pointer"),
    [
        ("/version", 2, ""),
        ("/version", True, ""),
        ("/version", GONE, ""),
        ("/state_evidence_id", "ev_other", ""),
        ("/types/0/table", "racks", "/types"),
        ("/entities", {}, ""),
        ("/entities/1", [], ""),
        ("/entities/1/secret", 1, "/entities/1"),
        ("/entities/1/type", "/racks", ""),
        ("/entities/1/type", ["/shelves"], ""),
        ("/entities/1/collection", "/shelves/1", ""),
        ("/entities/1/collection", "//shelves", ""),
        ("/entities/1/id", 2, ""),
        ("/entities/1/id", "7", ""),
        ("/entities/1/id", "1", ""),
        ("/entities/1/fields", [], ""),
        ("/entities/1/fields/secret", 1, "/entities/1/fields"),
        ("/entities/1/record_ordinals", [0, 1], ""),
        ("/entities/2/absent", ["secret"], "/entities/2/absent/0"),
        ("/entities/3/dangling", ["secret"], "/entities/3/dangling/0"),
        ("/entities/3/dangling", [{}], "/entities/3/dangling/0"),
        ("/entities/3/record_ordinals", [0], ""),
        ("/entities/3/fields/title", "Persuasion", "/entities/3/id"),
        ("/entities/3/fields/@shelf", 9, "/entities/3/fields"),
        ("/entities/4/fields/after", "1/Dune", "/entities/4/fields"),
        ("/entities/4/fields/after", {"secret": 1}, "/entities/4/fields"),
        ("/entities/3", GONE, "/entities/3/fields"),
        ("/documents/0/tool", "shelves", ""),
        ("/documents/0/path", "/other", ""),
        ("/documents/0/record_ordinal", 0, ""),
        ("/documents/0/value/pinned", [1, 9], "/documents/0/value"),
        ("/counters", {"writes": -1}, "/counters/writes"),
        ("/counters", {"sequences": {"secret": "1"}}, "/counters/sequences"),
    ],
)
def test_the_first_problem_is_named_by_pointer_and_nothing_changes(episode, where, value, pointer):
    with pytest.raises(InvalidState) as refused:
        episode.load({"rea_state": edited(state_of(episode), where, value)})
    assert refused.value.pointer == f"/rea_state{pointer or where}"
    assert "secret" not in str(refused.value)
    assert episode.state is episode.environment.initial


@pytest.mark.parametrize("value", ["1/Dune", {"title": "Emma"}, [["1/Emma"]]])
def test_a_reference_to_no_row_is_declared_and_so_loads_again(episode, value):
    state = edited(edited(state_of(episode), "/entities/4/fields/after", value), "/entities/4/dangling", ["after"])
    state = edited(edited(state, "/documents/0/value/pinned", [1, 9]), "/documents/0/dangling", ["pinned"])
    state = edited(state, "/documents/0/record_ordinal", GONE)
    episode.load({"rea_state": state})
    assert state_of(episode) == state


def test_only_what_is_as_recorded_cites_records(episode):
    state = edited(state_of(episode), "/entities/0/fields/size.width", True)
    state = edited(edited(state, "/entities/1/record_ordinals", GONE), "/documents/0/value/theme", "light")
    episode.load({"rea_state": state})
    state = state_of(episode)
    assert [entity["record_ordinals"] for entity in state["entities"][:2]] == [[], [0]]
    assert "record_ordinal" not in state["documents"][0]


def test_a_guess_stays_a_guess_until_its_cell_is_edited(episode):
    episode.load({"rea_state": edited(state_of(episode), "/entities/1/fields/room", "den")})
    assert call(episode, "GET", "/shelves/den").guessed == ("shelves/2/size.width",)
    episode.load({"rea_state": edited(state_of(episode), "/entities/1/fields/size.width", 5)})
    assert call(episode, "GET", "/shelves/den").guessed == ()


def test_a_missing_column_takes_its_default_unless_it_is_listed_as_absent(episode):
    episode.load({"rea_state": edited(state_of(episode), "/entities/0/fields/room", "den")})
    assert "width" not in get(episode, "/shelves/attic")
    episode.load({"rea_state": edited(state_of(episode), "/entities/2/absent", GONE)})
    assert get(episode, "/shelves/attic")["width"] == 80


def test_an_object_can_be_pasted_as_the_api_shows_it(episode):
    shelf = {"id": 7, "room": "den", "width": 35, "books": 99, "kind": "shelf"}
    add(episode, "/shelves", "/shelves/", "7", shelf)
    book = {"title": "Dune", "shelf": shelf, "after": get(episode, "/shelves/hall/books/Emma"), "isbn": "x"}
    add(episode, BOOKS, "/shelves/den/books", "7/Dune", book)
    shown = get(episode, "/shelves/den/books/Dune")
    assert (shown["shelf"], shown["after"]["title"], shown["pages"]) == (shelf | {"books": 1}, "Emma", 0)
    assert state_of(episode)["entities"][-1]["fields"]["isbn"] == "x"


def test_the_collection_names_the_parent_that_the_fields_leave_out(episode):
    add(episode, BOOKS, "/shelves/attic/books", "3/Dune", {"title": "Dune"})
    assert state_of(episode)["entities"][-1]["fields"]["@shelf"] == 3
    with pytest.raises(InvalidState, match="/entities/6/collection: names no row of shelves"):
        add(episode, BOOKS, "/shelves/cellar/books", "9/Dune", {"title": "Dune"})
    add(episode, "/shelves", "/shelves", "4", {"id": 4, "room": "attic"})
    with pytest.raises(InvalidState, match="/entities/7/fields: needs the column @shelf"):
        add(episode, BOOKS, "/shelves/attic/books", "3/Kim", {"title": "Kim"})


def test_a_reference_may_dangle_where_the_application_lets_it(episode):
    episode.load({"rea_state": edited(state_of(episode), "/entities/3/fields/lent_to", [9])})
    assert state_of(episode)["entities"][3]["fields"]["lent_to"] == [9]


def test_the_recorded_state_loads_as_itself(episode):
    episode.load({"rea_state": state_of(episode)})
    assert episode.state is episode.environment.initial


def test_editing_a_document_reaches_no_state(episode):
    episode.dump()["rea_state"]["documents"][0]["value"]["pinned"].clear()
    document = episode.dump()
    assert document["rea_state"]["documents"][0]["value"]["pinned"] == [1, 2]
    pages = document["rea_state"]["entities"][3]["fields"]["pages"] = [1]
    episode.load(document)
    pages.append(2)
    assert get(episode, "/shelves/hall/books/Emma")["pages"] == [1]


def test_the_smallest_document_empties_the_tables(episode):
    episode.load({"rea_state": {"version": 1, "entities": []}})
    state = state_of(episode)
    assert (state["entities"], state["documents"][0]["value"]) == ([], {"theme": "dark", "pinned": []})


def test_rows_with_one_key_load_back_and_new_tokens_stay_new(episode):
    def code():
        return call(episode, "POST", "/shelves/hall/books", {"title": "Emma"}).response.body.value["code"]

    codes, state = [code(), code()], state_of(episode)
    assert [entity["id"] for entity in state["entities"][-2:]] == ["1/Emma~2", "1/Emma~3"]
    episode.load({"rea_state": state})
    assert state_of(episode) == state
    assert code() not in codes


def test_the_number_of_a_deleted_row_stays_taken_after_a_load(episode):
    call(episode, "DELETE", "/shelves/attic")
    for number in (4, 5):
        episode.load(episode.dump())
        assert call(episode, "POST", "/shelves/hall").response.body.value["id"] == number


def test_a_gitea_issue_can_be_pasted():
    episode, issues = corpus("gitea").served.environment.start(), "/api/v1/repos/mara/storefront/issues"
    issue = get(episode, f"{issues}/1") | {"id": 900, "number": 77, "title": "Pasted"}
    add(episode, "/api/v1/repos/{owner}/{repo}/issues", issues, "900", issue)
    shown = episode.call(Request("GET", f"{issues}/77")).response.body.value
    assert (shown["title"], shown["comments"], shown["url"].endswith("/77")) == ("Pasted", 0, True)
    assert (shown["user"]["login"], shown["labels"]) == (issue["user"]["login"], issue["labels"])


def test_a_damaged_document_is_refused_or_loads_back(episode):
    random, refused = Random(0), 0
    call(episode, "POST", "/shelves/hall/books", {"title": "Dune"})
    original = episode.dump()
    for _ in range(3000):
        document = original
        for _ in range(random.randint(1, 2)):
            document = mutated(random, document)
        try:
            episode.load(document)
        except InvalidState as error:
            refused += 1
            assert error.pointer.count("/") <= 5
            continue
        written = dumps(episode.dump())
        episode.load(loads(written))
        assert dumps(episode.dump()) == written
        assert call(episode, "GET", "/shelves/hall/books/Emma").reason != "fault"
    assert 300 < refused < 2900


def test_the_manuals_example_loads():
    example, *_ = re.findall("```json\n(.*?)```", (ROOT / "docs" / "state.md").read_text("utf-8"), re.DOTALL)
    episode = shop().served.environment.start()
    episode.load(loads(example.encode()))
    assert get(episode, "/api/items") == [{"id": 2, "name": "ink"}]
