import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import ORIGIN, entry

TYPE = "application/vnd.api+json"
CHEFS = {"1": "Noor", "2": "Pavel", "3": "Ines"}
TAGS = {"1": "quick", "2": "vegan", "3": "spicy", "4": "cold"}
GONE = {"errors": [{"status": "404", "title": "Not found"}]}


def named(type_, key):
    return {"type": type_, "id": key}


def chef(key):
    return named("people", key) | {"attributes": {"name": CHEFS[key], "stars": 7 - int(key)}}


def tag(key):
    return named("tags", key) | {"attributes": {"word": TAGS[key]}}


def related(author, tags):
    return {"author": {"data": named("people", author)}, "tags": {"data": [named("tags", key) for key in tags]}}


def dish(key, title, course, minutes, author, tags):
    attributes = {"title": title, "course": course, "minutes": minutes}
    links = {"self": f"{ORIGIN}/api/dishes/{key}"}
    return named("dishes", key) | {"attributes": attributes, "relationships": related(author, tags), "links": links}


DISHES = [
    dish("1", "Laksa", "main", 45, "2", "13"),
    dish("2", "Sorbet", "sweet", 20, "3", "24"),
    dish("3", "Dal", "main", 35, "1", "2"),
    dish("4", "Flan", "sweet", 70, "2", ""),
    dish("5", "Pho", "main", 90, "3", "3"),
]


def call(method, path, data, sent=None, status=200, **document):
    answer = None if status == 204 else data if status >= 400 else {"data": data} | document
    sent = sent and {"data": sent}
    return entry(method, f"/api/{path}", answer, sent=sent, status=status, media_type=answer and TYPE, sent_type=TYPE)


def new(resource):
    return {name: resource[name] for name in ("type", "attributes", "relationships")}


def paged(offset, limit, rows=DISHES):
    link = f"{ORIGIN}/api/dishes?page%5Boffset%5D={offset + limit}&page%5Blimit%5D={limit}"
    return {"data": rows[offset:][:limit], "links": {"next": link if offset + limit < len(rows) else None}}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    made = [dish("6", "Kulfi", "sweet", 15, "1", "4"), dish("7", "Ragu", "main", 120, "2", "13")]
    dal, flan = dish("3", "Dal", "main", 30, "1", "2"), dish("4", "Flan", "sweet", 70, "3", "14")
    whole = {"links": {"next": None}}
    return Copy(
        tmp_path_factory.mktemp("json-api"),
        call("GET", "dishes", DISHES, **whole),
        call("GET", "people", [chef(key) for key in CHEFS]),
        call("GET", "tags", [tag(key) for key in TAGS]),
        call("GET", "dishes?filter[course]=sweet", DISHES[1::2], **whole),
        call("GET", "dishes?sort=-minutes", [DISHES[n] for n in (4, 3, 0, 2, 1)], **whole),
        *(
            call("GET", f"dishes?page[offset]={o}&page[limit]={n}", **paged(o, n))
            for o, n in [(0, 2), (2, 2), (1, 3), (4, 2)]
        ),
        call("GET", "dishes/1?include=author", DISHES[0], included=[chef("2")]),
        call("GET", "dishes/2", DISHES[1]),
        call(
            "GET",
            "people?fields[people]=name",
            [named("people", k) | {"attributes": {"name": CHEFS[k]}} for k in CHEFS],
        ),
        call("GET", "dishes/40", GONE, status=404),
        *(call("POST", "dishes", one, new(one), 201) for one in made),
        call("PATCH", "dishes/3", dal, named("dishes", "3") | {"attributes": {"minutes": 30}}),
        call("PATCH", "dishes/4", flan, named("dishes", "4") | {"relationships": related("3", "14")}),
        call("DELETE", "dishes/2", None, status=204),
        call("GET", "dishes", [DISHES[0], dal, flan, DISHES[4], *made], **whole),
    )


@pytest.fixture
def kitchen(built):
    built.episode.reset()
    return built


def titles(answer):
    return [one["attributes"]["title"] for one in answer.json()["data"]]


def test_every_answer_is_given_back(kitchen):
    assert kitchen.dialects == ["json-api"]
    assert kitchen.gives_back("json-api")


def test_a_delete_leaves_the_other_types_with_that_id(kitchen):
    assert kitchen.http.delete("/api/dishes/1").status_code == 204
    assert titles(kitchen.http.get("/api/dishes")) == ["Sorbet", "Dal", "Flan", "Pho"]
    assert kitchen.http.get("/api/people").json()["data"] == [chef(key) for key in CHEFS]
    assert kitchen.http.get("/api/tags").json()["data"] == [tag(key) for key in TAGS]
    assert kitchen.http.get("/api/dishes/1").json() == GONE


def test_a_new_resource_has_its_relationships_and_links(kitchen):
    stew = dish("6", "Stew", "main", 55, "3", "12")
    made = kitchen.http.post("/api/dishes", json={"data": new(stew)})
    assert (made.status_code, made.headers["content-type"], made.json()) == (201, TYPE, {"data": stew})
    assert kitchen.http.get("/api/dishes/6?include=author").json() == {"data": stew, "included": [chef("3")]}


