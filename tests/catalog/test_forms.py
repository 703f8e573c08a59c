"""A form or an upload takes only what it can carry, and stores nothing otherwise."""

import pytest

import reapipe
from tests.support.har import entry, write_har

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data; boundary=X"
PART = (
    '--X\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n'
    "Content-Type: text/plain\r\n\r\n{}\r\n--X--\r\n"
)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    notes, files = [{"id": 11, "subject": "Buy milk"}], [{"id": 21, "filename": "old.txt", "size": 70}]
    entries = [entry("GET", "/api/notes", notes), entry("GET", "/api/files", files)]
    for number, (name, content) in enumerate([("Rent", "due today"), ("Tyres", "change in spring")], 2):
        notes.append({"id": 10 + number, "subject": name})
        files.append({"id": 20 + number, "filename": f"{name}.txt", "size": len(content)})
        entries += [
            entry("POST", "/api/notes", notes[-1], sent=f"subject={name}", sent_type=FORM, status=201),
            entry("POST", "/api/files", files[-1], sent=PART.format(f"{name}.txt", content), sent_type=MULTIPART),
            entry("GET", "/api/notes", notes),
            entry("GET", "/api/files", files),
        ]
    return reapipe.load(write_har(tmp_path_factory.mktemp("forms") / "forms.har", *entries))


@pytest.mark.parametrize(
    ("tool", "body", "error"),
    [
        *((tool, body, "wrong-type") for tool in ("post_notes", "post_files") for body in (5, "x", [1])),
        ("post_notes", {"subject": {"a": 1}}, "invalid-arguments"),
        ("post_notes", {"subject": [{"a": 1}]}, "invalid-arguments"),
        *(("post_files", {"file": file}, "invalid-arguments") for file in (5, True, None, {"name": "a.txt"})),
        ("post_files", {"file": {"content": 5}}, "invalid-arguments"),
        ("post_files", {"file": {"filename": {"a": 1}, "content": "hi"}}, "invalid-arguments"),
        ("post_files", {"file": {"filename": "a.bin", "content": "data:;base64,@@"}}, "invalid-arguments"),
        ("post_files", {"file": "data:image/png;base64,QUJDR"}, "invalid-arguments"),
    ],
)
def test_a_body_of_the_wrong_type_stores_nothing(environment, tool, body, error):
    episode = environment.start()
    result = episode.call(tool, {"body": body})
    assert (result.is_error, result.content.get("error")) == (True, error)
    assert not episode.diff()


@pytest.mark.parametrize(
    ("content", "size"),
    [("@@", 2), ("data:;base64,QUJD\nRA", 4), ("data:;base64,QUJD\u00a0RA==", 4), ("data:;base64,QQ==", 1)],
)
def test_text_and_loosely_spelt_base64_are_uploaded(environment, content, size):
    sent = {"file": {"filename": "a.txt", "content": content, "media_type": None}}
    assert environment.start().call("post_files", {"body": sent}).body["size"] == size


@pytest.mark.parametrize(("given", "sent"), [("QQ", "QQ=="), ("QUI", "QUI="), ("QUJD\u00a0RA==\n", "QUJDRA==")])
def test_a_binary_body_in_loosely_spelt_base64_is_logged_as_its_bytes(tmp_path, given, sent):
    upload = entry("POST", "/api/blobs", {"id": 12, "size": 5}, status=201)
    upload["request"]["postData"] = {"mimeType": "application/octet-stream", "text": "AAEC//4=", "encoding": "base64"}
    listed = entry("GET", "/api/blobs", [{"id": 12, "size": 5}])
    episode = reapipe.load(write_har(tmp_path / "blobs.har", entry("GET", "/api/blobs", []), upload, listed)).start()
    assert episode.call("post_blobs", {"body": given}).status == 201
    assert episode.har()["log"]["entries"][0]["request"]["postData"]["text"] == sent


@pytest.mark.parametrize("field", ["extras[owner]", "extras[colour]", "extras[sizes][]"])
def test_a_field_named_in_brackets_takes_text_as_its_recorded_siblings_did(tmp_path, field):
    notes = [{"id": 11, "extras": {"room": "attic"}}]
    entries = [entry("GET", "/api/notes", notes)]
    for number, owner in enumerate(["mira", "otto"], 12):
        notes.append({"id": number, "extras": {"owner": owner}})
        created = entry("POST", "/api/notes", notes[-1], sent=f"extras[owner]={owner}", sent_type=FORM, status=201)
        entries += [created, entry("GET", "/api/notes", notes)]
    episode = reapipe.load(write_har(tmp_path / "notes.har", *entries)).start()
    assert episode.call("post_notes", {"body": {field: {"a": 1}}}).content["error"] == "invalid-arguments"
    assert not episode.diff()
    assert episode.call("post_notes", {"body": {field: "red"}}).status == 201


def test_a_number_in_a_field_is_sent_as_text(environment):
    assert environment.start().call("post_notes", {"body": {"subject": 7}}).body["subject"] == "7"
