import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from reapipe.manifest.overrides import parse_template
from reapipe.model.exchange import Procedure, Request
from reapipe.model.routing import Router, path_for, path_values

ROUTES = [
    "GET /repos/search",
    "GET /repos/{owner}/{repo}",
    "GET /issues/{id}",
    "GET /issues/{id}.json",
    "GET /issues/{id}/labels",
    "GET /issues/comments",
    "GET /issues/comments/{id}/history",
    "DELETE /issues/{id}",
    "GET /tags/",
    "GET /tags/{name}/",
    "GET /files/{path*}",
    "GET /files/{path*}/versions/{id}",
]
ROUTER = Router(map(parse_template, ROUTES))


def operation(name):
    return replace(parse_template("POST /rpc"), name=name, operation=name, procedure=Procedure(name))


def calling(name):
    return Request("POST", "/rpc", procedure=Procedure(name))


@pytest.mark.parametrize(
    ("line", "route", "values"),
    [
        ("GET /repos/search", "GET /repos/search", {}),
        ("GET /repos/search/a+b%2Fc", "GET /repos/{owner}/{repo}", {"owner": "search", "repo": "a+b/c"}),
        ("GET /issues/not-a-number", "GET /issues/{id}", {"id": "not-a-number"}),
        ("GET /issues/12.json", "GET /issues/{id}.json", {"id": "12"}),
        ("GET /issues/comments/labels", "GET /issues/{id}/labels", {"id": "comments"}),
        ("DELETE /issues/comments", "DELETE /issues/{id}", {"id": "comments"}),
        ("GET /tags/", "GET /tags/", {}),
        ("GET /files", "GET /files/{path*}", {"path": ""}),
        ("GET /files/", "GET /files/{path*}", {"path": ""}),
        ("GET /files/a/versions", "GET /files/{path*}", {"path": "a/versions"}),
        ("GET /files/a/b/versions/2", "GET /files/{path*}/versions/{id}", {"path": "a/b", "id": "2"}),
    ],
)
def test_the_most_literal_template_wins(line, route, values):
    request = Request(*line.split())
    match = ROUTER.match(request)
    assert (match.tool.name, match.path) == (route, values)
    assert path_values(match.tool, request.path) == values


@pytest.mark.parametrize(
    ("line", "nearest"),
    [
        ("GET /issues/1/lables", "GET /issues/{id}/labels"),
        ("DELETE /issue/1", "DELETE /issues/{id}"),
        ("PUT /repos/a/b", "GET /repos/{owner}/{repo}"),
        ("GET /tags/red", "GET /tags/{name}/"),
        ("GET /issues//labels", "GET /issues/{id}/labels"),
    ],
)
def test_an_unknown_route_has_a_nearest_one(line, nearest):
    request = Request(*line.split())
    assert ROUTER.match(request) is None
    assert ROUTER.nearest(request).name == nearest


def test_a_procedure_chooses_among_the_tools_of_one_path():
    router = Router([operation("getTask"), operation("createUser"), parse_template("POST /rpc")])
    assert router.match(calling("createUser")).tool.name == "createUser"
    assert router.match(Request("POST", "/rpc")).tool.name == "POST /rpc"
    assert router.match(calling("createUsers")) is None
    assert router.nearest(calling("createUsers")).name == "createUser"


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text(min_size=1), st.text(), st.sampled_from(["/a/{name}/b/{path*}", "/{name}.json/{path*}/end"]))
def test_path_for_is_the_inverse_of_path_values(name, path, template):
    tool, values = parse_template(template), {"name": name, "path": path}
    assert path_values(tool, path_for(tool, values)) == values
