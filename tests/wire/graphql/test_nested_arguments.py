import pytest

from tests.support.dialects import Copy
from tests.support.har import entry


def asked(item):
    return {"query": f'{{ admin {{ form(itemId: "{item}") {{ mode }} }} }}'}


def recorded(item, mode):
    return entry("POST", "/graphql", {"data": {"admin": {"form": {"mode": mode}}}}, sent=asked(item))


@pytest.mark.parametrize(("modes", "status"), [(("edit", "edit", "edit"), 200), (("edit", "read", "edit"), 400)])
def test_another_id_is_taken_only_where_none_made_a_difference(tmp_path, modes, status):
    copy = Copy(tmp_path, *map(recorded, "abc", modes))

    answer = copy.http.post("/graphql", json=asked("d"))

    assert answer.status_code == status
    assert (answer.json() == {"data": {"admin": {"form": {"mode": "edit"}}}}) == (status == 200)
