import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.postgrest import CRAGS, ONE, ROOT, ROUTES, SHOW, call, calls, route

ALL = f"{ROOT}/routes"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("postgrest"), *calls())


@pytest.fixture
def club(built):
    built.episode.reset()
    return built


def ids(copy, query="order=id"):
    return [row["id"] for row in copy.http.get(f"{ALL}?{query}").json()]


def test_every_recorded_call_gets_its_answer_again(club):
    assert club.dialects == ["postgrest"]
    assert club.replays()


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("grade=gte.5&grade=lt.8", [3, 4, 5]),
        ('name=in.("Dream, The",Quietus)', [3, 4]),
        ("or=(grade.eq.4,and(bolted.is.true,grade.not.gt.7))", [1, 5]),
        ("not.or=(crag_id.eq.1,bolted.eq.true)", [3]),
        ("note=neq.steep", [1]),
        ("note=not.eq.steep", [1]),
        ("note=is.null", [2, 3, 5]),
        ("name=like.*ing*", [1, 5]),
        ("name=like.r*", []),
        ("name=ilike(any).{r*,q_ietus}", [2, 4]),
        ("id=eq.3&grade=eq.9", []),
    ],
)
def test_filters_mean_what_they_do_in_sql(club, query, expected):
    answer = club.http.get(f"{ALL}?{query}&order=id")
    assert [row["id"] for row in answer.json()] == expected
    assert is_sure(answer)


def test_orders_put_nulls_where_postgresql_does(club):
    assert ids(club, "order=note.desc,grade") == [3, 5, 2, 4, 1]
    assert ids(club, "order=note.desc.nullslast,grade.desc") == [4, 1, 2, 5, 3]


def test_an_order_that_is_left_to_the_database_is_doubted(club):
    assert not is_sure(club.http.get(f"{ALL}?order=crag_id"))
    assert is_sure(club.http.get(f"{ALL}?order=crag_id,id"))


def test_ranges_and_counts(club):
    answer = club.http.get(f"{ALL}?order=grade.desc&select=id", headers={"Range": "1-2", "Prefer": "count=exact"})
    assert (answer.status_code, answer.headers["content-range"], answer.json()) == (
        206,
        "1-2/5",
        [{"id": 5}, {"id": 4}],
    )
    assert (
        club.http.head(f"{ALL}?bolted=is.true", headers={"Prefer": "count=exact"}).headers["content-range"] == "0-1/2"
    )
    assert club.http.get(f"{ALL}?grade=eq.1").headers["content-range"] == "*/*"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("routes?id=eq.3&select=title:name,crags(*)", [{"title": "Dream, The", "crags": CRAGS[2]}]),
        ("routes?id=eq.2&select=grade,...crag_id(rock)", [{"grade": 8, "rock": "lime"}]),
        ("crags?id=eq.1&select=routes(id)&routes.order=grade.desc", [{"routes": [{"id": 4}, {"id": 1}]}]),
        ("routes?select=id,crags!inner()&crags.rock=eq.lime&order=id", [{"id": 2}, {"id": 5}]),
        ("routes?id=eq.1&select=crags(id)&crags.rock=eq.lime", [{"crags": None}]),
        ("routes?id=eq.4&select=styles(word)", [{"styles": [{"word": "crack"}, {"word": "roof"}]}]),
    ],
)
def test_embedding_goes_by_foreign_keys_in_any_direction(club, path, expected):
    assert club.http.get(f"{ROOT}/{path}").json() == expected


def test_one_object(club):
    answer = club.http.get(f"{ALL}?name=eq.Raindogs", headers=ONE)
    assert (answer.json(), answer.headers["content-type"]) == (ROUTES[1], ONE["Accept"])
    answer = club.http.patch(f"{ALL}?crag_id=eq.1", json={"grade": 1}, headers=ONE | SHOW)
    assert (answer.status_code, answer.json()["details"]) == (406, "The result contains 2 rows")
    assert ids(club, "grade=eq.1") == []


def test_writes_of_several_rows(club):
    sent = [{"name": "Ulysses", "grade": 12, "crag_id": 1}, {"name": "Bat", "grade": 13, "crag_id": 2}]
    made = club.http.post(f"{ALL}?select=id,crags(name)", json=sent, headers=SHOW)
    assert made.json() == [{"id": 6, "crags": {"name": "Stanage"}}, {"id": 7, "crags": {"name": "Malham"}}]
    changed = club.http.patch(f"{ALL}?grade=gt.11", json={"note": "hard"}, headers=SHOW)
    assert changed.json() == [route(6, "Ulysses", 12, 1, note="hard"), route(7, "Bat", 13, 2, note="hard")]
    gone = club.http.delete(f"{ALL}?id=in.(3,7)&select=name", headers=SHOW)
    assert gone.json() == [{"name": "Dream, The"}, {"name": "Bat"}]
    assert club.http.patch(f"{ALL}?id=eq.3", json={"grade": 1}).status_code == 204
    assert ids(club) == [1, 2, 4, 5, 6]


