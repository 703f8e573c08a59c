"""`reapipe serve --ui`, request by request."""

import base64
import os
import signal
import socket

import httpx
import pytest

from tests.support.commands import coded_calls, invoke
from tests.support.har import ORIGIN, entry, write_har
from tests.support.serving import SHOP, rpc, serving
from tests.ui.shop import CDN, IMAGE, LOGO, RECORDING, SHELL, WINDOW, client_at, page, script

OTHERS = (
    page("/items/2", SHELL.replace("Shop", "Item")),
    page("/reports/1", "<!doctype html><script></script>" + "<a href=/>Sales went up.</a>" * 9),
    entry("GET", "/old", status=302, headers={"Location": f"{ORIGIN}/items/2"}),
    entry("GET", "/away", status=302, headers={"Location": "https://docs.test/"}),
    entry("GET", "/api/me", {"name": "mara", "avatar": f"{CDN}/mara.png", "home": f"{ORIGIN}/items"}),
    entry("GET", "/api/feed", None, media_type="text/event-stream"),
    entry("POST", "https://stats.test/collect", sent="page=1", status=204),
    script("/state.js", r'state = {logo: "http:\u002F\u002Fapp.test\u002Flogo.png"}'),
    script("/worker.js", "caches.open('all')"),
)
TASK = 'version = 1\n[[task]]\ninstruction = "Remove the pen."\nmax_calls = 3\n'
TASK += 'call = [{ tool = "delete_items_by_id", arguments = { id = 1 } }]\n'


@pytest.fixture(scope="module")
def har(tmp_path_factory):
    return write_har(tmp_path_factory.mktemp("ui") / "shop.har", *RECORDING, *OTHERS)


@pytest.fixture(scope="module")
def server(har):
    with serving(har, "--ui", "--http", "--name", "shop") as server:
        yield server


@pytest.fixture
def episode(server):
    return server.episodes("start", [{}])[0]


@pytest.fixture
def tab(server, episode):
    with client_at(server, episode["browser_url"]) as client:
        yield client


def names(client):
    return [item["name"] for item in client.get("/api/items").json()]


def test_the_server_s_own_root_sends_a_window_to_the_shared_state(server):
    opened = httpx.get(server.url, headers=WINDOW, trust_env=False)
    assert opened.headers["location"] == server.browser_url == f"http://shop.localhost:{opened.url.port}"
    assert httpx.get(f"{server.url}/assets/app.js", trust_env=False).status_code == 501


def test_recorded_addresses_lead_to_the_copy_and_other_bytes_stay(tab, episode):
    here = episode["browser_url"]
    shell, code = tab.get("/", headers=WINDOW), tab.get("/assets/app.js")

    assert f'href="{here}/_reapipe/hosts/cdn.test/theme.css" data-integrity=' in shell.text
    assert code.text == f'const api = "{here}/api", socket = "ws{here[4:]}/live", docs = "https://docs.test/"; // café'
    assert tab.get("/logo.png?v=3").content == LOGO
    assert tab.get("/api/me").json() == {
        "name": "mara",
        "avatar": f"{here}/_reapipe/hosts/cdn.test/mara.png",
        "home": f"{here}/items",
    }
    assert all("default-src 'self'" in reply.headers["content-security-policy"] for reply in (shell, code))
    assert tab.get("/assets/app.js", headers={"if-none-match": code.headers["etag"]}).status_code == 304


def test_every_reply_confines_a_page_that_opens_it_in_a_frame(server, tab):
    with client_at(server, "http://nobody.localhost") as unknown, tab.stream("GET", "/api/feed") as stream:
        too_large = tab.get("/", headers={"x-filler": "a" * 200_000})
        replies = [stream, unknown.get("/"), too_large, tab.get("/", headers={"content-length": "0", "origin": "null"})]
    assert [reply.status_code for reply in replies] == [200, 404, 431, 403]
    assert all("default-src 'self'" in reply.headers["content-security-policy"] for reply in replies)


