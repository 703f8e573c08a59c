import pytest

from reapipe.model.exchange import Body, Record, Request, Response
from tests.support.har import entry

LEFT_OUT = [
    ("malformed", {}),
    ("malformed", entry("GET", "http://[broken/", {})),
    ("malformed", entry("GET", "http://app.test:port/", {})),
    ("malformed", entry("GET /", "/api", {})),
    ("not-http", entry("GET", "data:application/json,{}", {})),
    ("not-http", entry("GET", "blob:http://app.test/1", {})),
    ("not-http", entry("GET", "chrome-extension://abc/x.json", {})),
    ("not-http", entry("CONNECT", "http://app.test:443")),
    ("websocket", entry("GET", "wss://app.test/events", status=101)),
    ("websocket", entry("GET", "/events", status=101)),
    ("no-response", entry("GET", "/api", status=0)),
    ("no-response", entry("GET", "/api", {}, status=-1)),
    ("no-response", entry("GET", "/api", response=None)),
    ("preflight", entry("OPTIONS", "/api", request_headers={"Access-Control-Request-Method": "PUT"})),
    ("binary-rpc", entry("POST", "/v1.Notes/List", b"\0\0\0\1\x08", media_type="application/grpc-web+proto")),
    ("cached-without-body", entry("GET", "/api", status=304)),
    ("ui-page-or-asset", entry("GET", "/", "<!DOCTYPE html><p>Hello", media_type="text/html")),
    ("ui-page-or-asset", entry("GET", "/app.js", "[1].map(f)", media_type="text/javascript")),
    ("ui-page-or-asset", entry("GET", "/app.js.map", {"version": 3})),
    ("ui-page-or-asset", entry("GET", "/theme", "[hidden]{display:none}", media_type="text/css")),
    ("ui-page-or-asset", entry("GET", "/avatar/1", b"\x89PNG", media_type="image/png")),
    ("ui-page-or-asset", entry("GET", "/a.woff2", b"wOF2\0")),
    ("ui-page-or-asset", entry("GET", "/download", b"\0" * 20_000)),
    ("ui-page-or-asset", entry("GET", "/licences", "x" * 300_000, media_type="text/html")),
]


@pytest.mark.parametrize(("reason", "odd"), LEFT_OUT, ids=[reason for reason, _ in LEFT_OUT])
def test_an_odd_entry_is_counted_under_its_reason_and_stops_nothing(read, reason, odd):
    capture = read(odd, entry("GET", "/api/things", []))
    assert (capture.entries, capture.skipped) == (2, {reason: 1})
    assert [(record.ordinal, record.request.path) for record in capture.records] == [(0, "/api/things")]


def test_sockets_and_binary_calls_are_explained(read):
    messages = {notice.code: notice.message for notice in read(*(odd for _, odd in LEFT_OUT)).warnings}
    assert "not simulated" in messages["websocket"]
    assert "JSON" in messages["binary-rpc"]


@pytest.mark.parametrize(
    ("call", "value"),
    [
        (entry("GET", "/api/contents/app.js", {"size": 1}), {"size": 1}),
        (entry("GET", "/api/things", {"a": 1}, media_type="text/javascript"), {"a": 1}),
        (entry("GET", "/api/ping", "pong", media_type="text/html"), "pong"),
        (entry("GET", "/api/x", "<pre>Cannot GET</pre>", media_type="text/html", status=404), "<pre>Cannot GET</pre>"),
        (entry("POST", "/api/markdown", "<p>Hi</p>", media_type="text/html"), "<p>Hi</p>"),
        (entry("POST", "/login", "<html>" + "x" * 20_000, media_type="text/html"), None),
        (entry("OPTIONS", "/api/things", {"actions": []}), {"actions": []}),
    ],
)
def test_api_calls_that_resemble_assets_are_kept(read, call, value):
    assert [record.response.body.value for record in read(call).records] == [value]


def test_loose_structure_is_accepted(read):
    request = {"method": "get", "url": "HTTP://App.Test:80", "headers": {"Prefer": ["a", "b"]}, "cookies": {}}
    response = {"status": "200", "headers": [None, {"name": "X-Total", "value": 3}], "content": None}
    (record,) = read({"request": request, "response": response, "startedDateTime": None, "time": None}).records
    expected = Request("GET", "/", headers=(("prefer", "a, b"),))
    assert record == Record(0, "http://app.test", expected, Response(200, (("x-total", "3"),)))


def test_urls_keep_repeats_brackets_and_the_plus_in_a_path(read):
    (record,) = read(entry("GET", "https://u:p@[::1]:8443/a+b/c%2Fd/é f?id=1&id=2&page[size]=a+b&flag#top", {})).records
    assert (record.origin, record.request.path) == ("https://[::1]:8443", "/a+b/c%2Fd/%C3%A9%20f")
    assert record.request.query == (("id", "1"), ("id", "2"), ("page[size]", "a b"), ("flag", ""))


def test_every_origin_is_counted_busiest_first(read):
    asset = entry("GET", "https://cdn.test/a.png", b"\x89", media_type="image/png")
    origins = read(entry("GET", "/api", {}), asset, asset).origins
    assert list(origins.items()) == [("https://cdn.test", 2), ("http://app.test", 1)]


def test_only_headers_that_say_something_are_kept(read):
    asked = {":path": "/", "If-Match": '"1"', "If-None-Match": '"2"', "Accept-Version": "v5", "X-Api-Key": "k"}
    said = {"X-Total-Count": "8", "Link": "</a>;\r\n rel=next", "ETag": '"1"', "X-Shop": "main"}
    noise = [":status", "Date", "Cache-Control", "Set-Cookie", "X-Frame-Options", "X-CSRF-Token", "X-Request-Id", "a b"]
    first, second = read(
        entry("PUT", "/api", {}, request_headers=asked, headers=said | dict.fromkeys(noise, "1")),
        entry("PUT", "/api", {}, request_headers={"If-None-Match": "*"}),
    ).records
    assert first.request.headers == (
        ("if-match", '"1"'),
        ("if-none-match", '"2"'),
        ("accept-version", "v5"),
        ("reapipe-user", "user-1"),
    )
    assert second.request.headers == (("if-none-match", "*"),)
    kept = {"x-total-count": "8", "link": "</a>;  rel=next", "etag": '"1"', "x-shop": "main"}
    assert dict(first.response.headers) == kept


@pytest.mark.parametrize("call", [entry("HEAD", "/api", {}), entry("DELETE", "/api", "x", status=204)])
def test_head_and_204_have_no_body(read, call):
    assert read(call).records[0].response.body == Body()


def test_a_redirect_keeps_its_status_and_target(read):
    call = entry("GET", "/old", "<a>Moved</a>", media_type="text/html", status=302)
    call["response"]["redirectURL"] = "/new"
    assert read(call).records[0].response == Response(302, (("location", "/new"),))


def test_records_are_ordered_by_instant_and_then_as_in_the_file(read):
    times = {
        "/d": "2026-01-01T09:00:00-02:00",
        "/e": None,
        "/b": "2026-01-01T12:00:00+02:00",
        "/c": "2026-01-01T10:00:00",
        "/a": "Thu, 01 Jan 2026 09:59:59 GMT",
    }
    records = read(*(entry("GET", path, {}, startedDateTime=time) for path, time in times.items())).records
    assert [record.request.path for record in records] == ["/a", "/b", "/c", "/d", "/e"]
    assert [record.ordinal for record in records] == [0, 1, 2, 3, 4]
    assert (records[1].started, records[1].seconds) == (1767261600, 0.005)
