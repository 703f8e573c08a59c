"""What a build keeps of a front end, and what it says of it."""

import hashlib
import json
import re

import pytest

from reapipe.capture import is_stand_in
from reapipe.capture.code_secrets import secrets_in
from reapipe.capture.suspects import Suspects
from tests.support.commands import doit, invoke
from tests.support.har import ORIGIN, entry, write_har
from tests.support.paths import ROOT
from tests.support.serving import PEN, SHOP, serving
from tests.ui.shop import FRONT_END, LOGO, RECORDING, SCRIPT, SHELL, client_at, page, script

TOKEN, CSRF, KEY = "t5Gf0JsA9eUy2OiL7rEw41", "c3Hj8KpW1qZx6VbN0mTd77", "k8Zq2WxP5nLb7RtY3vHs90"
PEOPLE = [
    {"id": 1, "name": "Mara Lindqvist", "email": "mara@shop.example"},
    {"id": 2, "name": "Jonas Weber", "email": "jonas@shop.example"},
]
STAFF = entry("GET", "/api/users", PEOPLE), entry("GET", "/api/users/1", PEOPLE[0])


def ui_of(files):
    return json.loads(files["envs/shop/ui.json"])["result"]


def body_at(files, path):
    name = next(asset["sha256"] for asset in ui_of(files)["assets"] if asset["path"] == path)
    return files[f"envs/shop/ui/{name}"].decode()


def warning(report, code):
    return next((notice["message"] for notice in report["warnings"] if notice["code"] == code), None)


def test_each_body_is_stored_once_under_its_digest(build):
    report, files = build(*RECORDING, *FRONT_END, page("/items/2"), script("/copy.js", SCRIPT))
    stored = {path.rpartition("/")[2]: content for path, content in files.items() if "/ui/" in path}

    assert len(stored) == report["ui"]["files"] == 5 and LOGO in stored.values()
    assert all(hashlib.sha256(content).hexdigest() == name for name, content in stored.items())
    assert report["next"][0].endswith("--ui") and b'"--ui"]' in files["envs/shop/Dockerfile"]


def test_without_the_flag_no_stage_reads_the_assets_and_what_is_learned_is_the_same(build, tmp_path):
    plain, without = build(*RECORDING, options=())
    cached = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file())
    report, files = build(*RECORDING)

    assert "ui" not in plain and "ui" not in [step["stage"] for step in plain["stages"]]
    assert b"const api" not in cached + b"".join(without.values())
    assert [step["stage"] for step in report["stages"] if step["action"] == "run"] == ["ui", "bundle"]
    assert all(without[f"envs/shop/{name}.json"] == files[f"envs/shop/{name}.json"] for name in ("evidence", "state"))


def test_doit_takes_it_as_a_variable_and_from_a_pipeline_file(tmp_path):
    (tmp_path / "dodo.py").write_bytes((ROOT / "dodo.py").read_bytes())
    write_har(tmp_path / "pipelines/shop.har", *RECORDING)
    assert "ui=1" in doit("ui", "capture=pipelines/shop.har", cwd=tmp_path, status=1).stderr
    assert "ui:shop" in doit("build", "capture=pipelines/shop.har", "ui=1", cwd=tmp_path).ran

    (tmp_path / "pipelines/shop.toml").write_text('[[environment]]\ncapture = "shop.har"\nui = true\n')
    assert "ui:shop" not in doit("build", cwd=tmp_path).ran
    assert (tmp_path / "build/app-test/envs/app-test/ui.json").exists()


def test_a_source_without_pages_is_refused_with_what_to_do(tmp_path):
    write_har(tmp_path / "shop.har", *SHOP)
    assert "ui: unsupported_target" in (said := invoke("build", "shop.har", "--ui", cwd=tmp_path, status=1).stderr)
    assert "reapipe record --ui" in said

    invoke("build", "shop.har", "--name", "shop", cwd=tmp_path)
    assert "Build it with --ui" in invoke("serve", "build/shop", "--ui", cwd=tmp_path, status=1).stderr
    evidence = "build/shop/envs/shop/evidence.json"
    assert "Give the HAR" in invoke("serve", evidence, "--ui", cwd=tmp_path, status=1).stderr


@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda p: p.write_text("x"), "changed"), (lambda p: p.unlink(), "read")]
)
def test_a_bundle_whose_asset_was_changed_is_refused(build, tmp_path, damage, cause):
    build(*RECORDING)
    damage(next((tmp_path / "build/shop/envs/shop/ui").iterdir()))
    assert cause in invoke("serve", "build/shop", "--ui", cwd=tmp_path, status=1).stderr