def test_an_origin_is_rewritten_in_inline_state_too(tab, episode):
    assert "http:\\u002F\\u002F" + episode["browser_url"][7:] in tab.get("/state.js").text


def test_the_state_holds_the_recorded_address_of_what_a_page_sends(tab, episode):
    link = f"{episode['browser_url']}/_reapipe/hosts/cdn.test/a.png"
    assert tab.post("/api/items", json={"name": link}).json()["name"] == link
    assert httpx.get(f"{episode['url']}/api/items/3", trust_env=False).json()["name"] == f"{CDN}/a.png"


def test_other_hosts_answer_from_their_recordings(tab):
    assert tab.get("/_reapipe/hosts/cdn.test/theme.css").headers["content-type"] == "text/css; charset=utf-8"
    assert tab.get("/fonts/sans.woff2").content == b"wOF2\x00\xfe"
    assert tab.post("/_reapipe/hosts/stats.test/collect", content="page=2").status_code == 204
    assert tab.get("/_reapipe/hosts/cdn.test/api/items").status_code == 404


@pytest.mark.parametrize(("path", "title"), [("/items/7?tab=2", "Item"), ("/settings", "Shop"), ("/reports/2", "Item")])
def test_a_deep_link_gets_the_nearest_shell_and_never_another_row_s_page(tab, path, title):
    opened = tab.get(path, headers=WINDOW)
    assert f"<title>{title}<" in opened.text and opened.headers["reapipe-source"].endswith("shell; exact=false")


def test_a_window_also_gets_rendered_pages_the_api_and_redirects_that_stay(tab, episode):
    assert "Sales went up" in tab.get("/reports/1", headers=WINDOW).text
    assert tab.get("/api/items/1", headers=WINDOW).json()["name"] == "pen"
    assert tab.get("/old", headers=WINDOW).headers["location"] == f"{episode['browser_url']}/items/2"
    assert tab.get("/away", headers=WINDOW).status_code == 404


def test_a_path_that_is_a_page_and_a_call_answers_by_who_asks(tmp_path):
    with (
        serving(write_har(tmp_path / "shop.har", page("/api/items/2"), *SHOP), "--ui") as server,
        client_at(server) as tab,
    ):
        assert tab.get("/api/items/2").json()["name"] == "ink"
        assert all("<title>Shop" in tab.get(f"/api/items/{key}", headers=WINDOW).text for key in (1, 2))


def test_an_interface_in_a_folder_is_where_the_root_leads_and_may_have_its_api_elsewhere(tmp_path):
    front = (
        page("https://www.shop.test/ui/tokens"),
        page("https://www.shop.test/ui/items"),
        script("https://www.shop.test/ui/app.js", f"api = '{ORIGIN}'"),
    )
    with serving(write_har(tmp_path / "shop.har", *front, *SHOP), "--ui") as server, client_at(server) as tab:
        assert tab.get("/", headers=WINDOW).headers["location"] == "/ui/"
        api = tab.get("/ui/app.js").text.split("'")[1].removeprefix(server.browser_url)
        assert tab.get(f"{api}/api/items/1").json() == tab.get("/api/items/1").json() == {"id": 1, "name": "pen"}


def test_what_was_asked_for_and_never_recorded_is_listed(server, tab):
    assert tab.get("/assets/gone.png?v=secret", headers=IMAGE).status_code == 404
    assert tab.get("/assets/gone.png", headers=IMAGE).headers["reapipe-source"] == "refused; reason=not-recorded"
    assert tab.put("/api/settings", json={}).status_code == 501
    tab.post("/_reapipe/blocked", json={"csp-report": {"blocked-uri": "https://fonts.test/a.css"}})
    assert tab.post("/_reapipe/blocked", content="[").status_code == 204

    assert {(gap["kind"], gap["method"], gap["url"], gap["count"]) for gap in server.missing()} >= {
        ("asset", "GET", f"{ORIGIN}/assets/gone.png", 2),
        ("call", "PUT", f"{ORIGIN}/api/settings", 1),
        ("blocked", "GET", "https://fonts.test/a.css", 1),
    }


