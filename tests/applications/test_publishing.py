import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.applications.publishing import publishable

SHOP = SimpleNamespace(url="http://127.0.0.1:8000", api_paths=("/api/",), folder=Path("/scratch/shop"))


def saved(path, status=200, media_type="application/json", headers=(), text="", **more):
    shared = {"headers": [{"name": name, "value": "1"} for name in headers], "cookies": [{"name": "sid"}]}
    request = {"method": "GET", "url": SHOP.url + path, "queryString": [], **shared}
    response = {"status": status, "content": {"mimeType": media_type, "text": text}, **shared}
    har = {"log": {"entries": [{"request": request, "response": response, **more}]}}
    return json.loads(publishable(json.dumps(har), SHOP))["log"]["entries"]


@pytest.mark.parametrize("path", ["/pears", "/api/openapi.json", "/api/locales/en.json", "/api/app.js.map"])
def test_what_is_not_an_api_call_is_dropped(path):
    assert not saved(path)


def test_a_page_is_dropped_and_an_error_in_html_is_kept():
    assert not saved("/api/pears", 200, "text/html")
    assert not saved("/api/pears", _resourceType="document")
    assert saved("/api/pears", 404, "text/html")


def test_credentials_and_local_paths_are_removed():
    headers = ("Authorization", "Set-Cookie", "X-XSRFToken", "X-API-Key", "If-Match")
    (entry,) = saved("/api/pears", headers=headers, text="No /scratch/shop/data/pears")
    for message in (entry["request"], entry["response"]):
        assert (message["headers"], message["cookies"]) == ([{"name": "If-Match", "value": "1"}], [])
    assert entry["response"]["content"]["text"] == "No /srv/shop/data/pears"


@pytest.mark.parametrize(("query", "left"), [("?_xsrf=k", ""), ("?a=1&_xsrf=k", "?a=1"), ("?csrf_token=k&a=1", "?a=1")])
def test_a_csrf_token_leaves_the_query(query, left):
    assert saved(f"/api/pears{query}")[0]["request"]["url"] == f"{SHOP.url}/api/pears{left}"


def test_a_token_that_was_issued_gets_a_stand_in():
    (entry,) = saved("/api/tokens", text=json.dumps({"token": "ab" * 16}))
    token = json.loads(entry["response"]["content"]["text"])["token"]
    assert len(token) == 32 and token != "ab" * 16
