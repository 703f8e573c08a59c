"""Fragments on the members of a union, which may select the same fields."""

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry

POTS = [{"id": str(n), "name": name} for n, name in enumerate(["Urn", "Bowl", "Jug"], 11)]
MAKER = {"id": "71", "name": "Uma"}


def call(query, **data):
    return entry("POST", "/gql", {"data": data}, sent={"query": query})


def typed(name, row):
    return {"__typename": name, **row}


def test_a_fragment_applies_to_its_own_type_and_a_mixed_list_is_doubted(tmp_path):
    hits = [*(typed("Pot", pot) for pot in POTS), typed("Maker", MAKER)]
    copy = Copy(tmp_path, call("{ hits { __typename ... on Pot { id name } ... on Maker { id name } } }", hits=hits))
    answer = copy.http.post("/gql", json={"query": "{ hits { ... on Pot { id } ... on Maker { name } } }"})
    assert answer.json()["data"]["hits"] == [{"id": "11"}, {"id": "12"}, {"id": "13"}, {"name": "Uma"}]
    assert not is_sure(answer)


def test_a_fragment_gives_away_the_type_that_another_document_asks_for(tmp_path):
    listed = call("query All { pots { ...Pot } } fragment Pot on Pot { id name }", pots=POTS)
    items = (call(f'{{ pot(id: "{pot["id"]}") {{ __typename id name }} }}', pot=typed("Pot", pot)) for pot in POTS[:2])
    copy = Copy(tmp_path, listed, *items)
    assert copy.episode.call("all").answer.source == "state"
    answer = copy.http.post("/gql", json={"query": "{ pots { __typename } }"})
    assert answer.json()["data"]["pots"] == [{"__typename": "Pot"}] * 3 and is_sure(answer)
