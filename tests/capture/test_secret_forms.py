"""Made-up secrets in every form that is known to be found. Each is drawn at run time, so this file holds none."""

import base64
import html
import json
import random
import re
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from urllib.parse import quote

import pytest

from reapipe.capture import read_capture
from reapipe.evidence import seal
from tests.support.har import entry
from tests.support.paths import ROOT

DRAW = random.Random(12)


def drawn(length, alphabet=ascii_letters + digits):
    return "".join(DRAW.choices(alphabet, k=length))


def b64(text):
    return base64.b64encode(text.encode()).decode()


def written(capture):
    return seal("inspect", {}, (), capture).bytes.decode()


def answers(capture):
    return [record.response.body.value for record in capture.records]


def listed(capture):
    return "".join(notice.message for notice in capture.warnings if notice.code == "possible-secrets")


def armoured(kind, head):
    return f"-----BEGIN {kind}-----\n{head}{KEY * 2}\n{KEY}\n-----END {kind}-----\n"


WORD, KEY, HEX = drawn(5) + "7" + drawn(5), drawn(32), drawn(40, "0123456789abcdef")
SHORT = "a1b2C3d4e"
UUID = "3ba26148-0986-10d2-aa5b-d722975284e0"

TEXTS = {
    "slash in a password": f"postgres://app:x/{WORD}@db.test/app",
    "at in a password": f"https://app:x@{WORD}@db.test/@scope/a",
    "both in a password": f"amqp://app:x@y/{WORD}@db.test/app",
    "no user": f"redis://:{WORD}@db.test:6379/0",
    "token as user": f"https://{HEX}@git.test/a.git",
    "token and a dummy": f"https://{HEX}:x-oauth-basic@git.test/a.git",
    "go dsn": f"app:{WORD}@tcp(db:3306)/app",
    "no scheme": f"app:{WORD}@db.test:5432/app",
    "address as user": f"smtp://ann@a.test:{WORD}@smtp.test:587",
    "odbc": f"Uid=app;Pwd={{{WORD}}};",
    "pair in a line": f'env: [{{"name": "DB_PASSWORD", "value": "{WORD}"}}]',
    "pair of arguments": f"ParameterKey=DBPassword,ParameterValue={WORD}",
    "hash": f"ann:$2b$12${KEY}",
    "html field": f'<input type="password" id="a" value="{WORD}">',
    "key after a version": f"https://rpc.test/v3/{HEX}",
    "oracle": f"jdbc:oracle:thin:app/{WORD}@db:1521:app",
    "ini": f"[db]\npassword   = x#;{WORD}\n",
    "env": f"A=1\nexport SMTP_PASS=a&b){WORD}\n",
    "toml": f'[db]\npassword  = "a b {WORD}"\n',
    "yaml block": f"db:\n  password: |\n    {WORD}\n",
    "yaml pair": f"env:\n- name: DB_PASSWORD\n  value: {WORD}\n",
    "php": f"['password' => '{WORD}']",
    "call": f"define('DB_PASSWORD', '{WORD}');",
    "flag": f"deploy --db-password {WORD} --force",
    "flag with equals": f"deploy --password={WORD} --force",
    "curl": f"curl -u app:{WORD} https://a.test",
    "mysql": f"mysql -u app -p{WORD} shop",
    "sql": f"CREATE USER app IDENTIFIED BY '{WORD}';",
    "netrc": f"machine a.test login app password {WORD}",
    "sentence": f"Your password is {WORD}.",
    "npmrc": f"//registry.test/:_authToken={UUID[:24]}{HEX[:12]}",
    "xml attribute": f'<wsse:Password Type="text">{WORD}</wsse:Password>',
    "xml pair": f"<property><name>db.password</name><value>{WORD}</value></property>",
    "cdata": f"<password><![CDATA[{WORD}]]></password>",
    "pair in json": json.dumps([{"value": WORD, "name": "DB_PASSWORD"}]),
    "html-escaped json": html.escape(json.dumps({"password": WORD})),
    "percent-encoded json": "/a?state=" + quote(json.dumps({"password": WORD})),
    "percent-encoded url": "/a?db=" + quote(f"mysql://app:{WORD}@db/app", safe=""),
    "pgp": armoured("PGP PRIVATE KEY BLOCK", "Version: 2\nComment: https://a.test\n\n"),
    "encrypted pem": armoured("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,00FF\n\n"),
    "putty": f"PuTTY-User-Key-File-3: ssh-rsa\nPrivate-Lines: 2\n{KEY * 2}\n{KEY}\nPrivate-MAC: 00",
    "webhook host": f"https://hooks.chat.test/services/T01/B01/{KEY}",
    "webhook path": f"https://chat.test/api/webhooks/1234567890/{HEX}",
    "invitation": f"Join at https://app.test/invite/{HEX}.",
    "prefix that says so": f"whsec_{KEY}",
    "bot": f"https://api.chat.test/bot123456789:{KEY}/getMe",
    "markdown label": f"**Password:** `{WORD}`",
    "html label": f"<p><b>Password</b>: <code>{WORD}</code></p>",
    "html row": f"<tr><th>Password</th> <td>{WORD}</td></tr>",
    "pgpass": f"# production\ndb.test:5432:shop:app:{WORD}\n*:*:*:ann:x\\:{WORD}\ndb:5432:*:bo:{WORD}2\n",
    "proxy": f"10.0.0.7:3128:app:{WORD}",
    "wi-fi": f"WIFI:T:WPA;S:Shop\\;2;P:a b\\;{WORD};H:false;;",
    "german label": f"Benutzer: ann\nDatenbankpasswort: {WORD}",
    "german sentence": f"Ihr Kennwort lautet {WORD}.",
    "french label": f"Mot de passe : {WORD}",
    "russian label": f"Пароль: {WORD}",
    "chinese label": f"您的密码\N{FULLWIDTH COLON}{WORD}",
    "short key of a webhook": f"https://hooks.chat.test/catch/1234567/{SHORT}/",
    "mark with a full stop": f"ya29.{KEY}-{KEY}",
    "mark in capitals": f"GOCSPX-{KEY[:28]}",
    "vendor's exact format": f"(shpat_{HEX[:32]})",
    "vendor's prefix": f"hf_{KEY}",
    "vendor's infix": f"use {HEX[:14]}.atlasv1.{KEY}{KEY[::-1]} here",
    "vendor's prefix in capitals": "SK" + HEX[:32],
}
CALLS = {
    "below secrets": entry("GET", "/a", {"db": WORD, "secrets": {"prod": {"db": WORD}}}),
    "two-item list": entry("GET", "/a", {"headers": [["Authorization", f"Basic {KEY}"]]}),
    "arguments": entry("GET", "/a", {"args": ["-v", "--password", WORD]}),
    "names in other languages": entry("GET", "/a", {"contraseña": WORD, "senhaDoBanco": KEY, "apiSchlüssel": HEX}),
    "short key in a path": entry("POST", f"/webhook/{SHORT}", {}),
    "column": entry("GET", "/a", {"columns": ["user", {"name": "password"}], "rows": [["ann", WORD]]}),
    "inside a token": entry("GET", "/a", {"token": b64(f"2|{HEX}"), "note": f"see {HEX}"}),
    "qualified name": entry("GET", "/a", {"smtp_password_encrypted": WORD}),
    "name goes on": entry("GET", "/a", {"passwordForReplica": WORD, "API_KEY_SHOP": HEX}),
    "flagged": entry("GET", "/a", [{"key": "DB", "value": WORD, "masked": True}]),
    "kubernetes": entry("GET", "/a", {"kind": "Secret", "data": {"db": WORD}}),
    "jwk": entry("GET", "/a", {"kty": "EC", "d": HEX}),
    "store of secrets": entry("PUT", "/secret/data/shop", {}, sent={"data": {"db": WORD}}),
    "issued as a value": entry("POST", "/apps/1/regenerate", {"value": HEX}, sent={}),
    "webhook by its name": entry("GET", "/a", {"webhook_url": f"https://a.test/in/{HEX}"}),
    "issued": entry("POST", "/users/ann/tokens", {"id": 1, "sha1": HEX}, sent={"name": "ci"}),
    "key before any collection": entry("GET", f"/v3/{HEX}/rates", {}),
    "key in a path": entry("POST", f"/trigger/door/with/key/{KEY}", {}),
    "vendor's key in a path": entry("GET", f"/check/npm_{KEY}abcd", {}),
    "vendor's key as an id": entry("GET", "/a", {"id": "shpat_" + HEX[:32]}),
}


