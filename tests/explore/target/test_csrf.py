"""Each application here is recorded, and then called with a session of its own, whose tokens are new."""

import secrets
from urllib.parse import parse_qsl, quote, urlsplit

import httpx
import pytest

from reapipe.capture import read_capture
from reapipe.capture.echoes import Echo
from reapipe.explore.target import Stopped
from reapipe.pipeline.sources import resolve
from reapipe.record.exchange import Exchange, Message
from reapipe.record.recording import har_entry, open_recording
from reapipe.record.redaction import Redactor
from tests.support.commands import invoke
from tests.support.har import entry, write_har
from tests.support.live_target import CREATE, LIST, Reply, application
from tests.support.recording import calls

FRAMEWORKS = {
    "django": (
        "/login",
        lambda token: Reply(200, "<html>", {"Set-Cookie": f"csrftoken={token}; Path=/"}),
        ("headers", "X-CSRFToken", "{}"),
    ),
    "laravel": (
        "/sanctum/csrf-cookie",
        lambda token: Reply(200, {}, {"Set-Cookie": f"XSRF-TOKEN={quote(token + '==')}; Path=/"}),
        ("headers", "X-XSRF-TOKEN", "{}=="),
    ),
    "jupyter": (
        "/tree",
        lambda token: Reply(200, "<html>", {"Set-Cookie": f"_xsrf=2|{token}|17; Path=/"}),
        ("params", "_xsrf", "2|{}|17"),
    ),
    "superset": (
        "/api/v1/security/csrf_token/",
        lambda token: Reply(200, {"result": token}),
        ("headers", "X-CSRFToken", "{}"),
    ),
    "mediawiki": (
        "/api.php?action=query&meta=tokens",
        lambda token: Reply(200, {"query": {"tokens": {"csrftoken": token + "+\\"}}}),
        ("data", "token", "{}+\\"),
    ),
    "spring": (
        "/api/session",
        lambda token: Reply(200, {"user": "ann"}, {"X-CSRF-TOKEN": token}),
        ("headers", "X-CSRF-TOKEN", "{}"),
    ),
    "rails": (
        "/home",
        lambda token: Reply(200, f'<html><meta content="{token}" name="csrf-token" />'),
        ("data", "authenticity_token", "{}"),
    ),
    "gitea": (
        "/",
        lambda token: Reply(200, f"<html><script>window.config = {{csrfToken: '{token}'}}</script>"),
        ("headers", "X-Csrf-Token", "{}"),
    ),
}


class Guarded:
    def __init__(self, framework):
        self.source, self.issue, (self.place, self.name, self.spelling) = FRAMEWORKS[framework]
        self.tokens = []
        self.rotate()

    def rotate(self):
        self.tokens.append(secrets.token_hex(16))

    @property
    def wanted(self):
        return self.spelling.format(self.tokens[-1])

    def __call__(self, seen):
        if seen.path == self.source:
            return self.issue(self.tokens[-1])
        if seen.method == "GET":
            return Reply(200, [{"id": 1, "name": "pen"}])
        form = urlsplit(seen.path).query if self.place == "params" else seen.body.decode()
        if (seen.headers if self.place == "headers" else dict(parse_qsl(form))).get(self.name) == self.wanted:
            return Reply(201, {"id": 2, "name": "cap", "result": "created-today", "heard": self.wanted})
        return Reply(200 if self.name == "token" else 400, {"error": {"info": "Invalid CSRF token."}})

    def browse(self, url):
        """The exchanges of a client that knows the framework."""
        sent = {"data": {"name": "cap"}}
        sent[self.place] = sent.get(self.place, {}) | {self.name: self.wanted}
        with httpx.Client(base_url=url, trust_env=False) as client:
            answers = [client.get(self.source), client.get("/api/items"), client.post("/api/items", **sent)]
        for started, answer in enumerate(answers, 1):
            request, response = (Message(tuple(it.headers.items()), it.read()) for it in (answer.request, answer))
            yield Exchange(answer.request.method, str(answer.url), request, answer.status_code, response, started, 0)


def from_browser(path, exchanges):
    return write_har(path, *map(har_entry, exchanges))


def from_recorder(path, exchanges):
    with open_recording(path, Redactor()) as recording:
        for exchange in exchanges:
            recording.add(exchange)
    return path


def from_bundle(path, exchanges):
    invoke("build", from_browser(path, exchanges), "bundle", cwd=path.parent)
    return path.parent / "bundle"


@pytest.mark.parametrize(
    ("framework", "made"),
    [*((name, made) for name in FRAMEWORKS for made in (from_browser, from_recorder)), ("rails", from_bundle)],
)
def test_a_token_is_fetched_sent_and_renewed(app, connect, tmp_path, framework, made):
    app.answer = guarded = Guarded(framework)
    source = made(tmp_path / "shop.har", guarded.browse(app.url))
    exchanges = resolve(source).catalog.api.exchanges
    guarded.rotate()
    target = connect(source=source)

    target.send(LIST)
    assert target.sent == 1 + (framework in ("superset", "mediawiki", "rails", "gitea"))
    assert [target.send(exchanges[-1].request).response.status for _ in range(2)] == [201, 201]
    assert (target.sent, app.seen[-1].headers["Origin"]) == (4, app.url)
    guarded.rotate()
    assert target.send(exchanges[-1].request).response.status == 201

    assert [status for *_, status in calls(target.har())] == [200, 201, 201, 201]
    kept = target.har().read_text() + repr(exchanges)
    assert [token for token in guarded.tokens if token in kept] == []
    again = read_capture(target.har()).records[-1]
    assert Echo.all_in(again.request.headers) == Echo.all_in(exchanges[-1].request.headers)


