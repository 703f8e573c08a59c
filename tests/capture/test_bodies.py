import base64
import gzip
import json
import zlib

import brotli
import pytest

from reapipe.capture import Limits
from reapipe.model.exchange import Body
from tests.support.har import entry

JSON = "application/json"
FORM = "application/x-www-form-urlencoded"
PACKED = gzip.compress(b'{"a": 1}', mtime=0)


def b64(data):
    return base64.b64encode(data).decode()


def answering(content, headers=None):
    call = entry("POST", "/api/things", headers=headers)
    call["response"]["content"] = {"mimeType": JSON, **content}
    return call


def sending(post_data, **members):
    call = entry("POST", "/api/things", {})
    call["request"] |= {"postData": post_data, **members}
    return call


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        ({"text": b64(b'{"a": 1}'), "encoding": "base64"}, None),
        ({"text": b64(b'{"a": 1}').rstrip("="), "encoding": "BASE64"}, None),
        ({"text": '{"a": 1}', "encoding": "utf-8"}, None),
        ({"text": '\ufeff{"a": 1}'}, None),
        ({"text": {"a": 1}}, None),
        ({"text": '{"a": 1}', "encoding": "base64"}, None),
        ({"text": '{"a": 1}'}, "br"),
        ({"text": '{"a": 1}', "size": 9000}, "gzip"),
        ({"text": b64(PACKED), "encoding": "base64"}, "gzip"),
        ({"text": b64(PACKED), "encoding": "base64"}, None),
        ({"text": b64(zlib.compress(b'{"a": 1}')), "encoding": "base64"}, "deflate"),
        ({"text": b64(zlib.compress(b'{"a": 1}', wbits=-15)), "encoding": "base64"}, "deflate"),
        ({"text": b64(brotli.compress(b'{"a": 1}')), "encoding": "base64"}, "br"),
        ({"text": json.dumps([brotli.compress(b'{"a": 1}').hex()])}, "br"),
        ({"text": json.dumps([PACKED[:9].hex(), PACKED[9:].hex()])}, "gzip"),
        ({"text": json.dumps([b64(PACKED[:8]), b64(PACKED[8:])]), "encoding": "base64"}, "gzip"),
        ({"text": '{"a": 1}', "mimeType": "text/html"}, None),
        ({"text": '{"a": 1}', "mimeType": None}, None),
    ],
)
def test_json_is_found_however_it_was_stored(read, content, encoding):
    (record,) = read(answering(content, encoding and {"Content-Encoding": encoding})).records
    assert (record.response.body.kind, record.response.body.value) == ("json", {"a": 1})
    assert record.response.headers == ()


@pytest.mark.parametrize(
    ("text", "media_type", "expected"),
    [
        ("ok", "text/plain", Body("text", "ok", "text/plain")),
        ("42", "text/plain", Body("text", "42", "text/plain")),
        ("42", JSON, Body("json", 42, JSON)),
        ("null", JSON, Body("json", None, JSON)),
        ("Not found", JSON, Body("text", "Not found", JSON)),
        ('["ab", "cd"]', JSON, Body("json", ["ab", "cd"], JSON)),
        (")]}'\n[1]", JSON, Body("json", [1], JSON, ")]}'\n")),
        ("while(1);{}", "text/javascript", Body("json", {}, "text/javascript", "while(1);")),
        ('{"a":1}\n', "application/x-ndjson", Body("text", '{"a":1}\n', "application/x-ndjson")),
        ('{"a":1}\n{"a":2}\n', JSON, Body("text", '{"a":1}\n{"a":2}\n', JSON)),
        ("data: 1\n\n", "text/event-stream", Body("text", "data: 1\n\n", "text/event-stream")),
        ('[123456789012345678901, NaN, "\\ud83d"]', JSON, Body("json", [123456789012345678901, None, "\ufffd"], JSON)),
        ('["\ud83d"]', JSON, Body("json", ["\ufffd"], JSON)),
        (b"%PDF\x00\xff", "application/pdf", Body("binary", b64(b"%PDF\x00\xff"), "application/pdf")),
        (None, JSON, Body("unknown", media_type=JSON)),
        (None, "text/plain", Body()),
    ],
    ids=ascii,
)
def test_the_bytes_decide_what_a_body_is(read, text, media_type, expected):
    call = entry("GET", "/api/things", text, media_type=media_type, headers={"content-encoding": "gzip"})
    assert read(call).records[0].response.body == expected


