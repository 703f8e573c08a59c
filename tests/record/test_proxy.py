import json
import os
import resource
import socket
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from functools import partial
from shutil import which

import httpx
import pytest

from reapipe.capture import read_capture
from tests.support.needs import need
from tests.support.recording import CSRF, PASSWORD, SESSION, calls, entries, notes_application, record, recorder


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    har = tmp_path_factory.mktemp("proxy") / "notes.har"
    with (
        notes_application() as application,
        recorder(application.url, "--proxy", "-o", har, "--max-body-bytes", 5000, "--no-coverage") as proxy,
    ):
        yield application, proxy, har


@pytest.fixture
def client(shared):
    with httpx.Client(base_url=shared[1].url, trust_env=False) as client:
        yield client


def last(shared):
    return read_capture(shared[2]).records[-1]


def test_ctrl_c_saves_and_ends_with_the_coverage(application, har):
    with recorder(application.url, "--proxy", "-o", har) as proxy, httpx.Client(base_url=proxy.url) as client:
        client.get("/api/notes")
        assert client.post("/api/notes", json={"title": "Café"}).json() == {"id": 41, "title": "Café"}
    assert proxy.returncode == 0
    assert calls(har) == [("GET", "/api/notes", 200), ("POST", "/api/notes", 201)]
    assert "Saved 2 calls" in proxy.report
    assert "post_notes" in proxy.report.partition("Record next")[2]
    assert [path.name for path in har.parent.iterdir()] == [har.name]
    assert har.stat().st_mode & 0o777 == 0o600


def test_a_kill_under_load_loses_nothing_that_was_answered(application, har):
    answered = []

    def ask(worker):
        with suppress(httpx.HTTPError), httpx.Client(base_url=proxy.url) as client:
            for number in range(10_000):
                client.get(f"/large/{(300_000, 10)[worker % 2]}?call={worker}-{number}").raise_for_status()
                answered.append(f"{worker}-{number}")

    with recorder(application.url, "--proxy", "-o", har) as proxy:
        workers = [threading.Thread(target=ask, args=(number,)) for number in range(4)]
        for worker in workers:
            worker.start()
        while len(answered) < 20 and workers[0].is_alive():
            time.sleep(0.01)
        proxy.kill()
        for worker in workers:
            worker.join()
    assert len(answered) >= 20
    assert {entry["request"]["queryString"][0]["value"] for entry in entries(har)} >= set(answered)


def test_a_call_is_on_disk_when_its_answer_arrives(shared, client):
    key = client.post("/api/notes", json={"title": "Brief"}).json()["id"]
    assert last(shared).request.body.value == {"title": "Brief"}
    client.delete(f"/api/notes/{key}")
    assert (last(shared).request.method, last(shared).response.status) == ("DELETE", 204)


def test_the_request_reaches_the_application_as_it_was_sent(shared, client):
    application, proxy, _ = shared
    client.request("DELETE", "/echo/a%2Fb+c?x=1&x=%20", content=iter([b"[1,", b"2]"]), headers={"Origin": proxy.url})
    method, target, headers, body = application.seen[-1]
    assert (method, target, body) == ("DELETE", "/echo/a%2Fb+c?x=1&x=%20", b"[1,2]")
    assert headers["Origin"] == f"http://{headers['Host']}" == last(shared).origin == application.url
    assert last(shared).request.body.value == [1, 2]


def test_signing_in_works_through_the_proxy_and_leaves_no_credential(shared, client):
    application, proxy, har = shared
    page = client.post("/sign-in", data={"word": PASSWORD}, follow_redirects=True)
    assert page.url == f"{proxy.url}/notes"
    assert SESSION in application.seen[-1][2]["Cookie"]
    httpx.get(f"{proxy.url}/api/notes")
    assert "Cookie" not in application.seen[-1][2]
    assert SESSION not in har.read_text()
    assert CSRF not in har.read_text()


def test_a_compressed_answer_is_kept_inflated(shared, client):
    assert client.get("/compressed").json() == last(shared).response.body.value == {"packed": True}


def test_binary_bodies_keep_their_bytes(shared, client):
    sent = client.put("/echo", content=b"\xff\x00\xfe", headers={"Content-Type": "application/octet-stream"})
    assert sent.content == b"\xff\x00\xfe"
    assert last(shared).request.body.value == last(shared).response.body.value == "/wD+"


def test_a_body_over_the_limit_is_passed_on_and_recorded_as_unknown(shared, client):
    assert len(client.get("/large/400000").json()["filler"]) == 400_000
    assert last(shared).response.body.kind == "unknown"


def test_static_files_are_passed_on_and_not_recorded(shared, client):
    client.get("/api/notes")
    assert "fetch" in client.get("/app.js").text
    assert calls(shared[2])[-1] == ("GET", "/api/notes", 200)


