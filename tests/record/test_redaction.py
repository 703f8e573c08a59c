import base64
import json
from urllib.parse import quote, urlencode

import pytest

from reapipe.record.exchange import Exchange, Message
from reapipe.record.recording import open_recording
from reapipe.record.redaction import Redactor
from tests.support.recording import PASSWORD, TOKEN, entries


def exchange(target="/api", headers=None, sent="", answer="", answer_headers=None, status=200):
    request = Message(tuple((headers or {}).items()), sent.encode())
    response = Message(tuple((answer_headers or {}).items()), answer.encode())
    return Exchange("POST", f"http://notes.test{target}", request, status, response, 1e9, 0.01)


def recorded(har, *exchanges, declared=(), not_secret=()):
    with open_recording(har, Redactor(declared, not_secret)) as recording:
        for seen in exchanges:
            recording.add(seen)
    return har.read_text(encoding="utf-8")


def answers(har):
    return [json.loads(entry["response"]["content"]["text"]) for entry in entries(har)]


@pytest.mark.parametrize(
    "seen",
    [
        exchange(headers={"Authorization": f"Bearer {TOKEN}"}, answer=f"Hello {TOKEN}"),
        exchange(headers={"X-Api-Key": TOKEN}),
        exchange(answer=json.dumps({"note": f"use ghp_{TOKEN}"})),
        exchange(headers={"Authorization": f"Basic {base64.b64encode(f'a:{TOKEN}'.encode()).decode()}"}, sent=TOKEN),
        exchange(headers={"Cookie": f"theme=dark; sid={TOKEN}"}, answer=TOKEN),
        exchange(headers={"Referer": f"http://notes.test/lab?token={TOKEN}"}),
        exchange(answer_headers={"Set-Cookie": f"_app={TOKEN}; Path=/", "Location": f"/next/{TOKEN}"}),
        exchange(f"/api?key={TOKEN}"),
        exchange(sent=json.dumps({"user": {"password": TOKEN}})),
        exchange(sent=f"user%5Bpassword%5D=it's({TOKEN})&next=1"),
        exchange(sent=f'--b\r\nContent-Disposition: form-data; name="password"\r\n\r\n{TOKEN}\r\n--b--\r\n'),
        exchange(answer=json.dumps({"access_token": TOKEN}, indent=2)),
        exchange(answer=f'<input type="hidden" name="_csrf" value="{TOKEN}">'),
    ],
)
def test_a_credential_never_reaches_the_file(har, seen):
    assert TOKEN not in recorded(har, seen)


def test_a_declared_secret_is_replaced_in_every_spelling(har):
    seen = exchange(
        f"/users/{quote(PASSWORD)}?{urlencode({'q': PASSWORD})}",
        sent=json.dumps({"note": f"x{PASSWORD}x"}),
        answer=json.dumps({"said": PASSWORD, "pin": 4711}, ensure_ascii=False),
    )
    text = recorded(har, seen, declared=[PASSWORD, "4711"])
    assert "horse" not in text
    assert "4711" not in text
    assert answers(har)[0].keys() == {"said", "pin"}


def test_a_value_that_turns_out_to_be_a_credential_is_taken_out_of_earlier_entries(har):
    issued = exchange(answer=json.dumps({"sha1": TOKEN}))
    used = exchange(headers={"Authorization": f"token {TOKEN}"}, answer=json.dumps({"sha1": TOKEN}))
    assert TOKEN not in recorded(har, issued, issued, used, issued)
    (stand_in,) = {answer["sha1"] for answer in answers(har)}
    assert (len(stand_in), len(answers(har))) == (len(TOKEN), 4)


def test_a_password_that_is_a_word_is_replaced_only_where_it_is_a_password(har):
    recorded(har, exchange(sent='{"user":"admin","password":"admin"}', answer='{"role":"admin"}'))
    sent = json.loads(entries(har)[0]["request"]["postData"]["text"])
    assert sent["password"] != sent["user"] == answers(har)[0]["role"] == "admin"


def test_what_is_no_secret_stays_as_it_was(har):
    row = {"id": TOKEN, "key": "a1B2c3D4e5F6g7H8", "next_page_token": "Zz9Yy8Xx7Ww6Vv5Uu4", "sync_secret": "q1w2e3r4t5"}
    listed = exchange(answer=json.dumps(row))
    revisited = exchange(f"/api?key={TOKEN}", {"Cookie": f"last_row={TOKEN}"}, answer=json.dumps(row))
    refused = exchange(answer='{"password": "required"}', status=422)
    recorded(har, listed, revisited, refused, not_secret=["sync_secret"])
    assert answers(har) == [row, row, {"password": "required"}]
