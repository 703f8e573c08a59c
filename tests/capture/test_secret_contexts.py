"""What a name, a form and a value's use say together. Each secret is drawn at run time, so this file holds none."""

import json
from urllib.parse import urlencode

import pytest

from tests.capture.test_secret_forms import HEX, KEY, UUID, WORD, answers, armoured, b64, listed, written
from tests.support.har import entry


def jwt(page):
    return ".".join(b64(part).rstrip("=") for part in ('{"alg":"HS256"}', f'{{"page":{page}}}', KEY))


def note(text):
    return entry("GET", "/a", {"note": text})


@pytest.mark.parametrize("name", ["after", "before", "cursor", "next_token", "public_key", "use_proxy"])
@pytest.mark.parametrize(
    ("text", "secret"),
    [(f"postgres://app:{WORD}@db:5432/app", WORD), (armoured("PRIVATE KEY", ""), KEY), (f"shpat_{HEX[:32]}", HEX[:32])],
    ids=["dsn", "pem", "vendor"],
)
def test_a_form_outranks_a_name(read, name, text, secret):
    assert secret not in written(read(entry("GET", "/a", {name: text})))
    assert secret not in written(read(note(f"{name}: {text}")))


@pytest.mark.parametrize("name", ["after", "cursor", "sort_key"])
def test_the_user_outranks_a_name(read, name):
    call = entry("GET", f"/a?{name}=acme_{KEY}", {name: f"acme_{KEY}"})
    assert KEY in written(read(call))
    assert KEY not in written(read(call, secret=["acme_*"]))