def test_an_upsert_merges_or_ignores(club):
    sent = [{"name": "Quietus", "grade": 2, "crag_id": 1}, {"name": "Bat", "grade": 13, "crag_id": 2}]
    path = f"{ALL}?on_conflict=name&select=id,grade"
    ignored = club.http.post(path, json=sent, headers={"Prefer": "resolution=ignore-duplicates,return=representation"})
    assert ignored.json() == [{"id": 6, "grade": 13}]
    merged = club.http.post(path, json=sent, headers={"Prefer": "resolution=merge-duplicates,return=representation"})
    assert merged.json() == [{"id": 4, "grade": 2}, {"id": 6, "grade": 13}]


def test_a_link_table_has_a_key_of_two_columns(club):
    assert club.http.post(f"{ROOT}/route_styles", json={"route_id": 3, "style_id": 2}).status_code == 201
    assert club.http.delete(f"{ROOT}/route_styles?route_id=eq.1&style_id=eq.2").status_code == 204
    assert club.http.get(f"{ROOT}/styles?id=eq.2&select=routes(id)").json() == [{"routes": [{"id": 3}]}]


def test_a_bad_row_gets_the_recorded_error_and_stops_its_whole_insert(club):
    assert club.http.post(ALL, json={"grade": 1, "crag_id": 2}).json()["code"] == "23502"
    sent = [{"name": "Bat", "grade": 13, "crag_id": 2}, {"grade": 1, "crag_id": 2}]
    answer = club.http.post(f"{ALL}?columns=name,grade,crag_id", json=sent, headers={"Prefer": "missing=default"})
    assert answer.status_code == 400
    assert ids(club) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    "query",
    ["height=eq.1", "grade=eq.hard", "name=fts.dog", "select=grade.sum()", "select=huts(*)", "or=(id.eq.1", "limit=x"],
)
def test_what_cannot_be_translated_is_refused(club, query):
    for method in ("GET", "DELETE"):
        answer = club.http.request(method, f"{ALL}?{query}")
        assert (answer.status_code, answer.json()["error"]) == (400, "untranslatable")
    assert ids(club) == [1, 2, 3, 4, 5]


def test_a_tool_takes_filters_as_the_application_does(club):
    club.episode.call("patch_routes", {"id": "eq.5", "body": {"grade": 1}})
    assert club.episode.call("get_routes", {"grade": "lt.2", "select": "name"}).body == [{"name": "Consenting"}]


def test_rows_of_a_table_that_was_never_listed_whole_are_doubted_and_a_hidden_join_is_kept(tmp_path):
    def hut(key, warden):
        return {"id": key, "wardens": {"name": warden}}

    query = "huts?open=eq.true&select=id,wardens(name)"
    copy = Copy(tmp_path, call("GET", query, [hut(4, "Alys"), hut(9, "Bram")]))
    answer = copy.http.get(f"{ROOT}/huts?id=gt.5&select=id,by:wardens(name)")
    assert (answer.json(), is_sure(answer)) == ([{"id": 9, "by": {"name": "Bram"}}], False)
    assert is_sure(copy.http.get(f"{ROOT}/huts?open=eq.true&id=gt.5&select=id"))


def test_a_value_that_starts_like_an_operator_is_not_taken_for_one(tmp_path):
    words = [{"id": 1, "word": "is.gd"}, {"id": 2, "word": "bit.ly"}]
    searches = (entry("GET", f"/api/sites?q={row['word']}&page=1", [row]) for row in words)
    assert Copy(tmp_path, entry("GET", "/api/sites", words), *searches).dialects == []


def test_what_a_write_with_no_filter_stored_is_doubted(club):
    assert not is_sure(club.http.patch(ALL, json={"grade": 6}))
    assert not is_sure(club.http.get(f"{ALL}?select=grade&order=id"))
    assert is_sure(club.http.get(f"{ALL}?select=name&order=id"))


def test_a_write_that_picks_its_rows_by_doubted_cells_passes_the_doubt_on(club):
    club.http.patch(ALL, json={"grade": 6})
    club.http.delete(f"{ALL}?grade=eq.6&bolted=is.true")
    assert not is_sure(club.http.get(f"{ALL}?select=name&order=id"))
