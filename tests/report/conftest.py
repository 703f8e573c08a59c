import pytest

from tests.support.har import entry, write_har
from tests.support.serving import SHOP

MARKUP = '</style></title></text>"><img src=x onerror=alert(1)><script>document.title="ran"</script>'
CONTROLS = "\x1b[31m\x9b\u202e\r\nforged line"


@pytest.fixture(scope="session")
def recordings(tmp_path_factory):
    """A shop, a probe that it does not match, and an application whose every name and value is markup."""
    folder = tmp_path_factory.mktemp("recordings")
    unconfirmed = entry("PUT", "/api/items/1/flag", status=204)
    write_har(folder / "shop.har", *(_local(one) for one in (*SHOP, unconfirmed)))
    probe = (
        entry("GET", "/api/items/1", {"id": 1, "name": MARKUP}),
        entry("GET", "/api/items/2", {"id": 2, "name": "ink"}),
    )
    write_har(folder / "probe.har", *map(_local, probe))
    odd = MARKUP + CONTROLS
    notes = [
        {"id": n, "title": f"{odd} {n}", odd: n * 7, odd + "s": {"id": 100_000 + n, "name": f"n{n}"}} for n in (1, 2)
    ]
    calls = [entry("GET", "/api/notes", {odd: notes, "motto": odd})]
    calls += [entry("GET", f"/api/notes/{note['id']}", note) for note in notes]
    calls += [entry("GET", "/api/notes/9", {"error": odd}, status=404), entry("GET", "/api/<b>'x", {"id": odd})]
    write_har(folder / "odd.har", *map(_local, calls))
    return folder


def _local(call):
    """An origin with no name, so that the file names the environment."""
    url = call["request"]["url"].replace("app.test", "127.0.0.1:8000")
    return call | {"request": call["request"] | {"url": url}}
