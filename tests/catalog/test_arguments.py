"""From arguments to requests and back, under names and schemas that every client accepts."""

import re

import pytest
from jsonschema import Draft202012Validator

from reapipe.catalog.arguments import InvalidArguments, Signature
from reapipe.catalog.findings import Findings
from reapipe.catalog.schemas import input_schema
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.tools import Parameter, Tool
from reapipe.pipeline.sources import resolve
from tests.support.paths import APPLICATIONS, capture_of

ITEM = ("items", Parameter("id", "numeric"))


def signature(*requests, segments=("items",), members=None, statuses=(), **tool):
    statuses = [*statuses, *[200] * len(requests)]
    records = [Record(n, "", request, Response(statuses[n])) for n, request in enumerate(requests)]
    query = {name: (value,) for request in requests for name, value in request.query}
    return Signature(
        Tool("tool", requests[0].method, segments, tuple(range(len(requests))), query, **tool), records, members or {}
    )


def schema(signature):
    return input_schema(signature, None, Findings(), all_arguments=True)


def get(*query, path="/items"):
    return Request("GET", path, query)


def post(value, kind="json", method="POST"):
    return Request(method, "/items", body=Body(kind, value, "application/json" if kind == "json" else "a/b"))


def made(tool, **arguments):
    return tool.request(arguments)[0]


def test_awkward_names_are_cleaned_and_mapped_back():
    keys = [
        "id",
        "page[size]",
        "page_size",
        "$top",
        "_start",
        "model_config",
        "__base__",
        "date>",
        "date<",
        "名",
        "x" * 70,
    ]
    keys += ["body", "select", "a.b"]
    recorded = Request(
        "POST", "/items/1", tuple((key, str(n)) for n, key in enumerate(keys)), Body("json", {}, "application/json")
    )
    tool = signature(recorded, segments=ITEM)
    assert list(schema(tool)["properties"]) == [
        *("id", "query_id", "query_page_size", "page_size", "top", "start", "query_model_config", "base", "date"),
        *("query_date", "query_11", "query_12", "body", "select", "a.b", "request_body", "result_select"),
    ]
    assert '"page[size]"' in schema(tool)["properties"]["query_page_size"]["description"]
    assert made(tool, **tool.arguments(recorded, {"id": "1"})) == recorded


@pytest.mark.parametrize(
    ("value", "text"), [(7, "7"), (7.0, "7"), (1.5, "1.5"), (True, "true"), (2**70, str(2**70)), ("007", "007")]
)
def test_path_and_query_take_any_scalar(value, text):
    tool = signature(get(("q", "a"), path="/items/1"), segments=ITEM)
    assert made(tool, id=value, q=value) == get(("q", text), path=f"/items/{text}")


def test_a_path_value_stays_inside_its_segment_and_is_encoded_once():
    tool = signature(get(path="/items/a%20b"), segments=ITEM)
    paths = [made(tool, id=value).path for value in ("a b", "a%20b", "c%20d", "x/y?z", "c++")]
    assert paths == ["/items/a%20b", "/items/a%20b", "/items/c%2520d", "/items/x%2Fy%3Fz", "/items/c++"]


def test_an_array_repeats_its_parameter_and_null_omits_it():
    tool = signature(get(("tag", "a")))
    assert made(tool, tag=["b", 2]).query == (("tag", "b"), ("tag", "2"))
    assert made(tool, tag=None).query == ()


@pytest.mark.parametrize(
    ("recorded", "given", "sent"),
    [
        ('{"a": 1}', {"a": 1}, ['{"a": 1}']),
        ('{"a": 1}', {"a": 2}, ['{"a":2}']),
        ('["id","ASC"]', ["name", "DESC"], ['["name","DESC"]']),
        ("[1]", [], ["[]"]),
        ("[1]", ["[1]", "[2]"], ["[1]", "[2]"]),
        ("null", None, ["null"]),
        ("plain", {"a": 1}, ['{"a":1}']),
    ],
)
def test_json_that_a_gateway_parsed_is_spelled_again(recorded, given, sent):
    assert [value for _, value in made(signature(get(("filter", recorded))), filter=given).query] == sent


@pytest.mark.parametrize(
    "arguments", [{}, {"id": ""}, {"id": None}, {"id": [1]}, {"id": 1, "limt": 5}, {"id": 1, "body": {}}]
)
def test_a_missing_misspelt_or_compound_argument_is_refused(arguments):
    with pytest.raises(InvalidArguments):
        signature(get(("limit", "5"), path="/items/1"), segments=ITEM).request(arguments)


def test_cache_busters_are_no_arguments():
    tool = signature(get(("_", "1"), ("q", "a")), ignored=("_",))
    assert list(schema(tool)["properties"]) == ["q", "select"]
    assert tool.arguments(get(("_", "2"), ("q", "b")), {}) == {"q": "b"}