@pytest.mark.parametrize(
    ("answer", "secret"),
    [
        ({"after": jwt(1)}, jwt(1)),
        ({"public_key": jwt(1)}, jwt(1)),
        ({"cursor": jwt(1), "access_token": jwt(1)}, jwt(1)),
        ({"after": json.dumps({"password": WORD})}, WORD),
        ({"use_api_key": KEY}, KEY),
        ({"single_use_token": HEX}, HEX),
        ({"require_password": WORD}, WORD),
        ({"last_token": KEY}, KEY),
        ({"password_before": WORD}, WORD),
        ({"field": "password", "old_value": WORD, "new_value": WORD + "2"}, WORD),
        ({"fieldName": "password", "before": WORD, "after": WORD + "2"}, WORD),
        ({"changes": {"api_token": {"old": HEX, "new": HEX + "2"}}}, HEX),
        ({"headers": {"Authorization": f"Splunk {UUID}"}}, UUID),
        ({"headers": [["Authorization", f"GenieKey {UUID}"]]}, UUID),
        ({"note": f"curl -H 'Authorization: GenieKey {UUID}' a.test"}, UUID),
        ({"password": f"Madeup {KEY}7"}, "Madeup"),
        ({"hash": f"pbkdf2_sha256$600000${WORD}${KEY}="}, KEY),
        ({"hash": f"scrypt:32768:8:1${WORD}${HEX}"}, HEX),
        ({"hash": f"SCRAM-SHA-256$4096:{WORD}==${KEY}=:{KEY}="}, KEY),
        ({"hash": f"{{SSHA}}{KEY}"}, KEY),
        ({"hash": f"$P${KEY}"}, KEY),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_a_secret_in_this_answer_is_gone(read, answer, secret):
    assert secret not in written(read(entry("GET", "/a", answer)))


def test_a_random_token_that_is_never_used_as_a_cursor_is_listed(read):
    assert f"{KEY[:4]}*" in listed(read(entry("GET", "/audit", {"before": KEY})))


QUERY = "query($c: String) { rows(after: $c) { id } }"
PAGES = {
    "query": lambda cursor, answer: entry("GET", f"/a?after={cursor}", answer),
    "body": lambda cursor, answer: entry("POST", "/a", answer, sent={"after": cursor}),
    "graphql": lambda cursor, answer: entry("POST", "/a", answer, sent={"query": QUERY, "variables": {"c": cursor}}),
}


@pytest.mark.parametrize("way", PAGES)
@pytest.mark.parametrize("name", ["after", "last_token", "endCursor", "next", "marker"])
@pytest.mark.parametrize("cursor", [jwt, lambda page: f"{KEY}{page}"], ids=["jwt", "random"])
def test_cursors_stay_once_one_is_sent_back(read, way, name, cursor):
    capture = read(entry("GET", "/a", {name: cursor(1)}), PAGES[way](cursor(1), {name: cursor(2)}))
    assert (capture.stand_ins, capture.warnings) == ((), ())


@pytest.mark.parametrize(
    "answer",
    [
        {"paging": {"cursors": {"before": jwt(1), "after": KEY}}},
        {"next_token": KEY, "previous_token": KEY[::-1]},
        {"next": f"/a?after={jwt(1)}&last_token={KEY}"},
        {"ref": "main", "before": HEX, "after": HEX[::-1]},
        {"require_password": "if_configured", "use_api_key": "optional"},
        {"field": "title", "old_value": WORD, "new_value": "Made up"},
        {"password": "{password}", "secret": "${DB_SECRET}", "pwd": "/home/ann", "last_password": "2026-01-01"},
        {"note": "f(password=null,1) and {password:false,a:1}"},
        {"key": "PROJ-1234", "license": "Apache-2.0", "sku": "a1b2-c3d4-e5f6", "community": "Gardening club"},
        {"id": UUID, "url": f"https://a.test/webhooks/{UUID}", "link": f"https://a.test/shipping/{UUID[:-1]}1"},
    ],
    ids=lambda answer: "-".join(answer),
)
def test_this_answer_is_neither_changed_nor_listed(read, answer):
    capture = read(entry("GET", "/a", answer))
    assert (capture.stand_ins, capture.warnings) == ((), ())


@pytest.mark.parametrize("sign", "#)(&,<>'")
@pytest.mark.parametrize(
    "text",
    [
        "Server=db;Password={};Pooling=true",
        "Server=db;Pwd={};",
        "docker run -e DB_PASSWORD={} pg",
        "deploy --password {} --force",
        "connect(host=db, password={}) failed",
        "<a><password>{}</password></a>",
    ],
)
def test_a_password_with_a_sign_in_it_is_replaced_whole(read, text, sign):
    capture = read(note(text.format(f"Xk9{sign}{WORD}")))
    assert answers(capture) == [{"note": text.format(*capture.stand_ins)}]


@pytest.mark.parametrize(
    "text", ["/in?password={}#top", "/in?password={}&to=1", "(password={})", "a password={}<br>b", "a password={},b=1"]
)
def test_what_follows_a_password_stays(read, text):
    capture = read(note(text.format(WORD)))
    assert answers(capture) == [{"note": text.format(*capture.stand_ins)}]


@pytest.mark.parametrize(
    "password", [f"{{{WORD}}}", "{madeup2}", "!@#$%^&*()", "1984-03-12", "/madeup", "https://a.test/madeup"]
)
def test_whatever_a_client_sends_as_a_password_is_one(read, password):
    capture = read(entry("POST", "/login", {}, sent={"password": password}))
    assert capture.records[0].request.body.value == {"password": capture.stand_ins[0]}


@pytest.mark.parametrize("password", ["1984-03-12", "/madeup"])
def test_a_date_or_a_path_that_equals_a_password_stays_unless_it_is_declared(read, password):
    call = entry("POST", "/madeup", {"other": password}, sent={"password": password})
    capture = read(call)
    assert (capture.records[0].request.path, answers(capture)) == ("/madeup", [{"other": password}])
    assert answers(read(call, secret=["password"])) != [{"other": password}]


@pytest.mark.parametrize("variable", ["p", "password"])
@pytest.mark.parametrize("way", ["body", "batch", "query"])
def test_a_graphql_variable_goes_by_its_argument(read, way, variable):
    query = f"mutation L(${variable}: String!){{ login(input: {{password:${variable}}}){{id}} }}"
    sent = {"query": query, "variables": {variable: WORD}}
    call = {
        "body": entry("POST", "/graphql", {}, sent=sent),
        "batch": entry("POST", "/graphql", {}, sent=[sent]),
        "query": entry("GET", "/graphql?" + urlencode(sent | {"variables": json.dumps(sent["variables"])}), {}),
    }[way]
    text = written(read(call))
    assert WORD not in text
    assert query in text


def test_a_uuid_that_a_route_issues_is_a_secret(read):
    row = {"id": 3, "value": UUID}
    assert UUID not in written(read(entry("POST", "/tokens", row, sent={"name": "ci"}), entry("GET", "/tokens", [row])))


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("url", "https://a.test/api/webhooks/{}", UUID),
        ("callback_url", "https://a.test/in/{}", UUID),
        ("note", "curl https://hc-ping.test/{}", UUID),
        ("licence", "{}", "MADE1-UP2KE-Y3ABC"),
        ("key", "{}", "mad3-up12-k3y4-ab56"),
        ("note", "Your backup codes are {} and no more", "mad3-up12"),
        ("snmp_community", "{}", "madeupword"),
    ],
)
def test_what_stands_where_a_secret_may_is_listed_for_the_user_to_decide(read, name, text, value):
    call = entry("GET", "/a", {name: text.format(value)})
    assert f"{value[:4]}* ({len(value)} characters)" in listed(read(call))
    assert value not in written(read(call, secret=[name]))
    assert value.isalpha() or value not in written(read(call, secret=[f"{value[:4]}*"]))
    assert not listed(read(call, not_secret=[name]))


def test_the_address_of_a_token_stays(read):
    assert read(entry("GET", "/a", {"token_address": f"0x{HEX}"})).stand_ins == ()
