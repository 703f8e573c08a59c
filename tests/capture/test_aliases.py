"""Captures that were made at several origins make one environment."""

import json
from urllib.parse import quote

import pytest

import reapipe
from tests.support.commands import doit, invoke
from tests.support.har import entry, write_har

STAGING, LOCAL = "https://staging.shop.test", "http://localhost:3000"
ALIAS = f"{LOCAL}={STAGING}"


def visit(origin, *numbers):
    """A list and some of its items, which all link to the origin."""
    url = f"{origin}/api/items"
    items = [
        {"id": n, "name": name, "url": f"{url}/{n}", "share": f"/go?to={quote(f'{url}/{n}', safe='')}"}
        for n, name in enumerate(("pen", "ink", "pad"), 1)
    ]
    listing = entry("GET", url, items, headers={"Link": f'<{url}?page=1>; rel="last"'})
    return [listing, *(entry("GET", f"{url}/{n}", items[n - 1]) for n in numbers)]


@pytest.fixture
def folder(tmp_path):
    write_har(tmp_path / "staging.har", *visit(STAGING, 1, 2))
    write_har(
        tmp_path / "local.har", *visit(LOCAL, 2, 3), entry("GET", f"{LOCAL}/api/shops", [{"id": 7, "name": "Hq"}])
    )
    return tmp_path


def declare(folder, *lines):
    (folder / "pipelines").mkdir()
    head = ["[[environment]]", 'name = "first"', 'capture = "../local.har"', "", "[[environment]]", 'name = "shop"']
    (folder / "pipelines/shop.toml").write_text("\n".join([*head, *lines]))


def test_two_origins_make_one_environment_with_no_conflict(folder):
    report = invoke("build", "staging.har", "local.har", "out", "--alias", ALIAS, "--json", cwd=folder).json
    assert (report["manifest"]["origin"], report["conflicts"], report["warnings"]) == (STAGING, [], [])
    assert report["reproduction"]["reproduced"] == report["capture"]["records"] == 7
    episode = reapipe.load(folder / "out").start()
    assert episode.call("get_items_by_id", {"id": 3}).body["url"] == f"{STAGING}/api/items/3"
    assert episode.call("get_shops").body == [{"id": 7, "name": "Hq"}]
    results = [json.loads(file.read_text()).get("result") for file in (folder / "out/envs").rglob("*.json")]
    assert (STAGING in str(results), "localhost" in str(results)) == (True, False)


def test_a_build_of_two_origins_says_that_aliases_exist(folder):
    assert f"--alias {ALIAS}" in invoke("build", "staging.har", "local.har", "out", cwd=folder).stdout


@pytest.mark.parametrize(
    ("alias", "spellings"),
    [
        (
            ALIAS,
            {
                "See http://localhost:3000.": "See https://staging.shop.test.",
                "HTTP://LocalHost:3000/a": "https://staging.shop.test/a",
                "//localhost:3000/a": "//staging.shop.test/a",
                "ws://localhost:3000/live": "wss://staging.shop.test/live",
                r'{"u":"http:\/\/localhost:3000\/a"}': r'{"u":"https:\/\/staging.shop.test\/a"}',
                "?to=http%3a%2f%2flocalhost%3a3000%2fa": "?to=https%3a%2f%2fstaging.shop.test%2fa",
                "?to=http%253A%252F%252Flocalhost%253A3000": "?to=https%253A%252F%252Fstaging.shop.test",
            }
            | {url: url for url in ("http://localhost:30001", "http://localhost/a", "ssh://localhost:3000/a")},
        ),
        (
            f"{STAGING}:443/=http://[::1]:81",
            {
                "https://staging.shop.test:443/a": "http://[::1]:81/a",
                "https%3A%2F%2Fstaging.shop.test%2Fa": "http%3A%2F%2F%5B%3A%3A1%5D%3A81%2Fa",
            }
            | {url: url for url in (f"{STAGING}.example/a", f"{STAGING}:8443/a", f"{STAGING}ing/a")},
        ),
    ],
)
def test_a_url_is_respelt_however_it_is_escaped_and_no_other_is(tmp_path, alias, spellings):
    write_har(tmp_path / "a.har", entry("GET", "/api/notes", list(spellings)))
    (record,) = invoke("inspect", "a.har", "--alias", alias, "--json", cwd=tmp_path).json["result"]["records"]
    assert record["response"]["body"]["value"] == list(spellings.values())


def test_queries_sent_bodies_and_headers_are_respelt(tmp_path):
    url = f"{LOCAL}/api/hooks?back={quote(LOCAL, safe='')}"
    made = entry("POST", url, {"id": 1}, sent={"to": f"{LOCAL}/in"}, headers={"Location": f"{LOCAL}/api/hooks/1"})
    write_har(tmp_path / "a.har", made)
    (tmp_path / "a.json").write_text(invoke("inspect", "a.har", "--json", cwd=tmp_path).stdout)
    for source in ("a.har", "a.json"):
        (record,) = invoke("inspect", source, "--alias", ALIAS, "--json", cwd=tmp_path).json["result"]["records"]
        assert json.dumps(record).count(STAGING) == 4


@pytest.mark.parametrize("source", ["staging.har", "out"])
def test_a_probe_that_was_recorded_at_an_alias_agrees(folder, source):
    write_har(folder / "probe.har", *visit(LOCAL, 1, 3))
    invoke("build", "staging.har", "out", cwd=folder)
    compare = ("compare", source, "--probe", "probe.har", "--at-least", 100)
    invoke(*compare, cwd=folder, status=1)
    invoke(*compare, "--alias", ALIAS, cwd=folder)


def test_doit_takes_an_alias_for_its_captures_and_its_probes(folder):
    write_har(folder / "probe.har", *visit(LOCAL, 1, 3))
    invoke("init", cwd=folder)
    doit("compare", "capture=staging.har,local.har", "probe=probe.har", f"alias={ALIAS}", "at_least=100", cwd=folder)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f'"http://localhost:300" = "{STAGING}"', f"Did you mean '{LOCAL}'?"),
        (f'"localhost:3000" = "{STAGING}"', "'localhost:3000' is no origin"),
        (f'"{LOCAL}" = "{STAGING}/api"', "is no origin"),
        (f'"{LOCAL}" = "{LOCAL}/"', "stands for itself"),
        (f'"{LOCAL}" = "{STAGING}"\n"{STAGING}" = "https://shop.test"', "is an alias too"),
    ],
)
def test_a_wrong_alias_is_refused_with_its_line(folder, line, cause):
    declare(folder, 'captures = "../*.har"', "[environment.aliases]", line)
    refusal = invoke("build", "shop", cwd=folder, status=1).stderr
    assert "shop.toml:9: " in refusal
    assert cause in refusal


def test_a_wrong_flag_is_not_blamed_on_the_pipeline_file(folder):
    declare(folder, 'captures = "../*.har"', f'aliases = {{ "{LOCAL}" = "{STAGING}" }}')
    refusal = invoke("build", "shop", "--alias", LOCAL, cwd=folder, status=1).stderr
    assert "Write ALIAS=ORIGIN" in refusal
    assert "shop.toml" not in refusal