def test_a_service_worker_is_replaced_by_one_that_does_nothing(tab):
    assert tab.get("/worker.js", headers={"service-worker": "script"}).content == b""


def test_each_episode_has_an_origin_of_its_own_until_it_is_closed(server, tab, episode):
    (fork,) = (result["fork"] for result in server.episodes("fork", [episode["id"]]))
    tab.delete("/api/items/1")
    with client_at(server, fork["browser_url"]) as other, client_at(server) as shared:
        assert (names(tab), names(other), names(shared)) == (["ink"], ["pen", "ink"], ["pen", "ink"])
    assert episode["id"].lower() not in episode["browser_url"]

    server.episodes("reset", [episode["id"]])
    assert names(tab) == ["pen", "ink"]
    server.episodes("close", [episode["id"]])
    assert tab.get("/", headers=WINDOW).status_code == 410
    with client_at(server, "http://nobody.localhost") as unknown:
        assert unknown.get("/").status_code == 404


def test_a_browser_origin_has_none_of_the_server_s_own_routes(server, tab, episode):
    tab.delete("/api/items/1")
    replies = [
        tab.post("/agentenv", json=rpc("data/reset")),
        tab.post("/mcp", json=rpc("tools/list")),
        tab.post("/_reapipe/episodes/reset", json={"episodes": [episode["id"]]}),
        tab.get("/_reapipe/environments"),
        tab.get(f"/_reapipe/e/{episode['id']}/api/items"),
    ]
    assert [reply.json()["error"] for reply in replies] == ["unknown-route"] * len(replies)
    assert tab.get("/api/items", headers={"reapipe-episode": "other"}).json() == [{"id": 2, "name": "ink"}]


def test_a_page_s_requests_are_turned_away_from_every_other_origin_of_the_server(server, episode):
    from_page, by_tag = {"origin": episode["browser_url"]}, IMAGE | {"sec-fetch-site": "cross-site"}
    by_script, by_click = WINDOW | {"sec-fetch-site": "cross-site"}, {"sec-fetch-user": "?1"}
    with httpx.Client(base_url=server.url, trust_env=False) as own, client_at(server) as shared:
        for client in (own, shared):
            assert client.post("/agentenv", json=rpc("data/get"), headers=from_page).status_code == 403
            assert {client.get("/api/items", headers=sent).status_code for sent in (from_page, by_tag, by_script)} == {
                403
            }
        assert "<title>" in shared.get("/api/items", headers=by_script | by_click).text
        assert own.get("/api/items", headers={"origin": "http://dev.localhost:5173"}).status_code == 200


def test_a_page_s_reads_do_not_use_up_a_task_s_calls(server, har, tmp_path):
    (tmp_path / "tasks.toml").write_text(TASK)
    (task,) = invoke("tasks", har, "--from", "tasks.toml", "--json", cwd=tmp_path).json["tasks"]
    (episode,) = server.episodes("start", [{"task": task}])
    with client_at(server, episode["browser_url"]) as tab:
        assert {tab.get("/api/items").status_code for _ in range(5)} == {200}
        assert tab.get("/api/unknown").status_code == 501 and tab.delete("/api/items/1").status_code == 204
    (score,) = server.episodes("score", [episode["id"]])
    assert (score["reward"], score["calls"], score["unfaithful"], score["ended"]) == (1, 1, 1, None)


@pytest.mark.parametrize(
    ("path", "headers"), [("/any", {"accept": "text/event-stream"}), ("/api/feed", {}), ("/io/?EIO=4", {})]
)
def test_a_stream_opens_and_stays_quiet(tab, path, headers):
    with tab.stream("GET", path, headers=headers, timeout=0.2) as stream:
        lines = stream.iter_lines()
        assert (stream.headers["content-type"], next(lines), next(lines)) == ("text/event-stream", ": open", "")
        with pytest.raises(httpx.ReadTimeout):
            next(lines)


