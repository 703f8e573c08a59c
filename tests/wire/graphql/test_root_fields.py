"""Documents that were never recorded, sent to graphql-core and to the copy of its recording."""

import pytest

from tests.support.dialects import Copy
from tests.wire.graphql import studio
from tests.wire.graphql.studio import Studio, cursor


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("studio"), *studio.recording())


@pytest.fixture
def copy(built):
    built.episode.reset()
    return built


def post(copy, query, **variables):
    return copy.http.post("/gql", json={"query": query, "variables": variables})


def test_recorded_operations_are_the_tools_and_take_their_variables(copy):
    assert copy.tools == ["add", "album", "artist", "artists", "count", "drop", "edit", "page", "wrong"]
    assert copy.episode.call("artist", {"variables": {"id": 32}}).body == {
        "data": {"who": {"id": "32", "name": "Imke"}}
    }
    assert copy.episode.call("count").body == {"data": {"albums": {"totalCount": 7}}}
    assert copy.gives_back("relay")


@pytest.mark.parametrize(
    "query",
    [
        "{ a: album(id: 102) { title: name } b: album(id: 105) { name mood } }",
        "{ album(id: 106) { year artist { city albums { year artist { name } } } } }",
        '{ __typename artist(id: "32") { albums { mood __typename } city } }',
        "{ artists { ...A } } fragment A on Artist { city ... on Named { name } }",
        "query($all: Boolean = false) { artists { name city @include(if: $all) id @skip(if: true) } }",
        "{ album(id: 101) { name } album(id: 101) { artist { id } artist { city } } }",
        "{ albums(mood: LOUD) { totalCount } }",
        f'{{ albums(first: 2, after: "{cursor(3)}") {{ pageInfo {{ endCursor }} edges {{ node {{ name }} }} }} }}',
        '{ artist(id: "77") { name } }',
        '{ artist(id: "31") { name }\n  gone: album(id: "555") { name } }',
        "query Other($which: ID!) {\n album(id: $which) { name } }",
        "query Wrong { album(id: 101) { price } }",
    ],
)
def test_a_read_answers_as_the_application_does(copy, query):
    assert post(copy, query).json() == Studio()(query)


def test_writes_answer_as_the_application_does(copy):
    real = Studio()
    for query in (
        """mutation { made: addAlbum(name: "Fjord", year: 2020, mood: LOUD, artistId: 31) {
            ... on TakenError { message } ... on Album { mood artist { city } } } }""",
        'mutation { addAlbum(name: "Ember", year: 1, mood: CALM, artistId: 32) { ... on TakenError { message } } }',
        "mutation { dropAlbum(id: 104) editAlbum(id: 101, year: 1970) { album { year mood } } }",
        studio.ARTISTS,
        studio.PAGE,
    ):
        assert post(copy, query).json() == real(query)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("{ artists { born } }", "No recorded call selects the field born"),
        ("{ artists { year } }", "No recorded answer shows year"),
        ("{ artists { albums(first: 1) { id } } }", 'shows albums{"first":1}'),
        ("{ labels { id } }", "no call of labels"),
        ("{ artists { ...A } } fragment A on Artist { ...A }", "spreads itself"),
        ("{ artists { ", "not GraphQL"),
        ("mutation { dropAlbum(id: 101) editAlbum(id: 102, year: 1) { album { city } } }", "shows city"),
    ],
)
def test_what_the_recording_does_not_show_is_refused_and_changes_nothing(copy, query, words):
    response = post(copy, query)
    assert response.headers["reapipe-source"].startswith("refused") and words in response.json()["message"]
    assert copy.episode.diff() == []