def test_an_endless_stream_flows(client):
    with client.stream("GET", "/events") as stream:
        assert next(stream.iter_lines()) == "data: first"


def test_a_websocket_is_carried_both_ways(client):
    with client.stream("GET", "/socket", headers={"Connection": "Upgrade", "Upgrade": "websocket"}) as switched:
        stream = switched.extensions["network_stream"]
        stream.write(b"hello\n")
        assert stream.read(100, timeout=30) == b"HELLO\n"


def test_it_is_not_a_forward_proxy(shared):
    application, proxy, _ = shared
    before = len(application.seen)
    assert httpx.get(f"{application.url}/api/notes", proxy=proxy.url).status_code == 400
    assert httpx.get(f"{proxy.url}/api/notes", headers={"Host": "notes.test"}).status_code == 400
    assert len(application.seen) == before


def test_an_application_that_is_down_gives_502_and_spares_the_old_recording(har):
    har.write_text("earlier")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with recorder(f"http://127.0.0.1:{closed.getsockname()[1]}", "--proxy", "--force", "-o", har) as proxy:
            assert httpx.get(proxy.url).status_code == 502
    assert proxy.returncode == 1
    assert "nothing was saved" in proxy.complaints
    assert har.read_text() == "earlier"


def test_an_https_application_needs_a_certificate_that_the_system_trusts(tmp_path, har):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "req -x509 -newkey rsa:2048 -nodes -subj /CN=notes -addext subjectAltName=IP:127.0.0.1"
    openssl = need(which("openssl"), "openssl is not installed")
    subprocess.run([openssl, *make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with notes_application(tls) as application:
        for trust, status in (({}, 502), ({"SSL_CERT_FILE": str(certificate)}, 200)):
            with recorder(application.url, "--proxy", "--no-coverage", "-o", har, env=os.environ | trust) as proxy:
                assert httpx.get(f"{proxy.url}/api/notes").status_code == status
    assert read_capture(har).records[0].origin == application.url


def test_sigterm_saves_too_and_json_says_why_there_is_no_coverage(application, har):
    with recorder(application.url, "--proxy", "-o", har, "--json") as proxy:
        httpx.get(proxy.url)
        proxy.terminate()
        proxy.wait()
    report = json.loads(proxy.report)
    assert (report["entries"], report["coverage"]) == (1, None)
    assert report["no_coverage"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["{url}", "-o", "taken.har"], "taken.har already exists"),
        (["{url}", "-o", "absent/new.har"], "Cannot write absent/new.har"),
        (["{url}", "--port", "{port}"], "Cannot listen on port"),
        (["{url}", "--secret-env", "NOT_SET_ANYWHERE"], "NOT_SET_ANYWHERE"),
        (["127.0.0.1:{port}"], "needs http:// or https://"),
        (["http://mara:word@127.0.0.1:{port}"], "holds a user name"),
    ],
)
def test_bad_arguments_are_refused_and_leave_nothing(shared, tmp_path, arguments, cause):
    (tmp_path / "taken.har").write_text("earlier")
    filled = [word.format(url=shared[0].url, port=shared[0].server_port) for word in arguments]
    result = record("--proxy", *filled, cwd=tmp_path)
    assert result.returncode == 1
    assert cause in result.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("taken.har", "earlier")]


def room_for(size):
    return partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_ends_the_recording_and_loses_nothing_that_was_answered(application, har):
    with recorder(application.url, "--proxy", "-o", har, preexec_fn=room_for(8000)) as proxy:
        paths = ["/api/notes", "/api/notes/40", "/large/9000"]
        answers = [httpx.get(proxy.url + path, trust_env=False) for path in paths]
        assert proxy.wait(60) == 1
    assert [answer.status_code for answer in answers] == [200, 200, 507]
    assert "File too large" in answers[-1].json()["error"]
    assert f"record: resource_constraint: Cannot write {har}: File too large. Make room" in proxy.complaints
    assert f"What was recorded so far is in {har}." in proxy.complaints
    assert calls(har) == [("GET", path, 200) for path in paths[:2]]
    assert list(har.parent.iterdir()) == [har]


def test_a_disk_that_is_full_from_the_start_is_left_as_it_was(application, har):
    done = record(application.url, "--proxy", "-o", har, preexec_fn=room_for(10))
    assert (done.returncode, list(har.parent.iterdir())) == (1, [])
    assert "record: resource_constraint" in done.stderr


@pytest.mark.parametrize(("options", "kept"), [((), 0), (("--ui",), 1)])
def test_a_script_is_kept_once_and_only_with_the_interface(application, har, options, kept):
    with recorder(application.url, "--proxy", "--no-coverage", "-o", har, *options) as proxy:
        for path in ("/app.js", "/api/notes", "/app.js"):
            httpx.get(proxy.url + path, trust_env=False)
    assert calls(har).count(("GET", "/app.js", 200)) == kept
