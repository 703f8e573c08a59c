"""The files that an API hands out are kept at any size, and the assets of its interface are not."""

import random

import pytest

from reapipe.capture import Limits
from tests.support.dialects import Copy
from tests.support.har import entry

LIST = entry("GET", "/api/plans", [{"id": 1}, {"id": 2}])
ATTACHED = {"Content-Disposition": 'attachment; filename="plan"'}
BYTES = random.Random(1).randbytes(1_200_000)
DOWNLOADS = {
    "/api/plans/1/pdf": (BYTES, "application/pdf", None),
    "/api/plans/2/photo": (b"\x89PNG\0", "image/png", None),
    "/api/log": (b"a line of the log\n" * 20_000, "text/plain", None),
    "/files/page.html": (b"<p>Saved", "text/html", ATTACHED),
}


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    calls = [entry("GET", path, data, media_type=kind, headers=more) for path, (data, kind, more) in DOWNLOADS.items()]
    return Copy(tmp_path_factory.mktemp("plans"), LIST, *calls)


@pytest.mark.parametrize("path", DOWNLOADS)
def test_a_download_is_served_whole(copy, path):
    got = copy.http.get(path)
    assert (got.content, got.headers["content-type"].split(";")[0]) == DOWNLOADS[path][:2]


def test_a_tool_gives_the_start_of_a_large_one_and_a_row_with_none_is_refused(copy):
    assert copy.episode.call("get_plans_pdf_by_id", {"id": 1}).meta["provenance"]["replay"]["truncated"]
    assert copy.http.get("/api/plans/2/pdf").status_code == 501


def test_assets_beside_the_api_stay_out(read):
    assets = entry("GET", "/img/logo", b"\x89PNG", media_type="image/png"), entry("GET", "/static/blob", BYTES)
    assert read(LIST, *assets).skipped == {"ui-page-or-asset": 2}


def test_downloads_past_their_room_are_unknown(read):
    calls = (entry("GET", f"/api/plans/{number}/pdf", BYTES) for number in (1, 2))
    capture = read(LIST, *calls, limits=Limits(download_bytes=len(BYTES)))
    assert [record.response.body.kind for record in capture.records] == ["json", "binary", "unknown"]


@pytest.mark.parametrize("lines", [1, 20_000])
def test_the_size_of_a_text_does_not_decide_whether_it_has_a_tool(tmp_path, lines):
    log = b"a line of the log\n" * lines
    texts = (entry("GET", path, log, media_type="text/plain") for path in ("/api/log", "/licences.txt"))
    copy = Copy(tmp_path, *texts, LIST)
    assert {tool.name for tool in copy.episode.tools} == {"get_log", "get_plans"}
    assert copy.http.get("/api/log").content == log
