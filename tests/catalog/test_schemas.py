"""What a tool's schema shows, and that the tool takes more."""

import json

import pytest
from jsonschema import Draft202012Validator

from reapipe.capture import read_capture
from tests.openapi.library import BOOK, Library, calls, document
from tests.support.episodes import REPO, corpus
from tests.support.har import entry
from tests.support.needs import by_default
from tests.support.paths import APPLICATIONS, probes_of
from tests.support.serving import served_from


def arguments(tools, name):
    return next(tool for tool in tools if tool.name == name).input_schema["properties"]


@pytest.fixture(scope="module")
def gitea():
    return corpus("gitea")


def test_gitea_s_catalog_is_at_most_20_000_characters(gitea):
    assert len(gitea.tools) == 33
    assert len(json.dumps(gitea.openai_tools(), separators=(",", ":"))) <= 20_000


@pytest.mark.parametrize("application", by_default(APPLICATIONS, "gitea"))
def test_it_shows_all_that_was_recorded_and_rules_out_nothing_that_the_application_took(application):
    """The probes were recorded apart, and the copy has never seen them."""
    catalog = corpus(application).served.catalog
    schemas = {tool.name: tool.input_schema for tool in catalog.tools}
    probed = [record for probe in probes_of(application) for record in read_capture(probe).records]
    for records, strictness in ((catalog.api.calls, _closed), (probed, dict)):
        taken = [catalog.arguments(record.request) for record in records if record.response.status < 400]
        assert any(taken) or records is probed
        for name, sent in filter(None, taken):
            Draft202012Validator(strictness(schemas[name])).validate(sent)


def _closed(schema):
    """The schema, with no room for a member that it does not name."""
    members = {name: _closed(member) for name, member in schema.get("properties", {}).items()}
    is_whole = members and "also with members" not in schema.get("description", "")
    return schema | ({"properties": members, "additionalProperties": False} if is_whole else {})


def test_a_write_shows_its_recorded_members_and_those_that_it_needs(gitea):
    assert arguments(gitea.tools, "post_repos_labels_by_owner_repo")["body"] == {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": 'e.g. "security"'},
            "color": {"type": "string", "description": 'e.g. "#d93f0b"'},
            "description": {"type": "string", "description": 'e.g. "Needs a security review"'},
        },
        "required": ["name", "color"],
        "description": "JSON body",
    }


def test_a_gateway_is_told_to_insist_only_on_the_path(gitea):
    routes = {tool.name: tool for tool in gitea.served.catalog.api.tools}
    for tool in gitea.tools:
        assert tool.input_schema.get("required", []) == [parameter.name for parameter in routes[tool.name].parameters]


def test_choices_include_a_value_that_only_the_rows_hold(gitea):
    (route,) = (tool for tool in gitea.served.catalog.api.tools if tool.name == "get_repos_milestones_by_owner_repo")
    assert "open" not in route.query["state"]
    assert sorted(arguments(gitea.tools, route.name)["state"]["enum"]) == ["all", "closed", "open"]


def test_values_that_merely_recur_are_examples_and_those_that_the_application_checks_are_choices(tmp_path):
    in_cloth = {"title": "Kim", "state": "in", "cover": "cloth", "author": "Kipling"}
    checked = [entry("POST", "/v1/books", {"error": "cover is not valid"}, status=422, sent=in_cloth)]
    for more, is_closed in (([], False), (checked, True)):
        (folder := tmp_path / str(is_closed)).mkdir()
        cover = arguments(served_from(folder, *calls(), *more).catalog.tools, "post_books")["body"]["properties"][
            "cover"
        ]
        assert ("enum" in cover) is is_closed and '"soft"' in json.dumps(cover).replace("\\", "")


def test_a_list_shows_the_paging_that_only_its_siblings_recorded_and_takes_their_other_parameters(gitea):
    assert list(arguments(gitea.tools, "get_repos_labels_by_owner_repo")) == [
        "owner",
        "repo",
        "limit",
        "page",
        "select",
    ]
    found = gitea.start().call("get_repos_labels_by_owner_repo", REPO | {"q": "bug", "limit": 5})
    assert [label["name"] for label in found.body] == ["bug"]
    for_a_gateway = gitea.served.catalog.presented(all_arguments=True).tools
    assert "not recorded" in arguments(for_a_gateway, "get_repos_labels_by_owner_repo")["q"]["description"]


def test_a_write_takes_what_it_does_not_show(gitea):
    name = "patch_repos_milestones_by_owner_repo_id"
    shown = arguments(gitea.tools, name)
    assert "select" not in shown and "due_on" not in shown["body"]["properties"]
    due = "2031-01-01T00:00:00Z"
    assert gitea.start().call(name, REPO | {"id": 1, "body": {"due_on": due}, "select": "/due_on"}).body == due


def test_a_long_filter_is_shown_whole(tmp_path):
    query = "(filters:!((col:name,opr:ct,value:dark)),order_column:name,page:0,page_size:25)"
    served = served_from(tmp_path, entry("GET", f"/api/themes?q={query}", []))
    assert query in arguments(served.catalog.tools, "get_themes")["q"]["description"]


def test_declared_choices_that_are_not_strings_are_told_in_words(tmp_path):
    stars = {"stars": {"type": "integer", "enum": [1, 2, 3], "nullable": True}}
    library = Library(tmp_path, document(BOOK | {"properties": BOOK["properties"] | stars}))
    shown = library.arguments("post_books")["body"]["properties"]["stars"]
    assert shown["anyOf"] == [{"type": "integer"}, {"type": "null"}] and "one of 1, 2, 3" in shown["description"]
