import base64
import gzip
import json
import re
from urllib.parse import quote, quote_plus

import pytest

from reapipe import jsontext
from reapipe.capture import is_stand_in, mask_stand_ins, read_capture
from reapipe.evidence import seal
from tests.support.har import entry
from tests.support.paths import APPLICATIONS, PIPELINES, capture_of

TOKEN = "q7Zk2Lw9Xv4Bn8Rt5Yc1"
HEX = "9f86d081884c7d659a2feaa0c55ad015"
UUID = "3ba26148-0986-10d2-aa5b-d722975284e0"
JWT = "eyJhbGciOiJub25lIn0.eyJ1c2VyIjoibWFyYSJ9.c2lnbmF0dXJl"
FORM = "application/x-www-form-urlencoded"


def written(capture):
    return seal("inspect", {}, (), capture).bytes.decode()


def answers(capture):
    return [record.response.body.value for record in capture.records]


def basic(pair):
    return {"Authorization": "Basic " + base64.b64encode(pair.encode()).decode()}


PLANTED = {
    "bearer": entry("GET", "/a", {}, request_headers={"Authorization": f"Bearer {TOKEN}"}),
    "basic": entry("GET", "/a", {}, request_headers=basic(f"mara:{TOKEN}")),
    "basic user": entry("GET", "/a", {}, request_headers=basic(f"{TOKEN}:")),
    "key header": entry("GET", "/a", {}, request_headers={"X-Shop-API-KEY": TOKEN}),
    "cookie": entry("GET", "/a", {}, request_headers={"Cookie": f"lang=en; any_name={TOKEN}"}),
    "set-cookie": entry("GET", "/a", {}, headers={"Set-Cookie": f"sid={TOKEN}; Path=/"}),
    "cookie of an asset": entry("GET", "/a.css", "", request_headers={"Cookie": f"session={TOKEN}"}),
    "answer header": entry("GET", "/a", {}, headers={"X-Auth-Token": TOKEN}),
    "userinfo": entry("GET", f"http://mara:{TOKEN}@app.test/a", {}),
    "query": entry("GET", f"/a?apiKey={TOKEN}", {}),
    "oauth code": entry("GET", f"/callback?code={TOKEN}", {}),
    "path": entry("GET", f"/reset-password/{TOKEN}", {}),
    "location": entry("GET", "/a", status=302, headers={"Location": f"/b#access_token={TOKEN}&x=1"}),
    "json sent": entry("POST", "/a", {}, sent={"user": {"password_confirmation": TOKEN}}),
    "json answer": entry("GET", "/a", {"data": [{"refreshToken": TOKEN}]}),
    "list": entry("GET", "/a", {"recovery_codes": [TOKEN]}),
    "wrapped": entry("GET", "/a", {"secret": {"value": TOKEN}}),
    "name and value": entry("GET", "/a", [{"name": "Authorization", "value": f"Token {TOKEN}"}]),
    "random key": entry("GET", "/a", {"key": TOKEN}),
    "form": entry("POST", "/a", {}, sent=f"user%5Bpassword%5D={TOKEN}", sent_type=FORM),
    "bare answer": entry("POST", "/auth/token", TOKEN + "\n"),
    "url in json": entry("GET", "/a", {"url": f"https://app.test/x?a=1&key={TOKEN}"}),
    "url in url": entry("GET", "/a", {"url": "/login?to=" + quote(f"/x?token={TOKEN}&a=1", safe="")}),
    "database url": entry("GET", "/a", {"dsn": f"postgres://app:{TOKEN}@db/app"}),
    "json in json": entry("GET", "/a", {"config": json.dumps({"deep": json.dumps({"token": TOKEN})})}),
    "graphql": entry("POST", "/a", {}, sent={"query": f'mutation {{ login(password: "{TOKEN}") }}'}),
    "events": entry("GET", "/a", f'data: {{"token": "{TOKEN}"}}\n\n', media_type="text/event-stream"),
    "xml": entry("GET", "/a", f"<a><AccessToken>{TOKEN}</AccessToken></a>", media_type="application/xml"),
    "html": entry("POST", "/a", f'<input name="_csrf" value="{TOKEN}">', media_type="text/html"),
    "yaml": entry("GET", "/a", f"a: 1\napi_key: {TOKEN}\n"),
    "binary": entry("GET", "/a", b"\0\xff token=" + TOKEN.encode() + b" \0"),
}


