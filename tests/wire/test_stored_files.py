"""Uploads keep their name, size and bytes, and a download gives those back."""

import base64

import pytest

from reapipe import jsontext
from reapipe.capture import read_capture
from tests.support.dialects import Copy, is_sure
from tests.support.har import entry, form_data

TYPE = "multipart/form-data; boundary=cut"
FIRST = {"id": 1, "name": "old.txt", "bytes": 9, "note": "kept"}
FILES = (
    ("map.png", "image/png", b"\x89PNG\0\xff" * 5),
    ("counts.csv", "text/csv", b"id,bird\r\n1,wren\r\n2,tit\r\n"),
    ("diary.txt", "text/plain", "Caf\u00e9 at dawn\n".encode()),
)
ZIP = b"PK\3\4\xfe\0\r\n"


def attachments(*, dropped=False, downloaded=True):
    rows = [FIRST]
    yield entry("GET", "/v2/attachments", rows[:])
    for number, (name, media_type, data) in enumerate(FILES, 2):
        rows.append(row := {"id": number, "name": name, "bytes": len(data), "note": f"note {number * 7}"})
        whole, bare = (form_data(note=row["note"], upload=(name, media_type, it)) for it in (data, b""))
        sent = {"sent": bare.decode() if dropped else whole, "request_headers": {"Content-Length": len(whole)}}
        yield entry("POST", "/v2/attachments", row, sent_type=TYPE, status=201, **sent)
        yield entry("GET", "/v2/attachments", rows[:])
        if downloaded:
            yield entry("GET", f"/v2/attachments/{number}/raw", data, media_type=media_type)


@pytest.fixture(scope="module", params=[False, True], ids=["bytes kept", "bytes dropped"])
def copy(request, tmp_path_factory):
    return Copy(tmp_path_factory.mktemp("files"), *attachments(dropped=request.param))


@pytest.mark.parametrize(
    "file",
    [("a.zip", "application/zip", ZIP), ("b.csv", "text/csv", b"x;y\n"), ("c.txt", "text/plain", b"data:;base64,AA")],
    ids=lambda file: file[0],
)
def test_any_file_comes_back_as_it_was_sent(copy, file):
    name, media_type, data = file
    made = copy.http.post("/v2/attachments", data={"note": "note 99"}, files={"upload": (name, data, media_type)})
    assert made.json() | {"id": 0} == {"id": 0, "name": name, "bytes": len(data), "note": "note 99"}
    got = copy.http.get(f"/v2/attachments/{made.json()['id']}/raw")
    assert (got.content, got.headers["content-type"].split(";")[0]) == (data, media_type)
    assert copy.dialects == ["stored-files"]


def test_a_tool_takes_a_file_and_gives_its_bytes(copy, tmp_path):
    episode, encoded = copy.environment.start(), base64.b64encode(ZIP).decode()
    (tool,) = (tool for tool in episode.tools if tool.name == "post_attachments")
    assert "content" in tool.input_schema["properties"]["body"]["properties"]["upload"]["properties"]
    file = {"filename": "a.zip", "content": f"data:application/zip;base64,{encoded}", "size": 1}
    made = episode.call("post_attachments", {"body": {"note": "n", "upload": file}}).body
    assert (made["name"], made["bytes"]) == ("a.zip", len(ZIP))
    got = episode.call("get_attachments_raw_by_id", {"id": made["id"]})
    assert (got.body, got.meta["provenance"]["replay"]["body_encoding"]) == (encoded, "base64")

    (tmp_path / "log.har").write_bytes(jsontext.dumps(episode.har()))
    upload, download = read_capture(tmp_path / "log.har").records
    assert upload.request.body.value["upload"]["content"] == f"data:;base64,{encoded}"
    assert download.response.body.value == encoded


def test_the_size_follows_even_if_no_byte_was_ever_recorded(tmp_path):
    copy = Copy(tmp_path, *attachments(dropped=True, downloaded=False))
    made = copy.http.post("/v2/attachments", data={"note": "note 99"}, files={"upload": ("a.zip", ZIP)})
    assert (made.json()["name"], made.json()["bytes"], copy.dialects) == ("a.zip", len(ZIP), [])


def test_a_file_may_be_the_whole_body(tmp_path):
    rows, calls = [], [entry("GET", "/api/blobs", [])]
    for number, data in enumerate((b"\0one", b"\0and two", b"\0and also three"), 1):
        rows.append({"id": number, "length": len(data)})
        media_type = f"application/x-kind{number}"
        calls.append(entry("POST", "/api/blobs", rows[-1], sent=data, sent_type=media_type, status=201))
        calls += (
            entry("GET", "/api/blobs", rows[:]),
            entry("GET", f"/api/blobs/{number}/data", data, media_type=media_type),
        )
    copy = Copy(tmp_path, *calls)
    made = copy.http.post("/api/blobs", content=ZIP, headers={"content-type": "application/zip"})
    assert (made.json(), is_sure(made)) == ({"id": 1, "length": len(ZIP)}, True)
    assert copy.http.get("/api/blobs/1/data").content == ZIP
    assert copy.episode.call("post_blobs", {"body": {"filename": "a.txt", "content": "hello"}}).body["length"] == 5
    assert copy.gives_back("stored-files")