@pytest.mark.parametrize("form", [*TEXTS, *CALLS])
def test_a_secret_of_this_form_is_gone(read, form):
    capture = read(CALLS.get(form) or entry("GET", "/a", {"note": TEXTS[form]}))
    assert not re.search(f"{WORD}|{KEY[:28]}|{HEX[:12]}|{SHORT}", written(capture))
    assert not listed(capture)


def test_only_the_secret_within_a_text_changes(read):
    capture = read(entry("GET", "/a", [TEXTS[form] for form in ("at in a password", "ini", "webhook host")]))
    url, ini, hook = capture.stand_ins
    assert answers(capture)[0] == [
        f"https://app:{url}@db.test/@scope/a",
        f"[db]\npassword   = {ini}\n",
        f"https://hooks.chat.test/services/T01/B01/{hook}",
    ]


def test_a_secret_in_base64_is_replaced_there(read):
    capture = read(entry("GET", "/a", {"content": b64(f"DEBUG=1\nDB_PASSWORD={WORD}\n")}))
    assert answers(capture) == [{"content": b64(f"DEBUG=1\nDB_PASSWORD={capture.stand_ins[0]}\n")}]


SETTINGS = b64(f"DEBUG=1\nDB_PASSWORD={WORD}\nA=1\n")


@pytest.mark.parametrize(
    "call",
    [
        entry("GET", "/a", {"file": json.dumps({"content": SETTINGS})}),
        entry("GET", "/a", {"file": f"data:\n  settings: {SETTINGS}\n"}),
        entry("GET", "/a", {"url": f"https://a.test/open?state={SETTINGS}&tab=1"}),
        entry("GET", "/a", {SETTINGS: [SETTINGS]}),
        entry("GET", f"/state/{SETTINGS}?state={SETTINGS}", {}),
    ],
    ids=["json in a text", "yaml", "link", "member's name", "path and query"],
)
def test_base64_is_opened_wherever_it_stands(read, call):
    capture = read(call)
    assert SETTINGS not in written(capture)
    assert b64(f"DEBUG=1\nDB_PASSWORD={capture.stand_ins[0]}\nA=1\n") in written(capture)