def write(**headers):
    return entry("POST", "/api/items", {"id": 1}, sent={"name": "pen"}, status=201, request_headers=headers)


@pytest.mark.parametrize("recorded", ["[redacted]", "k3Jd8Hs0Lq2Xw5Zm7Vb9"])
@pytest.mark.parametrize("page", [None, '<html><input type=hidden name="_csrf" value="n3w0n3Xq7Lm2Zp5Rv8">'])
def test_a_token_whose_source_the_export_lost_is_looked_for(app, connect, recorded, page):
    app.script = [Reply(200, page)] if page else []
    cookies = None if page else {"Cookie": "csrftoken=n3w0n3Xq7Lm2Zp5Rv8"}
    connect(write(**{"X-CSRFToken": recorded}), headers=cookies).send(CREATE)
    assert app.seen[-1].headers["X-CSRFToken"] == "n3w0n3Xq7Lm2Zp5Rv8"


def test_a_lost_source_may_be_a_recorded_route_or_lie_behind_a_redirect(app, connect):
    token, blanked = "n3w0n3Xq7Lm2Zp5Rv8", write(**{"X-CSRFToken": "[redacted]"})
    app.script = [Reply(200, {"result": token})]
    connect(entry("GET", "/api/csrf_token/", {"result": "k3Jd8Hs0Lq2Xw5Zm7Vb9"}), blanked).send(CREATE)
    app.script = [
        Reply(302, headers={"Location": f"{app.url}/welcome"}),
        Reply(200, f'<meta name=csrf content="{token}">'),
    ]
    connect(blanked).send(CREATE)
    with application() as other:
        app.script = [Reply(302, headers={"Location": f"{other.url}/welcome"})]
        connect(blanked).send(CREATE)
        assert other.seen == []
    assert [seen.headers["X-CSRFToken"] or seen.path for seen in app.seen] == [
        *("/api/csrf_token/", token),
        *("/", "/welcome", token),
        *("/", "/api/items"),
    ]


def test_a_token_that_comes_with_a_refusal_is_used(app, connect):
    name, tokens = "X-Transmission-Session-Id", ["k3Jd8Hs0Lq2Xw5Zm7Vb9"]
    target = connect(entry("POST", "/api/items", status=409, headers={name: tokens[0]}), write(**{name: tokens[0]}))
    app.answer = lambda seen: 201 if seen.headers[name] == tokens[-1] else Reply(409, headers={name: tokens[-1]})
    for _ in range(2):
        tokens.append(secrets.token_hex(16))
        assert target.send(CREATE).response.status == 201


def test_a_header_that_guards_by_being_there_is_sent(app, connect):
    connect(write(**{"kbn-xsrf": "true", "X-Atlassian-Token": "no-check"})).send(CREATE)
    assert [(seen.headers["kbn-xsrf"], seen.headers["X-Atlassian-Token"]) for seen in app.seen] == [
        ("true", "no-check")
    ]


def test_an_excluded_route_is_not_read_for_its_token(app, tmp_path):
    app.answer = guarded = Guarded("superset")
    source = from_browser(tmp_path / "shop.har", guarded.browse(app.url))
    del app.seen[:]

    options = ("--target", app.url, "--rate", 1e6, "--disposable", "--exclude", "*csrf*")
    assert "valid CSRF token" in invoke("verify", source, *options, cwd=tmp_path, status=1).stderr
    assert "POST" in {seen.method for seen in app.seen} and guarded.source not in {seen.path for seen in app.seen}


def test_a_token_is_known_before_a_read_repeats_it_under_another_name(app, connect, tmp_path):
    app.answer = guarded = Guarded("rails")
    target = connect(source=from_browser(tmp_path / "shop.har", guarded.browse(app.url)))
    app.answer = lambda seen: guarded(seen) if seen.path == guarded.source else Reply(200, {"nonce": guarded.wanted})

    target.send(LIST)
    assert "nonce" in (kept := target.har().read_text()) and guarded.wanted not in kept


def test_the_user_s_own_token_wins(app, connect):
    connect(write(**{"X-CSRFToken": "[redacted]"}), headers={"X-CSRFToken": "m1n3m1n3"}).send(CREATE)
    assert [seen.headers["X-CSRFToken"] for seen in app.seen] == ["m1n3m1n3"]


def test_a_refusal_for_want_of_a_token_stops_the_run_and_is_not_kept(app, connect):
    app.answer = lambda _: Reply(403, {"detail": "CSRF Failed: CSRF cookie not set."})
    target = connect()
    with pytest.raises(Stopped, match="valid CSRF token"):
        target.send(CREATE)
    assert calls(target.har()) == []


def test_a_write_that_succeeded_is_never_taken_for_such_a_refusal(app, connect):
    app.answer = lambda _: Reply(200, {"title": "Invalid CSRF token"})
    assert connect().send(CREATE).response.status == 200


def test_a_capture_without_csrf_has_no_echo(tmp_path):
    token = "k3Jd8Hs0Lq2Xw5Zm7Vb9"
    path = write_har(
        tmp_path / "plain.har",
        entry("POST", "/api/login", {"token": token}, sent={"user": "ann"}),
        entry("POST", f"/api/settings?token={token}", {}, sent={"csrf_mode": "double-submit-cookie", "token": token}),
    )
    assert [record.request.headers for record in read_capture(path).records] == [(), ()]
