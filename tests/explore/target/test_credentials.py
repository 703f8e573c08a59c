import base64
import json
import logging
from urllib.parse import quote

import click
import pytest
from click.testing import CliRunner

from reapipe.cli._target import reaching
from reapipe.pipeline.sources import resolve
from reapipe.refusal import Refusal
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.live_target import CREATE, LIST, Reply

TOKEN, OLD = "n3W/t0k+En9Xq7Lm2Zp5Rv", "o1Dt0kEn8Yw4Hs6Jd3Fg"


def cookie(name, value, domain="127.0.0.1", **more):
    return {"name": name, "value": value, "domain": domain, "path": "/", "expires": -1, "secure": False} | more


def stored(origin, **items):
    return {"origins": [{"origin": origin, "localStorage": [{"name": k, "value": v} for k, v in items.items()]}]}


@pytest.fixture
def session(tmp_path):
    def saved(content, encoding="utf-8"):
        (path := tmp_path / "session").write_text(
            content if isinstance(content, str) else json.dumps(content), encoding
        )
        return path

    return saved


@pytest.mark.parametrize(
    ("given", "secret"),
    [
        ({"headers": {"Authorization": f"Bearer {TOKEN}"}}, TOKEN),
        ({"headers": {"Authorization": "token opensesame"}}, "opensesame"),
        ({"headers": {"Authorization": "Basic " + base64.b64encode(f"ann:{TOKEN}".encode()).decode()}}, TOKEN),
        ({"headers": {"X-Door": TOKEN}}, TOKEN),
        ({"headers": {"Cookie": f"theme=dark; door={TOKEN}"}}, TOKEN),
        ({"parameters": {"door": TOKEN}}, TOKEN),
    ],
)
def test_a_credential_is_sent_and_kept_nowhere_though_it_is_echoed(app, connect, caplog, given, secret):
    caplog.set_level(logging.INFO)
    app.answer = lambda seen: Reply(
        200, [str(seen.headers), seen.path, f"for {secret}"], {"Link": f"</?a={quote(secret)}>"}
    )
    target = connect(**given)
    record = target.send(LIST)
    sent = str(app.seen[0].headers) + app.seen[0].path
    assert all(value in sent or quote(value) in sent for values in given.values() for value in values.values())
    kept = [target.har().read_text(), repr(record), caplog.text, target.describe(LIST), target.conceal(f"a {secret}.")]
    assert secret[-10:] not in " ".join(kept)


def test_a_password_that_is_also_data_stays_in_answers(app, connect):
    app.script = [Reply(200, [{"name": "manager"}])]
    basic = "Basic " + base64.b64encode(b"manager:manager").decode()
    target = connect(entry("GET", "/api/items", [{"name": "manager"}]), headers={"Authorization": basic})
    assert target.send(LIST).response.body.value == [{"name": "manager"}]


def test_a_header_that_the_capture_keeps_is_part_of_the_call(app, connect):
    recorded = entry("GET", "/api/items", [{"id": 1}], request_headers={"X-Tenant": "acme"})
    record = connect(recorded, headers={"X-Tenant": "acme-staging"}).send(LIST)
    assert app.seen[0].headers["X-Tenant"] == dict(record.request.headers)["x-tenant"] == "acme-staging"


def test_a_token_takes_the_place_of_its_stand_in_and_no_other(app, connect):
    target = connect(
        entry("GET", f"/api/items?token={OLD}&page=1", [{"id": 1}]),
        entry("POST", "/api/items", {"id": 2}, sent={"auth": {"token": OLD}, "hook": {"token": "h00kS3cr3tV4lu3x"}}),
        parameters={"token": TOKEN},
    )
    read, write = (record.request for record in resolve(target.source).catalog.api.exchanges)
    for request in (read, LIST, write):
        target.send(request)
    assert [seen.path for seen in app.seen[:2]] == [
        f"/api/items?token={quote(TOKEN)}{rest}" for rest in ("&page=1", "")
    ]
    assert json.loads(app.seen[2].body) == {"auth": {"token": TOKEN}, "hook": write.body.value["hook"]}


def test_a_session_gives_the_cookies_that_a_browser_would_send(app, connect, session):
    cookies = [
        cookie("sid", OLD, secure=True),
        cookie("api", "1", path="/api", expires=4e9),
        cookie("admin", "1", path="/admin"),
        cookie("stale", "1", expires=1e9),
        cookie("foreign", "1", "app.test"),
    ]
    app.script = [Reply(headers={"Set-Cookie": f"sid={TOKEN}; Path=/; Domain=app.test; Secure"})]
    target = connect(session=session({"cookies": cookies}, "utf-16"))
    target.send(LIST)
    target.send(CREATE)
    assert [seen.headers["Cookie"] for seen in app.seen] == [f"api=1; sid={OLD}", f"api=1; sid={TOKEN}"]
    assert [(seen.headers["Origin"], seen.headers["Referer"]) for seen in app.seen] == [
        (None, app.url + "/"),
        (app.url, app.url + "/"),
    ]
    assert target.conceal(f"{OLD} {TOKEN}") == "[redacted] [redacted]"


