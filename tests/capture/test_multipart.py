import pytest

from reapipe.capture import Limits, multipart
from reapipe.model.exchange import Body
from tests.support.har import entry, form_data

TYPE = "multipart/form-data; boundary=cut"
PNG = b"\x89PNG\0\xff\r"
NOTE = "two\r\n\r\nlines"
NAMED = {"filename": "a.png", "media_type": "image/png"}
WHOLE = NAMED | {"size": 7, "content": "data:;base64,iVBORwD/DQ=="}


def form(data):
    return form_data(note=NOTE, photo=("a.png", "image/png", data))


LENGTH = {"Content-Length": str(len(form(PNG)))}


@pytest.mark.parametrize(
    ("sent", "headers", "file"),
    [
        pytest.param(form(PNG), None, WHOLE, id="base64"),
        pytest.param(form(PNG).decode("latin-1"), LENGTH, WHOLE, id="a character for each byte"),
        pytest.param(form("é\r".encode()).decode(), None, NAMED | {"size": 3, "content": "é\r"}, id="text"),
        pytest.param(form(b"").decode(), LENGTH, NAMED | {"size": 7}, id="dropped, but the length tells the size"),
        pytest.param(form(PNG).decode(errors="replace"), LENGTH, NAMED | {"size": 7}, id="garbled"),
        pytest.param(form(b"").decode(), None, NAMED, id="dropped"),
        pytest.param(form(b"abc").decode().rpartition("c\r\n")[0], None, NAMED, id="cut short"),
        pytest.param(form(b""), {"Content-Length": len(form(b""))}, NAMED | {"size": 0, "content": ""}, id="empty"),
    ],
)
def test_a_file_has_as_much_as_the_recorder_kept(read, sent, headers, file):
    (record,) = read(entry("POST", "/photos", {}, sent=sent, sent_type=TYPE, request_headers=headers)).records
    assert record.request.body == Body("multipart", {"note": NOTE, "photo": file}, "multipart/form-data")


def test_of_the_files_in_params_only_a_text_is_believed(read):
    call = entry("POST", "/photos", {})
    params = [
        {"name": "photo", "fileName": "a.png", "contentType": "image/png", "value": "UE5H"},
        {"name": "notes", "fileName": "a.txt", "contentType": "text/plain", "value": "(binary)"},
        {"name": "notes", "fileName": "b.txt", "contentType": "text/plain", "value": "hi"},
    ]
    call["request"]["postData"] = {"mimeType": TYPE, "params": params}
    fields = read(call).records[0].request.body.value
    assert fields["photo"] == NAMED
    assert [file.get("content") for file in fields["notes"]] == [None, "hi"]


def test_a_file_over_the_limit_keeps_its_size(read):
    call = entry("POST", "/photos", {}, sent=form(PNG * 100), sent_type=TYPE)
    (record,) = read(call, limits=Limits(opaque_body_bytes=100)).records
    assert record.request.body.value["photo"] == NAMED | {"size": 700}


def test_a_secret_within_a_file_is_replaced(read):
    token = "Zq8xK2mP9vL4nR7tW1yB"
    headers = {"Authorization": f"Bearer {token}"}
    capture = read(
        entry("POST", "/photos", {}, sent=form(PNG + token.encode()), sent_type=TYPE, request_headers=headers)
    )
    written, _ = multipart.write(capture.records[0].request.body.value)
    assert PNG + capture.stand_ins[0].encode() in written
    assert "credential-scan-incomplete" in [notice.code for notice in capture.warnings]


def test_a_form_that_is_written_reads_the_same():
    data, _ = multipart.write({"tag": ["a", "b"], "photo": WHOLE})
    assert multipart.read(data, len(data), 100) == [("tag", "a"), ("tag", "b"), ("photo", WHOLE)]
