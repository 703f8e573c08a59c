"""Ordinary traffic that resembles a handshake or a dialect, and is neither."""

import pytest

from tests.support.dialects import Copy
from tests.support.har import entry

PEOPLE = {
    key: {"name": name, "address": {"city": city}}
    for key, name, city in (("7c2fd668808e", "Ana", "Oslo"), ("32add4c6db31", "Bo", "Lyon"))
}


@pytest.mark.parametrize(("page", "statuses"), [("Bad CSRF token", [204]), ("Forbidden", [403, 204])])
def test_a_refusal_is_left_out_only_if_it_asks_for_a_token(tmp_path, page, statuses):
    refusal = entry("DELETE", "/api/notes/1", status=403)
    refusal["response"]["content"] = {"mimeType": "text/plain", "text": page}
    copy = Copy(tmp_path, entry("GET", "/api/notes", [{"id": 1}]), refusal, entry("DELETE", "/api/notes/1", status=204))

    recordings = copy.environment.served.environment.recordings

    assert [record.response.status for record in recordings.of["delete_notes_by_id"]] == statuses


def test_rows_in_a_map_are_no_tree_of_paths(tmp_path):
    made = {"name": "Cy", "address": {"city": "Cork"}}
    copy = Copy(
        tmp_path,
        entry("GET", "/api/people", PEOPLE),
        *(entry("GET", f"/api/people/{key}", person) for key, person in PEOPLE.items()),
        *(entry("GET", f"/api/people/{key}/address", person["address"]) for key, person in PEOPLE.items()),
        entry("POST", "/api/people", {"id": "9d4a1c3e7f05"}, sent=made, status=201),
        entry("GET", "/api/people", PEOPLE | {"9d4a1c3e7f05": made}),
    )

    assert (copy.dialects, len(copy.tools)) == ([], 4)


def test_a_parameter_that_chooses_a_column_names_no_table(tmp_path):
    columns = {"name": ("Ana", "Bo"), "city": ("Oslo", "Lyon")}
    lists = {
        name: [{"id": key, name: value} for key, value in enumerate(values, 1)] for name, values in columns.items()
    }
    copy = Copy(tmp_path, *(entry("GET", f"/api/people?fields={name}", rows) for name, rows in lists.items()))

    assert (copy.dialects, len(copy.tools)) == ([], 1)