def test_a_secret_has_one_stand_in_in_pages_scripts_addresses_and_calls(build):
    inline = (
        f'<meta name="csrf-token" content="{CSRF}"><script>boot({{token: "{TOKEN}", password: "fern4hill"}})</script>'
    )
    _, files = build(
        page("/", SHELL.replace("<body>", inline + "<body>")),
        script("/config.js", f'window.config = {{apiKey: "{KEY}", also: "{CSRF}"}}'),
        entry("GET", f"/logo.png?access_token={TOKEN}", LOGO, media_type="image/png"),
        entry("GET", f"/badges/{KEY}.png", LOGO, media_type="image/png"),
        entry("GET", "/api/me", {"name": "mara", "token": TOKEN}),
        *SHOP,
    )
    stand_in = json.loads(files["envs/shop/evidence.json"])["result"]["records"][0]["response"]["body"]["value"][
        "token"
    ]
    everything = b"".join(files.values())

    assert [secret for secret in (TOKEN, CSRF, KEY, "fern4hill") if secret.encode() in everything] == []
    assert is_stand_in(stand_in) and f'token: "{stand_in}"' in body_at(files, "/")
    assert [["access_token", stand_in]] in [asset.get("query") for asset in ui_of(files)["assets"]]


@pytest.mark.parametrize(
    "code",
    [
        'API_TOKEN   : "%s"',
        'env["api_key"]="%s"',
        'JSON.parse("{\\"client_secret\\":\\"%s\\"}")',
        "config = {password: `%s`}",
        'connect("postgres://app:%s@db.test/shop")',
        'localStorage.setItem("auth", "%s")',
    ],
)
def test_a_secret_is_found_however_a_script_spells_it(code):
    for text, language in ((code % KEY, "script"), (f"<script>{code % KEY}</script>", "page")):
        assert {found.value for found in secrets_in(text, language, Suspects((), ()))} == {KEY}


@pytest.mark.parametrize(
    "markup",
    [
        "<input type=password name=password><button>Go</button>",
        "<input type=password class=form-control>",
        '<a onclick="login({password: pw.value, token: state.token})">',
        '<x-form :token="session.token" v-model:password="form.pass1">',
        '<script>names = {token: "access_token"}</script>',
    ],
)
def test_markup_and_handlers_are_no_secrets(markup):
    assert secrets_in(markup, "page", Suspects((), ())) == []


def test_what_the_user_calls_a_secret_goes_from_script_files_too(build):
    code = script("/env.js", 'env = {SHOP_PIN: "quince", other: "S9cfg4Hq7Lm2Xw8Kz"}')
    _, files = build(*RECORDING, code, options=("--ui", "--secret", "SHOP_PIN", "--secret", "S9cfg*"))
    assert "quince" not in body_at(files, "/env.js") and "S9cfg" not in body_at(files, "/env.js")


def test_the_names_in_storage_lose_their_secrets_and_people_too(build):
    local = {f"cache:{TOKEN}": "1", "prefs.mara@shop.example": "2"}
    me = entry("GET", "/api/me", {"token": TOKEN}, _storage={"origin": ORIGIN, "local": local})
    stored = ui_of(build(*RECORDING, *STAFF, me, options=("--ui", "--anonymise"))[1])["storage"]["local"]
    assert list(stored.values()) == ["1", "2"] and not stored.keys() & local.keys()


def test_odd_pages_and_addresses_do_not_stop_a_build(build):
    bare = page("/bare", "<p>Hello<script>go()</script>", request_headers={"Sec-Fetch-Dest": "document"})
    redirects = (("/odd", "http://[host]/x"), ("/logout", "/login"), ("/private", "/login"))
    hops = (entry("GET", path, status=302, headers={"Location": target}) for path, target in redirects)
    _, files = build(bare, page("/broken", "<!doctype html><![odd <a href"), *hops, *SHOP)
    kinds = {asset["path"]: asset.get("kind") for asset in ui_of(files)["assets"]}
    assert kinds == {"/bare": "shell", "/broken": "page", "/odd": None, "/logout": None}


def test_keep_secrets_keeps_them_in_pages_too(build):
    text = SHELL + f'<script>token = "{TOKEN}"</script>'
    assert body_at(build(page("/", text), *SHOP, options=("--ui", "--keep-secrets"))[1], "/") == text


def test_code_that_only_looks_like_a_secret_is_left_able_to_run(build):
    code = (
        "const token = getCSRFTokenValue(), password = form.password.value, secret = e.accessToken;"
        'const chunks = {token: "a41f9c07be3d5e6f8a92"}; send({password: password, key: sha256HashValue});'
    )
    bundle = code + 'labels = {password: "Passwort", token: "punctuation.definition", key: "q7Zk2Lw9Xp4Rt8Vb1Nm6"};'
    bundle += 'const secret = "_secret_5yjmx_70", password = "Form_password__a1B2c";'
    _, files = build(
        page("/", f"{SHELL}<script>{code}</script>"),
        script("/app.js", bundle),
        script("/a41f9c07be3d5e6f8a92.js", "0"),
        entry("GET", "/api/fields", {"token": "accessToken"}),
        *SHOP,
    )
    assert code in body_at(files, "/") and body_at(files, "/app.js") == bundle


def test_a_random_value_that_nothing_explains_is_reported(build):
    entries = page("/", f'{SHELL}<script>start("{KEY}")</script>'), *SHOP
    assert f"{KEY[:4]}* (22 characters) in /" in warning(build(*entries)[0], "possible-secrets")
    report, files = build(*entries, options=("--ui", "--secret", f"{KEY[:4]}*"))
    assert KEY not in body_at(files, "/") and not warning(report, "possible-secrets")


