import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry

WORDS = {"en": {"dry": "Dry", "wet": "Wet", "icy": "Icy"}, "sv": {"dry": "Torr", "wet": "Blöt"}}
GONE = {"en": {"error": "No such road"}, "sv": {"error": "Vägen finns inte"}}
ROADS = [{"id": n, "name": f"Route {n}", "surface": ["dry", "wet"][n % 2]} for n in range(1, 6)]
WAYS = {
    "header": lambda locale, path: (f"/api{path}", {"Accept-Language": f"{locale}-FI,{locale};q=0.9"}),
    "prefix": lambda locale, path: (f"/api/{locale}{path}", {}),
}


def shown(road, locale):
    return road | {"label": WORDS[locale][road["surface"]]}


@pytest.fixture(params=WAYS)
def ask(request, tmp_path):
    way, entries = WAYS[request.param], []

    def record(locale, method, path, answer, **more):
        url, headers = way(locale, path)
        entries.append(entry(method, url, answer, request_headers=headers, **more))

    def ask(locale, method, path, sent=None):
        url, headers = way(locale, path)
        return copy.http.request(method, url, json=sent, headers=headers)

    for locale in WORDS:
        record(locale, "GET", "/roads", [shown(road, locale) for road in ROADS])
        record(locale, "GET", "/roads/1", shown(ROADS[0], locale))
        record(locale, "GET", "/roads/77", GONE[locale], status=404)
    for road, surface in zip(ROADS, ["dry", "wet", "icy", "icy"], strict=False):
        record(
            "en", "PATCH", f"/roads/{road['id']}", shown(road | {"surface": surface}, "en"), sent={"surface": surface}
        )
        record("en", "GET", f"/roads/{road['id']}", shown(road | {"surface": surface}, "en"))
    copy = Copy(tmp_path, *entries)
    assert copy.gives_back("locales")
    return ask


def test_one_row_is_shown_in_each_language(ask):
    assert ask("sv", "PATCH", "/roads/4", {"surface": "wet"}).json()["label"] == "Blöt"
    assert ask("en", "GET", "/roads/4").json()["label"] == "Wet"
    assert ask("sv", "GET", "/roads/12").json() == GONE["sv"]
    assert is_sure(ask("sv", "GET", "/roads/5"))


def test_a_text_or_a_language_that_was_never_recorded_is_doubted(ask):
    ask("en", "PATCH", "/roads/5", {"surface": "icy"})
    assert "doubt=unexplained:/label" in ask("sv", "GET", "/roads/5").headers["reapipe-source"]
    assert not is_sure(ask("pl", "GET", "/roads/1"))


def lists(*locales):
    """Lists of the roads. A call that names no language is answered in Swedish."""
    for locale in locales:
        headers = {"Accept-Language": locale} if locale else {}
        yield entry("GET", "/roads", [shown(road, locale or "sv") for road in ROADS], request_headers=headers)


def test_a_call_with_no_language_gets_the_first_recorded_one_with_doubt(tmp_path):
    one = entry("GET", "/roads/1", shown(ROADS[0], "en"), request_headers={"Accept-Language": "en"})
    copy = Copy(tmp_path, *lists("sv", "en", "en"), one)
    assert copy.episode.call("get_roads").body == [shown(road, "sv") for road in ROADS]
    (doubt,) = copy.episode.call("get_roads_by_id", {"id": 1}).doubts
    assert (doubt.reason, doubt.pointers) == ("assumed", ("/label",))
    assert not is_sure(copy.http.get("/roads", headers={"Accept-Language": "*"}))
    assert is_sure(copy.http.get("/roads", headers={"Accept-Language": "en"}))


def test_a_call_with_no_language_is_sure_where_one_was_recorded(tmp_path):
    copy = Copy(tmp_path, *lists("en", "sv", "en", None))
    assert copy.replays()
    assert is_sure(copy.http.get("/roads"))