@pytest.mark.parametrize("place", PLANTED)
def test_a_secret_seen_in_one_place_is_gone_from_all(read, place):
    echo = entry("GET", f"/echo/x{TOKEN}?q={TOKEN}", {"note": f"use{TOKEN}now", TOKEN: 1}, headers={"X-Echo": TOKEN})
    assert TOKEN in written(read(echo))
    capture = read(echo, PLANTED[place])
    assert TOKEN not in written(capture)
    (new,) = capture.stand_ins
    assert answers(capture)[0] == {"note": f"use{new}now", new: 1}
    assert (capture.records[0].request.path, capture.records[0].request.query) == (f"/echo/x{new}", (("q", new),))


@pytest.mark.parametrize(
    "secret",
    [
        JWT,
        "ghp_" + TOKEN * 2,
        "AKIA" + TOKEN[:16].upper(),
        f"Bearer {TOKEN}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{TOKEN * 3}\n{TOKEN}==\n-----END RSA PRIVATE KEY-----\n",
    ],
    ids=lambda secret: secret[:6],
)
def test_a_credential_of_a_known_form_needs_no_name(read, secret):
    capture = read(entry("GET", "/a", {"note": f"it is {secret}"}))
    assert not re.search(f"(?i){TOKEN[:16]}|c2lnbmF0dXJl", written(capture))
    assert is_stand_in(answers(capture)[0]["note"])


def test_escaped_spellings_are_replaced_too(read):
    password = 'p@ss w/örd"&9'
    spellings = [quote(password), quote(password, safe=""), quote_plus(password), json.dumps(password)[1:-1]]
    capture = read(entry("POST", "/a", [f"to=%2F{text}!" for text in spellings], sent={"password": password}))
    assert answers(capture) == [[f"to=%2F{capture.stand_ins[0]}!"] * 4]


@pytest.mark.parametrize(
    ("secret", "form"),
    [
        (HEX, "[0-9a-f]{32}"),
        (HEX.upper(), "[0-9A-F]{32}"),
        (TOKEN, "[0-9A-Za-z]{20}"),
        (UUID, "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-8[0-9a-f]{3}-[0-9a-f]{12}"),
        (JWT, r"eyJ\w+\.eyJ\w+\.\w+"),
        (f"sk_live_{TOKEN}", r"sk_live_\w{20}"),
        (f"{HEX[:24]}:{HEX}", "[0-9a-f]{24}:[0-9a-f]{32}"),
        ("dGhp+2lzL2Egc2VjcmV0IQ==", r"\w{22}=="),
        ("1234567890", r"\d{10}"),
        ("admin", r"\w{8}"),
    ],
)
def test_a_stand_in_has_the_format_of_its_secret_and_can_be_recognised(read, secret, form):
    (new,) = read(entry("POST", "/a", {}, sent={"password": secret})).stand_ins
    assert re.fullmatch(form, new)
    assert is_stand_in(new)
    assert not is_stand_in(secret)


def test_stand_ins_depend_on_order_and_not_on_value(read):
    def tokens(*values):
        return answers(read(*(entry("GET", "/a", {"token": value}) for value in values)))

    first, second, third = tokens(HEX, HEX[::-1], HEX)
    assert first == third != second
    assert tokens(HEX[::-1], HEX, HEX[::-1]) == [first, second, third]


def test_texts_that_differ_only_in_stand_ins_mask_alike(read):
    calls = [entry("GET", "/a", {"token": value}) for value in (HEX, HEX[::-1], UUID, UUID[:-1] + "1")]
    one, two, three, four = (f"/x?id={HEX}&to=%2F{new}" for new in read(*calls).stand_ins)
    assert mask_stand_ins(one) == mask_stand_ins(two) != mask_stand_ins(two.replace(HEX, HEX[::-1]))
    assert mask_stand_ins(three) == mask_stand_ins(four)


def test_a_common_password_is_replaced_only_where_it_is_one(read):
    user = {"login": "admin", "key": "admin", "url": "/admin/users", "pin_count": 1234}
    login = entry("POST", "/admin/login", user, sent={"user": "admin", "password": "admin", "pin": 1234})
    capture = read(login, entry("GET", "/a", {"next": "/in?user=admin&password=admin"}))
    password, pin = capture.stand_ins
    assert capture.records[0].request.body.value == {"user": "admin", "password": password, "pin": int(pin)}
    assert answers(capture) == [user, {"next": f"/in?user=admin&password={password}"}]
    assert capture.records[0].request.path == "/admin/login"


def test_a_short_password_is_not_found_inside_a_word(read):
    capture = read(entry("POST", "/a", ["abc123", "is abc123.", "9fabc12300"], sent={"password": "abc123"}))
    (new,) = capture.stand_ins
    assert answers(capture) == [[new, f"is {new}.", "9fabc12300"]]