def test_people_in_pages_get_the_stand_ins_that_they_have_in_answers(build):
    text = SHELL + '<p>Mara Lindqvist <a href="mailto:odile@shop.example">x</a><script>go("Mara", mara)</script>'
    text += "<!-- for Jonas Weber --><i data-user=jonas@shop.example><script>who = `Jonas Weber`</script>"
    report, files = build(page("/", text), *STAFF, *SHOP, options=("--ui", "--anonymise"))
    name = json.loads(files["envs/shop/evidence.json"])["result"]["records"][0]["response"]["body"]["value"][0]["name"]
    shown = body_at(files, "/")

    assert f"<p>{name} <a" in shown and f'go("{name.split()[0]}", mara)' in shown
    assert not re.search("(?i)lindqvist|odile|jonas", shown) and warning(report, "assets-not-anonymised")


def test_the_build_names_the_pages_that_will_not_follow_the_state(build):
    rendered = "<!doctype html><script src=/assets/app.js></script><h1>Mara Lindqvist</h1>"
    preloaded = SHELL + f"<script>users = {json.dumps(PEOPLE)}</script>"
    report, files = build(*RECORDING, *STAFF, page("/people/1", rendered), page("/people", preloaded))
    kinds = {asset["path"]: asset.get("kind") for asset in ui_of(files)["assets"]}

    assert "pages: /people/1, /people. They are replayed" in warning(report, "rendered-pages")
    assert (kinds["/"], kinds["/people"], kinds["/people/1"], kinds["/logo.png"]) == ("shell", "shell", "page", None)
    assert not warning(build(*RECORDING, *STAFF)[0], "rendered-pages")


def test_an_application_s_only_page_is_its_shell_however_many_dialogs_it_holds(build):
    report, files = build(page("/", SHELL + "<a href=#>Open the settings dialog</a>" * 30), *STAFF, *SHOP)
    assert ui_of(files)["assets"][0]["kind"] == "shell" and not warning(report, "rendered-pages")


def test_an_asset_that_only_the_browser_s_cache_held_is_reported(build):
    report, files = build(script("/assets/app.js", None, status=304), *RECORDING, script("/old.js", None, status=304))
    assert "bodies of /old.js." in warning(report, "assets-without-body")
    assert body_at(files, "/assets/app.js") == SCRIPT


def test_a_large_json_file_beside_the_api_is_an_asset_and_no_tool(build):
    catalogue = [{"name": f"kind {n}", "token": "accessToken"} for n in range(9000)]
    from_disk = {"Accept-Ranges": "bytes", "Last-Modified": "Thu, 01 Jan 2026 00:00:00 GMT"}
    report, files = build(*RECORDING, entry("GET", "/types/kinds.json", catalogue, headers=from_disk))

    assert json.loads(body_at(files, "/types/kinds.json")) == catalogue
    assert report["capture"]["records"] == len(SHOP)


def test_the_pages_and_the_cookies_are_those_of_the_user_once_signed_in(build):
    def cookies(**held):
        return {"Cookie": "; ".join(f"{name}={value}" for name, value in held.items())}

    hidden = {"Set-Cookie": f"sid={KEY}; HttpOnly"}
    _, files = build(
        entry("GET", "/", status=302, headers={"Location": "/login"}),
        page("/", SHELL + "<!-- guest -->", request_headers=cookies(user="guest", theme="dark")),
        entry("POST", "/api/login", {"ok": True}, sent={"user": "mara", "password": "Pa55-word!"}, headers=hidden),
        page("/", request_headers=cookies(user="mara", sid=KEY, csrftoken=CSRF)),
        *SHOP,
    )
    ui = ui_of(files)
    csrf = ui["storage"]["cookies"].pop("csrftoken")

    assert body_at(files, "/") == SHELL and [asset["path"] for asset in ui["assets"]] == ["/"]
    assert ui["storage"] == {"origin": ORIGIN, "cookies": {"user": "mara", "theme": "dark"}} and is_stand_in(csrf)


def test_a_second_capture_adds_its_files_even_from_an_alias_and_with_no_calls(tmp_path):
    local = "http://localhost:3000"
    write_har(tmp_path / "first.har", *RECORDING)
    write_har(
        tmp_path / "second.har",
        script(f"{local}/assets/41.js", f"fetch('{local}/api/items')"),
        entry("GET", f"{local}/api/items/1", PEN),
    )
    write_har(tmp_path / "third.har", script("/assets/52.js", "0"))
    invoke("build", "first.har", "second.har", "third.har", "out", "--ui", "--alias", f"{local}={ORIGIN}", cwd=tmp_path)

    with serving(tmp_path / "out", "--ui") as server, client_at(server) as tab:
        assert tab.get("/assets/41.js").text == f"fetch('{server.browser_url}/api/items')"
        assert tab.get("/assets/52.js").text == "0" and tab.get("/logo.png").content == LOGO
