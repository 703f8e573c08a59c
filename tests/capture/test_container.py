"""However a HAR is packed or saved, it reads the same; and a file that is no HAR is refused."""

import gzip
import hashlib
import io
import json
import zipfile

import pytest

from reapipe.capture import Limits, attachments, container, read_capture
from reapipe.refusal import Refusal
from tests.support.har import entry, har, write_har

DOCUMENT = har(entry("GET", "/api/café", {"name": "café"}), entry("POST", "/api/notes", "naïve €", sent={"a": 1.5}))
TEXT = json.dumps(DOCUMENT, ensure_ascii=False, indent=1)


def zipped(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def attached(name, request_name=None):
    call = entry("POST", "/api/notes")
    call["response"]["content"] = {"size": 8, "mimeType": "application/json", "_file": name}
    if request_name:
        call["request"]["postData"] = {"mimeType": "application/json", "text": "", "_file": request_name}
    return call


@pytest.fixture
def read_bytes(tmp_path):
    def read(data, **options):
        (path := tmp_path / "any.name").write_bytes(data)
        return read_capture(path, **options)

    return read


FORMS = {
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of utf-16": gzip.compress(TEXT.encode("utf-16")),
    "zip": zipped(**{"har.har": TEXT, "__MACOSX/._har.har": "x", "a.bin": "x"}),
    "zip of one file": zipped(**{"export.json": TEXT}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_capture_of_the_plain_file(read_bytes, form):
    plain = read_bytes(TEXT.encode())
    assert plain.sha256 == hashlib.sha256(TEXT.encode()).hexdigest()
    assert plain.records[1].response.body.value == "naïve €"
    assert read_bytes(FORMS[form]) == plain


def test_windows_1252_gives_the_same_records(read_bytes):
    assert read_bytes(TEXT.encode("cp1252")).records == read_bytes(TEXT.encode()).records


@pytest.mark.parametrize("size", [4, 5, 7, 16, 61])
def test_where_the_pieces_end_does_not_matter(read_bytes, monkeypatch, size):
    data = json.dumps({"n": 1234.5e10, "t": True, **DOCUMENT, "s": "\U0001f600\\", "last": 1234567}).encode()
    expected = read_bytes(data), read_bytes(FORMS["utf-16"])
    monkeypatch.setattr(container, "_CHUNK", size)
    assert (read_bytes(data), read_bytes(FORMS["utf-16"])) == expected


BAD = {
    "is empty": b" \n",
    "is cut short": TEXT.encode()[:-40],
    "not a JSON object": b"2140:9:websocket;0:~",
    "not a HAR: it is not UTF-8": b"\x81\x8d\x90",
    "no list at log.entries": b'{"entries": [], "log": {"entries": 3}}',
    "has no entries": b'{"log": {"entries": []}}',
    "not valid JSON": TEXT.replace('"time"', "time").encode(),
    "More follows": TEXT.encode() * 2,
    "cannot be unpacked": FORMS["gzip"][:-30],
    "not a zip file": FORMS["zip"][:-30],
    "no HAR file in it": zipped(a="", b=""),
    "holds 2 HAR files": zipped(**{"a.har": TEXT, "b.har": TEXT}),
    "nested too deeply": b'{"log": {"entries": [' + b"[" * 200_000,
}


@pytest.mark.parametrize("fault", BAD)
def test_a_bad_file_gets_one_line_with_its_name_its_fault_and_advice(read_bytes, fault):
    with pytest.raises(Refusal, match=fault) as refused:
        read_bytes(BAD[fault])
    assert refused.value.stage == "inspect"
    assert "any.name" in refused.value.cause
    assert refused.value.advice
    assert "\n" not in str(refused.value)


@pytest.mark.parametrize("name", ["absent.har", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(Refusal, match="Cannot read"):
        read_capture(tmp_path / name)


@pytest.mark.parametrize(
    "limit", ["file_bytes", "decompressed_bytes", "entry_bytes", "entries", "records", "kept_bytes"]
)
def test_each_limit_is_refused(read_bytes, limit):
    with pytest.raises(Refusal, match=r"resource_constraint.*the limit of 1 "):
        read_bytes(FORMS["gzip"], limits=Limits(**{limit: 1}))


def test_a_checkpoint_stops_the_reading(read_bytes):
    def stop():
        raise Refusal("inspect", "cancelled", "Stopped.")

    with pytest.raises(Refusal, match="cancelled"):
        read_bytes(TEXT.encode(), checkpoint=stop)


def test_attached_bodies_come_from_the_folder_or_the_zip(tmp_path, read_bytes):
    files = {"answer.json": '{"id": 1}', "sent.json": '{"a": 2}'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    path = write_har(tmp_path / "a.har", attached(*files))
    (record,) = read_capture(path).records
    assert (record.request.body.value, record.response.body.value) == ({"a": 2}, {"id": 1})
    assert [file.name for file in attachments(path)] == list(files)
    packed = zipped(**{f"in/{name}": text for name, text in {**files, "har.har": path.read_text()}.items()})
    assert read_bytes(packed).records == (record,)
    assert attachments(tmp_path / "any.name") == []


@pytest.mark.parametrize("name", ["absent.json", "../outside.json", "{outside}", "link.json", "a\0b", "."])
def test_an_attachment_that_is_not_in_the_folder_is_unknown(tmp_path, name):
    (outside := tmp_path / "outside.json").write_text('{"id": 1}')
    path = write_har(tmp_path / "in" / "a.har", attached(name.format(outside=outside)))
    (path.parent / "link.json").symlink_to(outside)
    capture = read_capture(path)
    assert capture.records[0].response.body.kind == "unknown"
    assert "embed" in {notice.code: notice.message for notice in capture.warnings}["attachment-missing"]
    assert attachments(path) == []