@pytest.mark.parametrize(
    ("innocent", "call"),
    [
        ({"db": WORD}, CALLS["store of secrets"]),
        ({"db": [WORD]}, entry("PUT", "/secret/data/shop", {}, sent={"data": {"db": [WORD]}})),
        ({"value": HEX}, CALLS["issued as a value"]),
        ({"d": HEX}, CALLS["jwk"]),
        ({"args": [WORD]}, CALLS["arguments"]),
        ({"db": WORD}, CALLS["kubernetes"]),
    ],
    ids=["stored", "stored in a list", "issued", "jwk", "arguments", "kubernetes"],
)
def test_a_secret_is_found_though_it_first_stood_where_nothing_marked_it(read, innocent, call):
    assert not re.search(f"{WORD}|{HEX}", written(read(entry("GET", "/b", innocent), call)))


HARMLESS = {
    "listed ids": [entry("GET", "/groups?list=true", {"keys": [UUID]})],
    "id of a token": [entry("PUT", "/acl/token", {"AccessorID": UUID}), entry("DELETE", f"/acl/token/{UUID}", True)],
    "digest of a token": [entry("PUT", "/token", {"Hash": HEX}), entry("GET", "/tokens", [{"Hash": HEX[::-1]}])],
    "id with a vendor's prefix": [entry("GET", f"/refunds/re_{KEY[:24]}", {"id": f"re_{KEY[:24]}"})],
    "id of a hook": [entry("GET", f"/hooks/{UUID}", {"url": f"https://app.test/hooks/{UUID}"})],
    "commit": [entry("GET", f"/commits/{HEX}", {"sha": HEX, "url": f"/a/commit/{HEX}", "image": f"a@sha256:{HEX}"})],
    "encoded key": [entry("POST", "/kv/range", {}, sent={"key": b64("/config/shop/page-size")})],
    "cursor called token": [
        entry("GET", "/a", [], headers={"Next-Page": f"http://app.test/a?_token={KEY}"}),
        entry("GET", f"/a?_token={KEY}", []),
    ],
    "addresses": [entry("GET", "/a", ["http://a.test:80/u/ann@b.test", "mailto:ann@b.test/x", "ssh://git@a.test/b"])],
    "about secrets": [entry("GET", "/a", {"secrets": [{"name": "DB_2_URL", "scopes": ["repo:read"], "at": "12:00"}]})],
    "names of members": [entry("GET", "/a", {"required": ["password", "address_line1", "token", "firstName"]})],
    "words": [entry("GET", "/a", ["AWSServiceRoleForECS", "getHTTPResponseCode2024", "lip_gloss_collection_2024"])],
    "short id of a hook": [
        entry("GET", f"/hooks/{SHORT}", {"id": SHORT, "url": "https://a.test/hooks/oauth2callback"})
    ],
    "fields": [entry("GET", "/a", ["order:1234:item:x:a1b2c3d4", "main.go:12:5:undefined1", "fe80:0:ab:cd:ef12"])],
    "other languages": [entry("GET", "/a", {"resenha": WORD, "cycle": WORD, "contraseña": "Contraseña"})],
    "digests in a text": [entry("GET", "/a", {"id": HEX, "note": f"Undoes {HEX}; commit {HEX[::-1]}, md5={HEX[:32]}"})],
    "id with a mark": [entry("GET", "/a", {"id": f"wamid.{KEY}", "order_id": f"ORD-{KEY}", "last": f"ORD-{KEY}"})],
    "picture": [entry("GET", "/a", {"icon": f"data:image/png;base64,{KEY * 3}"})],
}


