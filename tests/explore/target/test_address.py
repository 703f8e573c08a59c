import json
import ssl
import subprocess
from shutil import which

import pytest

from reapipe.explore.target import Stopped
from reapipe.model.exchange import Body, Request
from tests.support.commands import shop_calls
from tests.support.har import ORIGIN, entry
from tests.support.live_target import LIST, Reply, application
from tests.support.needs import need


@pytest.mark.parametrize("prefix", ["", "/shop", "/a/b"])
def test_each_side_sees_its_own_address(app, connect, prefix):
    base = app.url + prefix
    escaped = json.dumps({"self": f"{base}/api/items/3", "elsewhere": f"{app.url}0/x"}).replace("/", "\\/")
    links = {"Link": f"<{base}/api/items?page=2>; rel=next", "Location": f"{prefix}/api/items/3"}
    app.script = [Reply(201, escaped, links | {"Content-Type": "application/json"})]
    target = connect(path=prefix + "/")
    request = Request(
        "POST", "/api/items", (("of", f"{ORIGIN}/a b"),), Body("json", {"parent": f"{ORIGIN}/api/items/1"})
    )

    record = target.send(request)

    assert app.seen[0].path == f"{prefix}/api/items?of={base}/a%20b"
    assert json.loads(app.seen[0].body) == {"parent": f"{base}/api/items/1"}
    assert target.describe(request) == f"POST {app.url}{app.seen[0].path}"
    assert (record.origin, record.request.path, record.request.query) == (ORIGIN, request.path, request.query)
    assert record.response.body.value == {"self": f"{ORIGIN}/api/items/3", "elsewhere": f"{app.url}0/x"}
    assert dict(record.response.headers) == {
        "link": f"<{ORIGIN}/api/items?page=2>; rel=next",
        "location": "/api/items/3",
    }


def test_a_path_that_the_recorded_calls_start_with_is_not_added_again(app, connect):
    target = connect(path="/api")
    target.send(LIST)
    assert app.seen[0].path == "/api/items"
    assert not target.reaches(Request("GET", "/apiary"))


def test_the_target_may_be_the_recorded_origin(app, connect):
    assert connect(*shop_calls(app.url)).send(LIST).origin == app.url


def test_nothing_leads_out_of_the_target(app, connect):
    target = connect(path="/shop")
    paths = [
        "//other/x",
        "/\\other",
        "api",
        "@other/x",
        "/api/../..",
        "/api/%2e%2E/x",
        "/api/..%252Fx",
        "/a/..;/b",
        "/.",
    ]
    assert [path for path in paths if target.reaches(Request("GET", path))] == []
    assert not target.reaches(Request("GET", "/api/items", headers=(("if-match", "a\r\nb: c"),)))
    with pytest.raises(ValueError, match="does not reach"):
        target.send(Request("GET", "/api/../.."))
    target.send(Request("GET", "/api/a?b#c..d/é"))
    assert [seen.path for seen in app.seen] == ["/shop/api/a%3Fb%23c..d/%C3%A9"]


def test_a_call_for_another_of_the_application_s_hosts_is_not_sent(connect):
    invoices = [entry("GET", f"https://billing.example.com/api/invoices/{n}", {"id": n}) for n in (1, 2)]
    target = connect(*shop_calls("https://shop.example.com"), *invoices)
    assert target.reaches(LIST)
    assert not target.reaches(Request("GET", "/api/invoices/7"))
    assert not target.reaches(Request("GET", "/api/items", headers=(("x-forwarded-host", "billing.example.com"),)))


def test_neither_a_redirect_nor_a_proxy_variable_is_followed(app, connect, monkeypatch):
    with application() as other:
        for variable in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(variable, other.url)
        for variable in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(variable, raising=False)
        app.script = [Reply(307, headers={"Location": f"{other.url}/api/items"})]
        assert connect().send(LIST).response.status == 307
        assert other.seen == []


def test_an_https_target_needs_a_trusted_certificate(connect, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    make = "req -x509 -newkey ed25519 -nodes -subj /CN=shop -addext subjectAltName=IP:127.0.0.1"
    openssl = need(which("openssl"), "openssl is not installed")
    subprocess.run([openssl, *make.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with application(tls) as app:
        with pytest.raises(Stopped, match="set SSL_CERT_FILE"):
            connect(url=app.url).send(LIST)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert connect(url=app.url).send(LIST).response.status == 200