def test_any_relationship_can_be_included_and_each_resource_comes_once(kitchen):
    answer = kitchen.http.get("/api/dishes?filter[course]=main&include=tags,author")
    assert answer.json()["included"] == [tag("1"), tag("3"), tag("2"), chef("2"), chef("1"), chef("3")]
    assert is_sure(answer)


def test_sparse_fieldsets_apply_to_primary_and_included_resources(kitchen):
    answer = kitchen.http.get("/api/dishes/5?include=author&fields[dishes]=title&fields[people]=stars").json()
    assert answer["data"] == named("dishes", "5") | {"attributes": {"title": "Pho"}, "links": DISHES[4]["links"]}
    assert answer["included"] == [named("people", "3") | {"attributes": {"stars": 4}}]


def test_filters_sorting_and_pages(kitchen):
    assert titles(kitchen.http.get("/api/dishes?filter[course]=main&sort=minutes")) == ["Dal", "Laksa", "Pho"]
    assert kitchen.http.get("/api/dishes?page[offset]=3&page[limit]=1").json() == paged(3, 1)
    following = kitchen.http.get("/api/dishes?page[offset]=0&page[limit]=2&include=author").json()["links"]["next"]
    assert following == paged(0, 2)["links"]["next"] + "&include=author"


def test_unrecorded_related_and_relationship_routes_follow_the_specification_with_a_doubt(kitchen):
    author = kitchen.http.get("/api/dishes/3/author")
    assert (author.json(), is_sure(author)) == ({"data": chef("1")}, False)
    route = "/api/dishes/1/relationships/tags"
    assert kitchen.http.post(route, json={"data": [named("tags", "4")]}).status_code == 204
    assert kitchen.http.request("DELETE", route, json={"data": [named("tags", "1")]}).status_code == 204
    assert kitchen.http.get(route).json() == {"data": [named("tags", "3"), named("tags", "4")]}
    assert kitchen.http.get("/api/dishes/1/tags").json() == {"data": [tag("3"), tag("4")]}
    assert kitchen.http.get("/api/dishes/40/tags").json() == GONE


@pytest.mark.parametrize(
    ("method", "path", "sent"),
    [
        ("GET", "dishes?include=author.shoes", None),
        (
            "PATCH",
            "dishes/1",
            {"data": named("dishes", "1") | {"relationships": {"author": {"data": named("tags", "1")}}}},
        ),
        ("PATCH", "dishes/1", {"data": named("dishes", "2") | {"attributes": {"minutes": 1}}}),
        ("PATCH", "dishes/1", {"data": named("people", "1") | {"attributes": {"minutes": 1}}}),
        ("PATCH", "dishes/1", {"data": {"attributes": {"minutes": 1}}}),
        ("PATCH", "dishes/1", {"minutes": 1}),
    ],
)
def test_what_breaks_the_specification_is_refused(kitchen, method, path, sent):
    answer = kitchen.http.request(method, f"/api/{path}", json=sent)
    assert (answer.status_code, answer.json()["error"]) == (400, "untranslatable")
    assert kitchen.http.get("/api/dishes/1").json()["data"] == DISHES[0]


def test_a_tool_takes_and_gives_documents(kitchen):
    sent = named("dishes", "5") | {"attributes": {"minutes": 95}}
    result = kitchen.episode.call("patch_dishes_by_id", {"id": "5", "body": {"data": sent}})
    assert result.body == {"data": dish("5", "Pho", "main", 95, "3", "3")}


def test_linkage_that_shows_only_when_included_and_recorded_relationship_routes(tmp_path):
    def lazy(key, title, tags=None):
        part = {"links": {"related": f"/api/menus/{key}/tags"}}
        part |= {} if tags is None else {"data": [named("tags", one) for one in tags]}
        return named("menus", key) | {"attributes": {"title": title}, "relationships": {"tags": part}}

    def linkage(keys):
        return [named("tags", key) for key in keys]

    menus = [("1", "Lunch", "12"), ("2", "Supper", "3"), ("3", "Brunch", "24")]
    copy = Copy(
        tmp_path,
        call("GET", "menus", [lazy(*menu[:2]) for menu in menus]),
        call("GET", "menus?include=tags", [lazy(*menu) for menu in menus], included=[tag(key) for key in TAGS]),
        call("GET", "menus/1/relationships/tags", linkage("12")),
        call("POST", "menus/2/relationships/tags", None, linkage("1"), 204),
        call("GET", "menus/2/relationships/tags", linkage("13")),
        call("POST", "menus/1/relationships/tags", None, linkage("4"), 204),
        call("GET", "menus/1/relationships/tags", linkage("124")),
    )
    assert copy.gives_back("json-api")
    assert copy.http.post("/api/menus/3/relationships/tags", json={"data": linkage("1")}).status_code == 204
    assert copy.http.get("/api/menus/3/relationships/tags").json() == {"data": linkage("124")}
    assert copy.http.get("/api/menus").json() == {"data": [lazy(*menu[:2]) for menu in menus]}
    assert copy.http.get("/api/menus?include=tags").json()["data"][2] == lazy("3", "Brunch", "124")


def test_rows_under_data_with_a_type_are_not_taken_for_it(tmp_path):
    rows = [{"type": "card", "id": "1", "brand": "visa"}, {"type": "card", "id": "2", "attributes": {"a": 1}, "n": 2}]
    assert Copy(tmp_path, entry("GET", "/api/methods", {"data": rows})).dialects == []