def test_the_body_names_members_from_accepted_calls_alone():
    members = {"/posts/0/featured": False}
    tool = signature(
        post({"posts": [{"title": 5, "oops": 1}]}), post({"posts": [{"title": "Hi"}]}), statuses=[422], members=members
    )
    assert schema(tool)["properties"]["body"]["properties"]["posts"]["items"]["properties"] == {
        "title": {"type": "string", "description": 'e.g. "Hi"'}
    }


@pytest.mark.parametrize("body", [{}, {"name": 5}, {"name": None, "more": []}, [], [1]])
def test_a_wrong_body_is_left_for_the_application_to_refuse(body):
    tool = signature(post({"name": "pen"}))
    assert made(tool, body=body) == post(body)


@pytest.mark.parametrize(
    ("recorded", "given", "sent"),
    [
        (post({"a": 1}), '{"a": 2}', post({"a": 2})),
        (post({"a": 1}), '{"a":', Request("POST", "/items", body=Body("text", '{"a":', "application/json"))),
        (post({"a": "1"}, "form"), {"a": 2, "b": [True, "x"]}, post({"a": "2", "b": ["true", "x"]}, "form")),
        (post({"a": '{"b":1}'}, "form"), {"a": {"b": 2}}, post({"a": '{"b":2}'}, "form")),
        (post({"a": "x", "a[b]": "1"}, "form"), {"a": {"b": 2}}, post({"a": '{"b":2}'}, "form")),
        (post("# Hi", "text"), "[1]", post("[1]", "text")),
        (post("# Hi", "text"), [1], post("[1]", "text")),
        (Request("DELETE", "/items"), {"ids": [1]}, post({"ids": [1]}, method="DELETE")),
        (post({"ids": [2**60]}), {"ids": [str(2**61)], "n": str(2**61)}, post({"ids": [2**61], "n": str(2**61)})),
    ],
)
def test_a_body_takes_the_recorded_kind(recorded, given, sent):
    assert made(signature(recorded), body=given) == sent


def test_a_binary_body_must_be_base64():
    with pytest.raises(InvalidArguments, match="base64"):
        made(signature(post("AAEC", "binary")), body="@@")


def test_an_operation_takes_only_its_variables_or_params():
    envelope = {"query": "query One($id: ID) { one(id: $id) }"}
    graphql = signature(post(envelope | {"variables": {"id": 1}}), operation="One", envelope=envelope)
    assert list(schema(graphql)["properties"]) == ["variables", "select"]
    assert made(graphql, variables={"id": 2}) == post(envelope | {"variables": {"id": 2}})

    envelope = {"jsonrpc": "2.0", "method": "sum"}
    rpc = signature(post(envelope | {"id": 9, "params": [1]}), operation="sum", envelope=envelope)
    assert list(schema(rpc)["properties"]) == ["params", "select"]
    assert made(rpc, params=[2, 3]) == post(envelope | {"id": 9, "params": [2, 3]})


def test_recorded_headers_are_arguments_and_only_a_constant_one_goes_without_saying():
    tool = signature(Request("PUT", "/items", headers=(("api-version", "2"), ("if-match", '"a"'))))
    assert made(tool).headers == (("api-version", "2"),)
    assert made(tool, **{"if-match": '"b"', "api-version": 3}).headers == (("api-version", "3"), ("if-match", '"b"'))


def _nested(schema, level=1):
    yield schema, level
    for variant in schema.get("anyOf", ()):
        yield from _nested(variant, level)
    for inner in [*schema.get("properties", {}).values(), *([schema["items"]] if "items" in schema else [])]:
        yield from _nested(inner, level + 1)


@pytest.mark.parametrize("application", APPLICATIONS)
def test_real_catalogs_suit_every_client_and_can_make_every_recorded_call(application):
    served = resolve(capture_of(application), replay_only=True)
    episode, cited = served.environment.start(), {tool.name: tool.records for tool in served.catalog.api.tools}
    for tool in served.catalog.tools:
        schema = tool.input_schema
        Draft202012Validator.check_schema(schema)
        assert re.fullmatch(r"[a-z][a-z0-9_]{0,39}", tool.name)
        assert len(tool.description) <= 1024
        assert schema["type"] == "object" and schema.get("required") != []
        for name, argument in schema["properties"].items():
            assert re.fullmatch(r"(?!_|model_)[\w.-]{1,64}", name, re.ASCII)
            assert argument.keys() & {"type", "anyOf"} and argument["description"]
        for inner, level in _nested(schema):
            assert level <= 10 and not inner.keys() & {"$ref", "oneOf", "allOf"}
            assert "items" in inner or "array" not in inner.get("type", ())
        for record in (call for call in served.catalog.api.calls if call.ordinal in cited[tool.name]):
            name, arguments = served.catalog.arguments(record.request)
            result = served.catalog.call(episode, name, arguments)
            assert name == tool.name
            is_as_recorded = result.answer.exact or result.answer.response == record.response
            assert is_as_recorded or record.request.body.kind == "unknown", record.request
