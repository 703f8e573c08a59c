"""A build counts the calls that lack a body, and says how to get them."""

import json

import pytest

from tests.support.commands import reapipe
from tests.support.har import entry, write_har
from tests.support.serving import SHOP


def without_request_body(call, **traces):
    request = {name: value for name, value in call["request"].items() if name != "postData"}
    return call | {"request": request | traces} if "postData" in call["request"] else call


def built(folder, *calls):
    report = json.loads(reapipe("build", write_har(folder / "shop.har", *calls), "--json", cwd=folder).stdout)
    return {warning["code"]: warning["message"] for warning in report["warnings"]}, report["coverage"]


@pytest.mark.parametrize("traces", [{"bodySize": 14}, {"postData": {"mimeType": "application/json"}}, {}], ids=str)
def test_lost_request_bodies_are_known_by_any_trace_or_none(read, traces):
    capture = read(*(without_request_body(call, **traces) for call in SHOP))
    assert [record.request.body.kind for record in capture.records].count("unknown") == 3


def test_a_create_that_says_that_it_sent_nothing_lost_nothing(read):
    call = entry("POST", "/api/carts", {"id": 1}, status=201, request_headers={"Content-Length": "0"})
    assert read(call).warnings == ()


def test_the_build_counts_them_and_names_the_cure(tmp_path):
    blank = [entry("GET", f"/api/orders/{number}") for number in (1, 2)]
    warnings, coverage = built(tmp_path, *map(without_request_body, SHOP), *blank)
    assert "no answer for them: 2. Export it again with content" in warnings["no-body"]
    assert ": 3. Nothing is learned from those calls. Export with request bodies" in warnings["request-body-unknown"]
    hints = {gap["tool"]: gap["hint"] for gap in coverage["writes"]["withheld"]}
    assert hints["post_items"].startswith("The HAR lacks the request bodies of POST /api/items. Export it again")