@pytest.mark.parametrize(
    "answer",
    [
        {"next_page_token": "eyJvZmZzZXQiOiA0fQ==", "nextToken": TOKEN, "cursor": JWT, "continuationToken": HEX},
        {"next": f"/a?page_token={TOKEN}&cursor={JWT}"},
        {"tags": [{"key": HEX, "value": "x"}, {"key": "accuracy"}]},
        {"id": HEX, "uuid": UUID, "sha": HEX[::-1], "slug": "my-secret-plan-2026", "key": "PROJ-1234"},
        {"sessions": [{"id": UUID}], "session_id": UUID},
        {"key": "featureFlagForNewEditor2", "object_key": HEX, "file_key": f"uploads/{HEX}.png"},
        {"token": "2026-01-01T00:00:00Z", "token_type": "Bearer", "token_url": "https://a.test/t", "max_tokens": 4096},
        {"password_changed_at": "2026-01-01", "has_password": "yes1", "secret": True, "password": "********"},
        {"password": "Forgot your password?", "secret": "", "token": "hello", "code": "INVALID_PARAMETER_VALUE"},
        {"message": "password: too short, token: missing", "author": TOKEN, "keyboard": HEX},
        {"name": "task-list-for-the-new-office-move", "remote": "ssh://git@app.test:22/a.git"},
    ],
    ids=lambda answer: next(iter(answer)),
)
def test_what_only_resembles_a_secret_stays(read, answer):
    capture = read(entry("GET", "/a", answer, request_headers={"Cookie": f"last_seen={UUID}; lang=en-US"}),
                   entry("GET", f"/b/{UUID}", {}))  # fmt: skip
    assert (answers(capture)[0], capture.stand_ins) == (answer, ())


def test_a_complaint_about_a_password_stays(read):
    assert answers(read(entry("POST", "/a", {"password": ["too_short"]}, status=422))) == [{"password": ["too_short"]}]


def test_a_session_cookie_is_a_secret_even_when_it_is_also_an_id(read):
    assert HEX not in written(read(entry("GET", "/a", {"id": HEX}, request_headers={"Cookie": f"session={HEX}"})))


def test_the_user_can_declare_what_is_and_is_not_a_secret(read):
    answer = {"socialNumber": "078-05-1120", "vault": {"a": ["blue", 77_001]}, "token": TOKEN, "colour": "blue"}
    capture = read(entry("GET", "/a", answer), secret=["social_number", "vault"], not_secret=["token"])
    social, word, number = capture.stand_ins
    assert answers(capture) == [answer | {"socialNumber": social, "vault": {"a": [word, int(number)]}}]


@pytest.mark.parametrize("keep", [False, True])
def test_the_warning_lists_places_and_never_values(read, keep):
    capture = read(entry("GET", f"/a?token={HEX}", {HEX: {"a/b": [{"secret": TOKEN}] * 30}}), keep_secrets=keep)
    (notice,) = capture.warnings
    assert notice.code == "credential-named-members"
    assert "record 0 query /token, " in notice.message
    assert "/a~1b/0/secret" in notice.message
    assert notice.message.endswith(" and 12 more.")
    assert HEX not in notice.message
    assert TOKEN not in notice.message
    assert (TOKEN in written(capture), "KEPT" in notice.message) == (keep, keep)


def test_a_binary_body_is_reported_as_not_fully_searched(read):
    (notice,) = read(entry("GET", "/export", b"PK\3\4\0")).warnings
    assert notice.code == "credential-scan-incomplete"
    assert "record 0 response" in notice.message


@pytest.mark.parametrize("application", APPLICATIONS)
def test_nothing_but_secrets_changes_in_the_examples(application):
    real = {"ghost": r"(?<=&key=)[0-9a-f]{64}", "n8n": r"correct-horse-9|U2FsdGVk[\w+/=]+"}.get(application, "(?!)")
    kept, scrubbed = (read_capture(capture_of(application), keep_secrets=keep) for keep in (True, False))
    before, after = (
        jsontext.dumps(seal("inspect", {}, (), capture).result["records"]).decode() for capture in (kept, scrubbed)
    )
    secrets = dict.fromkeys(re.findall(real, before))
    for secret, new in zip(secrets, scrubbed.stand_ins, strict=True):
        before = before.replace(secret, new)
    assert before == after


@pytest.mark.parametrize("application", APPLICATIONS)
def test_the_examples_carry_no_credential_header(application):
    paths = list((PIPELINES / application).glob("*.har.gz"))
    entries = [raw for path in paths for raw in json.loads(gzip.decompress(path.read_bytes()))["log"]["entries"]]
    messages = [raw[side] for raw in entries for side in ("request", "response")]
    headers = [h for m in messages for h in m["headers"] if re.search("(?i)authorization|cookie|api-key", h["name"])]
    assert len(paths) >= 5
    assert not any(pair["value"] for pair in headers + [cookie for m in messages for cookie in m["cookies"]])