def test_a_cookie_outside_ascii_is_sent_as_utf8(app, connect, session):
    connect(session=session([cookie("city", "Łódź")])).send(LIST)
    assert app.seen[0].headers["Cookie"].encode("latin-1").decode() == "city=Łódź"


def test_a_cookies_txt_is_a_session(app, connect, session):
    lines = ["# Netscape HTTP Cookie File", "", f"#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t4102444800.5\tsid\t{OLD}"]
    connect(session=session("\r\n".join([*lines, ".app.test\tTRUE\t/\tFALSE\t0\tother\t1"]))).send(LIST)
    assert app.seen[0].headers["Cookie"] == f"sid={OLD}"


@pytest.mark.parametrize(
    ("name", "recorded", "sent"),
    [("Authorization", f"Token {OLD}", f"Token {TOKEN}"), ("X-Auth-Token", OLD, TOKEN), ("Cookie", f"sid={OLD}", None)],
)
def test_a_stored_token_travels_as_the_capture_s_did(app, connect, session, name, recorded, sent):
    auth = json.dumps({"user": "ann", "refresh_token": OLD[::-1], "token": TOKEN})
    state = session(stored(app.url, theme="dark", auth=auth) | {"cookies": [cookie("theme", "dark")]})
    connect(entry("GET", "/api/items", [{"id": 1}], request_headers={name: recorded}), session=state).send(LIST)
    assert app.seen[0].headers[name if sent else "Authorization"] == sent


def test_with_a_bundle_a_stored_token_is_a_bearer_s(app, connect, session, tmp_path):
    capture = write_har(tmp_path / "shop.har", entry("GET", "/api/items", [{"id": 1}]))
    invoke("build", capture, "bundle", cwd=tmp_path)
    connect(source=tmp_path / "bundle", session=session(stored(app.url, jwt=TOKEN))).send(LIST)
    assert app.seen[0].headers["Authorization"] == f"Bearer {TOKEN}"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "It is empty"),
        (f'{{"cookies": [{{"value": "{OLD}"', "not valid JSON"),
        ({"cookies": [{"name": "sid", "value": OLD}]}, "missing required field `domain`"),
        (f"sid={OLD}", "line 1 is not a cookie"),
        ([cookie("sid", OLD, expires=1e9)], "have expired"),
        ([cookie("sid", OLD, "app.test")], "It has some for app.test"),
        ([cookie("sid", OLD + "\nX: 1")], "line break"),
    ],
)
def test_a_useless_session_is_refused_without_its_values(connect, session, content, cause):
    with pytest.raises(Refusal, match=cause) as refusal:
        connect(session=session(content))
    assert OLD not in str(refusal.value)


def test_stored_tokens_that_cannot_be_told_apart_are_refused(app, connect, session):
    with pytest.raises(Refusal, match=r"several tokens .*: shop_token, chat_token"):
        connect(session=session(stored(app.url, shop_token=OLD, chat_token=TOKEN)))


@click.command()
@reaching(calls=40)
def command(access):
    click.echo(access)
    click.echo([secret.value == TOKEN for secret in (access.headers | access.parameters).values()])


def run(*arguments):
    return CliRunner().invoke(command, ["--target", "http://127.0.0.1:1", *arguments], env={"KEY": TOKEN + "\n"})


def test_the_options_make_one_access_that_shows_no_secret():
    done = run("--header-env", "X-One=KEY", "--header", f"X-Two: {TOKEN}", "--param-env", "key=KEY")
    assert "calls=40, rate=5" in done.output
    assert "[True, True, True]" in done.output
    assert TOKEN not in done.output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--header-env", "Authorization=NO_SUCH_KEY"], "NO_SUCH_KEY is empty or not set"),
        (["--header-env", f"Authorization={OLD}"], "a variable's name, not its value"),
        (["--header-env", f"Authorization: Bearer {OLD}"], "takes NAME=VARIABLE"),
        (["--header", OLD], "takes 'NAME: VALUE'"),
        (["--header", f"Bearer {OLD}: 1"], "header's name"),
        (["--header", f"X-Key: {OLD}\nb"], "line break"),
        (["--target", f"http://ann:{OLD}@127.0.0.1:1"], "holds a user name"),
        (["--target", f"http://127.0.0.1:1/?key={OLD}"], "no query"),
        (["--target", "localhost:1"], "in full"),
        (["--rate", "nan"], "above 0"),
    ],
)
def test_a_mistake_in_an_option_is_told_without_the_secret(arguments, cause):
    done = run(*arguments)
    assert (done.exit_code, cause in done.output, OLD in done.output) == (2, True, False), done.output