def test_a_long_poll_is_not_answered_at_once(tmp_path):
    polls = [entry("GET", f"/api/news?after={n}", {"news": []}, time=30_000) for n in (1, 2)]
    polls += [entry("GET", "/api/items?index=39", status=-1)] * 2
    entries = *RECORDING, entry("GET", "/api/news", {"news": []}), *polls
    with serving(write_har(tmp_path / "shop.har", *entries), "--ui") as server, client_at(server) as tab:
        assert tab.get("/api/news").json() == {"news": []}
        for path in ("/api/news?after=3", "/api/items/1?index=40"):
            with pytest.raises(httpx.ReadTimeout):
                tab.get(path, timeout=0.2)


def test_a_read_that_was_forbidden_only_before_the_sign_in_answers(tmp_path):
    refused = entry("GET", "/api/items", {"message": "no token"}, status=403)
    with serving(write_har(tmp_path / "shop.har", refused, *RECORDING), "--ui") as server, client_at(server) as tab:
        assert names(tab) == ["pen", "ink"]


def test_a_read_that_the_copy_gets_wrong_stays_as_recorded_until_a_write_touches_it(tmp_path):
    spaces = [{"id": name, "layout": {"tabs": size}} for size, name in enumerate(("review", "writing"), 1)]
    blank, saved = {"id": "/default", "layout": {}}, {"id": "default", "layout": {"tabs": 5}}
    reads = entry("GET", "/api/spaces", spaces), entry("GET", "/api/spaces/default", blank)
    write = entry("PUT", "/api/spaces/default", sent=saved, status=204)
    later = entry("GET", "/api/spaces/default", saved), entry("GET", "/api/spaces", [*spaces, saved])
    har = write_har(tmp_path / "shop.har", *reads, *RECORDING, write, *later)
    with serving(har, "--ui") as server, client_at(server) as tab:
        tab.delete("/api/items/1")
        assert tab.get("/api/spaces/default").json() == blank
        tab.put("/api/spaces/default", json=saved)
        assert tab.get("/api/spaces/default").json() == saved


def test_an_answer_that_the_copy_knows_it_gets_wrong_is_listed(tmp_path):
    har = write_har(tmp_path / "shop.har", page("/"), *coded_calls(ORIGIN))
    with serving(har, "--ui") as server, client_at(server) as tab:
        tab.get("/api/items/1")
        tab.post("/api/items", json={"name": "nib"})
        assert [(gap["kind"], gap["method"]) for gap in server.missing()] == [("answer", "POST")]


def test_open_streams_and_sockets_do_not_trouble_a_stop(har):
    with serving(har, "--ui") as server, client_at(server) as tab:
        key, address = base64.b64encode(os.urandom(16)).decode(), httpx.URL(server.url)
        opening = f"GET /live HTTP/1.1\r\nHost: {tab.headers['host']}\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        opening += f"Sec-WebSocket-Key: {key}\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: a, b\r\n\r\n"
        with socket.create_connection((address.host, address.port)) as live, tab.stream("GET", "/api/feed"):
            live.sendall(opening.encode())
            greeting = live.recv(4096).lower()
            server.process.send_signal(signal.SIGTERM)
            _, log = server.process.communicate(timeout=20)
    assert greeting.startswith(b"http/1.1 101") and b"sec-websocket-protocol: a\r\n" in greeting
    assert server.process.returncode == 143 and '"error"' not in log


def test_another_domain_can_take_the_place_of_localhost(har):
    with serving(har, "--ui", "--ui-origin", "https://*.ui.example") as server:
        (episode,) = server.episodes("start", [{}])
        with client_at(server, episode["browser_url"]) as tab:
            assert f'"{episode["browser_url"]}/api"' in tab.get("/assets/app.js").text
    assert server.browser_url == "https://app-test.ui.example" and episode["browser_url"].endswith(".ui.example")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--ui", "--stdio"], "cannot go with --ui"),
        (["--ui-origin", "http://*.a.example"], "Add --ui"),
        (["--ui", "--ui-origin", "ui.example"], "is no --ui-origin"),
    ],
)
def test_options_that_cannot_work_are_refused(har, options, cause):
    assert cause in invoke("serve", har, *options, cwd=har.parent, status=1).stderr
