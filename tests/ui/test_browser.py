"""An application is recorded and stopped. Then Chromium opens its copy."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from datetime import datetime

import pytest

from tests.applications.tours.tour import expect
from tests.support.recording import calls, entries, need_chromium, record
from tests.support.serving import serving
from tests.ui import jotter
from tests.ui.jotter import PASSWORD, SESSION, SIGNATURE, TITLES

pytestmark = pytest.mark.integration

SUITE = """
from playwright.sync_api import sync_playwright

def test_removing_a_note(reapipe_episode, reapipe_browser_url):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path={chromium!r}).new_page()
        page.goto(reapipe_browser_url)
        page.get_by_role("button", name="Remove").first.click()
        page.get_by_text("Water the plants").wait_for(state="detached")
    assert [change.kind for change in reapipe_episode.diff()] == ["deleted"]
"""


@pytest.fixture(scope="module")
def cdn():
    """It goes on running, to notice any request that gets out."""
    with jotter.cdn_host() as server:
        yield server


@pytest.fixture(scope="module")
def hars(cdn, tmp_path_factory):
    need_chromium()
    folder, variables = tmp_path_factory.mktemp("jotter"), os.environ | {"JOTTER_PASSWORD": PASSWORD}
    for option in ("--ui", "--fetch-chunks"):
        with jotter.jotter(cdn) as application:
            (folder / "steps.json").write_text(json.dumps(jotter.scenario(application.url)))
            done = record(
                folder / "steps.json", option, "--no-coverage", "-o", folder / f"{option[2:]}.har", env=variables
            )
            assert done.returncode == 0, done.stderr
    return folder


@pytest.fixture(scope="module")
def server(hars):
    with serving(hars / "fetch-chunks.har", "--ui", "--http") as server:
        yield server


@pytest.fixture
def visit(browser, cdn):
    """Open a URL in a new context. No page may raise an error, or reach the second host."""
    raised, seen = [], len(cdn.seen)
    with ExitStack() as contexts:

        def opened(url):
            page = contexts.enter_context(browser.new_context()).new_page()
            page.on("pageerror", raised.append)
            page.goto(url)
            return page

        yield opened
    assert (raised, cdn.seen[seen:]) == ([], [])


@pytest.fixture
def episode(server):
    return server.episodes("start", [{}])[0]


def expect_notes(page, titles):
    expect(page.locator("li span")).to_have_text(titles)


def add(page, title):
    page.locator("main input").fill(title)
    page.get_by_role("button", name="Add").click()
    expect(page.locator("li span").last).to_have_text(title)


def test_the_recording_holds_each_asset_once_and_no_secret(hars):
    plain, whole = ([path for _, path, _ in calls(hars / f"{name}.har")] for name in ("ui", "fetch-chunks"))
    assert plain.count("/static/js/main.js") == plain.count("/theme.css") == 1
    assert sorted(set(whole) - set(plain)) == ["/static/js/41.77aa.js", "/unused.woff2"]
    assert [secret for secret in (PASSWORD, SIGNATURE, SESSION) if secret in (hars / "ui.har").read_text()] == []


def test_the_browser_arrives_signed_in_and_its_changes_last_until_a_reset(server, episode, visit):
    page = visit(episode["browser_url"])
    expect(page.get_by_role("heading")).to_have_text("Hello Mara")
    expect(page.get_by_role("heading")).to_have_css("color", "rgb(1, 2, 3)")
    assert SESSION not in page.evaluate("JSON.stringify(claims())")

    page.get_by_role("listitem").filter(has_text=TITLES[2]).get_by_role("button").click()
    expect_notes(page, [*TITLES[:2], TITLES[3]])
    add(page, "Sow the beans")
    page.reload()
    expect_notes(page, [*TITLES[:2], TITLES[3], "Sow the beans"])
    server.episodes("reset", [episode["id"]])
    page.reload()
    expect_notes(page, TITLES)


@pytest.mark.parametrize(("path", "heading"), [("/notes/44", TITLES[3]), ("/settings", "Settings")])
def test_a_deep_link_opens_a_view_that_was_never_visited(episode, visit, path, heading):
    expect(visit(episode["browser_url"] + path).get_by_role("heading")).to_have_text(heading)


def test_a_chunk_that_was_never_recorded_is_listed(hars, visit):
    with serving(hars / "ui.har", "--ui") as server:
        page = visit(server.url)
        with page.expect_response("**/41.77aa.js"):
            page.goto(f"{server.browser_url}/settings")
        assert [gap["url"].rpartition("/")[2] for gap in server.missing()] == ["41.77aa.js"]


def test_a_browser_s_own_export_of_long_ago_signs_in_too(browser, cdn, visit, tmp_path):
    """It has the token only in its calls, and that token has expired since."""
    har = tmp_path / "export.har"
    with jotter.jotter(cdn) as application, browser.new_context(record_har_path=har) as context:
        page = context.new_page()
        page.goto(application.url)
        page.locator("input").fill(PASSWORD)
        page.get_by_role("button").click()
        expect_notes(page, TITLES)
    cdn.seen.clear()
    with serving(har, "--ui") as server:
        page = visit("about:blank")
        page.clock.set_system_time(datetime.now().replace(year=2099, day=1))
        page.goto(server.browser_url)
        expect(page.get_by_role("heading")).to_have_text("Hello Mara")
        recorded = datetime.fromisoformat(entries(har)[-1]["startedDateTime"]).timestamp()
        assert 0 < page.evaluate("+new Date()") / 1000 - recorded < 60
        assert page.evaluate("localStorage.getItem('jotter:userName')") == "mara"
        page.evaluate("localStorage.clear()")
        page.reload()
        expect(page.get_by_role("button")).to_have_text("Sign in")


def test_a_cookie_that_a_script_sets_lasts_as_long_as_it_was_meant_to(episode, visit):
    page = visit(episode["browser_url"])
    page.evaluate(
        "document.cookie = `kept=1; domain=jotter.example; expires=${new Date(Date.now() + 3000).toUTCString()}`"
    )
    page.evaluate("document.cookie = `gone=1; expires=${new Date(0).toUTCString()}`")
    assert {cookie["name"] for cookie in page.context.cookies()} == {"__reapipe", "kept"}


def test_sockets_and_streams_open_and_stay_open(episode, visit):
    page = visit(episode["browser_url"])
    page.evaluate("""() => {
        window.events = [];
        window.channels = [new WebSocket("wss://" + location.host + "/live", ["one", "two"]), new EventSource("/news")];
        for (const one of channels) one.onopen = one.onclose = one.onerror = one.onmessage = e => events.push(e.type);
        channels[0].addEventListener("open", () => channels[0].send("hello"));
    }""")
    page.wait_for_function("events.length >= 2")
    page.wait_for_timeout(500)
    assert page.evaluate("[events, channels.map(one => one.readyState)]") == [["open", "open"], [1, 1]]


def test_a_script_reaches_nothing_but_its_own_episode(server, episode, visit, cdn):
    (other,) = server.episodes("start", [{}])
    add(visit(other["browser_url"]), "Keep this")
    page, trap = visit(episode["browser_url"]), cdn.url.replace("127.0.0.1", "localhost")
    targets = [f"{server.url}/agentenv", f"{other['url']}/api/notes", f"{other['browser_url']}/api/notes", trap]
    outcomes = page.evaluate(
        """async targets => {
            const outcomes = [];
            for (const url of targets) {
                const body = JSON.stringify({title: "Planted", jsonrpc: "2.0", id: 1, method: "data/reset"});
                await fetch(url, {method: "POST", mode: "no-cors", body}).catch(() => outcomes.push("refused"));
                const inside = `<img src=${url}><iframe src=${url}></iframe><form method=post action=${url}></form>`;
                document.body.insertAdjacentHTML("beforeend", inside);
                document.body.lastChild.submit();
                outcomes.push(open(url));
            }
            return outcomes;
        }""",
        targets,
    )
    page.evaluate("url => { location.href = url }", trap)
    page.wait_for_timeout(300)

    assert outcomes == ["refused", None] * len(targets) and page.url.startswith(episode["browser_url"])
    assert [score["calls"] for score in server.episodes("score", [other["id"]])] == [1]
    page.evaluate(
        "url => { document.body.appendChild(document.createElement('iframe')).contentWindow.open(url) }", trap
    )
    page.wait_for_timeout(300)
    assert f"{trap}/" in [gap["url"] for gap in server.missing() if gap["kind"] == "blocked"]


def test_twenty_contexts_keep_their_changes_apart(server, visit):
    pages = [visit(episode["browser_url"]) for episode in server.episodes("start", [{"count": 20}])]
    for number, page in enumerate(pages):
        add(page, f"Note {number}")
    for number, page in enumerate(pages):
        page.reload()
        expect_notes(page, [*TITLES, f"Note {number}"])


def test_a_front_end_test_gets_a_browser_url_from_a_fixture(hars, tmp_path):
    (tmp_path / "pytest.ini").write_text(f"[pytest]\nreapipe_source = {hars / 'ui.har'}\n")
    (tmp_path / "test_notes.py").write_text(SUITE.format(chromium=need_chromium()))
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout
