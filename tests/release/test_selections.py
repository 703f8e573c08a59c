"""`include` and `exclude` as a program of the release gave them, by the names of tools that a dialect has replaced."""

import httpx
import pytest

import reapipe
from reapipe.serve.in_process import transport_of
from reapipe.training.evaluation.packing import pack, unpack
from tests.support.har import ORIGIN, entry, write_har
from tests.support.tables import rows

OVERRIDE = "x-http-method-override"


class Selected:
    def __init__(self, har, cache, **selection):
        self.environment = reapipe.load(har, cache=cache, **selection)
        self.listed = {tool.name for tool in self.environment.tools}
        self.episode = self.environment.start()
        self.http = httpx.Client(transport=transport_of(self.episode), base_url=ORIGIN)
        assert {tool.name for tool in unpack(pack(self.environment)).tools} == self.listed

    def answers(self, tool, arguments=None):
        return not self.episode.call(tool, arguments).is_error

    def serves(self, method, path, **more):
        source = self.http.request(method, path, **more).headers["reapipe-source"]
        assert "unknown-route" not in source
        return "not-served" not in source


@pytest.fixture(scope="module")
def select(released, tmp_path_factory):
    cache = tmp_path_factory.mktemp("selections")
    return lambda case, **selection: Selected(released / "dialects" / case / "capture.har", cache, **selection)


def test_including_a_replaced_tool_serves_it_and_no_more(select):
    copy = select("tenant-prefix", include=["get_acme_books"])
    assert copy.listed == {"get_acme_books"}
    assert copy.answers("get_acme_books") and copy.serves("GET", "/acme/v1/books")
    assert not copy.answers("get_globex_books") and not copy.answers("get_books", {"tenant": "globex"})
    assert not copy.serves("GET", "/globex/v1/books") and not copy.serves("HEAD", "/globex/v1/books")
    assert not copy.serves("GET", "/v1/books", headers={"tenant": "globex"})


def test_excluding_a_replaced_tool_leaves_the_other_calls_of_its_successor(select):
    copy = select("tenant-prefix", exclude=["delete_acme_*"])
    assert {"get_books", "delete_globex_books_by_id"} <= copy.listed
    assert not copy.answers("delete_acme_books_by_id", {"id": 1})
    assert not copy.answers("delete_books_by_id", {"tenant": "acme", "id": 1})
    assert not copy.serves("DELETE", "/acme/v1/books/1") and not copy.serves("DELETE", "/v1/books/1")
    assert copy.episode.diff() == []
    assert copy.answers("delete_globex_books_by_id", {"id": 1}) and copy.serves("DELETE", "/globex/v1/books/2")


def test_an_excluded_tenant_is_not_reached_by_a_route_that_only_others_recorded(select):
    copy = select("tenant-prefix", exclude=["*initech*"])
    assert not copy.answers("delete_books_by_id", {"tenant": "initech", "id": 1})
    assert not copy.serves("DELETE", "/initech/v1/books/1")
    assert copy.answers("delete_books_by_id", {"tenant": "acme", "id": 1})


def test_excluding_every_post_still_gives_a_copy_that_only_reads(select):
    copy = select("method-override-header", exclude=["post_*"])
    assert copy.listed == {"get_tickets", "get_tickets_by_id"}
    assert not copy.answers("post_tickets_by_id", {"id": 1, OVERRIDE: "DELETE"})
    assert not copy.answers("delete_tickets_by_id", {"id": 1})
    assert not copy.serves("POST", "/api/tickets/1", headers={OVERRIDE: "DELETE"})
    assert not copy.serves("DELETE", "/api/tickets/1")


def test_a_replaced_tool_makes_only_the_included_calls(select):
    copy = select("method-override-header", include=["delete_*"])
    assert copy.listed == {"delete_tickets_by_id"}
    assert not copy.answers("post_tickets_by_id", {"id": 1, OVERRIDE: "PATCH", "body": {}})
    assert copy.answers("post_tickets_by_id", {"id": 1, OVERRIDE: "DELETE"})


def test_an_included_write_may_read_its_row_though_the_read_is_left_out(select):
    copy = select("json-patch", include=["patch_*"])
    edit = next(call.request for call in copy.environment.served.catalog.api.calls if call.request.method == "PATCH")
    assert copy.http.patch(edit.path, json=edit.body.value).status_code == 200
    assert not copy.serves("GET", edit.path)


def test_a_name_that_is_still_a_tool_s_also_selects_the_calls_that_it_has_lost(tmp_path):
    har = write_har(
        tmp_path / "app.har",
        entry("GET", "/tools", rows()),
        *(entry("POST", f"/tools/{row['id']}", row, sent={"name": row["name"]}) for row in rows()[:2]),
        *(entry("POST", f"/tools/{id}", status=204, request_headers={OVERRIDE: "DELETE"}) for id in (3, 4)),
        entry("GET", "/tools", [row for row in rows() if row["id"] not in (3, 4)]),
    )
    assert Selected(har, tmp_path, exclude=["post_*"]).listed == {"get_tools"}
    assert Selected(har, tmp_path, include=["post_*"]).serves("POST", "/tools/1", headers={OVERRIDE: "DELETE"})


def test_a_tool_that_the_release_had_too_stays_without_its_excluded_calls(tmp_path):
    paths = ("/tools", "/de/tools", "/en/tools", "/en/tools")
    copy = Selected(
        write_har(tmp_path / "app.har", *(entry("GET", path, rows()) for path in paths)), tmp_path, exclude=["*_de_*"]
    )
    assert copy.answers("get_tools") and copy.answers("get_en_tools")
    assert not copy.answers("get_tools", {"locale": "de"}) and not copy.serves("GET", "/de/tools")