@pytest.mark.parametrize(
    "content",
    [
        {"size": 120},
        {"size": -1},
        {"size": 120, "text": ""},
        {"text": '{"items": [{"id": 1}, {"i'},
        {"size": 2_000_000, "text": "a,b\n" * 99, "mimeType": "text/csv"},
        {"text": b64(PACKED[:-9]), "encoding": "base64"},
        {"text": "[" * 101 + "]" * 101},
        {"text": "[" * 9000 + "]" * 9000},
        {"text": b64(gzip.compress(b" " * 99_999 + b"{}", mtime=0)), "encoding": "base64"},
    ],
    ids=lambda content: str(content)[:40],
)
def test_a_missing_cut_or_oversized_answer_is_unknown_not_empty(read, content):
    capture = read(answering(content), limits=Limits(body_bytes=50_000))
    assert capture.records[0].response.body.kind == "unknown"
    assert [notice.code for notice in capture.warnings] == ["response-body-unknown"]


@pytest.mark.parametrize(
    ("encoding", "data"), [("zstd", b"(\xb5/\xfd\0"), ("br", brotli.compress(b"a" * 10**6))], ids=len
)
def test_what_cannot_be_decompressed_is_unknown(read, encoding, data):
    call = answering({"text": b64(data), "encoding": "base64"}, {"Content-Encoding": encoding})
    assert read(call, limits=Limits(body_bytes=50_000)).records[0].response.body.kind == "unknown"


def test_nesting_up_to_the_limit_is_kept(read):
    assert read(answering({"text": "[" * 100 + "]" * 99 + ",[]]"})).records[0].response.body.kind == "json"


def test_a_request_body_that_was_left_out_is_unknown(read):
    capture = read(sending(None, bodySize=17), sending({"mimeType": "", "text": ""}, bodySize=0))
    assert [record.request.body.kind for record in capture.records] == ["unknown", "empty"]
    assert [notice.code for notice in capture.warnings] == ["request-body-unknown"]


PARAMS = [{"name": "tag", "value": "a b"}, {"name": "tag", "value": "é"}, {"name": "n", "value": "1+1"}]
ENCODED = [{"name": "tag", "value": "a+b"}, {"name": "tag", "value": "%C3%A9"}, {"name": "n", "value": "1%2B1"}]
FORM_TEXT = "tag=a+b&tag=%C3%A9&n=1%2B1"


@pytest.mark.parametrize(
    "post_data",
    [
        {"text": FORM_TEXT},
        {"params": PARAMS},
        {"text": FORM_TEXT, "params": ENCODED},
        {"text": FORM_TEXT, "mimeType": None},
        {"text": b64(FORM_TEXT.encode()), "encoding": "base64"},
    ],
)
def test_a_form_has_the_same_fields_wherever_they_were_written(read, post_data):
    (record,) = read(sending({"mimeType": FORM, **post_data})).records
    assert record.request.body == Body("form", {"tag": ["a b", "é"], "n": "1+1"}, FORM)


def test_json_in_the_text_beats_bogus_params(read):
    post_data = {"mimeType": FORM, "text": '{"a": "b=c"}', "params": [{"name": '{"a": "b', "value": 'c"}'}]}
    assert read(sending(post_data)).records[0].request.body.value == {"a": "b=c"}


@pytest.mark.parametrize(
    ("text", "media_type", "value"),
    [("true", JSON, True), ("1234", JSON, 1234), ("Not found", JSON, "Not found"), ("Done", "text/plain", "Done")],
)
def test_a_short_answer_that_is_only_labelled_base64_is_taken_as_it_is(read, text, media_type, value):
    call = answering({"text": text, "encoding": "base64", "mimeType": media_type, "size": len(text)})
    assert read(call).records[0].response.body.value == value


@pytest.mark.parametrize("media_type", ["application/xml", "text/csv", "application/x-ndjson", "text/event-stream"])
def test_a_text_that_holds_rows_may_be_as_large_as_json(read, media_type):
    text = "one row\n" * 50_000
    calls = (
        entry("GET", "/rows", text, media_type=media_type),
        entry("PUT", "/rows", sent=text, sent_type=media_type, status=204),
    )
    got, put = read(*calls, limits=Limits(opaque_body_bytes=1000, download_bytes=0)).records
    assert got.response.body == put.request.body == Body("text", text, media_type)
