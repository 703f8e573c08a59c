import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import ORIGIN, entry

HAL = "application/hal+json"
KEEPERS = {1: "Imre", 2: "Sanna", 3: "Tuvia"}


def href(path):
    return {"href": f"{ORIGIN}/zoo/{path}"}


def keeper(key):
    return {"name": KEEPERS[key], "_links": {"self": href(f"keepers/{key}")}}


def animal(key, name, kilos, kept_by):
    links = {"self": href(f"animals/{key}"), "animal": href(f"animals/{key}"), "zoo:keeper": href(f"keepers/{kept_by}")}
    return {"name": name, "kilos": kilos, "_links": links}


def page(animals, number=0, size=20):
    last = (len(animals) - 1) // size
    places = (
        {"self": number} | ({"next": number + 1} if number < last else {}) | ({"prev": number - 1} if number else {})
    )
    return {
        "_embedded": {"animals": animals[number * size :][:size]},
        "_links": {name: href(f"animals?page={place}&size={size}") for name, place in places.items()},
        "page": {"size": size, "totalElements": len(animals), "totalPages": last + 1, "number": number},
    }


def get(path, answer, **more):
    return entry("GET", f"/zoo/{path}", answer, media_type=HAL, **more)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    first = [animal(1, "Okapi", 210, 2), animal(2, "Tapir", 180, 1), animal(3, "Lemur", 3, 2)]
    first += [animal(4, "Ibis", 2, 3), animal(5, "Yak", 640, 1)]
    gnu, emu, tapir = animal(6, "Gnu", 150, 3), animal(7, "Emu", 41, 1), animal(2, "Tapir", 180, 3)
    return Copy(
        tmp_path_factory.mktemp("hal"),
        get("keepers", {"_embedded": {"keepers": [keeper(key) for key in KEEPERS]}}),
        get("animals?page=0&size=20", page(first)),
        *(get(f"animals?page={number}&size=2", page(first, number, 2)) for number in range(3)),
        get("animals/1", first[0]),
        get("animals/4", first[3]),
        get("animals/88", None, status=404),
        *(
            entry("POST", "/zoo/animals", made, sent=sent, status=201, media_type=HAL)
            for made, sent in [
                (gnu, {"name": "Gnu", "kilos": 150, "keeper": f"{ORIGIN}/zoo/keepers/3"}),
                (emu, {"name": "Emu", "kilos": 41, "keeper": "/zoo/keepers/1"}),
            ]
        ),
        entry("PATCH", "/zoo/animals/2", tapir, sent={"keeper": "/zoo/keepers/3"}, media_type=HAL),
        entry("DELETE", "/zoo/animals/3", status=204),
        get("animals?page=0&size=20", page([first[0], tapir, *first[3:], gnu, emu])),
    )


@pytest.fixture
def zoo(built):
    built.episode.reset()
    return built


def test_every_answer_is_given_back(zoo):
    assert zoo.dialects == ["hal"]
    assert zoo.gives_back("hal")


def test_a_row_is_known_by_its_self_link(zoo):
    answer = zoo.http.get("/zoo/animals/5")
    assert answer.json() == animal(5, "Yak", 640, 1)
    assert is_sure(answer)
    assert zoo.http.delete("/zoo/animals/5").status_code == 204
    assert zoo.http.get("/zoo/animals/5").status_code == 404


def test_a_link_to_another_row_follows_a_write(zoo):
    made = zoo.http.post("/zoo/animals", json={"name": "Kea", "kilos": 1, "keeper": "/zoo/keepers/2"})
    assert made.json() == animal(6, "Kea", 1, 2)
    zoo.http.patch("/zoo/animals/6", json={"_links": {"zoo:keeper": href("keepers/1")}})
    assert zoo.http.get("/zoo/animals/6").json() == animal(6, "Kea", 1, 1)


def test_a_link_to_the_wrong_collection_is_refused(zoo):
    answer = zoo.http.patch("/zoo/animals/1", json={"keeper": "/zoo/animals/2"})
    assert (answer.status_code, answer.json()["error"]) == (400, "untranslatable")


def test_paging_links_follow_the_state(zoo):
    rows = zoo.http.get("/zoo/animals?page=0&size=20").json()["_embedded"]["animals"]
    assert zoo.http.get("/zoo/animals?page=0&size=3").json() == page(rows, 0, 3)
    zoo.http.delete("/zoo/animals/1")
    assert zoo.http.get("/zoo/animals?page=1&size=2").json() == page(rows[1:], 1, 2)


def test_an_empty_list_is_left_out_where_the_application_does_so(tmp_path):
    links = {"_links": {"self": href("keepers")}}
    copy = Copy(
        tmp_path,
        get("keepers", {"_embedded": {"keepers": [keeper(key) for key in KEEPERS]}} | links),
        get("keepers?name=Sanna", {"_embedded": {"keepers": [keeper(2)]}} | links),
        get("keepers?name=Odd", links),
    )
    assert copy.gives_back("hal")
    assert copy.http.get("/zoo/keepers?name=Nobody").json() == links
    assert copy.http.get("/zoo/keepers?name=Imre").json() == {"_embedded": {"keepers": [keeper(1)]}} | links


def test_rows_that_show_their_id_and_link_to_no_other_need_no_dialect(tmp_path):
    rows = [{"id": key, "name": name, "_links": {"self": href(f"keepers/{key}")}} for key, name in KEEPERS.items()]
    assert Copy(tmp_path, get("keepers", {"_embedded": {"keepers": rows}}), get("keepers/1", rows[0])).dialects == []
