"""A state document may give an entity values that only one tool shows."""

import pytest

from reapipe.engine.documents import InvalidState
from tests.support.dialects import Copy
from tests.support.har import entry

OAK, ELM = {"id": 1, "name": "oak", "rings": 80}, {"id": 2, "name": "elm", "rings": 35}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    calls = [entry("GET", "/api/trees", [OAK, ELM]), entry("GET", "/api/trees/1", OAK)]
    for tree, name in ((OAK, "old oak"), (ELM, "young elm")):
        path, renamed = f"/api/trees/{tree['id']}", tree | {"name": name}
        calls += entry("PATCH", path, renamed, sent={"name": name}), entry("GET", path, renamed)
    return Copy(tmp_path_factory.mktemp("trees"), *calls).environment


def document(*views):
    entity = {"type": "/api/trees", "collection": "/api/trees", "id": "7", "fields": {"id": 7, "name": "yew"}}
    return {"rea_state": {"version": 1, "entities": [entity | {"view_fields": list(views)}], "documents": []}}


def test_a_view_shows_its_own_values_until_a_write_changes_them(trees):
    episode = trees.start()
    episode.load(document({"tool": "get_trees", "fields": {"id": 7, "name": "y…", "rings": 900, "badge": "old"}}))
    episode.load(dumped := episode.dump())
    assert episode.dump() == dumped
    assert dumped["rea_state"]["entities"][0]["view_fields"][0]["fields"] == {"name": "y…", "badge": "old"}
    assert episode.call("get_trees").body == [{"id": 7, "name": "y…", "rings": 900, "badge": "old"}]
    assert episode.call("get_trees_by_id", {"id": 7}).body == {"id": 7, "name": "yew", "rings": 900}
    episode.call("patch_trees_by_id", {"id": 7, "body": {"name": "fir"}})
    assert episode.call("get_trees").body == [{"id": 7, "name": "fir", "rings": 900, "badge": "old"}]


@pytest.mark.parametrize(
    ("view", "where"),
    [
        ({"tool": "patch_trees_by_id", "fields": {}}, "/tool"),
        ({"tool": [], "fields": {}}, "/tool"),
        ({"tool": "get_trees", "fields": {"id": 8}}, "/fields"),
        ({"tool": "get_trees", "fields": []}, "/fields"),
        ("get_trees", ""),
    ],
)
def test_a_wrong_view_is_refused_at_its_place(trees, view, where):
    with pytest.raises(InvalidState) as refused:
        trees.start().load(document(view))
    assert refused.value.pointer == f"/rea_state/entities/0/view_fields/0{where}"