@pytest.mark.parametrize("kind", HARMLESS)
def test_this_is_neither_replaced_nor_listed(read, kind):
    capture = read(*HARMLESS[kind])
    assert (capture.stand_ins, capture.warnings) == ((), ())


def test_the_ids_of_real_applications_stay():
    vault, consul = (
        read_capture(ROOT / f"tests/applications/recordings/{a}/capture.har.gz") for a in ("vault", "consul")
    )
    assert vault.stand_ins == ()
    ids, secrets = (set(re.findall(f'"{name}":"([^"]+)"', written(consul))) for name in ("AccessorID", "SecretID"))
    assert len(ids) >= 5
    assert ids.isdisjoint(consul.stand_ins)
    assert secrets - {"anonymous"} == set(consul.stand_ins)


@pytest.mark.parametrize("alphabet", [ascii_letters + digits, ascii_letters, ascii_lowercase + digits, ascii_uppercase])
def test_what_still_looks_like_a_secret_is_listed_by_its_opening(read, alphabet):
    value = drawn(32, alphabet)
    capture = read(entry("GET", "/a", {"rows": [{"note": f"try {value}."}, {"note": KEY}], value: {"token": HEX}}))
    assert f"{value[:4]}* (32 characters) at record 0 response /rows/0/note, and 1 more of that name" in listed(capture)
    assert not any(value in notice.message or KEY in notice.message for notice in capture.warnings)
    assert value in written(capture)


def test_hexadecimal_digits_within_a_text_are_listed(read):
    assert f"{HEX[:4]}* (40 characters)" in listed(read(entry("GET", "/a", {"note": f"Use {HEX} for the relay."})))


@pytest.mark.parametrize("text", ["net use Z: /user:ann {}", "Staging: ann / {}.", "get(url, auth=('app', '{}'))"])
def test_a_word_like_a_password_is_listed_and_can_be_replaced_by_its_opening(read, text):
    call = entry("GET", "/a", {"note": text.format("Made7up!Xy"), "other": "Buy an iPhone15 for Windows11 or ES2015"})
    assert re.findall(r"(\S+) \(\d+ characters", listed(read(call))) == ["Made*"]
    replaced = read(call, secret=["Made*"])
    assert answers(replaced)[0]["note"] == text.format(*replaced.stand_ins)


@pytest.mark.parametrize("said", ["note", KEY[:4] + "*"])
def test_the_user_decides_about_what_is_listed(read, said):
    call = entry("GET", "/a", {"note": KEY})
    replaced, accepted = read(call, secret=[said]), read(call, not_secret=[said])
    assert answers(replaced) == [{"note": replaced.stand_ins[0]}]
    assert answers(accepted) == [{"note": KEY}]
    assert listed(replaced) == listed(accepted) == ""
